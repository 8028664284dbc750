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
    Hermitian signal, norm;              // the difference and the sum of the observable's poles at the end
    real limit;                          // no sound trajectory has a larger component
    real offset, gain;                   // from a component to a level, with a half for rounding
} Readings;

typedef struct {
    TrajectoryState now;
    word number, draws;
    real next_reading, readings, sum; // for `mean`; next_reading is 0 until it is drawn
} Trajectory;

LANEWISE Readings readings_for(const Ensemble *ensemble, const TimeGrid *grid) {
    const Program *program = ensemble->program;
    real window = splat((scalar)(grid->end * (1 - program->skip)));
    Readings readings;
    readings.end = splat((scalar)(grid->end + 0.5));
    readings.window_start = splat((scalar)(grid->end * program->skip + 0.5));
    readings.count =
        program->mode == MODE_MEAN ? K(FEWEST_READINGS) + real_floor(window / ensemble->mean_wait) : splat(1);
    readings.part = window / readings.count;
    readings.observable = direction_at(program, ensemble->point, &program->observable, ensemble->point->end);
    readings.offset = splat((scalar)(LEVELS_A_UNIT * fabs(program->observable_gain) + 0.5));
    readings.gain = splat((scalar)(LEVELS_A_UNIT * program->observable_gain));
    readings.limit = splat((scalar)(1.001 + 2 * program->tolerance));
    Poles last = poles_through(table_load_one(ensemble->table, ensemble->first_extra), readings.observable);
    readings.signal = add_hermitian(last.second, last.first, splat(-1));
    readings.norm = add_hermitian(last.first, last.second, splat(1));
    return readings;
}

LANEWISE Trajectory trajectory_at_start(const Ensemble *ensemble, word number) {
    Trajectory trajectory = {
        state_at_start(ensemble, number), number, splat_word(0), splat(0), splat(0), splat(0)};
    return trajectory;
}

// Starts another trajectory in the lanes that have ended.
LANEWISE void restart(const Ensemble *ensemble, Trajectory *trajectory, mask ended, word number, bool mean) {
    Trajectory fresh = trajectory_at_start(ensemble, number);
    TrajectoryState *now = &trajectory->now;
    set_state(ensemble, now, ended, fresh.now.state);
    now->place = choose(ended, fresh.now.place, now->place);
    if (ensemble->crosses) {
        now->stretch_end = choose(ended, fresh.now.stretch_end, now->stretch_end);
        now->to_entry = choose(ended, fresh.now.to_entry, now->to_entry);
    }
    trajectory->number = choose_word(ended, fresh.number, trajectory->number);
    trajectory->draws = choose_word(ended, fresh.draws, trajectory->draws);
    if (mean) {
        trajectory->next_reading = choose(ended, fresh.next_reading, trajectory->next_reading);
        trajectory->readings = choose(ended, fresh.readings, trajectory->readings);
        trajectory->sum = choose(ended, fresh.sum, trajectory->sum);
    }
}

// A processor follows several independent sets of lanes, and takes each short stage for all of them in turn,
// so that their latencies overlap.
enum { MOST_SETS = LANES > 1 ? 3 : 1 };
// NOLINTNEXTLINE(bugprone-macro-parentheses): `s` is the name of a variable that this declares
#define EACH_SET(s, count) UNROLLED for (int s = 0; (s) < (count) && (s) < MOST_SETS; (s)++)

// In `final`, a trajectory rests on its next candidate, so that it is known to have ended straight after its
// last. A draw's last word gives a fresh trajectory its first wait. Each of the others decides a candidate
// and gives the wait after it.
enum { CANDIDATES_A_DRAW = 3 };
LANEWISE void leave_start(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                          const Words4 *random) {
    real wait = wait_for_candidate(ensemble, random->w[CANDIDATES_A_DRAW]);
    hop(ensemble, &trajectory->now, readings->end, choose((mask)(trajectory->draws == 0), wait, splat(0)));
}

LANEWISE bool any_candidate(const Readings *readings, const Trajectory *sets, int count) {
    real earliest = sets[0].now.place;
    for (int s = 1; s < count; s++)
        earliest = real_min(earliest, sets[s].now.place);
    return any(earliest < readings->end);
}

LANEWISE void take_candidates(const Ensemble *ensemble, const Readings *readings, Trajectory *sets, int count,
                              const Words4 *random) {
    real wait[MOST_SETS] = {0};
    TableEntry entry[MOST_SETS] = {0};
    EACH_SET (s, count)
        leave_start(ensemble, readings, &sets[s], &random[s]);
    UNROLLED_ON_GPU
    for (int which = 0; which < CANDIDATES_A_DRAW && any_candidate(readings, sets, count); which++) {
        EACH_SET (s, count) {
            entry[s] = nearest_entry(ensemble, &sets[s].now);
            wait[s] = wait_for_candidate(ensemble, random[s].w[which]);
        }
        EACH_SET (s, count) {
            TrajectoryState *now = &sets[s].now;
            meet_candidate(ensemble, now, &entry[s], now->place < readings->end,
                           second_uniform(random[s].w[which]), readings->observable);
            hop(ensemble, now, readings->end, wait[s]);
        }
    }
}

