#include "sim/measured/loops.h"

#include <math.h>

enum { MOST_CANDIDATES = 12 };

#define STEADY 0.6 // noise goes the same way twice in a third of its steps

static Filling measure_filling(const Column *x, const Column *y) {
    double cells = (double)x->levels * (double)y->levels, squares = 0;
    Filling filling = {0};
    if (cells == 0 || LEAST_FILLING * cells > (double)x->points)
        return filling;
    uint32_t *counts = g_try_new0(uint32_t, x->levels * y->levels);
    for (size_t point = 0; counts && point < x->points; point++) {
        uint32_t column = column_level(x, point), row = column_level(y, point);
        if (column == NO_LEVEL || row == NO_LEVEL)
            continue;
        uint32_t before = counts[row * x->levels + column]++;
        filling.points++;
        filling.filled += before == 0;
        squares += 2.0 * before + 1;
    }
    g_free(counts);
    if ((double)filling.filled < LEAST_FILLING * cells)
        return (Filling){0};
    filling.evenness = pow((double)filling.points, 2) / (cells * squares);
    return filling;
}

// Levels that are too coarse fill fewer cells, and those that are too fine leave holes.
static double merit(Filling filling) {
    return (double)filling.filled * pow(filling.evenness, 4);
}

Filling loops_settle(Column *x, Column *y) {
    column_rank(x, SIZE_MAX);
    column_rank(y, SIZE_MAX);
    Filling best = {0};
    int best_x = 0, best_y = 0;
    for (int i = 0; i < x->groupings * y->groupings && best.evenness < 1 - 1e-12; i++) {
        column_group(x, i % x->groupings);
        column_group(y, i / x->groupings);
        bool distinct_levels =
            (i % x->groupings == 0 || x->looseness < 0.75) && (i / x->groupings == 0 || y->looseness < 0.75);
        Filling filling = distinct_levels ? measure_filling(x, y) : (Filling){0};
        if (merit(filling) > merit(best)) {
            best = filling;
            best_x = i % x->groupings;
            best_y = i / x->groupings;
        }
    }
    column_group(x, best_x);
    column_group(y, best_y);
    return best;
}

typedef struct {
    Column *inner, *outer;
    double merit; // 0 where they are no loops
    bool certain;
} Pair;

static bool has_few_levels(const Column *column, Filling filling) {
    return column->levels > 1 && 4 * column->levels <= 3 * filling.points;
}

// Either they were swept in order, or their points fill the grid too evenly for chance.
static Pair judge(Column *a, Column *b) {
    Filling filling = loops_settle(a, b);
    if (!has_few_levels(a, filling) || !has_few_levels(b, filling))
        return (Pair){0};
    Movement of_a = column_movement(a), of_b = column_movement(b);
    bool a_inside = of_a.changes >= of_b.changes;
    bool in_rows = 2 * MIN(of_a.changes, of_b.changes) <= filling.points;
    bool in_order = in_rows && (a_inside ? of_a : of_b).steadiness >= STEADY;
    bool even = filling.evenness >= 0.8 && (in_rows || 4 * filling.filled >= filling.points);
    bool no_repeats = filling.filled == filling.points;
    return (Pair){a_inside ? a : b, a_inside ? b : a,
                  even || (in_order && filling.evenness >= 0.1) ? merit(filling) : 0,
                  even && (in_order || no_repeats)};
}

bool loops_find(Column *const *candidates, size_t count, Column *given, Column **inner, Column **outer) {
    Column *earlier[MOST_CANDIDATES];
    size_t tried = 0;
    Pair best = {0};
    for (size_t i = 0; i < count && tried < MOST_CANDIDATES && !best.certain; i++) {
        Column *column = candidates[i];
        if (column->length == column->points && column_is_monotonic(column))
            continue;
        for (size_t j = 0; j < (given ? 1 : tried) && !best.certain; j++) {
            Pair pair = judge(given ? given : earlier[j], column);
            best = pair.merit > best.merit ? pair : best;
        }
        earlier[tried++] = column;
    }
    if (!best.inner)
        return false;
    *inner = best.inner;
    *outer = best.outer;
    loops_settle(*inner, *outer);
    return true;
}

bool is_third_loop(Column *column, const Column *x, const Column *y, Filling filling) {
    size_t repeats = (filling.points + filling.filled - 1) / filling.filled;
    if (repeats < 2 || !column_rank(column, repeats + 1))
        return false;
    column_group(column, 0);
    if (column->levels < repeats)
        return false;
    bool *taken = g_try_new0(bool, x->levels * y->levels * column->levels);
    bool tells_apart = taken != NULL;
    for (size_t point = 0; tells_apart && point < x->points; point++) {
        uint32_t i = column_level(x, point), j = column_level(y, point), k = column_level(column, point);
        if (i == NO_LEVEL || j == NO_LEVEL || k == NO_LEVEL)
            continue;
        size_t cell = (k * y->levels + j) * x->levels + i;
        tells_apart = !taken[cell];
        taken[cell] = true;
    }
    g_free(taken);
    return tells_apart;
}
