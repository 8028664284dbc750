// The master equation at one point of a plan, as the real linear system y' = A(t)·y in long double. It is
// written from the manual, and shares no arithmetic with the solvers.
#pragma once

#include <glib.h>

#include "kernels/model/model.h"
#include "kernels/model/small_operator.h"
#include "kernels/tile.h"

typedef long double Wide;
#define WIDE_TWO_PI 6.283185307179586476925286766559L

enum { MAX_COMPONENTS = MAX_SPARSE_LEVELS * MAX_SPARSE_LEVELS + 1 };

// The last component of y is the observable's integral, so the last row of A reads the observable.
typedef struct {
    const Plan *plan;
    double parameter[MAX_PARAMETERS]; // at this point, in the scene's own units
    int size;
    Wide start[MAX_COMPONENTS], trace[MAX_COMPONENTS]; // trace·y stays 1
    Wide period, periods;
    Wide longest_step; // no feature of A(t) fits unseen between the samples of such a step
    bool periodic, damped;
    GArray *entries; // a model's A is the sum of these
} Equation;

Equation equation_at(const Plan *plan, MapPoint at);
void equation_free(Equation *equation);

// Writes A(t) by rows. A drive that steps at t has its value at `beside`.
void equation_matrix(const Equation *equation, Wide t, Wide beside, Wide *matrix);

// A number that changes wherever A(t) has a corner or a narrow crossing.
uint64_t equation_piece(const Equation *equation, Wide t);

// The plan's parameters, with the swept ones as they are at a point.
void parameters_at(const Plan *plan, MapPoint at, double parameter[MAX_PARAMETERS]);
