// Quantum jumps. All of a point's trajectories share one table of no-jump propagators: a leaf for each step,
// the products of 2, 4, 8… neighbours, and for a whole period its repeated squares. A trajectory takes the
// longest hop that keeps its norm above its threshold, so a jump costs the logarithm of the steps before it.
//
// The back end first defines system_operate(system, term, from, to), which applies a jump's operator, or the
// observable for the term after the last.
#pragma once

#include "kernels/math/philox.h"
#include "kernels/model/report.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

// Leaves are padded to 2^height with the identity. A position counts those, on through the repeats.
typedef struct {
    double *numbers, *propagators;
    uint32_t leaves;
    int height;
    uint64_t repeats;
} Table;

LANEWISE int highest_bit(uint64_t bits) {
#ifdef __CUDACC__
    return 63 - __clzll((long long)bits);
#else
    return 63 - __builtin_clzll(bits);
#endif
}

LANEWISE Table table_of(const Batch *batch, uint32_t point) {
    const Evolution *evolution = &batch->evolutions[point];
    double *numbers = batch_numbers(batch, point);
    Table table = {numbers, numbers + propagator_offset(batch->form, batch->capacity, 0), evolution->leaves,
                   evolution->leaves > 1 ? highest_bit(evolution->leaves - 1) + 1 : 0,
                   evolution->mapped && evolution->time == evolution->end ? (uint64_t)evolution->counted : 1};
    return table;
}

// The propagator over 2^level steps from a position, which is a multiple of that.
LANEWISE double *table_entry(const ModelForm *form, const Table *table, int level, uint64_t position) {
    (void)form;
    uint32_t twice = 2u << table->height;
    uint32_t entry = level >= table->height
                         ? twice - 2 + (uint32_t)(level - table->height)
                         : twice - (twice >> level) + (((uint32_t)position & (twice / 2 - 1)) >> level);
    return table->propagators + (size_t)entry * SIZE(form, levels) * SIZE(form, components);
}

// to = U·from, with U stored by columns and each real part before its imaginary part.
LANEWISE void propagate_levels(const double *propagator, const double *from, double *to, const int levels) {
    propagator = (const double *)__builtin_assume_aligned(propagator, 16);
    UNROLLED
    for (int i = 0; i < 2 * levels; i += 2) {
        double re = 0, im = 0;
        UNROLLED
        for (int j = 0; j < levels; j++) {
            const double *entry = propagator + 2 * levels * j + i;
            re += entry[0] * from[2 * j] - entry[1] * from[2 * j + 1];
            im += entry[1] * from[2 * j] + entry[0] * from[2 * j + 1];
        }
        to[i] = re, to[i + 1] = im;
    }
}

#ifdef __CUDACC__
#define propagate(form, propagator, from, to) propagate_levels(propagator, from, to, SIZE_levels)
#else
// Most of the time of jumps is spent here, and a known size makes it several times quicker.
static void propagate(const ModelForm *form, const double *restrict propagator, const double *restrict from,
                      double *restrict to) {
    switch (form->levels) {
    case 2: propagate_levels(propagator, from, to, 2); break;
    case 3: propagate_levels(propagator, from, to, 3); break;
    case 4: propagate_levels(propagator, from, to, 4); break;
    case 5: propagate_levels(propagator, from, to, 5); break;
    case 6: propagate_levels(propagator, from, to, 6); break;
    case 7: propagate_levels(propagator, from, to, 7); break;
    default: propagate_levels(propagator, from, to, MAX_SPARSE_LEVELS);
    }
}
#endif

