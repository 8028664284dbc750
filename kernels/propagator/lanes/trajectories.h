// Quantum jumps: ROUTE_TRAJECTORIES, in double precision. A point's trajectories share the no-jump
// propagators of a few steps at a time. One that neither jumps nor is looked at in them takes their product
// in one hop. A team's threads share out the trajectories.
#pragma once

#include "kernels/math/philox.h"
#include "kernels/propagator/lanes/start.h"
#include "kernels/propagator/lanes/step.h"
#include "kernels/solver.h"

enum { STEPS_A_HOP = 2 * PANELS_A_HOP, TIMES_OF_A_MEAN = 16 };

typedef struct {
    real threshold; // the next jump comes when the squared norm falls to this
    real draws;
    real sum, samples; // of `mean`
    real next_sample;  // its time in spans, or infinity
} TrajectoryRecord;

typedef struct {
    uint32_t first, count; // of the trajectories
    word point;
    real time; // in spans
    // A trace may listen.
    void (*hear)(void *context, uint32_t trajectory, int jump, double time);
    void *context;
} TrajectoryGroup;

// Step s of the hop, or after the last their product.
LANEWISE Complex *hop_propagator(const PointWork *work, int s) {
    return (Complex *)work->bulk + (size_t)s * (size_t)ENTRIES(work);
}

LANEWISE Complex *trajectory_state(const PointWork *work, uint32_t t) {
    return (Complex *)((real *)hop_propagator(work, STEPS_A_HOP + 1) +
                       (size_t)t * (size_t)(2 * LEVELS(work) + TRAJECTORY_NUMBERS));
}

LANEWISE TrajectoryRecord *trajectory_progress(const PointWork *work, uint32_t t) {
    return (TrajectoryRecord *)(trajectory_state(work, t) + LEVELS(work));
}

// x ← exp(−time·ΣL†L/2)·x with the operators at a node, by Taylor's series.
LANEWISE_CALLED void damp_columns(const PointWork *work, Room room, const StepPanel *panel, int node,
                                  real time, Complex *x) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    const Moment moment = moment_of_node(work, panel, node);
    SCRATCH_MATRIX(work, room, Complex, term);
    SCRATCH_MATRIX(work, room, Complex, next);
    SCRATCH_MATRIX(work, room, Complex, jump);
    SCRATCH_MATRIX(work, room, Complex, half);
    real size = splat(0);
    for (int j = 0; j < problem->jumps; j++)
        size += K(0.5) * time * jump_rate(work, j, panel, TRY_FINE, node) *
                square(sum_bound(work, problem_channel(problem, j)->sum, moment, false));
    copy_entries(work, term, x, ENTRIES(work));
    const real least = size * (scalar)(problem->step_tolerance / problem->norm / 1e3);
    real bound = size;
    for (int m = 1; any(bound > least); bound *= size / (scalar)++m) {
        for (int j = 0; j < problem->jumps; j++) {
            const ProductSum sum = problem_channel(problem, j)->sum;
            const real factor = choose(bound > least, K(-0.5) * time / (scalar)m, splat(0)) *
                                jump_rate(work, j, panel, TRY_FINE, node);
            assemble(work, sum, moment, jump, false);
            apply_sum(work, sum, as_it_is(jump, levels), as_it_is(term, levels), half, levels, false);
            EACH(work, e, ENTRIES(work)) {
                half[e] = complex_scaled(factor, half[e]);
            }
            work_wait(work);
            apply_sum(work, sum, adjoint(jump, levels), as_it_is(half, levels), next, levels, j > 0);
        }
        EACH(work, e, ENTRIES(work)) {
            term[e] = next[e], x[e] = complex_sum(x[e], next[e]);
        }
        work_wait(work);
    }
}

