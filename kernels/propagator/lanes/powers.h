// Whole periods, in the basis of the Floquet modes. The period's map P of the packed state is kept as P − 1,
// so that populations keep their digits however weak the baths are.
#pragma once

#include "kernels/propagator/lanes/evolve.h"

typedef struct {
    real *change;   // P − 1, and later Pᵐ − 1
    real *row;      // gives the observable's integral over a period that starts at a state
    real *decay;    // at [b·levels + a], that of the coherence σ_ab in a period
    real strength;  // the most that the baths do in a period
    real stiffness; // as in Integration
} PeriodMap;

// What the powers of a map showed.
typedef struct {
    real memory;    // the periods after which the start was forgotten, or all that were looked at
    real unsettled; // how far the steady state was still moving
    mask unstable;  // it grows without bound
    mask unmixed;   // the steady state still held something of the start when the search ended
} PowerReport;

LANEWISE PowerReport no_powers(void) {
    PowerReport powers = {splat(1), splat(0), no_lanes(), no_lanes()};
    return powers;
}

// Restores tr(Pσ) = tr σ, which rounding would let drift. Each population takes its share by size.
LANEWISE void keep_trace(const PointWork *work, real *change) {
    const int levels = LEVELS(work);
    EACH(work, c, ENTRIES(work)) {
        real *column = change + c * ENTRIES(work), excess = splat(0), size = splat(0);
        IN_TURN
        for (int a = 0; a < levels; a++)
            excess += column[a * (levels + 1)], size += real_abs(column[a * (levels + 1)]);
        real share = choose(size > 0, excess / size, splat(0));
        IN_TURN
        for (int a = 0; a < levels; a++)
            column[a * (levels + 1)] -= share * real_abs(column[a * (levels + 1)]);
    }
    work_wait(work);
}

// P = R·(1 + E), where E is what the baths do in the frame of the Floquet states, and R turns each coherence
// by its quasienergies. In packed form, (Rσ)_ab = cos φ·σ_ab − sin φ·σ_ba, with φ = (ε_a − ε_b)·T.
LANEWISE void leave_frame(const PointWork *work, const Modes *modes, PeriodMap *map) {
    const int levels = LEVELS(work), entries = ENTRIES(work);
    EACH(work, ab, entries) {
        const int ba = mirrored_entry(ab, levels);
        map->decay[ab] =
            real_max(K(-0.5) * (map->change[ab * (entries + 1)] + map->change[ba * (entries + 1)]), splat(0));
    }
    work_wait(work);
    EACH(work, ab, entries) {
        const int ba = mirrored_entry(ab, levels);
        if (ab >= ba)
            continue;
        Complex half = phase_of(K(0.5) * turns_between(modes, ab % levels, ab / levels));
        real sin = 2 * half.re * half.im, versine = 2 * half.im * half.im;
        IN_TURN
        for (int c = 0; c < entries; c++) {
            real *column = map->change + c * entries, x = column[ab] + (scalar)(c == ab),
                 y = column[ba] + (scalar)(c == ba);
            column[ab] -= versine * x + sin * y, column[ba] -= versine * y - sin * x;
        }
    }
    work_wait(work);
    keep_trace(work, map->change);
}

LANEWISE_CALLED void find_period_map(const PointWork *work, Room room, Try which, const Modes *modes,
                                     PeriodMap *map) {
    if (work->problem->spectra) {
        const Wanted series = {NULL, false, NULL, modes->turns};
        sample_period(work, room, which, modes->vectors, series);
        filter_series(work, which, modes);
    }
    const Panels panels = panels_of(work, which, STRETCH_WHOLE, NULL, 0);
    SCRATCH_MATRIX(work, room, Complex, states);
    copy_entries(work, states, modes->vectors, ENTRIES(work));
    clear_reals(work, map->change, ENTRIES(work) * ENTRIES(work));
    Integration integration = {states,       map->change, work->problem->mode == MODE_FINAL ? NULL : map->row,
                               modes->turns, splat(0),    splat(0)};
    evolve_map(work, room, &panels, &integration);
    map->stiffness = integration.stiffness;
    map->strength = generator_size(work, room, map->change);
    leave_frame(work, modes, map);
}

