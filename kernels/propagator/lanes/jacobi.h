// Eigenvectors of a normal matrix A, unitary or Hermitian, by Jacobi's method. It works on orthonormal
// columns V and their images A·V, so a rotation touches four columns and no row, and a round's pairs are
// independent.
#pragma once

#include "kernels/propagator/lanes/matrix.h"

// Which pairs of columns may be rotated: those whose `turns` coincide, modulo 1, or the others.
typedef struct {
    const real *turns; // NULL for every pair
    real coincidence;
    bool coincident;
} Pairing;

LANEWISE real wrapped_turns(real turns) {
    return turns - real_round(turns);
}

// Each of a team's threads starts at a row of its own, which keeps them in different banks of a GPU's shared
// memory.
LANEWISE int staggered_row(const PointWork *work, int pair, int i) {
#if defined(__CUDACC__) && !defined(TWO_LEVELS)
    i += LEVELS(work) % 2 ? 0 : pair;
    return i < LEVELS(work) ? i : i - LEVELS(work);
#else
    return (void)work, (void)pair, i;
#endif
}

// The pair's block of V†AV is a number plus h·σ/2, with a complex vector h. The best rotation takes the real
// axis that is nearest to h on to z: Re(h·e^(−iα)), with 2α = arg(h·h). Returns whether any lane needed it.
LANEWISE bool rotate_pair(const PointWork *work, Complex *vectors, Complex *images, Complex *value, int pair,
                          int p, int q, mask allowed) {
    const int levels = LEVELS(work);
    Complex *vp = vectors + p * levels, *vq = vectors + q * levels, *wp = images + p * levels,
            *wq = images + q * levels;
    Complex upper = complex_zero(), lower = complex_zero();
    IN_TURN
    for (int turn = 0; turn < levels; turn++) {
        const int i = staggered_row(work, pair, turn);
        upper = plus_product(upper, conjugate(vp[i]), wq[i]),
        lower = plus_product(lower, conjugate(vq[i]), wp[i]);
    }
    Complex hx = complex_sum(upper, lower), hy = complex_of(lower.im - upper.im, upper.re - lower.re),
            hz = complex_difference(value[p], value[q]);
    Complex s = plus_product(plus_product(complex_product(hx, hx), hy, hy), hz, hz);
    real size = real_sqrt(squared_size(s)) + BY_PRECISION(K(1e-18), K(1e-100));
    Complex along = complex_choose(s.re >= 0, complex_of(size + s.re, s.im), complex_of(s.im, size - s.re));
    along = complex_scaled(real_rsqrt(squared_size(along)), along);
    real x = hx.re * along.re + hx.im * along.im, y = hy.re * along.re + hy.im * along.im,
         z = hz.re * along.re + hz.im * along.im;
    mask needed = allowed & (x * x + y * y > 16 * REAL_EPSILON * REAL_EPSILON);
    if (!any(needed))
        return false;
    real length = real_sqrt(x * x + y * y + z * z), cos = real_sqrt((length + real_abs(z)) / (2 * length));
    Complex sin = complex_choose(
        needed, complex_scaled(choose(z < 0, splat(-0.5), splat(0.5)) / (length * cos), complex_of(x, y)),
        complex_zero());
    cos = choose(needed, cos, splat(1));
    Complex back = complex_of(-sin.re, sin.im);
    IN_TURN
    for (int turn = 0; turn < levels; turn++) {
        const int i = staggered_row(work, pair, turn);
        Complex a = vp[i], b = vq[i], c = wp[i], d = wq[i];
        vp[i] = plus_product(complex_scaled(cos, a), sin, b),
        vq[i] = plus_product(complex_scaled(cos, b), back, a);
        wp[i] = plus_product(complex_scaled(cos, c), sin, d),
        wq[i] = plus_product(complex_scaled(cos, d), back, c);
    }
    Complex shift =
        plus_scaled(complex_scaled(cos, plus_product(complex_product(sin, upper), conjugate(sin), lower)),
                    -squared_size(sin), hz);
    value[p] = complex_sum(value[p], shift), value[q] = complex_difference(value[q], shift);
    return true;
}

// A's norm is at most about 1. In a round, one column sits still and the others move round a circle.
LANEWISE_CALLED void diagonalise(const PointWork *work, Room room, Complex *vectors, Complex *images,
                                 Complex *value, Pairing pairing) {
    enum { MOST_SWEEPS = 24 };
    const int levels = LEVELS(work), circle = (levels + 1) / 2 * 2 - 1;
    SCRATCH_VECTOR(work, room, real, rotated);
    bool settled = false;
    ROLLED
    for (int sweep = 0;; sweep++) {
        EACH(work, a, levels) {
            value[a] = inner_product(vectors + a * levels, images + a * levels, levels);
            rotated[a] = splat(0);
        }
        work_wait(work);
        if (settled || sweep == MOST_SWEEPS || work_is_cancelled(work))
            return;
        for (int round = 0; round < circle; round++) {
            EACH(work, k, (levels + 1) / 2) {
                int p = (round + k) % circle, q = k ? (round + circle - k) % circle : circle;
                if (q >= levels)
                    continue;
                mask allowed = mask_not(no_lanes());
                if (pairing.turns)
                    allowed =
                        real_abs(wrapped_turns(pairing.turns[p] - pairing.turns[q])) < pairing.coincidence;
                if (pairing.turns && !pairing.coincident)
                    allowed = mask_not(allowed);
                if (any(allowed) && rotate_pair(work, vectors, images, value, k, p, q, allowed))
                    rotated[k] = splat(1);
            }
            work_wait(work);
        }
        settled = !any(largest_of(work, rotated, levels) > 0);
    }
}

LANEWISE Pairing every_pair(void) {
    Pairing pairing = {NULL, splat(0), false};
    return pairing;
}

// Divides a matrix by a bound on its norm, which it returns.
LANEWISE real normalise_matrix(const PointWork *work, Room room, Complex *matrix) {
    const int levels = LEVELS(work);
    SCRATCH_VECTOR(work, room, real, column);
    EACH(work, j, levels) {
        column[j] = splat(0);
        for (int i = 0; i < levels; i++)
            column[j] += real_abs(matrix[j * levels + i].re) + real_abs(matrix[j * levels + i].im);
    }
    real bound = largest_of(work, column, levels), scale = choose(bound > 0, 1 / bound, splat(1));
    EACH(work, e, ENTRIES(work)) {
        matrix[e] = complex_scaled(scale, matrix[e]);
    }
    work_wait(work);
    return bound;
}