// Half of a step's damping stands at each of its ends, where its jumps fall too.
LANEWISE void tabulate_hop(const PointWork *work, Room room, const Panels *panels, uint32_t first,
                           int steps) {
    SCRATCH_MATRIX(work, room, Complex, x);
    Complex *whole = hop_propagator(work, STEPS_A_HOP);
    set_identity(work, whole);
    for (int s = 0; s < steps; s++) {
        const StepPanel panel = panel_at(work, panels, first + (uint32_t)s / 2);
        const real half_step = K(0.25) * panel_number(&panel, PANEL_LENGTH);
        set_identity(work, x);
        damp_columns(work, room, &panel, s % 2, half_step, x);
        take_step(work, room, &panel, s % 2, x);
        damp_columns(work, room, &panel, s % 2 + 1, half_step, x);
        copy_entries(work, hop_propagator(work, s), x, ENTRIES(work));
        multiply_square(work, as_it_is(hop_propagator(work, s), LEVELS(work)), as_it_is(whole, LEVELS(work)),
                        x);
        copy_entries(work, whole, x, ENTRIES(work));
    }
}

// The functions from here on work on one trajectory, in one thread. This returns the squared norm.
LANEWISE_CALLED real propagate_vector(const Complex *matrix, const Complex *from, Complex *to, int levels) {
    real norm = splat(0);
    for (int i = 0; i < levels; i += 2) {
        const int next = i + (i + 1 < levels);
        Complex upper = complex_zero(), lower = complex_zero();
        for (int j = 0; j < levels; j++)
            upper = plus_product(upper, matrix[j * levels + i], from[j]),
            lower = plus_product(lower, matrix[j * levels + next], from[j]);
        to[next] = lower, to[i] = upper;
        norm += squared_size(upper) + (next > i ? squared_size(lower) : splat(0));
    }
    return norm;
}

LANEWISE real squared_norm(const Complex *vector, int levels) {
    return inner_product(vector, vector, levels).re;
}

LANEWISE_CALLED void sum_times_vector(const PointWork *work, ProductSum sum, Moment moment,
                                      const Complex *from, Complex *to) {
    const int levels = LEVELS(work);
    for (int i = 0; i < levels; i++)
        to[i] = complex_zero();
    for (int p = 0; p < sum.count; p++) {
        const Product *product = problem_products(work->problem, sum) + p;
        const real coefficient = product_coefficient(work, product, moment);
        for (int i = 0; i < levels; i++) {
            EACH_IN_ROW(work, sum, i, j) {
                to[i] = plus_product(
                    to[i], complex_scaled(coefficient, product_entry(work, product, j * levels + i)),
                    from[j]);
            }
        }
    }
}

// ⟨ψ|O|ψ⟩/⟨ψ|ψ⟩
LANEWISE_CALLED real trajectory_value(const PointWork *work, Moment moment, const Complex *state) {
    Complex observed[MAX_LEVELS];
    if (work->problem->observed_eigenstate == NO_EIGENSTATE)
        sum_times_vector(work, work->problem->observable, moment, state, observed);
    else
        propagate_vector(work->projector, state, observed, LEVELS(work));
    return inner_product(state, observed, LEVELS(work)).re / squared_norm(state, LEVELS(work));
}

LANEWISE Words4 group_random(const PointWork *work, word point, uint32_t trajectory, real draw) {
    return trajectory_random(work->problem->seed, point, splat_word(trajectory), word_of_real(draw));
}

// One random time in each equal part of the window. Neighbouring points share them, so that their lanes hop
// alike.
LANEWISE real sample_time(const PointWork *work, uint32_t trajectory, real sample) {
    real periods, window;
    SET_LANES(periods, work->timetable[lane]->periods);
    SET_LANES(window, work->timetable[lane]->window);
    real within = uniform(group_random(work, splat_word(UINT32_MAX), trajectory, sample).w[0]);
    real time = periods - window * (1 - (sample + within) * K(1.0 / TIMES_OF_A_MEAN));
    return work->problem->mode == MODE_MEAN ? choose(sample < K(TIMES_OF_A_MEAN), time, splat(HUGE_VAL))
                                            : splat(HUGE_VAL);
}

