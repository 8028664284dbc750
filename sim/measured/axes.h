// Finds the axes that go with a variable: arrays beside it, or loops among those of its own shape.
#pragma once

#include "sim/measured/column.h"

typedef struct {
    Holdings *holdings;
    const Variable *lead; // the value, or a variable of its shape
    GPtrArray *peers;     // of Variable: those of that shape and group, less any that are named
    bool value_is_named;  // otherwise one peer must be left for it
    GPtrArray *columns;   // all that were tried
    bool scattered;       // the search failed since the points make neither a grid nor a curve
    Column *x, *y;        // among them; y is NULL for a curve
} AxisSearch;

// `x` and `y` are those that are named, or NULL. The columns end up ranked and grouped.
bool axes_find(AxisSearch *search, Variable *x, Variable *y, Error *error);
// The peer as a column, or NULL where it cannot be an axis.
Column *axes_column_of_peer(AxisSearch *search, Variable *peer);
// For g_ptr_array_new_with_free_func.
void axes_free_column(void *column);
