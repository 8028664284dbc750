// The trajectories of a map's point: one a lane, in a flat loop, so that a lane that ends one starts its
// next.
#pragma once

#include "kernels/qubit/jump.h"
#include "kernels/qubit/levels.h"

// `mean` reads a trajectory at a random time in each of some equal parts of the window: this many, and one
// more for each candidate jump that is expected there.
enum { FEWEST_READINGS = 16 };

// When and how a point's trajectories are read.
typedef struct {
    real end, window_start, part, count; // in cells
    Vector observable;                   // at the end, or always if it does not move
    Hermitian signal, norm; // a walker at the end has the component tr(signal·ρ)/tr(norm·ρ)
    real limit;        // no sound trajectory has a larger component
    real offset, gain; // from a component to a level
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
    readings.offset = splat((scalar)(MIDDLE_LEVEL * (1 + program->observable_offset)));
    readings.gain = splat((scalar)(MIDDLE_LEVEL * program->observable_gain));
    readings.limit = splat((scalar)(1.001 + 2 * program->tolerance));
    Projectors last =
        projectors_through(table_load_one(ensemble->table, ensemble->first_extra), readings.observable);
    readings.signal = add_hermitian(last.first, last.second, splat(-1));
    readings.norm = add_hermitian(last.first, last.second, splat(1));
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
    set_state(ensemble, walker, ended, fresh.walker.state);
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

// In `final`, a walker rests on its next candidate, so that it is known to have ended straight after its last.
// A draw's last word gives a fresh trajectory its first wait. Each of the others decides a candidate and gives
// the wait after it.
enum { CANDIDATES_A_DRAW = 3 };
LANEWISE void leave_start(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                          const Words4 *random) {
    real wait = wait_for_candidate(ensemble, random->w[CANDIDATES_A_DRAW]);
    hop(ensemble, &trajectory->walker, readings->end, choose((mask)(trajectory->draws == 0), wait, splat(0)));
}

LANEWISE void take_candidate(const Ensemble *ensemble, const Readings *readings, Walker *walker, word random) {
    mask candidate = walker->place < readings->end;
    if (!any(candidate))
        return;
    meet_candidate(ensemble, walker, candidate, second_uniform(random), readings->observable);
    hop(ensemble, walker, readings->end, wait_for_candidate(ensemble, random));
}

// In `mean`, a draw leads to the next candidate or the next reading, whichever is first.
LANEWISE void take_event(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                         const Words4 *random) {
    const Program *program = ensemble->program;
    Walker *walker = &trajectory->walker;
    real reading = readings->window_start + (trajectory->readings + uniform(random->w[2])) * readings->part;
    reading = choose(trajectory->next_reading == 0, real_clamp(reading, walker->place, readings->end),
                     trajectory->next_reading);
    mask candidate = hop(ensemble, walker, reading, wait_for_candidate(ensemble, random->w[0]));

    Vector observable = readings->observable;
    if (!ensemble->one_basis && program->observable.basis == BASIS_INSTANTANEOUS)
        observable =
            direction_in(program, ensemble->point, &program->observable, field_here(ensemble, walker));
    real component = meet_candidate(ensemble, walker, candidate, uniform(random->w[1]), observable);
    trajectory->sum += choose(candidate, splat(0), component);
    trajectory->readings += choose(candidate, splat(0), splat(1));
    trajectory->next_reading = choose(candidate, reading, splat(0));
}

// Takes `count` sets of lanes one draw further. The sets are independent, and taking each stage for all of
// them in turn lets a processor overlap their latencies. `mean` is a constant for the compiler.
enum { MOST_SETS = LANES > 1 ? 4 : 1 };
LANEWISE void advance(const Ensemble *ensemble, const Readings *readings, Trajectory *sets, int count,
                      bool mean) {
    Words4 random[MOST_SETS];
    random[0] = draw_random(ensemble, sets[0].number, sets[0].draws);
    for (int s = 1; s < count; s++)
        random[s] = draw_random(ensemble, sets[s].number, sets[s].draws);
    for (int s = 0; s < count; s++) {
        if (mean)
            take_event(ensemble, readings, &sets[s], &random[s]);
        else
            leave_start(ensemble, readings, &sets[s], &random[s]);
        sets[s].draws += 1;
    }
    UNROLLED_ON_GPU
    for (int which = 0; which < CANDIDATES_A_DRAW && !mean; which++)
        for (int s = 0; s < count; s++)
            take_candidate(ensemble, readings, &sets[s].walker, random[s].w[which]);
}

LANEWISE mask has_ended(const Readings *readings, const Trajectory *trajectory, bool mean) {
    return mean ? trajectory->readings == readings->count : trajectory->walker.place == readings->end;
}

LANEWISE real final_component(const Ensemble *ensemble, const Readings *readings, const Walker *walker) {
    Hermitian rho = ensemble->one_basis ? walker->density : density_of(walker->state);
    return trace_of_product(readings->signal, rho) / trace_of_product(readings->norm, rho);
}

// An ended trajectory's level. Clears *sound where no qubit could have it.
LANEWISE word level_of(const Ensemble *ensemble, const Readings *readings, const Trajectory *trajectory,
                          mask ended, bool mean, bool *sound) {
    real component =
        mean ? trajectory->sum / readings->count : final_component(ensemble, readings, &trajectory->walker);
    *sound &= !any(ended & mask_not(real_abs(component) <= readings->limit));
    return word_of_real(readings->offset + readings->gain * real_clamp(component, splat(-1), splat(1)));
}