LANEWISE void take_samples(const PointWork *work, uint32_t trajectory, Moment moment, real until,
                           const Complex *state, TrajectoryRecord *progress) {
    for (mask due; any(due = progress->next_sample <= until);) {
        progress->sum += choose(due, trajectory_value(work, moment, state), splat(0));
        progress->samples += one_where(due);
        progress->next_sample = sample_time(work, trajectory, progress->samples);
    }
}

// The norm fell through the threshold in a step. The jump ψ ← Lψ/‖Lψ‖ falls on one of its ends, and the end
// and the operator are drawn with the weights rate·‖Lψ‖². Returns the lanes that jumped at its start.
LANEWISE_CALLED mask make_jump(const PointWork *work, const TrajectoryGroup *group, uint32_t t,
                               const StepPanel *panel, int step, real time, mask fell, const Complex *after) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    Complex *state = trajectory_state(work, t), jumped[MAX_LEVELS], chosen[MAX_LEVELS];
    TrajectoryRecord *progress = trajectory_progress(work, t);
    const Words4 random = group_random(work, group->point, group->first + t, progress->draws);
    real total = splat(0), left = splat(0), channel = splat(-1), at_start = splat(0);
    for (int i = 0; i < levels; i++)
        chosen[i] = after[i];
    for (int pass = 0; pass < 2; pass++, left = total * uniform(random.w[1]))
        for (int choice = 0; choice < 2 * problem->jumps; choice++) {
            const int node = step + choice % 2;
            sum_times_vector(work, problem_channel(problem, choice / 2)->sum,
                             moment_of_node(work, panel, node), choice % 2 ? after : state, jumped);
            const real weight =
                jump_rate(work, choice / 2, panel, TRY_FINE, node) * squared_norm(jumped, levels);
            const mask taken = (weight > 0) & (left >= 0) & (splat((scalar)pass) > 0);
            total += pass ? splat(0) : weight, left -= weight;
            channel = choose(taken, splat((scalar)(choice >> 1)), channel),
            at_start = choose(taken, splat(choice % 2 == 0), at_start);
            for (int i = 0; i < levels && any(taken); i++)
                chosen[i] = complex_choose(taken, jumped[i], chosen[i]);
        }
    const real before = squared_norm(state, levels), scale = real_rsqrt(squared_norm(chosen, levels));
    if (group->hear && LANE(channel, 0) >= 0) {
        real share =
            real_min((before - progress->threshold) / (before - squared_norm(after, levels)), splat(1));
        real when = time + share * K(0.5) * panel_number(panel, PANEL_LENGTH);
        group->hear(group->context, group->first + t, (int)LANE(channel, 0), LANE(when, 0));
    }
    for (int i = 0; i < levels; i++)
        state[i] = complex_choose(fell, complex_scaled(scale, chosen[i]), state[i]);
    progress->threshold = choose(fell, uniform(random.w[0]), progress->threshold);
    progress->draws += one_where(fell);
    return fell & (at_start > 0);
}

// Takes the lanes that are `slow` through the hop's steps one by one. A time of `mean` goes to the nearer end
// of its step.
LANEWISE_CALLED void step_through_hop(const PointWork *work, const TrajectoryGroup *group, uint32_t t,
                                      const Panels *panels, uint32_t first, int steps, mask slow) {
    const int levels = LEVELS(work);
    Complex *state = trajectory_state(work, t), after[MAX_LEVELS];
    TrajectoryRecord *progress = trajectory_progress(work, t);
    real time = group->time;
    for (int s = 0; s < steps; s++) {
        const StepPanel panel = panel_at(work, panels, first + (uint32_t)s / 2);
        const real length = K(0.5) * panel_number(&panel, PANEL_LENGTH), never = splat(-1);
        const mask moving = slow & (length > 0);
        take_samples(work, group->first + t, moment_of_node(work, &panel, s % 2),
                     choose(moving, time + K(0.5) * length, never), state, progress);
        for (mask pending = moving; any(pending);) {
            mask fell = pending & (propagate_vector(hop_propagator(work, s), state, after, levels) <=
                                   progress->threshold);
            for (int i = 0; i < levels; i++)
                state[i] = complex_choose(pending & mask_not(fell), after[i], state[i]);
            pending = any(fell) ? make_jump(work, group, t, &panel, s % 2, time, fell, after) : fell;
        }
        time += length;
        take_samples(work, group->first + t, moment_of_node(work, &panel, s % 2 + 1),
                     choose(moving, time, never), state, progress);
    }
}