// U(level, p) = U(level − 1, p + 2^(level − 1))·U(level − 1, p), for each level above the leaves.
LANEWISE void table_multiply(Team team, const Batch *batch, uint32_t point) {
    const ModelForm *form = batch->form;
    Table table = table_of(batch, point);
    const int levels = SIZE(form, levels), size = SIZE(form, components), padded = 1 << table.height;
    if (table.leaves == 0)
        return;
    FOR_EACH_OF(team, i, (padded - (int)table.leaves) * levels * size) {
        table_entry(form, &table, 0, 0)[(size_t)table.leaves * levels * size + i] =
            i % size == i / size % levels * 2;
    }
    for (int level = 1; level <= table.height + highest_bit(table.repeats); level++) {
        team_wait(team);
        FOR_EACH_OF(team, item, (level < table.height ? padded >> level : 1) * levels) {
            uint64_t position = (uint64_t)(item / levels) << level;
            int column = item % levels * size;
            double product[2 * ROOM(levels)], *kept = table_entry(form, &table, level, position) + column;
            propagate(form, table_entry(form, &table, level - 1, position + (1ull << (level - 1))),
                      table_entry(form, &table, level - 1, position) + column, product);
            for (int i = 0; i < size; i++) // what has decayed this far would only become a slow denormal
                kept[i] = fabs(product[i]) < 1e-100 ? 0 : product[i];
        }
    }
}

typedef struct {
    TrajectoryProgress progress;
    double state[2 * ROOM(levels)];
    uint32_t point, number; // in the whole map, for the random numbers
} ModelTrajectory;

typedef struct {
    int term; // of the form
    double time;
} Jump;

LANEWISE double dot(const ModelForm *form, const double *a, const double *b) {
    (void)form;
    double sum = 0;
    for (int i = 0; i < SIZE(form, components); i++)
        sum += a[i] * b[i];
    return sum;
}

LANEWISE void scale_state(const ModelForm *form, const double *from, double factor, double *to) {
    (void)form;
    for (int i = 0; i < SIZE(form, components); i++)
        to[i] = factor * from[i];
}

// index = point · (the tile's trajectories) + trajectory
LANEWISE ModelTrajectory trajectory_load(const Batch *batch, size_t index, bool fresh) {
    const ModelForm *form = batch->form;
    MapPoint at = tile_point(&batch->tile, (uint32_t)(index / batch->tile.trajectories));
    ModelTrajectory trajectory = {{0, 0, 0, 1, 0},
                                  {0},
                                  at.row * batch->plan.axis[AXIS_X].points + at.x,
                                  batch->tile.first_trajectory +
                                      (uint32_t)(index % batch->tile.trajectories)};
    scale_state(form, fresh ? form->start : batch->amplitudes + index * SIZE(form, components), 1,
                trajectory.state);
    if (fresh)
        trajectory.progress.threshold =
            uniform(trajectory_random(batch->plan.seed, trajectory.point, trajectory.number, 0).w[0]);
    else
        trajectory.progress = batch->progress[index];
    return trajectory;
}

LANEWISE void trajectory_store(const Batch *batch, size_t index, const ModelTrajectory *trajectory) {
    batch->progress[index] = trajectory->progress;
    scale_state(batch->form, trajectory->state, 1, batch->amplitudes + index * SIZE(batch->form, components));
}

// ⟨ψ|O|ψ⟩/⟨ψ|ψ⟩
LANEWISE double trajectory_value(const System *system, const ModelForm *form, const double *state) {
    double observed[2 * ROOM(levels)];
    system_operate(system, SIZE(form, terms), state, observed);
    return dot(form, state, observed) / dot(form, state, state);
}

