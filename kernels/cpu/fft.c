// KISS FFT, under Bluestein's method where the length has large prime factors.
//
// Since jk = (j² + k² − (k − j)²)/2, the transform is X_k = c_k Σ_j (x_j c_j) conj(c_{k−j}) with the chirp
// c_j = exp(−iπj²/n). That is a convolution, which transforms of any convenient length ≥ 2n − 1 can do.
#include "kernels/cpu/fft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// KISS FFT has butterflies for 2, 3, 4 and 5, and any other factor p costs p operations a point. Bluestein's
// method is the faster where those factors add up to more than this.
enum { DIRECT_FACTOR_SUM = 19 };

struct Fft {
    size_t length;
    size_t inner_length; // of KISS FFT's transform
    kiss_fft_cfg inner;
    FftComplex *chirp;    // NULL without Bluestein's method
    FftComplex *response; // the transform of conj(c), over inner_length
};

static bool suits_kiss(size_t length) {
    size_t sum = 0;
    for (size_t factor = 2; factor <= DIRECT_FACTOR_SUM; factor++)
        for (; length % factor == 0; length /= factor)
            sum += factor > 5 ? factor : 0;
    return length == 1 && sum <= DIRECT_FACTOR_SUM;
}

static inline FftComplex times(FftComplex a, FftComplex b) {
    return (FftComplex){a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r};
}

static inline FftComplex conjugate(FftComplex a) {
    return (FftComplex){a.r, -a.i};
}

static bool prepare_chirp(Fft *fft) {
    size_t n = fft->length, m = fft->inner_length;
    fft->chirp = malloc(n * sizeof(FftComplex));
    fft->response = malloc(m * sizeof(FftComplex));
    FftComplex *wrapped = calloc(m, sizeof(FftComplex));
    bool has_memory = fft->chirp && fft->response && wrapped;
    for (size_t j = 0; has_memory && j < n; j++) {
        double angle = PI * (double)(j * j % (2 * n)) / (double)n; // reduced exactly, since j² is large
        fft->chirp[j] = (FftComplex){(float)cos(angle), (float)-sin(angle)};
        wrapped[j] = (FftComplex){(float)(cos(angle) / (double)m), (float)(sin(angle) / (double)m)};
        wrapped[(m - j) % m] = wrapped[j];
    }
    if (has_memory)
        kiss_fft(fft->inner, wrapped, fft->response);
    free(wrapped);
    return has_memory;
}

Fft *fft_create(size_t length, Error *error) {
    Fft *fft = calloc(1, sizeof *fft);
    if (fft) {
        bool direct = suits_kiss(length);
        fft->length = length;
        fft->inner_length = direct ? length : (size_t)kiss_fft_next_fast_size((int)(2 * length - 1));
        fft->inner = kiss_fft_alloc((int)fft->inner_length, 0, NULL, NULL);
        if (fft->inner && (direct || prepare_chirp(fft)))
            return fft;
    }
    fft_destroy(fft);
    error_set(error, STATUS_FAILED, "out of memory for a Fourier transform of %zu points", length);
    return NULL;
}

void fft_destroy(Fft *fft) {
    if (!fft)
        return;
    kiss_fft_free(fft->inner);
    free(fft->chirp);
    free(fft->response);
    free(fft);
}

size_t fft_scratch_count(const Fft *fft) {
    return fft->chirp ? 2 * fft->inner_length : fft->length;
}

static void run_bluestein(const Fft *fft, FftComplex *values, FftComplex *scratch) {
    size_t n = fft->length, m = fft->inner_length;
    FftComplex *in = scratch, *out = scratch + m;
    for (size_t j = 0; j < n; j++)
        in[j] = times(values[j], fft->chirp[j]);
    memset(in + n, 0, (m - n) * sizeof *in);
    kiss_fft(fft->inner, in, out);
    // The inverse transform is the conjugate of the transform of the conjugate.
    for (size_t k = 0; k < m; k++)
        in[k] = conjugate(times(out[k], fft->response[k]));
    kiss_fft(fft->inner, in, out);
    for (size_t k = 0; k < n; k++)
        values[k] = times(conjugate(out[k]), fft->chirp[k]);
}

void fft_run(const Fft *fft, FftComplex *values, FftComplex *scratch) {
    if (fft->chirp)
        run_bluestein(fft, values, scratch);
    else if (fft->length > 1)
        kiss_fft(fft->inner, memcpy(scratch, values, fft->length * sizeof *values), values);
}