// P ← P²
LANEWISE_CALLED void square_map(const PointWork *work, Room room, real *change) {
    SCRATCH_MAP(work, room, squared);
    apply_map(work, change, change, squared, ENTRIES(work));
    EACH(work, e, ENTRIES(work) * ENTRIES(work)) {
        change[e] = 2 * change[e] + squared[e];
    }
    work_wait(work);
    keep_trace(work, change);
}

// state ← keep·state + share·(P − 1)·state, in some lanes.
LANEWISE_CALLED void apply_power(const PointWork *work, Room room, const real *change, mask where,
                                 scalar keep, scalar share, real *state) {
    SCRATCH_MATRIX(work, room, real, moved);
    apply_map(work, change, state, moved, 1);
    EACH(work, e, ENTRIES(work)) {
        state[e] = choose(where, keep * state[e] + share * moved[e], state[e]);
    }
    work_wait(work);
}

// The most that P leaves of a difference between two states.
LANEWISE_CALLED real what_is_remembered(const PointWork *work, Room room, const real *change) {
    const int entries = ENTRIES(work);
    SCRATCH_MATRIX(work, room, real, left);
    EACH(work, c, entries) {
        const scalar trace = c % (LEVELS(work) + 1) == 0;
        left[c] = splat(0);
        IN_TURN
        for (int e = 0; e < entries; e++)
            left[c] += real_abs(change[c * entries + e] - trace * change[e] +
                                ((scalar)(e == c) - trace * (scalar)(e == 0)));
    }
    return largest_of(work, left, entries);
}

// Notes what the map at Pᵐ shows in the lanes that still need it, and returns what it remembers.
LANEWISE real watch_power(const PointWork *work, Room room, const real *change, real m, mask active,
                          PowerReport *powers) {
    const scalar unbounded = 1e3;
    real remembered = what_is_remembered(work, room, change);
    powers->unstable = powers->unstable | (active & mask_not(remembered < unbounded));
    powers->memory = choose(active & (remembered > K(0.5)), 2 * m, powers->memory);
    return remembered;
}

// The states at the starts of some periods.
typedef struct {
    real *first; // on entry, period 0; then the first that is counted
    real *sum;   // of all that are counted
    real *last;  // the one after them
} Starts;

// By squaring. Powers of one map commute, so skipped periods may be applied at any time, to every vector.
LANEWISE PowerReport raise_map(const PointWork *work, Room room, real *change, Starts starts) {
    const int entries = ENTRIES(work);
    SCRATCH_MATRIX(work, room, real, block); // Σ Pᵏ·last over k < m
    copy_reals(work, starts.last, starts.first, entries);
    copy_reals(work, block, starts.first, entries);
    clear_reals(work, starts.sum, entries);
    PowerReport powers = no_powers();
    real m = splat(1);
    for (int bit = 0;; bit++, m *= 2) {
        real skips, counts, left;
        SET_LANES(skips, work->timetable[lane]->skipped >> bit & 1);
        SET_LANES(counts, work->timetable[lane]->counted >> bit & 1);
        SET_LANES(left, (work->timetable[lane]->skipped | work->timetable[lane]->counted) >> bit != 0);
        if (!any(left > 0))
            return powers;
        if (bit > 0)
            square_map(work, room, change);
        watch_power(work, room, change, m, left > 0, &powers);
        real *const vectors[] = {starts.last, block, starts.first, starts.sum};
        for (int v = 0; v < 4 && any(skips > 0); v++)
            apply_power(work, room, change, skips > 0, 1, 1, vectors[v]);
        EACH(work, e, entries) {
            starts.sum[e] += choose(counts > 0, block[e], splat(0));
        }
        work_wait(work);
        for (int v = 0; v < 2 && any(counts > 0); v++)
            apply_power(work, room, change, counts > 0, 1, 1, vectors[v]);
        apply_power(work, room, change, left > 0, 2, 1, block);
    }
}

