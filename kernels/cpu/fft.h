// A complex discrete Fourier transform of any length, in single precision.
#pragma once

#include <kiss_fft.h>

#include "kernels/error.h"

typedef kiss_fft_cpx FftComplex;
// Threads may share one.
typedef struct Fft Fft;

Fft *fft_create(size_t length, Error *error);
void fft_destroy(Fft *fft); // NULL is allowed
size_t fft_scratch_count(const Fft *fft);
// Replaces the values with their transform.
void fft_run(const Fft *fft, FftComplex *values, FftComplex *scratch);
