// The state at the start of a period, averaged over endlessly many periods.
#pragma once

#include "kernels/qubit/period.h"

// A period's map that is closer than this to the identity counts as the identity.
#define SAME_AS_IDENTITY 1e-9

LANEWISE Vector cross(Vector a, Vector b) {
    Vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

// With relaxation there is one fixed point: (1 − M) r = source, by Cramer's rule.
LANEWISE Vector fixed_point(const BlochMap *period, real strength) {
    Vector a = vector_of(period->column[0]), b = vector_of(period->column[1]),
           c = vector_of(period->column[2]);
    a.x -= 1;
    b.y -= 1;
    c.z -= 1;
    Vector source = vector_of(period->column[SOURCE]), bc = cross(b, c);
    Vector r = {dot(source, bc), dot(source, cross(c, a)), dot(source, cross(a, b))};
    return scaled(r, -strength / dot(a, bc));
}

// Dephasing alone mixes the state fully, unless the field always lies along the bath's axis.
LANEWISE Vector dephased_state(const Program *program, const Point *point, Vector start) {
    real swing = real_abs(point->amplitude) * (scalar)(program->highest_sample - program->lowest_sample) +
                 real_abs(point->amplitude2);
    real field = point->bias + point->amplitude * (scalar)program->highest_sample;
    // A field that changes along z keeps its direction only if it has no other part.
    real along_z = choose(swing > 0, swing, field);
    Pair m = pair_of(program, point, program->dephasing_basis, along_z);
    real off_axis = real_abs(point->transverse * m.z - along_z * m.x);
    real size = real_abs(point->transverse * m.z) + real_abs(along_z * m.x);
    mask commutes = (off_axis <= 8 * REAL_EPSILON * size) & ((swing == 0) | (point->transverse == 0));
    Vector axis = {m.x, splat(0), m.z};
    return scaled(axis, choose(commutes, dot(axis, start), splat(0)));
}

// The axis of a rotation, times twice the sine of its angle.
LANEWISE Vector rotation_axis(const BlochMap *rotation) {
    const State *c = rotation->column;
    Vector axis = {c[1].z - c[2].y, c[2].x - c[0].z, c[0].y - c[1].x};
    return axis;
}

LANEWISE real rotation_cosine(const BlochMap *rotation) {
    return K(0.5) * (rotation->column[0].x + rotation->column[1].y + rotation->column[2].z - 1);
}

// The sine of the angle up to a right angle, and 1 beyond.
LANEWISE real distance_from_identity(const BlochMap *rotation) {
    Vector axis = rotation_axis(rotation);
    return choose(rotation_cosine(rotation) > 0, K(0.5) * real_sqrt(dot(axis, axis)), splat(1));
}

// A closed qubit turns about one axis from period to period, and keeps the start's part along it.
LANEWISE Vector projected_state(const BlochMap *rotation, Vector start) {
    Vector axis = rotation_axis(rotation);
    Vector small_angle = scaled(axis, dot(axis, start) / (dot(axis, axis) + TINY * TINY));
    // M + Mᵀ = 2cos·1 + 2(1 − cos)·aaᵀ still knows the axis a at a half turn.
    real cosine = rotation_cosine(rotation);
    const State *c = rotation->column;
    State turned = apply_linear(rotation, state_of(start));
    Vector large_angle = {turned.x + dot(vector_of(c[0]), start) - 2 * cosine * start.x,
                          turned.y + dot(vector_of(c[1]), start) - 2 * cosine * start.y,
                          turned.z + dot(vector_of(c[2]), start) - 2 * cosine * start.z};
    Vector projected = choose_vector(cosine > 0, small_angle, scaled(large_angle, K(0.5) / (1 - cosine)));
    return choose_vector(distance_from_identity(rotation) < K(SAME_AS_IDENTITY), start, projected);
}

// The integral over a period of the steady state. Lengthens *memory where a closed qubit's slow turn does.
LANEWISE real steady_integral(System *system, Vector start, real *memory) {
    const Program *program = system->program;
    const Point *point = system->point;
    mask lasting = point->relaxation == 0, closed = lasting & (point->dephasing == 0);

    // The axis of a small rotation is known only after 1/angle periods, so the steps must last that long.
    BlochMap period = identity_map();
    real coherence = coherence_time(program, point);
    for (mask wanted = coherence >= 0; any(wanted) && !interrupted(program);) {
        period = choose_map(wanted, leg_map(system, LEG_PERIOD, wanted), period);
        if (system->interpolated || !any(closed)) // a closed qubit has no spans
            break;
        real distance = distance_from_identity(&period);
        real needed = (scalar)program->segments / real_max(distance, splat(K(SAME_AS_IDENTITY)));
        *memory =
            choose(closed & (distance >= K(SAME_AS_IDENTITY)), needed, choose(closed, splat(0), *memory));
        wanted = wanted & closed & (needed > coherence);
        coherence = choose(wanted, 4 * needed, coherence);
        system->stepping = stepping_for(program, point, coherence);
    }

    real strength = source_strength(system);
    Vector r = fixed_point(&period, strength);
    if (any(lasting))
        r = choose_vector(closed, projected_state(&period, start),
                          choose_vector(lasting, dephased_state(program, point, start), r));
    return apply(&period, state_of(r), strength).integral;
}