LANEWISE_CALLED void advance_group(const PointWork *work, Room room, TrajectoryGroup *group,
                                   const Panels *panels) {
    const int levels = LEVELS(work);
    for (uint32_t first = 0; first < panels->most && !work_is_cancelled(work); first += PANELS_A_HOP) {
        const int steps =
            2 * (int)(panels->most - first < PANELS_A_HOP ? panels->most - first : (uint32_t)PANELS_A_HOP);
        tabulate_hop(work, room, panels, first, steps);
        real end = group->time;
        for (int s = 0; s < steps; s++) {
            const StepPanel panel = panel_at(work, panels, first + (uint32_t)s / 2);
            end += K(0.5) * panel_number(&panel, PANEL_LENGTH);
        }
        FOR_EACH_OF(work->team, t, (int)group->count) {
            Complex *state = trajectory_state(work, (uint32_t)t), after[MAX_LEVELS];
            const TrajectoryRecord *progress = trajectory_progress(work, (uint32_t)t);
            const real norm = propagate_vector(hop_propagator(work, STEPS_A_HOP), state, after, levels);
            const mask slow = (norm <= progress->threshold) | (progress->next_sample <= end);
            for (int i = 0; i < levels; i++)
                state[i] = complex_choose(slow, state[i], after[i]);
            if (any(slow))
                step_through_hop(work, group, (uint32_t)t, panels, first, steps, slow);
        }
        work_wait(work);
        group->time = end;
    }
}

// A mixed start is sampled from its eigenstates.
LANEWISE_CALLED void start_group(const PointWork *work, Room room, TrajectoryGroup *group) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, vectors);
    SCRATCH_MATRIX(work, room, Complex, images);
    SCRATCH_VECTOR(work, room, Complex, weight);
    set_identity(work, vectors);
    copy_entries(work, images, work->start, ENTRIES(work));
    diagonalise(work, room, vectors, images, weight, every_pair());
    group->time = splat(0), group->point = splat_word(0);
    for (int lane = 0; lane < LANES; lane++) {
        MapPoint at = tile_point(&work->launch->tile, work->launch->points[work->entry[lane]]);
        LANE(group->point, lane) = at.row * work->problem->points[AXIS_X] + at.x;
    }
    FOR_EACH_OF(work->team, t, (int)group->count) {
        const uint32_t trajectory = group->first + (uint32_t)t;
        const Words4 random = group_random(work, group->point, trajectory, splat(0));
        Complex *state = trajectory_state(work, (uint32_t)t);
        real left = uniform(random.w[1]);
        for (int a = 0; a < levels; left -= weight[a++].re)
            for (int i = 0; i < levels; i++)
                state[i] = a ? complex_choose((weight[a].re > K(1e-12)) & (left >= 0),
                                              vectors[a * levels + i], state[i])
                             : vectors[i];
        const TrajectoryRecord fresh = {uniform(random.w[0]), splat(1), splat(0), splat(0),
                                        sample_time(work, trajectory, splat(0))};
        *trajectory_progress(work, (uint32_t)t) = fresh;
    }
    work_wait(work);
}

LANEWISE uint64_t add_at_once(uint64_t *field, uint64_t more) {
#ifdef __CUDACC__
    return atomicAdd((unsigned long long *)field, more);
#else
    return __atomic_fetch_add(field, more, __ATOMIC_RELAXED);
#endif
}

// Other threads may be adding to the same cell.
LANEWISE void merge_at_once(Tally *cell, const Tally *more) {
    add_at_once(&cell->count, more->count);
    add_at_once((uint64_t *)&cell->sum, (uint64_t)more->sum);
    bool carries = add_at_once(&cell->squares_low, more->squares_low) + more->squares_low < more->squares_low;
    add_at_once(&cell->squares_high, more->squares_high + carries);
}