// The same for all the sets, where no hop crosses a stretch. Hops then leave the state alone, so they can all
// come first, which gives a processor still more to overlap.
LANEWISE void take_candidates_hops_first(const Ensemble *ensemble, const Readings *readings, Trajectory *sets,
                                         const Words4 *random) {
    TableEntry entry[CANDIDATES_A_DRAW][MOST_SETS];
    mask candidate[CANDIDATES_A_DRAW][MOST_SETS];
    EACH_SET (s, MOST_SETS)
        leave_start(ensemble, readings, &sets[s], &random[s]);
    UNROLLED
    for (int which = 0; which < CANDIDATES_A_DRAW; which++) {
        EACH_SET (s, MOST_SETS) {
            entry[which][s] = nearest_entry(ensemble, &sets[s].now);
            candidate[which][s] = sets[s].now.place < readings->end;
            hop(ensemble, &sets[s].now, readings->end, wait_for_candidate(ensemble, random[s].w[which]));
        }
    }
    for (int which = 0; which < CANDIDATES_A_DRAW; which++) {
        EACH_SET (s, MOST_SETS)
            meet_candidate(ensemble, &sets[s].now, &entry[which][s], candidate[which][s],
                           second_uniform(random[s].w[which]), readings->observable);
    }
}

// Moves to the next candidate or the next reading, whichever is first. True for a candidate.
LANEWISE mask hop_to_event(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                           const word *random) {
    TrajectoryState *now = &trajectory->now;
    real reading = readings->window_start + (trajectory->readings + uniform(random[1])) * readings->part;
    reading = choose(trajectory->next_reading == 0, real_clamp(reading, now->place, readings->end),
                     trajectory->next_reading);
    mask candidate = hop(ensemble, now, reading, wait_for_candidate(ensemble, random[0]));
    trajectory->next_reading = choose(candidate, reading, splat(0));
    return candidate;
}

LANEWISE void meet_event(const Ensemble *ensemble, const Readings *readings, Trajectory *trajectory,
                         const TableEntry *entry, mask candidate, real pick) {
    const Program *program = ensemble->program;
    Vector observable = readings->observable;
    if (!ensemble->one_basis && program->observable.basis == BASIS_INSTANTANEOUS)
        observable = direction_in(program, ensemble->point, &program->observable,
                                  field_here(ensemble, &trajectory->now));
    real component = meet_candidate(ensemble, &trajectory->now, entry, candidate, pick, observable);
    mask read = mask_not(candidate) & (trajectory->readings < readings->count);
    trajectory->sum += choose(read, component, splat(0));
    trajectory->readings += choose(read, splat(1), splat(0));
}

// In `mean`, an event takes two words. An event after the last reading counts for nothing.
enum { EVENTS_A_DRAW = 2 };
LANEWISE void take_events(const Ensemble *ensemble, const Readings *readings, Trajectory *sets, int count,
                          const Words4 *random) {
    UNROLLED_ON_GPU
    for (int which = 0; which < EVENTS_A_DRAW; which++) {
        mask candidate[MOST_SETS];
        TableEntry entry[MOST_SETS];
        for (int s = 0; s < count; s++)
            candidate[s] = hop_to_event(ensemble, readings, &sets[s], &random[s].w[2 * which]);
        for (int s = 0; s < count; s++)
            entry[s] = nearest_entry(ensemble, &sets[s].now);
        for (int s = 0; s < count; s++)
            meet_event(ensemble, readings, &sets[s], &entry[s], candidate[s],
                       second_uniform(random[s].w[2 * which]));
    }
}

// Takes `count` sets one draw further. The last two arguments are constants for the compiler.
LANEWISE void advance(const Ensemble *ensemble, const Readings *readings, Trajectory *sets, int count,
                      bool mean, bool hops_first) {
    Words4 random[MOST_SETS] = {0};
    EACH_SET (s, count)
        random[s] = draw_random(ensemble, sets[s].number, sets[s].draws);
    if (mean)
        take_events(ensemble, readings, sets, count, random);
    else if (hops_first)
        take_candidates_hops_first(ensemble, readings, sets, random);
    else
        take_candidates(ensemble, readings, sets, count, random);
    EACH_SET (s, count)
        sets[s].draws += 1;
}

LANEWISE mask has_ended(const Readings *readings, const Trajectory *trajectory, bool mean) {
    return mean ? trajectory->readings == readings->count : trajectory->now.place == readings->end;
}

LANEWISE real final_component(const Ensemble *ensemble, const Readings *readings,
                              const TrajectoryState *now) {
    Hermitian rho = ensemble->one_basis ? now->density : density_of(now->state);
    return population_opposite(readings->signal, rho) / population_opposite(readings->norm, rho);
}

LANEWISE uint64_t level_of_zero(const Program *program) {
    return (uint64_t)(LEVELS_A_UNIT * (fabs(program->observable_gain) - program->observable_offset));
}

// An ended trajectory's level. Clears *sound where no qubit could have it.
LANEWISE word level_of(const Ensemble *ensemble, const Readings *readings, const Trajectory *trajectory,
                       mask ended, bool mean, bool *sound) {
    real component =
        mean ? trajectory->sum / readings->count : final_component(ensemble, readings, &trajectory->now);
    *sound &= !any(ended & mask_not(real_abs(component) <= readings->limit));
    return word_of_real(readings->offset + readings->gain * real_clamp(component, splat(-1), splat(1)));
}
