// Steps a state, or the columns of a map, through intervals. A lane is a point, or a step of a table.
//
// A step alternates turns by the diagonal of H, which are exact, with flows by the rest, which are Taylor
// series. Each part keeps the state physical, so long steps shift the levels a little but add no false
// damping.
//
// Columns come in groups of `width`, and a group holds row i of its column c at [i · width + c].
// The back end first defines System, with these sparse products:
//   system_angles(system, area, turns)        each level's phase after level 0, from the terms' integrals
//   system_slots(system, coefficient, slot)   the distinct entries of the flow's matrix A
//   system_flow(system, slot, scale, base, from, to, width)   to = base + scale · A · from
//   system_pair(system, pair)                 the two levels of a pair
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/math/trigonometry.h"
#include "kernels/model/batch.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

#ifdef __CUDACC__
#define TABLE static __constant__ const
#else
#define TABLE static const
#endif

typedef struct {
    real constant[ROOM(terms)];
    real power[ROOM(varying)][SERIES_LENGTH], area[ROOM(varying)][SERIES_LENGTH]; // the second over m + 1
    real step, stride, half; // half the interval's length turns an integral over u into one over time
    real degree[2];
    int most_degree[2]; // of any lane
} Piece;

LANEWISE void piece_clear(const ModelForm *form, Piece *piece) {
    (void)form;
    for (int k = 0; k < SIZE(form, terms); k++)
        piece->constant[k] = splat(0);
    for (int k = 0; k < SIZE(form, varying); k++)
        for (int m = 0; m < SERIES_LENGTH; m++)
            piece->power[k][m] = piece->area[k][m] = splat(0);
    piece->step = piece->stride = piece->half = piece->degree[0] = piece->degree[1] = splat(0);
    piece->most_degree[0] = piece->most_degree[1] = 2;
}

LANEWISE void piece_load(const Batch *batch, uint32_t point, uint32_t index, Piece *piece, int lane) {
    const ModelForm *form = batch->form;
    const double *numbers = batch_numbers(batch, point), *power = numbers + polynomials_offset(form, index);
    Interval interval = batch_intervals(batch, point)[index];
    UNROLLED_ON_GPU
    for (int k = SIZE(form, varying); k < SIZE(form, terms); k++)
        LANE(piece->constant[k], lane) = (scalar)numbers[k];
    UNROLLED_ON_GPU
    for (int k = 0; k < SIZE(form, varying); k++) {
        UNROLLED_ON_GPU
        for (int m = 0; m < SERIES_LENGTH; m++) {
            LANE(piece->power[k][m], lane) = (scalar)power[k * SERIES_LENGTH + m];
            LANE(piece->area[k][m], lane) = (scalar)(power[k * SERIES_LENGTH + m] * (1.0 / (m + 1)));
        }
    }
    LANE(piece->step, lane) = (scalar)interval.step;
    LANE(piece->stride, lane) = (scalar)interval.stride;
    LANE(piece->half, lane) = (scalar)(interval.step / interval.stride);
    UNROLLED_ON_GPU
    for (int i = 0; i < 2; i++) {
        LANE(piece->degree[i], lane) = interval.degree[i];
        piece->most_degree[i] =
            interval.degree[i] > piece->most_degree[i] ? interval.degree[i] : piece->most_degree[i];
    }
}

// Σ power[m]·u^(m − lowest) over m ≥ lowest, by Horner's rule.
LANEWISE real polynomial_value(const real *power, const int lowest, real u) {
    real value = power[SERIES_LENGTH - 1];
    UNROLLED
    for (int m = SERIES_LENGTH - 2; m >= lowest; m--)
        value = value * u + power[m];
    return value;
}

// ∫(c(v) − c(0)) dv from 0 to u, for the term's coefficient c.
LANEWISE real piece_area(const Piece *piece, int term, real u) {
    return polynomial_value(piece->area[term], 1, u) * (u * u);
}