// Times of `mean` that are left, as all of them are in `final`, see the end.
LANEWISE_CALLED void tally_group(const PointWork *work, Room room, const TrajectoryGroup *group) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    const Panels instant = panels_of(work, TRY_FINE, STRETCH_END, NULL, 0);
    const StepPanel end = panel_at(work, &instant, 0);
    Tally tally[LANES];
    memset(tally, 0, sizeof tally);
    real top = splat(0), lost = splat(0);
    FOR_EACH_OF(work->team, t, (int)group->count) {
        const Complex *state = trajectory_state(work, (uint32_t)t);
        const TrajectoryRecord *progress = trajectory_progress(work, (uint32_t)t);
        real last = trajectory_value(work, moment_of_node(work, &end, 0), state);
        real value = (progress->sum + (K(TIMES_OF_A_MEAN) - progress->samples) * last) /
                     (TIMES_OF_A_MEAN * problem->norm);
        top += squared_size(state[levels - 1]) / squared_norm(state, levels),
            lost += one_where(value != value);
        for (int lane = 0; lane < work->count; lane++)
            tally_add(&tally[lane], llrint(TALLY_SCALE * fmin(fmax(LANE(value, lane), -1.0), 1.0)));
    }
    SCRATCH_FOR(work, room, real, tops, 0, work->team.size);
    tops[work->team.rank] = top;
    top = total_of(work, tops, work->team.size) / (scalar)group->count;
    LaunchReport *report = work->launch->report;
    for (int lane = 0; lane < work->count; lane++) {
        const uint32_t point = work->launch->points[work->entry[lane]];
        merge_at_once((Tally *)work->launch->cells + point, &tally[lane]);
        double rounding = problem->norm * LANE(work->rounding, lane) * (1 + work->timetable[lane]->periods);
        report_raise_double(&report->error_estimate, LANE(lost, lane) > 0
                                                         ? 2 * problem->norm
                                                         : 0.8 * problem->step_tolerance + rounding);
        if (LANE(top, lane) > problem->top_limit)
            report_bits(&report->cautions, CAUTION_TOP_LEVEL);
    }
}

// Adds some of the tile's trajectories, from its number `skipped` on, to the cells of some of a launch's
// points.
LANEWISE void run_trajectories(const Launch *launch, uint32_t first, int count, uint32_t skipped, Team team,
                               real *near, real *far) {
    PointWork work;
    Room room = {near};
    work_begin(&work, launch, first, count, team, far);
    SCRATCH_MATRIX(&work, room, Complex, start);
    SCRATCH_FOR(&work, room, Complex, projector, 4,
                launch->problem.observed_eigenstate == NO_EIGENSTATE ? 0 : ENTRIES(&work));
    find_start(&work, room, start, projector);
    const uint32_t left = launch->tile.trajectories - skipped;
    TrajectoryGroup group = {launch->tile.first_trajectory + skipped,
                             left < MOST_HELD_TRAJECTORIES ? left : (uint32_t)MOST_HELD_TRAJECTORIES,
                             splat_word(0),
                             splat(0),
                             NULL,
                             NULL};
    start_group(&work, room, &group);
    uint64_t periods[LANES];
    for (int lane = 0; lane < LANES; lane++)
        periods[lane] = work.timetable[lane]->skipped + work.timetable[lane]->counted;
    for (uint64_t period = 0; !work_is_cancelled(&work); period++) {
        const Panels whole = panels_of(&work, TRY_FINE, STRETCH_WHOLE, periods, period);
        if (whole.most == 0)
            break;
        advance_group(&work, room, &group, &whole);
    }
    const Panels tail = panels_of(&work, TRY_FINE, STRETCH_TAIL, NULL, 0);
    advance_group(&work, room, &group, &tail);
    tally_group(&work, room, &group);
}
