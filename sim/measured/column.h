// A variable as a coordinate of each measured point, and the levels that it takes.
#pragma once

#include "sim/measured/holdings.h"

#define NO_LEVEL UINT32_MAX

enum { MAX_GROUPINGS = 4 };

// Point i has the variable's number (i / stride) % length.
typedef struct {
    Variable *variable; // loaded; NULL for no column
    size_t points, stride, length;

    // After column_rank:
    size_t distinct;
    double *sorted;            // the distinct numbers
    uint32_t *rank;            // of each number among them, or NO_LEVEL for NaN
    int groupings;             // ways to put them into levels, the finest first
    double gap[MAX_GROUPINGS]; // up to which each takes neighbours for one level

    // After column_group:
    size_t levels;
    double *at;       // each level's value, rising
    uint32_t *level;  // of each distinct number
    double looseness; // the widest level over the least step between two
} Column;

void column_clear(Column *column);

static inline double column_number(const Column *column, size_t point) {
    return column->variable
        ->real[column->length == column->points ? point : point / column->stride % column->length];
}

// Whether each number is above the one before, or each below it, NaN aside.
bool numbers_are_monotonic(const double *numbers, size_t count, size_t stride);
bool column_is_monotonic(const Column *column);

// Sorts the distinct numbers, and groups them the finest way. False where there are more than `most`.
bool column_rank(Column *column, size_t most);
void column_group(Column *column, int grouping);

static inline uint32_t column_level(const Column *column, size_t point) {
    uint32_t rank =
        column->rank[column->length == column->points ? point : point / column->stride % column->length];
    return rank == NO_LEVEL ? NO_LEVEL : column->level[rank];
}

// How a column moves from point to point.
typedef struct {
    size_t changes;
    double steadiness; // the share of them that go the same way as the one before: near 1 for a loop
} Movement;
Movement column_movement(const Column *column);