// The phase ∫(Eᵢ − Eⱼ) dt of each pair of levels, while `time` passes and the interval reaches u. Taking
// differences of one running integral, `swept`, keeps its rounding from adding up.
LANEWISE void find_turns(const System *system, const ModelForm *form, const Piece *piece, real time, real u,
                         real *swept, Turn *turn) {
    real area[ROOM(terms)], turns[ROOM(levels)];
    Turn level[ROOM(levels)];
    UNROLLED_ON_GPU
    for (int k = 0; k < SIZE(form, varying); k++) {
        real reached = piece_area(piece, k, u);
        area[k] = time * piece->power[k][0] + piece->half * (reached - swept[k]);
        swept[k] = reached;
    }
    UNROLLED_ON_GPU
    for (int k = SIZE(form, varying); k < SIZE(form, terms); k++)
        area[k] = time * piece->constant[k];
    system_angles(system, area, turns);
    level[0].cos = splat(1), level[0].sin = splat(0);
    UNROLLED_ON_GPU
    for (int i = 1; i < SIZE(form, levels); i++)
        level[i] = turn_of(turns[i - 1]);
    UNROLLED_ON_GPU
    for (int p = 0; p < SIZE(form, pairs); p++) {
        LevelPair pair = system_pair(system, p);
        Turn a = level[pair.upper], b = level[pair.lower];
        Turn between = {a.cos * b.cos + a.sin * b.sin, a.sin * b.cos - a.cos * b.sin};
        turn[p] = pair.lower == 0 ? a : between;
    }
    (void)form;
}

// re + i·im ← (re + i·im)·(cos + i·sin), for each pair.
LANEWISE void turn_group(const ModelForm *form, const Turn *turn, real *x, const int width) {
    (void)form;
    UNROLLED_ON_GPU
    for (int p = 0; p < SIZE(form, pairs); p++) {
        real *re = x + (SIZE(form, populations) + 2 * p) * width, *im = re + width;
        UNROLLED
        for (int c = 0; c < width; c++) {
            real turned = re[c] * turn[p].cos - im[c] * turn[p].sin;
            im[c] = re[c] * turn[p].sin + im[c] * turn[p].cos;
            re[c] = turned;
        }
    }
}

// 1/m in the lanes whose degree reaches m, so that one that needs less than its neighbours starts later.
LANEWISE real horner_scale(real degree, int m) {
#define FOUR_RECIPROCALS(m) K(1.0 / (m)), K(1.0 / ((m) + 1)), K(1.0 / ((m) + 2)), K(1.0 / ((m) + 3))
    static const scalar reciprocal[MOST_DEGREE] = {FOUR_RECIPROCALS(1),  FOUR_RECIPROCALS(5),
                                                   FOUR_RECIPROCALS(9),  FOUR_RECIPROCALS(13),
                                                   FOUR_RECIPROCALS(17), FOUR_RECIPROCALS(21)};
    return LANES == 1 ? splat(reciprocal[m - 1]) : choose(degree >= K(m), splat(reciprocal[m - 1]), splat(0));
}

// x ← exp(A)·x = x + A(x + (A/2)(x + (A/3)(x + …))), by Horner's rule.
LANEWISE void flow_group(const System *system, const real *slot, real degree, int most_degree, real *x,
                         const int width) {
    real odd[ROOM(rows) * MOST_WIDTH], even[ROOM(rows) * MOST_WIDTH];
    int m = most_degree;
    if (m % 2) {
        system_flow(system, slot, horner_scale(degree, m), x, x, odd, width);
        system_flow(system, slot, horner_scale(degree, m - 1), x, odd, even, width);
        m--;
    } else {
        system_flow(system, slot, horner_scale(degree, m), x, x, even, width);
    }
    for (; m > 2; m -= 2) {
        system_flow(system, slot, horner_scale(degree, m - 1), x, even, odd, width);
        system_flow(system, slot, horner_scale(degree, m - 2), x, odd, even, width);
    }
    system_flow(system, slot, splat(1), x, even, x, width);
}

#define TURNS_1_TO_3 (TURN_1 + TURN_2 + TURN_3)
TABLE scalar turn_weight[STAGES + 1] = {K(TURN_1), K(TURN_2), K(TURN_3), K(1 - 2 * TURNS_1_TO_3),
                                        K(TURN_3), K(TURN_2), K(TURN_1)};
TABLE scalar turn_end[STAGES + 1] = {K(TURN_1),
                                     K(TURN_1 + TURN_2),
                                     K(TURNS_1_TO_3),
                                     K(1 - TURNS_1_TO_3),
                                     K(1 - TURN_1 - TURN_2),
                                     K(1 - TURN_1),
                                     1};
