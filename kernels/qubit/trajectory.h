// The trajectories of a map's point: one a lane, in a flat loop, so that a lane that ends one starts its
// next.
#pragma once

#include "kernels/qubit/hop.h"

// `mean` reads a trajectory at a random time in each of some equal parts of the window: this many, and one
// more for each candidate jump that is expected there.
enum { FEWEST_READINGS = 16 };

// When and how a point's trajectories are read.
typedef struct {
    real end, window_start, part, count; // in cells
    Vector observable;                   // at the end, or always if it does not move
    // A walker at the end has the component (signal · s)/(norm · s), with s the `sizes` of its state.
    real signal[4], norm[4];
    real offset, gain; // from a component to a Tally's units
} Readings;

typedef struct {
    Walker walker;
    word number, draws;
    real next_reading, readings, sum; // for `mean`; next_reading is 0 until it is drawn
} Trajectory;

// |up|², |down|², and the real and imaginary parts of up*·down.
LANEWISE void sizes(Spinor psi, real *s) {
    s[0] = size_squared(psi.up);
    s[1] = size_squared(psi.down);
    s[2] = psi.up.re * psi.down.re + psi.up.im * psi.down.im;
    s[3] = psi.up.re * psi.down.im - psi.up.im * psi.down.re;
}

// A quadratic form is known from its values on four states.
LANEWISE void fold_in_last_entry(Propagator u, Readings *readings) {
    const real o = splat(0), l = splat(1);
    const Spinor probes[4] = {{{l, o}, {o, o}}, {{o, o}, {l, o}}, {{l, o}, {l, o}}, {{l, o}, {o, l}}};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        Spinor image = propagate(u, probes[i]);
        readings->signal[i] = dot(readings->observable, bloch_vector(image));
        readings->norm[i] = norm_squared(image);
        if (i >= 2) {
            readings->signal[i] -= readings->signal[0] + readings->signal[1];
            readings->norm[i] -= readings->norm[0] + readings->norm[1];
        }
    }
}

LANEWISE real final_component(const Readings *readings, Spinor state) {
    real s[4];
    sizes(state, s);
    const real *a = readings->signal, *b = readings->norm;
    return (a[0] * s[0] + a[1] * s[1] + a[2] * s[2] + a[3] * s[3]) /
           (b[0] * s[0] + b[1] * s[1] + b[2] * s[2] + b[3] * s[3]);
}

LANEWISE Readings readings_for(const Ensemble *ensemble, const Grid *grid) {
    const Program *program = ensemble->program;
    real window = splat((scalar)(grid->end * (1 - program->skip)));
    Readings readings;
    readings.end = splat((scalar)(grid->end + 0.5));
    readings.window_start = splat((scalar)(grid->end * program->skip + 0.5));
    readings.count =
        program->mode == MODE_MEAN ? K(FEWEST_READINGS) + real_floor(window / ensemble->mean_wait) : splat(1);
    readings.part = window / readings.count;
    readings.observable = direction_at(program, ensemble->point, &program->observable, ensemble->point->end);
    readings.offset = splat((scalar)(TALLY_SCALE * program->observable_offset));
    readings.gain = splat((scalar)(TALLY_SCALE * program->observable_gain));
    fold_in_last_entry(table_load_one(ensemble->table, ensemble->first_extra), &readings);
    return readings;
}

LANEWISE Trajectory trajectory_at_start(const Ensemble *ensemble, word number) {
    Trajectory trajectory = {
        walker_at_start(ensemble, number), number, splat_word(0), splat(0), splat(0), splat(0)};
    return trajectory;
}

// Starts another trajectory in the lanes that have ended.
LANEWISE void restart(const Ensemble *ensemble, Trajectory *trajectory, mask ended, word number, bool mean) {
    Trajectory fresh = trajectory_at_start(ensemble, number);
    Walker *walker = &trajectory->walker;
    walker->state = choose_spinor(ended, fresh.walker.state, walker->state);
    walker->place = choose(ended, fresh.walker.place, walker->place);
    if (ensemble->crosses) {
        walker->stretch_end = choose(ended, fresh.walker.stretch_end, walker->stretch_end);
        walker->to_entry = choose(ended, fresh.walker.to_entry, walker->to_entry);
    }
    trajectory->number = choose_word(ended, fresh.number, trajectory->number);
    trajectory->draws = choose_word(ended, fresh.draws, trajectory->draws);
    if (mean) {
        trajectory->readings = choose(ended, fresh.readings, trajectory->readings);
        trajectory->sum = choose(ended, fresh.sum, trajectory->sum);
    }
}

