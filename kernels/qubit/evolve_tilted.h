// The master equation's map over an interval, for any bath and observable.
#pragma once

#include "kernels/qubit/bloch_map.h"
#include "kernels/qubit/decay.h"
#include "kernels/qubit/splitting.h"

// A symmetric matrix on (x, z). Every basis lies in that plane, so damping never mixes it with y.
typedef struct {
    real xx, xz, zz;
} Symmetric;

// The exact flow of dr/dt = −Γr + source, with the integral of row · r, while the bases stand still.
typedef struct {
    Symmetric kept;
    real y_kept, x_gained, z_gained;
    Vector gathered;
    real fed;
} TiltedDamping;

// c − ab, for a and b that commute.
LANEWISE Symmetric subtract_product(scalar c, Symmetric a, Symmetric b) {
    Symmetric result = {c - a.xx * b.xx - a.xz * b.xz, -a.xx * b.xz - a.xz * b.zz,
                        c - a.xz * b.xz - a.zz * b.zz};
    return result;
}

LANEWISE Vector multiply_in_plane(Symmetric m, Vector v) {
    Vector product = {m.xx * v.x + m.xz * v.z, splat(0), m.xz * v.x + m.zz * v.z};
    return product;
}

// Γ = (γ₁/2)(1 + nnᵀ) + γφ(1 − mmᵀ), for relaxation along n and dephasing about m. Over a time t,
// r ← exp(−Γt)·r + t·φ₁(Γt)·source, with φ₁ as in decay.h.
LANEWISE TiltedDamping tilted_damping(const Program *program, const Point *point, real field, real time) {
    Pair n = pair_of(program, point, program->relaxation_basis, field), m = n;
    if (program->dephasing_basis != program->relaxation_basis)
        m = pair_of(program, point, program->dephasing_basis, field);
    real half = K(0.5) * point->relaxation * time, pure = point->dephasing * time;
    Symmetric x = {half + half * n.x * n.x + pure * m.z * m.z, half * n.x * n.z - pure * m.x * m.z,
                   half + half * n.z * n.z + pure * m.x * m.x};
    real last = splat(K(decay_coefficient(DECAY_TERMS - 1)));
    Symmetric phi2 = {last, splat(0), last};
    UNROLLED
    for (int term = DECAY_TERMS - 2; term >= 0; term--)
        phi2 = subtract_product(K(decay_coefficient(term)), x, phi2);
    Symmetric phi1 = subtract_product(1, x, phi2);

    // A constant polarisation is in the source's strength instead.
    Vector source = {n.x, splat(0), n.z};
    if (program->relaxation_basis == BASIS_INSTANTANEOUS)
        source = scaled(source, polarisation(point, n));
    Vector row =
        program->integrates_bath ? source : direction_in(program, point, &program->observable, field);
    Vector gained = scaled(multiply_in_plane(phi1, source), time);
    Decay along_y = decay_over(decoherence(point), time);

    TiltedDamping damping = {subtract_product(1, x, phi1),
                             along_y.kept,
                             gained.x,
                             gained.z,
                             scaled(multiply_in_plane(phi1, row), time),
                             time * time * dot(row, multiply_in_plane(phi2, source))};
    damping.gathered.y = along_y.gathered * row.y;
    return damping;
}

// a + ib ← (a + ib)·exp(−i·angle)
LANEWISE void rotate(real *a, real *b, Turn turn) {
    real was = *a;
    *a = turn.cos * was + turn.sin * *b;
    *b = turn.cos * *b - turn.sin * was;
}

// The map so far. Going backwards in time swaps the source with the integrated row, so where they differ the
// map with the two swapped is `also` needed. It has the same 3×3 part.
typedef struct {
    BlochMap map;
    bool also;
    State swapped_source;
    real swapped_row[SOURCE];
} PartialMap;

LANEWISE void turn_about_z(PartialMap *partial, real angle) {
    Turn turn = small_turn(angle);
    UNROLLED
    for (int c = 0; c < COLUMNS; c++)
        rotate(&partial->map.column[c].x, &partial->map.column[c].y, turn);
    if (partial->also)
        rotate(&partial->swapped_source.x, &partial->swapped_source.y, turn);
}

// Without a source, and with the integral left as it is.
LANEWISE State damped(const TiltedDamping *damping, State state) {
    Vector kept = multiply_in_plane(damping->kept, vector_of(state));
    State now = {kept.x, damping->y_kept * state.y, kept.z, state.integral};
    return now;
}

