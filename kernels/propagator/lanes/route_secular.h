// The rates between Floquet modes, and the populations that settle under them: ROUTE_SECULAR.
#pragma once

#include "kernels/propagator/lanes/harmonics.h"
#include "kernels/propagator/lanes/verdict.h"

// How far rounding may have mixed each mode with the others.
LANEWISE void find_mode_noise(const PointWork *work, const Modes *modes, real *noise) {
    EACH(work, a, LEVELS(work)) {
        real nearest = splat(1);
        for (int b = 0; b < LEVELS(work); b++)
            nearest = choose(modes_coincide(modes, a, b) | (splat(b == a) > 0), nearest,
                             real_min(nearest, K(TWO_PI) * mode_gap(modes, a, b)));
        noise[a] = work->rounding / nearest;
    }
    work_wait(work);
}

// W(a←b) at [b·levels + a], for each span, with nothing on the diagonal. A rate that rounding could have made
// is 0, since it might join what symmetry keeps apart. `mean` is as in Wanted.
LANEWISE_CALLED void find_rates(const PointWork *work, Room room, Try which, const Modes *modes, real *rates,
                                Complex *mean) {
    const int levels = LEVELS(work);
    const Wanted wanted = {mean, false, rates, work->problem->spectra ? modes->turns : NULL};
    sample_period(work, room, which, modes->vectors, wanted);
    SCRATCH_VECTOR(work, room, real, noise);
    find_mode_noise(work, modes, noise);
    real damping;
    SET_LANES(damping, motion_at_point(work->problem, work->timetable[lane],
                                       launch_point(work->launch, work->entry[lane]))
                           .damping);
    EACH(work, e, ENTRIES(work)) {
        mask counts = rates[e] > damping * square(noise[e % levels] + noise[e / levels]);
        rates[e] = e % (levels + 1) ? choose(counts, rates[e], splat(0)) : splat(0);
    }
    work_wait(work);
    add_spectral_rates(work, which, modes, noise, rates);
}

// What is averaged over the settled populations: the observable, the top level's population, and weights like
// no observable in particular, which show any change of the populations.
enum { SETTLED_VALUE, SETTLED_TOP, SETTLED_PROBE, SETTLED_KINDS };

// By the method of Grassmann, Taksar and Heyman, which never subtracts. Each mode in turn is taken out: what
// flows into it goes straight on, and the time spent in it counts towards the mode that it came from. A mode
// that nothing leaves stays, and stands for its whole closed set. All the arrays are used up.
LANEWISE_CALLED void settle_rates(const PointWork *work, real *rates, real *population, real *values,
                                  real *settled) {
    const int levels = LEVELS(work);
    for (int n = levels - 1; n >= 0; n--) {
        real *leaving = rates + n * levels, outflow = total_of(work, leaving, levels), own = population[n];
        const mask goes = outflow > BY_PRECISION(K(1e-30), K(1e-150));
        const real time = choose(goes, 1 / outflow, splat(0));
        work_wait(work);
        EACH(work, b, levels) {
            population[b] = b == n ? choose(goes, splat(0), own) : population[b] + own * leaving[b] * time;
            if (b == n)
                continue;
            real stay = rates[b * levels + n] * time, share = 1 / (1 + stay);
            for (int a = 0; a < levels; a++)
                rates[b * levels + a] = a == b
                                            ? splat(0)
                                            : share * (a == n ? choose(goes, splat(0), rates[b * levels + n])
                                                              : rates[b * levels + a] + stay * leaving[a]);
            for (int kind = 0; kind < SETTLED_KINDS; kind++)
                values[kind * levels + b] =
                    share * (values[kind * levels + b] + stay * values[kind * levels + n]);
        }
        work_wait(work);
        clear_reals(work, leaving, levels);
    }
    for (int kind = 0; kind < SETTLED_KINDS; kind++) {
        settled[kind] = splat(0);
        for (int a = 0; a < levels; a++)
            settled[kind] += population[a] * values[kind * levels + a];
    }
    work_wait(work);
}

