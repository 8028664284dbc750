// The state at the start of a period, averaged over endlessly many periods.
#pragma once

#include "kernels/qubit/period.h"

LANEWISE Vector cross(Vector a, Vector b) {
    Vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

// With relaxation there is one fixed point: (1 − M) r = source, by Cramer's rule. An error of the map is
// magnified by ‖(1 − M)⁻¹‖ at most.
LANEWISE Vector fixed_point(const BlochMap *period, real strength, real *magnification) {
    Vector a = vector_of(period->column[0]), b = vector_of(period->column[1]),
           c = vector_of(period->column[2]);
    a.x -= 1;
    b.y -= 1;
    c.z -= 1;
    real inverse = 1 / dot(a, cross(b, c));
    Vector x = scaled(cross(b, c), inverse), y = scaled(cross(c, a), inverse),
           z = scaled(cross(a, b), inverse);
    *magnification = real_sqrt(dot(x, x) + dot(y, y) + dot(z, z));
    Vector source = vector_of(period->column[SOURCE]), r = {dot(source, x), dot(source, y), dot(source, z)};
    return scaled(r, -strength);
}

// Dephasing alone leads to r = 0. Where the field always lies along the bath's axis m, it leads to (m·r₀)m.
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

// cos(angle) = (tr M − 1)/2
LANEWISE real rotation_cosine(const BlochMap *rotation) {
    return K(0.5) * (rotation->column[0].x + rotation->column[1].y + rotation->column[2].z - 1);
}

// The sine of the angle up to a right angle, and 1 beyond.
LANEWISE real distance_from_identity(const BlochMap *rotation) {
    Vector axis = rotation_axis(rotation);
    return choose(rotation_cosine(rotation) > 0, K(0.5) * real_sqrt(dot(axis, axis)), splat(1));
}

// (a·r₀)a: a closed qubit turns about one axis a from period to period, and keeps the start's part along it.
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
    return choose_vector(cosine > 0, small_angle, scaled(large_angle, K(0.5) / (1 - cosine)));
}

// An error δ turns the axis of a rotation by δ/angle. A rotation that even the finest steps cannot tell from
// the identity counts as the identity.
LANEWISE Vector closed_state(const QubitSystem *system, const BlochMap *rotation, Vector start,
                             real *magnification) {
    real angle = distance_from_identity(rotation), rounding = system->rounding;
    mask identity = (angle <= 2 * rounding) & (system->errors.period <= rounding);
    // With no transverse field the axis is exactly z.
    *magnification =
        choose(identity | (system->point->transverse == 0), splat(1), 2 / real_max(angle, rounding));
    return choose_vector(identity, start, projected_state(rotation, start));
}

// This and the next set *magnification to the factor by which an error of the period's map can move the
// state.
LANEWISE Vector relaxed_state(const QubitSystem *system, const BlochMap *period, real *magnification) {
    Vector r = fixed_point(period, source_strength(system), magnification);
    *magnification = real_min(1 + *magnification, system->remembered);
    return r;
}

LANEWISE Vector steady_state(const QubitSystem *system, const BlochMap *period, Vector start,
                             real *magnification) {
    const Program *program = system->program;
    const Point *point = system->point;
    Vector r = relaxed_state(system, period, magnification);
    mask lasting = point->relaxation == 0, closed = lasting & (point->dephasing == 0);
    if (system->source == MAPS_INTERPOLATED || !any(lasting)) // spans always relax
        return r;
    real if_closed;
    r = choose_vector(closed, closed_state(system, period, start, &if_closed),
                      choose_vector(lasting, dephased_state(program, point, start), r));
    *magnification = choose(closed, if_closed, choose(lasting, splat(1), *magnification));
    return r;
}