LANEWISE Words4 next_random(const Ensemble *ensemble, Trajectory *trajectory) {
    Words4 random = draw_random(ensemble, trajectory->number, trajectory->draws);
    trajectory->draws += 1;
    return random;
}

// In `final`, one draw serves two of these, and the lanes that have reached the end are read together after
// both.
enum { CANDIDATES_A_DRAW = 2 };
LANEWISE void take_candidate(const Ensemble *ensemble, const Readings *readings, Walker *walker,
                             const Words4 *random, int which, bool aligned) {
    mask candidate = hop(ensemble, walker, readings->end, random->w[2 * which]);
    if (!any(candidate))
        return;
    Propagator u = table_load(ensemble->table, nearest_entry(ensemble, walker));
    try_jump(ensemble, walker, candidate, u, propagate(u, walker->state), random->w[2 * which + 1], aligned);
}

// In `mean`, a draw leads to the next candidate or the next reading, whichever is first.
LANEWISE void take_event(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                         const Words4 *random, bool aligned) {
    const Program *program = ensemble->program;
    Walker *walker = &trajectory->walker;
    real reading = readings->window_start + (trajectory->readings + uniform(random->w[2])) * readings->part;
    reading = choose(trajectory->next_reading == 0, real_clamp(reading, walker->place, readings->end),
                     trajectory->next_reading);
    mask candidate = hop(ensemble, walker, reading, random->w[0]);
    Propagator u = table_load(ensemble->table, nearest_entry(ensemble, walker));
    Spinor psi = propagate(u, walker->state);

    Vector observable = readings->observable;
    if (!aligned && program->observable.basis == BASIS_INSTANTANEOUS)
        observable =
            direction_in(program, ensemble->point, &program->observable, field_here(ensemble, walker));
    trajectory->sum += choose(candidate, splat(0), dot(observable, bloch_vector(psi)) / norm_squared(psi));
    trajectory->readings += choose(candidate, splat(0), splat(1));
    trajectory->next_reading = choose(candidate, reading, splat(0));
    if (any(candidate))
        try_jump(ensemble, walker, candidate, u, psi, random->w[1], aligned);
}

// Takes `count` sets of lanes one draw further. The sets are independent, and taking each stage for all of
// them in turn lets a processor overlap their latencies. `aligned` and `mean` are constants for the compiler.
enum { MOST_SETS = LANES > 1 ? 4 : 1 };
LANEWISE void advance(const Ensemble *ensemble, const Readings *readings, Trajectory *sets, int count,
                      bool aligned, bool mean) {
    Words4 random[MOST_SETS];
    random[0] = next_random(ensemble, &sets[0]);
    for (int s = 1; s < count; s++)
        random[s] = next_random(ensemble, &sets[s]);
    for (int s = 0; s < count && mean; s++)
        take_event(ensemble, readings, &sets[s], &random[s], aligned);
    UNROLLED_ON_GPU
    for (int which = 0; which < CANDIDATES_A_DRAW && !mean; which++)
        for (int s = 0; s < count; s++)
            take_candidate(ensemble, readings, &sets[s].walker, &random[s], which, aligned);
}

LANEWISE mask has_ended(const Readings *readings, const Trajectory *trajectory, bool mean) {
    return mean ? trajectory->readings == readings->count : trajectory->walker.place == readings->end;
}

// An ended trajectory's value, as a whole number for a Tally. Clears *sound where no qubit could have it.
LANEWISE real tally_value(const Readings *readings, const Trajectory *trajectory, mask ended, bool mean,
                          bool *sound) {
    real component =
        mean ? trajectory->sum / readings->count : final_component(readings, trajectory->walker.state);
    *sound &= !any(ended & mask_not(real_abs(component) <= K(1.001)));
    return real_round(readings->offset + readings->gain * real_clamp(component, splat(-1), splat(1)));
}