// The Frobenius norm of a difference of packed matrices, over √2: no population differs by more.
LANEWISE real state_difference(const PointWork *work, Room room, const real *a, const real *b) {
    const int levels = LEVELS(work);
    SCRATCH_VECTOR(work, room, real, part);
    EACH(work, j, levels) {
        part[j] = splat(0);
        for (int e = j * levels; e < (j + 1) * levels; e++)
            part[j] += square(a[e] - b[e]);
    }
    return real_sqrt(K(0.5) * total_of(work, part, levels));
}

// The limit of the mean over ever more periods. Where P forgets the start, squaring finds it. Otherwise
// (1 + Pᵐ)/2, applied four times at each power, removes whatever turns. It looks ahead until rounding could
// have moved what is conserved.
LANEWISE PowerReport settle_map(const PointWork *work, Room room, const PeriodMap *map, real *state) {
    const scalar tolerance = (scalar)(work->problem->tolerance / work->problem->norm);
    const scalar forgotten = tolerance / 64 > 256 * REAL_EPSILON ? tolerance / 64 : 256 * REAL_EPSILON;
    const real horizon =
        real_min(real_max(splat(tolerance / 32), splat(K(1e-7))) / (REAL_EPSILON * map->strength),
                 splat(K(1e-3) / REAL_EPSILON));
    SCRATCH_MATRIX(work, room, real, before);
    PowerReport powers = no_powers();
    real m = splat(1), moved = splat(0);
    for (mask active = m > 0;; m *= 2) {
        real remembered = watch_power(work, room, map->change, m, active, &powers);
        mask mixed = active & (remembered <= forgotten);
        copy_reals(work, before, state, ENTRIES(work));
        for (int pass = 0; pass < 4; pass++)
            apply_power(work, room, map->change, active, 1, K(0.5), state);
        apply_power(work, room, map->change, mixed, 1, 1, state);
        real earlier = moved;
        moved = state_difference(work, room, state, before);
        powers.unsettled =
            choose(mixed, remembered, choose(active, real_max(moved, K(0.25) * earlier), powers.unsettled));
        powers.unmixed = (powers.unmixed | active) & mask_not(mixed);
        active = active & mask_not(mixed | powers.unstable) &
                 ((m < horizon) | ((remembered < K(0.5)) & (m < 64 * horizon)));
        if (!any(active) || work_is_cancelled(work))
            return powers;
        square_map(work, room, map->change);
    }
}

// With no bath, n periods turn σ_ab by exp(−inφ), and Σ exp(−ikφ) over k < n is exp(−i(n −
// 1)φ/2)·sin(nφ/2)/sin(φ/2).
LANEWISE void raise_phases(const PointWork *work, Room room, const Modes *modes, real skipped, real counted,
                           Starts starts) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, state);
    unpack_hermitian(work, starts.first, state, levels);
    EACH(work, e, ENTRIES(work)) {
        real turns = turns_between(modes, e % levels, e / levels), half = phase_of(K(0.5) * turns).im;
        Complex first = complex_product(state[e], phase_of(-turns * skipped)),
                last = complex_product(first, phase_of(-turns * counted));
        Complex sum = complex_scaled(choose(half == 0, counted, phase_of(K(0.5) * turns * counted).im / half),
                                     complex_product(first, phase_of(K(-0.5) * turns * (counted - 1))));
        starts.first[e] = first.re + first.im, starts.sum[e] = sum.re + sum.im,
        starts.last[e] = last.re + last.im;
    }
    work_wait(work);
}
