// All the Floquet modes of a point, for the branches of its spectrum.
#pragma once

#include "kernels/propagator/lanes/route_mode.h"

LANEWISE void store_of_mode(const PointWork *work, int mode, int number, real value) {
    const size_t doubles = mode_doubles(LEVELS(work));
    for (int lane = 0; lane < work->count; lane++) {
        size_t point = work->launch->points[work->entry[lane]];
        ((double *)
             work->launch->cells)[(point * (size_t)LEVELS(work) + (size_t)mode) * doubles + (size_t)number] =
            (double)LANE(value, lane);
    }
}

// A point that goes on to another stage is written again there.
LANEWISE void store_modes(const PointWork *work, Room room, const Modes *modes, const real *value) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, energy);
    const Wanted wanted = {energy, true, NULL, NULL};
    sample_period(work, room, TRY_FINE, modes->vectors, wanted);
    SCRATCH_VECTOR(work, room, real, overlap);
    find_overlaps(work, modes, overlap);
    EACH(work, a, levels) {
        store_of_mode(work, a, OF_MODE_OVERLAP, overlap[a]);
        store_of_mode(work, a, OF_MODE_QUASIENERGY, modes->turns[a] * work->frequency);
        store_of_mode(work, a, OF_MODE_VALUE, value[a]);
        store_of_mode(work, a, OF_MODE_ENERGY, energy[a * (levels + 1)].re);
        for (int i = 0; i < levels; i++) {
            store_of_mode(work, a, OF_MODE_AMPLITUDES + 2 * i, modes->vectors[a * levels + i].re);
            store_of_mode(work, a, OF_MODE_AMPLITUDES + 2 * i + 1, modes->vectors[a * levels + i].im);
        }
    }
    work_wait(work);
}

LANEWISE void find_mode_values(const PointWork *work, Room room, Try which, const Modes *modes, real *value) {
    SCRATCH_MATRIX(work, room, Complex, mean);
    const Wanted wanted = {mean, false, NULL, NULL};
    sample_period(work, room, which, modes->vectors, wanted);
    EACH(work, a, LEVELS(work)) {
        value[a] = mean[a * (LEVELS(work) + 1)].re;
    }
    work_wait(work);
}

// The evidence is the worst of any mode's quasienergy and value, in their own units.
LANEWISE_CALLED void solve_every_mode(const PointWork *work, Room room, Evidence *evidence) {
    const int levels = LEVELS(work);
    const scalar norm = (scalar)work->problem->norm;
    SCRATCH_MODES(work, room, modes);
    SCRATCH_VECTOR(work, room, real, fine);
    SCRATCH_VECTOR(work, room, real, coarse);
    find_modes(work, room, TRY_FINE, &modes);
    find_mode_values(work, room, TRY_FINE, &modes, fine);
    store_modes(work, room, &modes, fine);
    find_modes(work, room, TRY_COARSE, &modes);
    find_mode_values(work, room, TRY_COARSE, &modes, coarse);
    SCRATCH_VECTOR(work, room, real, difference);
    SCRATCH_VECTOR(work, room, real, unsure);
    SCRATCH_VECTOR(work, room, real, magnification);
    EACH(work, a, levels) {
        const Sensitivity found = mode_sensitivity(work, &modes, a, splat(0), NULL);
        difference[a] =
            worse_of(real_abs(fine[a] - coarse[a]), modes.drift[a] * K(1 / TWO_PI) * work->frequency);
        unsure[a] = one_where(found.unsure), magnification[a] = found.magnification;
    }
    evidence->scale = splat(1);
    evidence->difference = largest_of(work, difference, levels);
    evidence->unsure = norm * largest_of(work, unsure, levels);
    evidence->rounding =
        norm * (evidence->rounding + work->rounding * (1 + largest_of(work, magnification, levels))) +
        work->rounding * K(2 / TWO_PI) * work->frequency;
}
