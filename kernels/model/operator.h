// Dense complex matrices of any size, row by row.
#pragma once

#include "kernels/model/levels.h"

BEGIN_C

typedef struct {
    double re, im;
} Amplitude;

// Destroys the matrix, and gives its eigenvalues in rising order. Unless `vectors` is NULL, its column k
// becomes eigenvector k, which is real for a real matrix.
void hermitian_eigensystem(Amplitude *matrix, int levels, double *values, Amplitude *vectors);
// Keeps the matrix, which has at most MAX_LEVELS.
void hermitian_eigenvalues(const Amplitude *matrix, int levels, double *values);

END_C