// The norm fell through the threshold in the step from the trajectory's state to `after`. The jump
// ψ ← Lₖψ/‖Lₖψ‖ happens at one end of that step. The end and the channel k are drawn with weights γₖ‖Lₖψ‖²,
// which is the trapezoid rule and leaves a bias of second order. Returns false where only rounding took the
// norm down.
LANEWISE bool trajectory_jump(const System *system, const Batch *batch, const Table *table,
                              ModelTrajectory *trajectory, const double *after, Jump *jump) {
    const ModelForm *form = batch->form;
    TrajectoryProgress *progress = &trajectory->progress;
    uint32_t leaf = (uint32_t)progress->position & ((1u << table->height) - 1);
    const double *times = table->numbers + times_offset(form) + leaf;
    const double *rates = table->numbers + rates_offset(form, batch->capacity, leaf);
    double before = dot(form, trajectory->state, trajectory->state);
    double share = fmin((before - progress->threshold) / (before - dot(form, after, after)), 1.0);
    jump->time = times[0] + share * (times[1] - times[0]);
    jump->term = -1;

    Words4 random =
        trajectory_random(batch->plan.seed, trajectory->point, trajectory->number, progress->draws++);
    double weight[2][ROOM(terms)], jumped[2 * ROOM(levels)], total = 0;
    for (int k = 0; k < SIZE(form, terms); k++)
        for (int end = 0; end < 2; end++) {
            weight[end][k] = 0;
            if (!system_is_jump(system, k))
                continue;
            system_operate(system, k, end ? after : trajectory->state, jumped);
            weight[end][k] =
                fmax(k < SIZE(form, varying) ? rates[k] : table->numbers[k], 0.0) * dot(form, jumped, jumped);
            total += weight[end][k];
        }
    bool at_end = true;
    double remaining = total * uniform(random.w[1]);
    for (int k = 0; k < SIZE(form, terms); k++)
        for (int end = 0; end < 2; end++) {
            if (weight[end][k] > 0 && remaining >= 0)
                jump->term = k, at_end = end;
            remaining -= weight[end][k];
        }
    for (int i = 0; i < SIZE(form, components); i++)
        jumped[i] = trajectory->state[i] = at_end ? after[i] : trajectory->state[i];
    if (jump->term >= 0)
        system_operate(system, jump->term, trajectory->state, jumped);
    scale_state(form, jumped, 1 / sqrt(dot(form, jumped, jumped)), trajectory->state);
    progress->position += at_end;
    progress->threshold = uniform(random.w[0]);
    return jump->term >= 0;
}

// Hops towards a position. Returns false on stopping before a step that holds a jump, with that step's result
// in `after`.
LANEWISE bool trajectory_hop(const ModelForm *form, const Table *table, ModelTrajectory *trajectory,
                             uint64_t target, double *after) {
    enum { ANY_LEVEL = 63 };
    TrajectoryProgress *progress = &trajectory->progress;
    for (int ceiling = ANY_LEVEL; progress->position < target;) {
        uint64_t limits =
            progress->position | 1ull << ceiling | 1ull << highest_bit(target - progress->position);
        int level = highest_bit(limits & (0 - limits));
        propagate(form, table_entry(form, table, level, progress->position), trajectory->state, after);
        if (dot(form, after, after) > progress->threshold) {
            scale_state(form, after, 1, trajectory->state);
            progress->position += 1ull << level;
            ceiling = ceiling == ANY_LEVEL || level == 0 ? ANY_LEVEL : level - 1;
        } else if (level == 0) {
            return false;
        } else {
            ceiling = level - 1;
        }
    }
    return true;
}

// The position of the trajectory's next sample, if this table holds it. A time between two nodes goes to one
// of them by chance, and by the same chance for all the samples, which keeps them in order.
LANEWISE bool next_sample(const Batch *batch, const Evolution *evolution, const Table *table,
                          const ModelTrajectory *trajectory, uint64_t *position) {
    const uint32_t sample = trajectory->progress.samples, first_draw = 1u << 31;
    if (batch->plan.mode != MODE_MEAN || sample == MEAN_SAMPLES)
        return false;
    uint64_t seed = batch->plan.seed;
    double within =
        uniform(trajectory_random(seed, trajectory->point, trajectory->number, first_draw + sample).w[0]);
    double time =
        evolution->window_start + evolution->window * (sample + within) / MEAN_SAMPLES - evolution->offset;
    const double *times = table->numbers + times_offset(batch->form);
    double periods =
        fmin(fmax(floor((time - times[0]) / evolution->period), 0.0), (double)(table->repeats - 1));
    time -= periods * evolution->period;
    if (time > times[table->leaves] && periods == (double)(table->repeats - 1))
        return false;
    uint32_t leaf = 0;
    for (uint32_t gap = 1u << table->height >> 1; gap > 0; gap /= 2)
        leaf += leaf + gap < table->leaves && times[leaf + gap] <= time ? gap : 0;
    double chance = uniform(trajectory_random(seed, trajectory->point, trajectory->number, 0).w[1]);
    *position = ((uint64_t)periods << table->height) + leaf +
                (time - times[leaf] > chance * (times[leaf + 1] - times[leaf]));
    return true;
}

