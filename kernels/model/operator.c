// Plane rotations make the matrix real and tridiagonal, and the QR method with Wilkinson's shift then makes
// it diagonal.
#include "kernels/model/operator.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    Amplitude *matrix, *vectors;
    int levels;
} Eigensystem;

static Amplitude times(Amplitude a, Amplitude b) {
    return (Amplitude){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static Amplitude conjugate(Amplitude a) {
    return (Amplitude){a.re, -a.im};
}

static Amplitude *entry(Eigensystem system, int row, int column) {
    return system.matrix + (size_t)row * system.levels + column;
}

static void scale_line(Amplitude *line, size_t stride, int count, Amplitude factor) {
    for (int i = 0; i < count; i++)
        line[i * stride] = times(line[i * stride], factor);
}

// (a, b) ← (cosine·a + sine·b, cosine·b − sine*·a), for two rows or two columns.
static void rotate_lines(Amplitude *a, Amplitude *b, size_t stride, int count, double cosine,
                         Amplitude sine) {
    for (size_t i = 0; i < count * stride; i += stride) {
        Amplitude from_b = times(sine, b[i]), from_a = times(conjugate(sine), a[i]);
        a[i] = (Amplitude){cosine * a[i].re + from_b.re, cosine * a[i].im + from_b.im};
        b[i] = (Amplitude){cosine * b[i].re - from_a.re, cosine * b[i].im - from_a.im};
    }
}

static void rotate_vectors(Eigensystem system, int p, int q, double cosine, Amplitude sine) {
    if (system.vectors)
        rotate_lines(system.vectors + p, system.vectors + q, system.levels, system.levels, cosine, sine);
}

// Leaves column k with one real entry below the diagonal. The rows above k + 1 are not kept up.
static void reduce_column(Eigensystem system, int k) {
    const int n = system.levels, p = k + 1;
    Amplitude *kept = entry(system, p, k);
    if (kept->im != 0) {
        double size = hypot(kept->re, kept->im);
        Amplitude phase = {kept->re / size, kept->im / size};
        *kept = (Amplitude){size, 0};
        scale_line(entry(system, p, p), 1, n - p, conjugate(phase));
        scale_line(entry(system, p, p), n, n - p, phase);
        if (system.vectors)
            scale_line(system.vectors + p, n, n, phase);
    }
    for (int q = p + 1; q < n; q++) {
        Amplitude cleared = *entry(system, q, k);
        if (cleared.re == 0 && cleared.im == 0)
            continue;
        double size = hypot(kept->re, hypot(cleared.re, cleared.im)), cosine = kept->re / size;
        Amplitude sine = {cleared.re / size, cleared.im / size};
        kept->re = size;
        rotate_lines(entry(system, p, p), entry(system, q, p), 1, n - p, cosine, conjugate(sine));
        rotate_lines(entry(system, p, p), entry(system, p, q), n, n - p, cosine, sine);
        rotate_vectors(system, p, q, cosine, sine);
    }
}

// Of levels k and k + 1, once the matrix is tridiagonal.
static double *coupling(Eigensystem system, int k) {
    return &entry(system, k + 1, k)->re;
}

static bool is_coupled(Eigensystem system, const double *diagonal, int k) {
    return fabs(*coupling(system, k)) >
           DBL_EPSILON / 4 * (fabs(diagonal[k]) + fabs(diagonal[k + 1])) + DBL_MIN;
}

// One QR step on the levels from `low` to `high`, which chases a bulge down the band.
static void shifted_step(Eigensystem system, double *diagonal, int low, int high) {
    double last = *coupling(system, high - 1), half_gap = diagonal[high - 1] / 2 - diagonal[high] / 2;
    double shift = diagonal[high] - last * (last / (half_gap + copysign(hypot(half_gap, last), half_gap)));
    double lead = diagonal[low] - shift, bulge = *coupling(system, low);
    for (int k = low; k < high && bulge != 0; k++) {
        double size = hypot(lead, bulge), cosine = lead / size, sine = bulge / size;
        if (k > low)
            *coupling(system, k - 1) = size;
        double moved = sine * (diagonal[k + 1] - diagonal[k]) + 2 * cosine * *coupling(system, k);
        diagonal[k] += sine * moved;
        diagonal[k + 1] -= sine * moved;
        lead = *coupling(system, k) = cosine * moved - *coupling(system, k);
        if (k + 1 < high) {
            bulge = sine * *coupling(system, k + 1);
            *coupling(system, k + 1) *= cosine;
        }
        rotate_vectors(system, k, k + 1, cosine, (Amplitude){sine, 0});
    }
}

static void sort_rising(Eigensystem system, double *values) {
    for (int k = 0; k < system.levels; k++) {
        int least = k;
        for (int i = k + 1; i < system.levels; i++)
            least = values[i] < values[least] ? i : least;
        if (least == k)
            continue;
        double value = values[k];
        values[k] = values[least], values[least] = value;
        rotate_vectors(system, k, least, 0, (Amplitude){1, 0}); // a swap, but for a sign
    }
}

void hermitian_eigensystem(Amplitude *matrix, int levels, double *values, Amplitude *vectors) {
    enum { MOST_STEPS_A_LEVEL = 30 }; // two are usual
    const Eigensystem system = {matrix, vectors, levels};
    for (int i = 0; vectors && i < levels * levels; i++)
        vectors[i] = (Amplitude){i % (levels + 1) == 0, 0};
    for (int k = 0; k < levels; k++) {
        values[k] = entry(system, k, k)->re;
        if (k + 1 < levels)
            reduce_column(system, k);
    }
    for (int high = levels - 1, steps = 0; high > 0 && steps < MOST_STEPS_A_LEVEL * levels;) {
        int low = high;
        while (low > 0 && is_coupled(system, values, low - 1))
            low--;
        if (low == high)
            high--;
        else
            shifted_step(system, values, low, high), steps++;
    }
    sort_rising(system, values);
}

void hermitian_eigenvalues(const Amplitude *matrix, int levels, double *values) {
    Amplitude copy[MAX_LEVELS * MAX_LEVELS];
    memcpy(copy, matrix, (size_t)levels * levels * sizeof *copy);
    hermitian_eigensystem(copy, levels, values, NULL);
}
