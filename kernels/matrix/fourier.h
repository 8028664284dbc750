// The magnitude of a frame's 2-D discrete Fourier transform, for any shape.
#pragma once

#include "kernels/matrix/frame.h"

BEGIN_C

// Keeps the plans and scratch memory of the last few shapes. On a GPU it uses cuFFT, and where that is not
// installed, the processors.
typedef struct Fourier Fourier;

Fourier *fourier_create(Device *device, Error *error);
void fourier_destroy(Fourier *fourier); // NULL is allowed

// Writes |DFT| / (rows · columns), with zero frequency at (⌊rows/2⌋, ⌊columns/2⌋).
bool fourier_magnitude(Fourier *fourier, MatrixFrame frame, double *out, Error *error);
// Why the processors are standing in for the GPU, or NULL.
const char *fourier_notice(const Fourier *fourier);

END_C