TABLE scalar flow_weight[STAGES] = {K(STAGE_1), K(STAGE_2), K(STAGE_3), K(STAGE_3), K(STAGE_2), K(STAGE_1)};

// Takes step number `index` of the interval, in the lanes that are `moving`. The others keep their bits.
LANEWISE void take_step(const System *system, const ModelForm *form, const Piece *piece, real index,
                        mask moving, real *x, int groups, const int width) {
    real step = choose(moving, piece->step, splat(0)), stride = choose(moving, piece->stride, splat(0));
    real swept[ROOM(varying)];
    UNROLLED_ON_GPU
    for (int k = 0; k < SIZE(form, varying); k++)
        swept[k] = piece_area(piece, k, index * stride - 1);
    ROLLED
    for (int stage = 0; stage <= STAGES; stage++) {
        real u = (index + turn_end[stage]) * stride - 1, coefficient[ROOM(terms) + 1], slot[ROOM(slots)];
        Turn turn[ROOM(pairs)];
        find_turns(system, form, piece, step * turn_weight[stage], u, swept, turn);
        for (int g = 0; g < groups; g++)
            turn_group(form, turn, x + g * SIZE(form, rows) * width, width);
        if (stage == STAGES)
            break;
        real time = step * flow_weight[stage];
        UNROLLED_ON_GPU
        for (int k = 0; k < SIZE(form, terms); k++)
            coefficient[k] = time * (k < SIZE(form, varying) ? polynomial_value(piece->power[k], 0, u)
                                                             : piece->constant[k]);
        coefficient[SIZE(form, terms)] = time; // of the observable's integral
        system_slots(system, coefficient, slot);
        bool longest = stage == 2 || stage == 3;
        for (int g = 0; g < groups; g++)
            flow_group(system, slot, longest ? piece->degree[1] : piece->degree[0],
                       longest ? piece->most_degree[1] : piece->most_degree[0],
                       x + g * SIZE(form, rows) * width, width);
    }
}

// Column c gets a 1 in row spacing · c, and every integral a 0.
LANEWISE void start_identity(const ModelForm *form, real *x, int spacing, int first_column, int groups,
                             const int width) {
    (void)form;
    for (int g = 0; g < groups; g++) {
        UNROLLED_ON_GPU
        for (int i = 0; i < SIZE(form, rows) * width; i++) {
            int row = i / width, column = first_column + g * width + i % width;
            x[g * SIZE(form, rows) * width + i] =
                splat(row == spacing * column && row < SIZE(form, components));
        }
    }
}

// Copies one lane's columns from the point's numbers or back to them. A state gets its trace of 1 back. The
// integral starts each round at 0, and is summed in double.
LANEWISE void exchange_columns(const Batch *batch, uint32_t point, int lane, real *x, int first_column,
                               int groups, const int width, const bool store) {
    const ModelForm *form = batch->form;
    bool map = batch->leg == LEG_PERIOD;
    double *numbers = batch_numbers(batch, point);
    UNROLLED_ON_GPU
    for (int c = 0; c < groups * width; c++) {
        int column = first_column + c;
        if (column >= SIZE(form, components))
            break;
        real *rows = x + c / width * SIZE(form, rows) * width + c % width;
        double *kept =
            numbers + (map ? map_offset(form, 0) + column * SIZE(form, stride) : state_offset(form));
        double trace = 0;
        UNROLLED_ON_GPU
        for (int i = 0; i < SIZE(form, populations); i++)
            trace += (double)LANE(rows[i * width], lane);
        double scale = store && !map ? 1 / trace : 1;
        UNROLLED_ON_GPU
        for (int i = 0; i < SIZE(form, components); i++)
            if (store)
                kept[i] = scale * (double)LANE(rows[i * width], lane);
            else
                LANE(rows[i * width], lane) = (scalar)kept[i];
        double *integral = map ? numbers + row_offset(form) + column : &batch->evolutions[point].integral;
        if (store && batch->leg != LEG_LEAD)
            *integral = (map && batch->first ? 0 : *integral) +
                        (double)LANE(rows[SIZE(form, components) * width], lane);
    }
}

LANEWISE bool point_is_stepped(const Batch *batch, uint32_t point) {
    const Evolution *evolution = &batch->evolutions[point];
    return evolution->intervals > 0 && evolution->in_double == (REAL_BITS == 64);
}

