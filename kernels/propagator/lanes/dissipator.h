// The baths, in the frame of the propagator B(t). There ρ = B·σ·B†, and only they change σ. Each adds
//
//     Λ·σ·X − X·Λ·σ + h.c.
//
// to dσ/dt, with X and Λ in that frame. A jump operator L has Λ = L/2 and X = L†.
#pragma once

#include "kernels/propagator/lanes/harmonics.h"

// Where the baths are taken.
typedef struct {
    const StepPanel *panel;
    Try which;
    int node;
    const Complex *basis;
    const real *turns; // where the basis holds the Floquet states
} Instant;

// With T[ij][kl] = Λ_ik·X_lj + G_ik·δ_lj and G = −X·Λ, the packed σ_kl adds to the packed dσ_ij/dt the sum
// Re T[ij][kl] + Re T[ji][lk] + Im T[ij][lk] − Im T[ji][kl].
ON_MATRICES void add_to_generator(const PointWork *work, Room room, const Complex *lambda, const Complex *x,
                                  real *generator) {
    const int n = LEVELS(work), entries = ENTRIES(work);
    SCRATCH_MATRIX(work, room, Complex, loss);
    multiply_square(work, as_it_is(x, n), as_it_is(lambda, n), loss);
    EACH(work, item, entries * n) {
        const int i = item % n, j = item / n % n, l = item / entries;
        const Complex x_lj = x[j * n + l], x_li = x[i * n + l], lambda_il = lambda[l * n + i],
                      lambda_jl = lambda[l * n + j];
        IN_TURN
        for (int k = 0; k < n; k++) {
            real sum =
                complex_product(lambda[k * n + i], x_lj).re + complex_product(lambda_jl, x[i * n + k]).re +
                complex_product(lambda_il, x[j * n + k]).im - complex_product(lambda[k * n + j], x_li).im;
            if (l == j)
                sum -= loss[k * n + i].re;
            if (k == i)
                sum -= loss[l * n + j].re;
            if (k == j)
                sum -= loss[l * n + i].im;
            if (l == i)
                sum += loss[k * n + j].im;
            generator[(l * n + k) * entries + j * n + i] += sum;
        }
    }
    work_wait(work);
}

// The real matrix that takes the packed σ to its rate of change.
LANEWISE void find_generator(const PointWork *work, Room room, Instant instant, real *generator) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, lambda);
    SCRATCH_MATRIX(work, room, Complex, x);
    SCRATCH_VECTOR(work, room, Complex, phase);
    clear_reals(work, generator, ENTRIES(work) * ENTRIES(work));
    if (problem->spectra)
        mode_phases(work, instant.turns, node_time(work, instant.panel, instant.which, instant.node), phase);
    ROLLED
    for (int c = 0; c < problem->jumps + problem->spectra; c++) {
        sum_in_basis(work, room, problem_channel(problem, c)->sum,
                     moment_of_node(work, instant.panel, instant.node), instant.basis, x);
        if (c < problem->jumps) {
            real half_rate = K(0.5) * jump_rate(work, c, instant.panel, instant.which, instant.node);
            copy_entries(work, lambda, x, ENTRIES(work));
            EACH(work, e, ENTRIES(work)) {
                x[e] = complex_scaled(half_rate, conjugate(lambda[mirrored_entry(e, levels)]));
            }
            work_wait(work);
        } else {
            lambda_at_node(work, instant.panel, instant.which, instant.node, c - problem->jumps, phase,
                           lambda);
        }
        add_to_generator(work, room, lambda, x, generator);
    }
}

// to = map·from, for `columns` packed matrices. Blocks of 4 × 2 entries share their loads.
ON_MATRICES void apply_map(const PointWork *work, const real *map, const real *from, real *to, int columns) {
    const int size = ENTRIES(work), down = (size + 3) / 4;
    EACH(work, block, down * ((columns + 1) / 2)) {
        const int first = block / down * 2, second = first + (first + 1 < columns);
        const int top =
            block % down * 4 + 4 <= size ? block % down * 4 : size - 4; // the last block may overlap
        real sum[2][4];
        UNROLLED
        for (int r = 0; r < 4; r++)
            sum[0][r] = sum[1][r] = splat(0);
        IN_TURN
        for (int k = 0; k < size; k++) {
            UNROLLED
            for (int r = 0; r < 4; r++)
                sum[0][r] += map[k * size + top + r] * from[first * size + k],
                    sum[1][r] += map[k * size + top + r] * from[second * size + k];
        }
        UNROLLED
        for (int r = 0; r < 4; r++)
            if (top + r >= block % down * 4)
                to[second * size + top + r] = sum[1][r], to[first * size + top + r] = sum[0][r];
    }
    work_wait(work);
}

#ifndef TWO_LEVELS
// For more levels than a generator has room for. It goes back to ρ, where the jump operators are sparse.
LANEWISE_CALLED void rate_by_jumps(const PointWork *work, Room room, Instant instant, const real *state,
                                   real *rate) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, Complex, density);
    leave_basis(work, room, instant.basis, state, density);
    SCRATCH_MATRIX(work, room, Complex, change);
    SCRATCH_MATRIX(work, room, Complex, jump);
    SCRATCH_MATRIX(work, room, Complex, half);
    for (int c = 0; c < work->problem->jumps; c++) {
        const ProductSum sum = problem_channel(work->problem, c)->sum;
        const real half_rate = K(0.5) * jump_rate(work, c, instant.panel, instant.which, instant.node);
        assemble(work, sum, moment_of_node(work, instant.panel, instant.node), jump, false);
        apply_sum(work, sum, as_it_is(jump, levels), as_it_is(density, levels), half, levels, false);
        for (int sign = 1; sign >= -1; sign -= 2) { // L·(Lρ)†, and then −L†·(Lρ)
            EACH(work, e, ENTRIES(work)) {
                half[e] = complex_scaled(sign > 0 ? half_rate : splat(-1), half[e]);
            }
            work_wait(work);
            apply_sum(work, sum, sign > 0 ? as_it_is(jump, levels) : adjoint(jump, levels),
                      sign > 0 ? adjoint(half, levels) : as_it_is(half, levels), change, levels,
                      c > 0 || sign < 0);
        }
    }
    multiply_square(work, as_it_is(change, levels), as_it_is(instant.basis, levels), half);
    multiply_square(work, adjoint(instant.basis, levels), as_it_is(half, levels), change);
    EACH(work, e, ENTRIES(work)) {
        Complex sum = complex_sum(change[e], conjugate(change[mirrored_entry(e, levels)]));
        rate[e] = sum.re + sum.im;
    }
    work_wait(work);
}
#endif
