// The Floquet modes u_a(0) and quasienergies ε_a, from U(T)·u_a(0) = exp(−iε_a·T)·u_a(0).
//
// The coarse try starts from the fine one's modes, so it needs few rotations and numbers them alike.
#pragma once

#include "kernels/propagator/lanes/jacobi.h"
#include "kernels/propagator/lanes/sampling.h"

typedef struct {
    Complex *vectors;
    real *turns;      // ε·T/2π, in [−½, ½)
    real *fine_turns; // those of the fine try
    real *drift;      // how far the two tries' U(T) take each mode apart
    real coincidence; // quasienergies that are closer, in turns, count as equal
} Modes;

// Only `steady` and `floquet` ask whether quasienergies are equal, and only the last precision may say so.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define SCRATCH_MODES(work, room, name)                                                                      \
    SCRATCH_MATRIX(work, room, Complex, name##_vectors);                                                     \
    SCRATCH_FOR(work, room, real, name##_numbers, 6, 3 * LEVELS(work));                                      \
    Modes name = {                                                                                           \
        name##_vectors, name##_numbers, name##_numbers + LEVELS(work), name##_numbers + 2 * LEVELS(work),    \
        (work)->problem->mode >= MODE_STEADY && is_last_precision(work) ? (work)->rounding : splat(0)}
// NOLINTEND(bugprone-macro-parentheses)

LANEWISE bool is_last_precision(const PointWork *work) {
    return (REAL_BITS == 64 || work->problem->precision == PRECISION_SINGLE) && !takes_no_steps(work);
}

// In turns, by the fine try.
LANEWISE real mode_gap(const Modes *modes, int a, int b) {
    return real_abs(wrapped_turns(modes->fine_turns[a] - modes->fine_turns[b]));
}

LANEWISE mask modes_coincide(const Modes *modes, int a, int b) {
    return mode_gap(modes, a, b) < modes->coincidence;
}

// (ε_a − ε_b)·T/2π in this try, from −½ to ½.
LANEWISE real turns_between(const Modes *modes, int a, int b) {
    return choose(modes_coincide(modes, a, b), splat(0), wrapped_turns(modes->turns[a] - modes->turns[b]));
}

LANEWISE_CALLED void period_propagator(const PointWork *work, Room room, Try which, Complex *propagator) {
    const Panels panels = panels_of(work, which, STRETCH_HALF, NULL, 0);
    SCRATCH_MATRIX(work, room, Complex, half);
    set_identity(work, half);
    ROLLED
    for (uint32_t step = 0; step < 2 * panels.most && !work_is_cancelled(work); step++) {
        const StepPanel panel = panel_at(work, &panels, step / 2);
        take_step(work, room, &panel, (int)(step % 2), half);
    }
    real mirrored;
    SET_LANES(mirrored, work->timetable[lane]->mirrored);
    multiply_square(work, transposed(half, LEVELS(work)), as_it_is(half, LEVELS(work)), propagator);
    EACH(work, e, ENTRIES(work)) {
        propagator[e] = complex_choose(mirrored > 0, propagator[e], half[e]);
    }
    work_wait(work);
}

LANEWISE_CALLED void take_given_propagator(const PointWork *work, Complex *propagator) {
    for (int lane = 0; lane < LANES; lane++) {
        const double *given = given_propagator(work, lane);
        EACH(work, e, ENTRIES(work)) {
            Complex *entry = propagator + mirrored_entry(e, LEVELS(work));
            LANE(entry->re, lane) = (scalar)given[e],
                            LANE(entry->im, lane) = (scalar)given[ENTRIES(work) + e];
        }
    }
    work_wait(work);
}

LANEWISE real quasienergy_turns(Complex eigenvalue) {
    real turns;
    SET_LANES(turns, BY_PRECISION(atan2f, atan2)(-LANE(eigenvalue.im, lane), LANE(eigenvalue.re, lane)) *
                         K(1 / TWO_PI));
    return choose(turns >= K(0.5), turns - 1, turns);
}

// Replaces the coarse try's U(T) with its images of the fine try's modes, and finds their drift.
LANEWISE void apply_to_fine_modes(const PointWork *work, Room room, const Modes *modes, Complex *images) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, propagator);
    copy_entries(work, propagator, images, ENTRIES(work));
    multiply_square(work, as_it_is(propagator, levels), as_it_is(modes->vectors, levels), images);
    EACH(work, a, levels) {
        Complex eigenvalue = phase_of(-modes->fine_turns[a]);
        real squares = splat(0);
        for (int e = a * levels; e < (a + 1) * levels; e++)
            squares +=
                squared_size(complex_difference(images[e], complex_product(eigenvalue, modes->vectors[e])));
        modes->drift[a] = real_sqrt(squares);
    }
    work_wait(work);
}