// Takes up to LANES points through this round's intervals of the master equation.
LANEWISE void step_points(const System *system, const Batch *batch, const uint32_t *points, int count,
                          real *x, int first_column, int groups, const int width) {
    const ModelForm *form = batch->form;
    uint32_t most_intervals = 0;
    start_identity(form, x, 1, first_column, groups, width);
    for (int lane = 0; lane < count; lane++) {
        uint32_t intervals = batch->evolutions[points[lane]].intervals;
        most_intervals = intervals > most_intervals ? intervals : most_intervals;
        if (batch->leg != LEG_PERIOD || !batch->first)
            exchange_columns(batch, points[lane], lane, x, first_column, groups, width, false);
    }
    for (uint32_t interval = 0; interval < most_intervals; interval++) {
        Piece piece;
        real steps = splat(0);
        piece_clear(form, &piece);
        for (int lane = 0; lane < count; lane++)
            if (LANES == 1 || interval < batch->evolutions[points[lane]].intervals) {
                piece_load(batch, points[lane], interval, &piece, lane);
                LANE(steps, lane) = (scalar)batch_intervals(batch, points[lane])[interval].steps;
            }
        for (real index = splat(0); any(index < steps); index += 1)
            take_step(system, form, &piece, index, index < steps, x, groups, width);
    }
    for (int lane = 0; lane < count; lane++)
        exchange_columns(batch, points[lane], lane, x, first_column, groups, width, true);
}

// Writes one lane's columns into the table, and with column 0 the step's times and its rates at the middle.
LANEWISE void store_leaf(const Batch *batch, uint32_t point, uint32_t interval_index, uint32_t step,
                         uint32_t leaf, const real *x, int lane, int first_column, int groups,
                         const int width) {
    const ModelForm *form = batch->form;
    double *numbers = batch_numbers(batch, point);
    double *propagator = numbers + propagator_offset(form, batch->capacity, leaf);
    UNROLLED_ON_GPU
    for (int c = 0; c < groups * width; c++) {
        UNROLLED_ON_GPU
        for (int i = 0; i < SIZE(form, components); i++)
            if (first_column + c < SIZE(form, levels))
                propagator[(first_column + c) * SIZE(form, components) + i] =
                    (double)LANE(x[(c / width * SIZE(form, rows) + i) * width + c % width], lane);
    }
    if (first_column > 0)
        return;
    Interval interval = batch_intervals(batch, point)[interval_index];
    if (leaf == 0)
        numbers[times_offset(form)] = interval.start;
    numbers[times_offset(form) + leaf + 1] = interval.start + (step + 1) * interval.step;
    for (int k = 0; k < SIZE(form, varying); k++) {
        const double *power = numbers + polynomials_offset(form, interval_index) + k * SERIES_LENGTH;
        double rate = 0, u = (step + 0.5) * interval.stride - 1;
        for (int m = SERIES_LENGTH - 1; m >= 0 && form->effect[k].is_jump; m--)
            rate = rate * u + power[m];
        numbers[rates_offset(form, batch->capacity, leaf) + k] = rate;
    }
}

// Finds the no-jump propagators of this round's steps: of each interval's steps from `first_step`, LANES at a
// time and `skip` apart.
LANEWISE void tabulate_steps(const System *system, const Batch *batch, uint32_t point, uint32_t first_step,
                             uint32_t skip, real *x, int first_column, int groups, const int width) {
    const ModelForm *form = batch->form;
    const Evolution *evolution = &batch->evolutions[point];
    for (uint32_t interval = 0, leaf = evolution->filled; interval < evolution->intervals; interval++) {
        uint32_t steps = batch_intervals(batch, point)[interval].steps;
        Piece piece;
        piece_clear(form, &piece);
        for (int lane = 0; lane < LANES; lane++)
            piece_load(batch, point, interval, &piece, lane);
        for (uint32_t step = first_step; step < steps; step += skip) {
            real index = lane_numbers() + K(step);
            start_identity(form, x, 2, first_column, groups, width);
            take_step(system, form, &piece, index, index < K(steps), x, groups, width);
            for (uint32_t lane = 0; lane < LANES && step + lane < steps; lane++)
                store_leaf(batch, point, interval, step + lane, leaf + step + lane, x, (int)lane,
                           first_column, groups, width);
        }
        leaf += steps;
    }
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