// Goes on through the table. Returns true just after a jump, and false at the table's end.
LANEWISE bool trajectory_advance(const System *system, const Batch *batch, const Evolution *evolution,
                                 const Table *table, ModelTrajectory *trajectory, Jump *jump) {
    const ModelForm *form = batch->form;
    TrajectoryProgress *progress = &trajectory->progress;
    while (table->leaves > 0) {
        uint64_t target = table->repeats << table->height;
        double after[2 * ROOM(levels)];
        bool sampling = next_sample(batch, evolution, table, trajectory, &target);
        if (!trajectory_hop(form, table, trajectory, target, after)) {
            double passed =
                (double)(progress->position >> table->height) * evolution->period + evolution->offset;
            if (!trajectory_jump(system, batch, table, trajectory, after, jump))
                continue;
            jump->time += passed;
            return true;
        }
        if (!sampling)
            break;
        progress->sum += trajectory_value(system, form, trajectory->state);
        progress->samples++;
    }
    return false;
}

// A round of one trajectory's jumps. The back end's system_hear(system, trajectory, jump) is told of each
// jump.
LANEWISE void trajectory_round(const System *system, const Batch *batch, size_t index) {
    enum { JUMPS_A_ROUND = 64 };
    uint32_t point = (uint32_t)(index / batch->tile.trajectories);
    Table table = table_of(batch, point);
    ModelTrajectory trajectory = trajectory_load(batch, index, batch->first && batch->fresh);
    if (batch->first)
        trajectory.progress.position = 0;
    Jump jump;
    int jumps = 0;
    for (; jumps < JUMPS_A_ROUND &&
           trajectory_advance(system, batch, &batch->evolutions[point], &table, &trajectory, &jump);
         jumps++)
        system_hear(system, trajectory.number, jump.term, jump.time);
    report_raise(&batch->report->unfinished, jumps == JUMPS_A_ROUND);
    if (trajectory.progress.draws > 2 * MAX_MODEL_JUMPS)
        report_fault(batch, point, FAULT_JUMPS, 0, 0);
    trajectory_store(batch, index, &trajectory);
}

// This team member's share of a point's finished trajectories. Samples not yet taken, as in `final`, see the
// end.
LANEWISE Tally tally_share(Team team, const System *system, const Batch *batch, uint32_t point) {
    const ModelForm *form = batch->form;
    Tally tally = {0, 0, 0, 0};
    FOR_EACH_OF(team, t, (int)batch->tile.trajectories) {
        size_t index = (size_t)point * batch->tile.trajectories + (size_t)t;
        TrajectoryProgress progress = batch->progress[index];
        double last = trajectory_value(system, form, batch->amplitudes + index * SIZE(form, components));
        double value = (progress.sum + (MEAN_SAMPLES - progress.samples) * last) / MEAN_SAMPLES;
        if (!isfinite(value))
            report_error_estimate(batch, form->highest - form->lowest);
        tally_add(&tally, llrint(TALLY_SCALE * fmin(fmax(value / batch->plan.observable_norm, -1.0), 1.0)));
    }
    return tally;
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