LANEWISE bool some_modes_coincide(const PointWork *work, Room room, const Modes *modes) {
    SCRATCH_VECTOR(work, room, real, found);
    EACH(work, a, LEVELS(work)) {
        found[a] = splat(0);
        for (int b = 0; b < a; b++)
            found[a] += one_where(modes_coincide(modes, a, b));
    }
    return any(total_of(work, found, LEVELS(work)) > 0);
}

// Modes that coincide are turned into those that make the period's mean of H diagonal.
LANEWISE void part_by_mean_energy(const PointWork *work, Room room, Try which, const Modes *modes) {
    SCRATCH_MATRIX(work, room, Complex, mean);
    const Wanted wanted = {mean, true, NULL, NULL};
    sample_period(work, room, which, modes->vectors, wanted);
    normalise_matrix(work, room, mean);
    SCRATCH_MATRIX(work, room, Complex, images);
    SCRATCH_VECTOR(work, room, Complex, energy);
    multiply_square(work, as_it_is(modes->vectors, LEVELS(work)), as_it_is(mean, LEVELS(work)), images);
    const Pairing coincident = {modes->fine_turns, modes->coincidence, true};
    diagonalise(work, room, modes->vectors, images, energy, coincident);
}

LANEWISE void diagonalise_period(const PointWork *work, Room room, Try which, const Modes *modes) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, images);
    if (takes_no_steps(work))
        take_given_propagator(work, images);
    else
        period_propagator(work, room, which, images);
    if (which == TRY_FINE)
        set_identity(work, modes->vectors);
    else
        apply_to_fine_modes(work, room, modes, images);
    SCRATCH_VECTOR(work, room, Complex, eigenvalue);
    const Pairing apart = {which == TRY_COARSE ? modes->fine_turns : NULL, modes->coincidence, false};
    diagonalise(work, room, modes->vectors, images, eigenvalue, apart);
    EACH(work, a, levels) {
        modes->turns[a] = quasienergy_turns(eigenvalue[a]);
        if (which == TRY_FINE)
            modes->fine_turns[a] = modes->turns[a], modes->drift[a] = work->rounding;
    }
    work_wait(work);
}

// The fine try comes first. Where the modes are only a basis to work in, coincident ones may stay as they
// are.
LANEWISE_CALLED void find_modes(const PointWork *work, Room room, Try which, const Modes *modes) {
    diagonalise_period(work, room, which, modes);
    if (work->problem->route <= ROUTE_SECULAR && some_modes_coincide(work, room, modes))
        part_by_mean_energy(work, room, which, modes);
}

// ⟨u_a(0)|ρ(0)|u_a(0)⟩ for each mode.
LANEWISE_CALLED void find_overlaps(const PointWork *work, const Modes *modes, real *overlap) {
    const int levels = LEVELS(work);
    EACH(work, a, levels) {
        const Complex *mode = modes->vectors + a * levels;
        real sum = splat(0);
        for (int j = 0; j < levels; j++)
            sum += complex_product(inner_product(mode, work->start + j * levels, levels), mode[j]).re;
        overlap[a] = sum;
    }
    work_wait(work);
}

// The start in the basis of the modes, packed.
LANEWISE_CALLED void start_in_modes(const PointWork *work, Room room, const Modes *modes, real *state) {
    SCRATCH_MATRIX(work, room, Complex, matrix);
    enter_basis(work, room, modes->vectors, work->start, matrix);
    pack_hermitian(work, matrix, state, LEVELS(work));
}

// How far an error in U(T) is magnified between mode a and the others: by 1/reach, the periods for which it
// adds up. Two tries show that, unless their drift exceeds the reach: then both may have passed beside a
// line.
typedef struct {
    real magnification;
    mask unsure;
} Sensitivity;

// `least_reach` is 1/(the periods), and `decay` a packed matrix of each coherence's in a period, or NULL.
LANEWISE Sensitivity mode_sensitivity(const PointWork *work, const Modes *modes, int a, real least_reach,
                                      const real *decay) {
    Sensitivity found = {splat(0), no_lanes()};
    for (int b = 0; b < LEVELS(work); b++) {
        if (b == a)
            continue;
        real reach =
            least_reach + (work->problem->mode == MODE_FINAL ? splat(0) : K(TWO_PI) * mode_gap(modes, a, b));
        reach += decay ? decay[b * LEVELS(work) + a] : splat(0);
        mask apart = mask_not(modes_coincide(modes, a, b));
        found.magnification = choose(apart, real_max(found.magnification, 1 / reach), found.magnification);
        found.unsure = found.unsure | (apart & mask_not(modes->drift[a] + modes->drift[b] <= reach));
    }
    return found;
}
