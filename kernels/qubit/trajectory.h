// The trajectories of a map's point: one a lane, one event a call, so that a lane that ends one starts its
// next.
#pragma once

#include "kernels/qubit/hop.h"

// `mean` reads a trajectory at a random time in each of some equal parts of the window: this many, and one
// more for each candidate jump that is expected there.
enum { FEWEST_READINGS = 16 };

// When and how a point's trajectories are read.
typedef struct {
    word point;
    real end, window_start, part, count; // in cells
    Vector observable;                   // at the end, or always if it does not move
} Readings;

typedef struct {
    Walker walker;
    word number, draws;
    real next_reading, readings, sum;
} Trajectory;

LANEWISE Readings readings_for(const Ensemble *ensemble, const Grid *grid, MapPoint at) {
    const Program *program = ensemble->program;
    real window = splat((scalar)(grid->end * (1 - program->skip)));
    Readings readings;
    readings.point = splat_word(at.row * program->x_points + at.x);
    readings.end = splat((scalar)(grid->end + 0.5));
    readings.window_start = splat((scalar)(grid->end * program->skip + 0.5));
    readings.count =
        program->mode == MODE_MEAN ? K(FEWEST_READINGS) + real_floor(window / ensemble->mean_wait) : splat(1);
    readings.part = window / readings.count;
    readings.observable = direction_at(program, ensemble->point, &program->observable, ensemble->point->end);
    return readings;
}

LANEWISE Trajectory trajectory_at_start(const Ensemble *ensemble, word number) {
    Trajectory trajectory = {walker_at_start(ensemble), number, splat_word(0), splat(0), splat(0), splat(0)};
    return trajectory;
}

// Starts trajectory number + stride in the lanes that have ended.
LANEWISE void restart(const Ensemble *ensemble, Trajectory *trajectory, mask ended, uint32_t stride,
                      bool mean) {
    Walker *walker = &trajectory->walker, fresh = walker_at_start(ensemble);
    walker->state = choose_spinor(ended, fresh.state, walker->state);
    walker->place = choose(ended, fresh.place, walker->place);
    walker->stretch_start = choose(ended, fresh.stretch_start, walker->stretch_start);
    walker->stretch_entry = choose_word(ended, fresh.stretch_entry, walker->stretch_entry);
    trajectory->number = choose_word(ended, trajectory->number + stride, trajectory->number);
    trajectory->draws = choose_word(ended, splat_word(0), trajectory->draws);
    if (mean) {
        trajectory->next_reading = choose(ended, splat(0), trajectory->next_reading);
        trajectory->readings = choose(ended, splat(0), trajectory->readings);
        trajectory->sum = choose(ended, splat(0), trajectory->sum);
    }
}

// The place of the reading that a trajectory is heading for.
LANEWISE real plan_reading(const Readings *readings, Trajectory *trajectory, word random) {
    real place = readings->window_start + (trajectory->readings + uniform(random)) * readings->part;
    place = real_clamp(place, trajectory->walker.place, readings->end);
    trajectory->next_reading = choose(trajectory->next_reading == 0, place, trajectory->next_reading);
    return trajectory->next_reading;
}

// Takes each lane to its next candidate jump or reading. Returns the lanes whose trajectory has ended; their
// `sum` is then the Bloch vector's component along the observable, added over the readings.
// `aligned` and `mean` repeat the program's, as constants for the compiler.
LANEWISE mask next_event(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                         bool aligned, bool mean) {
    const Program *program = ensemble->program;
    Walker *walker = &trajectory->walker;
    Words4 random = trajectory_random(program->seed, readings->point, trajectory->number, trajectory->draws);
    if (!aligned)
        sample_start(ensemble, walker, real_of_word(trajectory->draws) == 0, random.w[2]);
    trajectory->draws += 1;

    mask candidate = hop(ensemble, walker,
                         mean ? plan_reading(readings, trajectory, random.w[3]) : readings->end, random.w[0]);
    word entry = nearest_entry(walker);
    if (!mean)
        entry = choose_word(candidate, entry, splat_word((uint32_t)ensemble->first_extra));
    Propagator u = table_load(ensemble->table, entry);
    Spinor psi = propagate(u, walker->state);
    real norm = norm_squared(psi), field = ensemble->point->bias;
    if (!aligned && program->moving)
        field = field_here(ensemble, walker);

    mask read = mask_not(candidate);
    if (any(read)) {
        Vector observable = readings->observable;
        if (mean && !aligned && program->observable.basis == BASIS_INSTANTANEOUS)
            observable = direction_in(program, ensemble->point, &program->observable, field);
        real component = dot(observable, bloch_vector(psi)) / norm;
        trajectory->sum = mean ? choose(read, trajectory->sum + component, trajectory->sum) : component;
    }

    Outcome outcome;
    real pick = mean ? choose(candidate, uniform(random.w[1]), splat(2)) : uniform(random.w[1]);
    psi = scaled_spinor(psi, real_rsqrt(norm));
    psi = aligned ? jump_aligned(ensemble, psi, pick, &outcome)
                  : jump_tilted(ensemble, field, psi, pick, &outcome);
    walker->state = propagate(backwards(u), psi);
    if (!mean)
        return read;
    trajectory->readings = choose(read, trajectory->readings + 1, trajectory->readings);
    trajectory->next_reading = choose(read, splat(0), trajectory->next_reading);
    return trajectory->readings == readings->count;
}

// An ended trajectory's value, in the units of a Tally. It is NaN if the trajectory went wrong.
LANEWISE real tally_value(const Ensemble *ensemble, const Readings *readings, const Trajectory *trajectory,
                          bool mean) {
    const Program *program = ensemble->program;
    real component = mean ? trajectory->sum / readings->count : trajectory->sum;
    return (scalar)(TALLY_SCALE * program->observable_offset) +
           (scalar)(TALLY_SCALE * program->observable_gain) * component;
}

LANEWISE mask tally_value_is_sound(real value) {
    return real_abs(value) <= K(1.001 * TALLY_SCALE);
}

LANEWISE real tally_value_rounded(real value) {
    return real_round(real_clamp(value, splat(K(-TALLY_SCALE)), splat(K(TALLY_SCALE))));
}

// Whether next_event may be told that the program is aligned: it then takes the start to be pure, too.
PORTABLE bool jumps_are_aligned(const Program *program) {
    return program->aligned && fabs(program->start_length) == 1;
}