// Where `other` is given, the rates that differ from it by half are left out.
LANEWISE_CALLED void settle_modes(const PointWork *work, Room room, const Modes *modes, const real *rates,
                                  const real *other, const Complex *mean, real *settled) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, real, used);
    SCRATCH_VECTOR(work, room, real, population);
    SCRATCH_FOR(work, room, real, values, 2 * SETTLED_KINDS, SETTLED_KINDS * levels);
    find_overlaps(work, modes, population);
    EACH(work, a, levels) {
        values[SETTLED_VALUE * levels + a] = mean[a * (levels + 1)].re;
        values[SETTLED_TOP * levels + a] = squared_size(modes->vectors[a * levels + levels - 1]);
        values[SETTLED_PROBE * levels + a] =
            wrapped_turns(splat(K(0.6180339887) * (scalar)((a + 1) * (a + 1))));
    }
    work_wait(work);
    EACH(work, e, ENTRIES(work)) {
        used[e] =
            other ? choose(real_abs(rates[e] - other[e]) > K(0.5) * rates[e], splat(0), rates[e]) : rates[e];
    }
    settle_rates(work, used, population, values, settled);
}

// Whether some mode is left faster than it turns against another.
LANEWISE mask rates_exceed_gaps(const PointWork *work, Room room, const Modes *modes, const real *rates) {
    const int levels = LEVELS(work);
    SCRATCH_VECTOR(work, room, real, exceeds);
    EACH(work, b, levels) {
        real outflow = splat(0), nearest = splat(1);
        for (int a = 0; a < levels; a++)
            outflow += rates[b * levels + a],
                nearest = a == b ? nearest : real_min(nearest, mode_gap(modes, a, b));
        exceeds[b] = one_where(outflow > K(TWO_PI) * nearest);
    }
    return total_of(work, exceeds, levels) > 0;
}

// A rate that is only the steps' error may join what is really apart, in both tries alike. It differs between
// them, so the value without all such rates must agree too.
LANEWISE_CALLED void solve_secular(const PointWork *work, Room room, Evidence *evidence) {
    const int levels = LEVELS(work), entries = ENTRIES(work);
    SCRATCH_MODES(work, room, modes);
    SCRATCH_FOR(work, room, real, rates, 8, 2 * entries);
    SCRATCH_MATRIX(work, room, Complex, mean);
    real settled[TRIES + 1][SETTLED_KINDS];
    ROLLED
    for (int which = 0; which < TRIES; which++) {
        find_modes(work, room, (Try)which, &modes);
        find_rates(work, room, (Try)which, &modes, rates + which * entries, mean);
        settle_modes(work, room, &modes, rates + which * entries, NULL, mean, settled[which]);
    }
    settle_modes(work, room, &modes, rates + entries, rates, mean, settled[TRIES]);
    evidence->value = settled[TRY_FINE][SETTLED_VALUE], evidence->top = settled[TRY_FINE][SETTLED_TOP];
    evidence->difference =
        worse_of(real_abs(evidence->value - settled[TRY_COARSE][SETTLED_VALUE]) / evidence->scale,
                 real_abs(settled[TRY_FINE][SETTLED_PROBE] - settled[TRY_COARSE][SETTLED_PROBE]));
    evidence->not_secular = rates_exceed_gaps(work, room, &modes, rates);
    SCRATCH_VECTOR(work, room, real, noise);
    SCRATCH_VECTOR(work, room, real, unsure);
    find_mode_noise(work, &modes, noise);
    EACH(work, a, levels) {
        unsure[a] = one_where(mode_sensitivity(work, &modes, a, splat(0), NULL).unsure);
    }
    evidence->rounding += largest_of(work, noise, levels);
    evidence->unsure =
        largest_of(work, unsure, levels) +
        real_abs(settled[TRIES][SETTLED_VALUE] - settled[TRY_COARSE][SETTLED_VALUE]) / evidence->scale;
}
