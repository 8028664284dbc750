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
    real offset, gain;                   // from the sum of a trajectory's readings to a Tally's units
} Readings;

typedef struct {
    Walker walker;
    word number, draws;
    real next_reading, readings, sum; // for `mean`; next_reading is 0 until it is drawn
} Trajectory;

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
    return readings;
}

LANEWISE Trajectory trajectory_at_start(const Ensemble *ensemble, word number) {
    Trajectory trajectory = {
        walker_at_start(ensemble, number), number, splat_word(0), splat(0), splat(0), splat(0)};
    return trajectory;
}

// Starts trajectory number + stride in the lanes that have ended.
LANEWISE void restart(const Ensemble *ensemble, Trajectory *trajectory, mask ended, uint32_t stride) {
    Trajectory fresh = trajectory_at_start(ensemble, trajectory->number + stride);
    Walker *walker = &trajectory->walker;
    walker->state = choose_spinor(ended, fresh.walker.state, walker->state);
    walker->place = choose(ended, fresh.walker.place, walker->place);
    walker->stretch_end = choose(ended, fresh.walker.stretch_end, walker->stretch_end);
    walker->to_entry = choose(ended, fresh.walker.to_entry, walker->to_entry);
    trajectory->number = choose_word(ended, fresh.number, trajectory->number);
    trajectory->draws = choose_word(ended, fresh.draws, trajectory->draws);
    trajectory->readings = choose(ended, fresh.readings, trajectory->readings);
    trajectory->sum = choose(ended, fresh.sum, trajectory->sum);
}

LANEWISE Words4 next_random(const Ensemble *ensemble, Trajectory *trajectory) {
    Words4 random = draw_random(ensemble, trajectory->number, trajectory->draws);
    trajectory->draws += 1;
    return random;
}

LANEWISE real component_along(Vector observable, Spinor psi) {
    return dot(observable, bloch_vector(psi)) / norm_squared(psi);
}

// One draw serves two candidates, and the lanes that have reached the end are read together after both.
LANEWISE mask advance_to_final(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                               bool aligned) {
    Walker *walker = &trajectory->walker;
    Words4 random = next_random(ensemble, trajectory);
    UNROLLED
    for (int w = 0; w < 4; w += 2) {
        mask candidate = hop(ensemble, walker, readings->end, random.w[w]);
        if (any(candidate)) {
            Propagator u = table_load(ensemble->table, nearest_entry(walker));
            try_jump(ensemble, walker, candidate, u, propagate(u, walker->state), random.w[w + 1], aligned);
        }
    }
    return walker->place == readings->end;
}

// Goes to the next candidate or the next reading, whichever is first.
LANEWISE mask advance_in_mean(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                              bool aligned) {
    const Program *program = ensemble->program;
    Walker *walker = &trajectory->walker;
    Words4 random = next_random(ensemble, trajectory);
    real reading = readings->window_start + (trajectory->readings + uniform(random.w[2])) * readings->part;
    reading = choose(trajectory->next_reading == 0, real_clamp(reading, walker->place, readings->end),
                     trajectory->next_reading);
    mask candidate = hop(ensemble, walker, reading, random.w[0]);
    Propagator u = table_load(ensemble->table, nearest_entry(walker));
    Spinor psi = propagate(u, walker->state);

    Vector observable = readings->observable;
    if (!aligned && program->observable.basis == BASIS_INSTANTANEOUS)
        observable =
            direction_in(program, ensemble->point, &program->observable, field_here(ensemble, walker));
    trajectory->sum += choose(candidate, splat(0), component_along(observable, psi));
    trajectory->readings += choose(candidate, splat(0), splat(1));
    trajectory->next_reading = choose(candidate, reading, splat(0));
    if (any(candidate))
        try_jump(ensemble, walker, candidate, u, psi, random.w[1], aligned);
    return trajectory->readings == readings->count;
}

// Takes each lane a little further, and returns those whose trajectory has ended.
// `aligned` and `mean` repeat the program's, as constants for the compiler.
LANEWISE mask advance(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                      bool aligned, bool mean) {
    return mean ? advance_in_mean(ensemble, readings, trajectory, aligned)
                : advance_to_final(ensemble, readings, trajectory, aligned);
}

// An ended trajectory's value, as a whole number for a Tally. Clears *sound where no qubit could have it.
LANEWISE real tally_value(const Ensemble *ensemble, const Readings *readings, const Trajectory *trajectory,
                          mask ended, bool mean, bool *sound) {
    real component = mean ? trajectory->sum / readings->count
                          : component_along(readings->observable,
                                            propagate(table_load_one(ensemble->table, ensemble->first_extra),
                                                      trajectory->walker.state));
    *sound &= !any(ended & mask_not(real_abs(component) <= K(1.001)));
    return real_round(readings->offset + readings->gain * real_clamp(component, splat(-1), splat(1)));
}