LANEWISE real swapped_integral(const TiltedDamping *damping, State state) {
    return damping->x_gained * state.x + damping->z_gained * state.z;
}

// A turn about x, the damping, and another turn about x.
LANEWISE void tilted_stage(PartialMap *partial, Turn opening, const TiltedDamping *damping, Turn closing) {
    State *column = partial->map.column;
    UNROLLED
    for (int c = 0; c < COLUMNS; c++)
        rotate(&column[c].y, &column[c].z, opening);
    if (partial->also) {
        UNROLLED
        for (int c = 0; c < SOURCE; c++)
            partial->swapped_row[c] += swapped_integral(damping, column[c]);
        State was = partial->swapped_source;
        rotate(&was.y, &was.z, opening);
        State gain = {damping->gathered.x, -damping->gathered.y, damping->gathered.z,
                      damping->fed + swapped_integral(damping, was)};
        partial->swapped_source = add_multiple(damped(damping, was), gain, splat(1));
        rotate(&partial->swapped_source.y, &partial->swapped_source.z, closing);
    }
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        State now = damped(damping, column[c]);
        now.integral += dot(damping->gathered, vector_of(column[c]));
        if (c == SOURCE) {
            now.x += damping->x_gained;
            now.z += damping->z_gained;
            now.integral += damping->fed;
        }
        rotate(&now.y, &now.z, closing);
        column[c] = now;
    }
}

LANEWISE void keep_step(PartialMap *partial, mask stepped, const PartialMap *next) {
    partial->map = choose_map(stepped, next->map, partial->map);
    partial->swapped_source = choose_state(stepped, next->swapped_source, partial->swapped_source);
    UNROLLED
    for (int c = 0; c < SOURCE; c++)
        partial->swapped_row[c] = choose(stepped, next->swapped_row[c], partial->swapped_row[c]);
}

LANEWISE BlochMap way_back(const PartialMap *partial) {
    BlochMap swapped = partial->map;
    if (partial->also) {
        swapped.column[SOURCE] = partial->swapped_source;
        UNROLLED
        for (int c = 0; c < SOURCE; c++)
            swapped.column[c].integral = partial->swapped_row[c];
    }
    return mirror(&swapped);
}

// Unless it is NULL, *back becomes the map under the same drive played backwards.
LANEWISE BlochMap evolve_in_any_basis(const Program *program, const Point *point, Stepping stepping,
                                      real from, real to, BlochMap *back, bool moving) {
    const real o = splat(0);
    PartialMap partial = {identity_map(), back && !program->integrates_bath, {o, o, o, o}, {o, o, o}};
    for (real at = from; any(at < to) && !interrupted(program);) {
        Run run = take_run(program, point, stepping, moving, &at, to);
        SideTurns side = side_turns(point->transverse * run.width);
        TiltedDamping still[STAGE_KINDS];
        UNROLLED_ON_GPU
        for (int j = 0; j < STAGE_KINDS && !moving; j++)
            still[j] = tilted_damping(program, point, point->bias, K(stage_share(j)) * run.width);
        for (int step = 0; any((scalar)step < run.count) && !interrupted(program); step++) {
            Profile field = step_field(program, point, &run, (scalar)step);
            real angle[STAGES + 1];
            turn_angles(field, run.width, angle);
            PartialMap next = partial;
            UNROLLED_ON_GPU
            for (int j = 0; j < STAGES; j++) {
                TiltedDamping damping = moving ? tilted_damping(program, point, field_at_stage(field, j),
                                                                K(stage_share(j)) * run.width)
                                               : still[stage_kind(j)];
                turn_about_z(&next, angle[j]);
                tilted_stage(&next, side.opening[j], &damping, side.opening[STAGES - 1 - j]);
            }
            turn_about_z(&next, angle[STAGES]);
            keep_step(&partial, (scalar)step < run.count, &next);
        }
    }
    if (back)
        *back = way_back(&partial);
    return partial.map;
}

LANEWISE_CALLED BlochMap evolve_tilted(const Program *program, const Point *point, Stepping stepping,
                                       real from, real to, BlochMap *back) {
    return evolve_in_any_basis(program, point, stepping, from, to, back, false);
}

LANEWISE_CALLED BlochMap evolve_moving(const Program *program, const Point *point, Stepping stepping,
                                       real from, real to, BlochMap *back) {
    return evolve_in_any_basis(program, point, stepping, from, to, back, true);
}
