// A model's sparse matrices, read from their tables.
#include "kernels/cpu/model_lanes.h"
#include "kernels/cpu/subnormals.h"
#include "kernels/math/lanes.h"

typedef Equations System;

// Four columns share each look-up of an entry.
enum { MOST_WIDTH = 4 };

LANEWISE real sparse_sum(const Sparse *sparse, int row, const real *from) {
    real sum = splat(0);
    for (uint32_t e = sparse_start(sparse, row); e < sparse->end[row]; e++)
        sum += (scalar)sparse->entry[e].weight * from[sparse->entry[e].column];
    return sum;
}

LANEWISE void system_angles(const System *system, const real *area, real *turns) {
    for (int row = 0; row < system->angles.rows; row++)
        turns[row] = sparse_sum(&system->angles, row, area);
}

LANEWISE void system_slots(const System *system, const real *coefficient, real *slot) {
    for (int row = 0; row < system->slots.rows; row++) {
        slot[2 * row] = sparse_sum(&system->slots, row, coefficient);
        slot[2 * row + 1] = -slot[2 * row];
    }
}

LANEWISE void flow_columns(const Sparse *flow, const real *slot, real scale, const real *base,
                           const real *from, real *to, const int width) {
    const SparseEntry *entry = flow->entry, *first = entry;
    const uint32_t *end = flow->end;
    for (int row = 0, rows = flow->rows; row < rows; row++) {
        real sum[MOST_WIDTH] = {0};
        for (const SparseEntry *last = first + end[row]; entry < last; entry++) {
            UNROLLED
            for (int c = 0; c < width; c++)
                sum[c] += slot[entry->slot] * from[entry->column * width + c];
        }
        UNROLLED
        for (int c = 0; c < width; c++)
            to[row * width + c] = base[row * width + c] + scale * sum[c];
    }
}

LANEWISE_CALLED void system_flow(const System *system, const real *slot, real scale, const real *base,
                                 const real *from, real *to, int width) {
    if (width == 1)
        flow_columns(&system->flow, slot, scale, base, from, to, 1);
    else
        flow_columns(&system->flow, slot, scale, base, from, to, MOST_WIDTH);
}

LANEWISE LevelPair system_pair(const System *system, int pair) {
    return system->pair[pair];
}

#include "kernels/model/step.h"

static int groups_of(int columns) {
    return (columns + MOST_WIDTH - 1) / MOST_WIDTH;
}

static void step_vector(const Equations *equations, const Batch *batch, const uint32_t *points, int count) {
    real x[ROOM(rows) * ROOM(components)];
    if (batch->leg == LEG_PERIOD)
        step_points(equations, batch, points, count, x, 0, groups_of(batch->form->components), MOST_WIDTH);
    else
        step_points(equations, batch, points, count, x, 0, 1, 1);
}

static void step(const Equations *equations, const Batch *batch) {
    bool flushed = flush_subnormals(true);
    uint32_t points[LANES];
    int count = 0;
    for (uint32_t point = 0; point < batch->tile.count; point++) {
        if (point_is_stepped(batch, point))
            points[count++] = point;
        if (count == LANES || (count > 0 && point + 1 == batch->tile.count)) {
            step_vector(equations, batch, points, count);
            count = 0;
        }
    }
    flush_subnormals(flushed);
}

#if REAL_BITS == 64
static void tabulate(const Equations *equations, const Batch *batch, uint32_t point) {
    real x[2 * MAX_SPARSE_LEVELS * MAX_SPARSE_LEVELS];
    tabulate_steps(equations, batch, point, 0, LANES, x, 0, groups_of(batch->form->levels), MOST_WIDTH);
}

static void multiply(const ModelForm *form, const double *map, const double *from, double *to, int count) {
    for (int c = 0; c < count; c++, from += form->stride, to += form->stride)
        for (int row = 0; row < form->stride; row += LANES) {
            real sum = splat(0), part;
            for (int j = 0; j < form->components; j++) {
                memcpy(&part, map + j * form->stride + row, sizeof part);
                sum += part * from[j];
            }
            memcpy(to + row, &sum, sizeof sum);
        }
}

const ModelLanes LANES_NAME(model_lanes) = {step, tabulate, multiply};
#else
const ModelLanes LANES_NAME(model_lanes) = {step, NULL, NULL};
#endif
