// Matrices small enough to pass by value. `levels` rows and columns count, and the rest are zero.
#pragma once

#include "kernels/model/operator.h"

BEGIN_C

typedef struct {
    Amplitude at[MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS];
} Operator;

Operator operator_of_matrix(const Amplitude *matrix, int levels);
Operator operator_product(const Operator *a, const Operator *b, int levels);
Operator operator_adjoint(const Operator *a, int levels);
// sum += factor · a
void operator_add(Operator *sum, Amplitude factor, const Operator *a, int levels);
// Of a Hermitian operator, in rising order.
void operator_eigenvalues(const Operator *a, int levels, double values[MAX_SPARSE_LEVELS]);

END_C
