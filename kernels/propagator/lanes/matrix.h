// Complex matrices, stored by columns.
#pragma once

#include "kernels/propagator/lanes/panels.h"

LANEWISE Complex complex_of(real re, real im) {
    Complex z = {re, im};
    return z;
}

LANEWISE Complex complex_zero(void) {
    return complex_of(splat(0), splat(0));
}

LANEWISE Complex conjugate(Complex a) {
    return complex_of(a.re, -a.im);
}

LANEWISE Complex complex_sum(Complex a, Complex b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

LANEWISE Complex complex_difference(Complex a, Complex b) {
    return complex_of(a.re - b.re, a.im - b.im);
}

LANEWISE Complex complex_scaled(real factor, Complex a) {
    return complex_of(factor * a.re, factor * a.im);
}

LANEWISE Complex complex_product(Complex a, Complex b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

// sum + a·b
LANEWISE Complex plus_product(Complex sum, Complex a, Complex b) {
    return complex_of(sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re);
}

// sum + factor·a
LANEWISE Complex plus_scaled(Complex sum, real factor, Complex a) {
    return complex_of(sum.re + factor * a.re, sum.im + factor * a.im);
}

LANEWISE Complex complex_choose(mask m, Complex where_true, Complex where_false) {
    return complex_of(choose(m, where_true.re, where_false.re), choose(m, where_true.im, where_false.im));
}

LANEWISE real squared_size(Complex a) {
    return a.re * a.re + a.im * a.im;
}

// exp(2πi·turns)
LANEWISE Complex phase_of(real turns) {
    Turn turn = turn_of(turns);
    return complex_of(turn.cos, turn.sin);
}

LANEWISE Complex far_complex(const real *array, size_t index) {
    return complex_of(FAR(array, 2 * index), FAR(array, 2 * index + 1));
}

LANEWISE void set_far_complex(real *array, size_t index, Complex z) {
    FAR(array, 2 * index) = z.re, FAR(array, 2 * index + 1) = z.im;
}

// ⟨a|b⟩, by one thread.
LANEWISE Complex inner_product(const Complex *a, const Complex *b, int levels) {
    Complex sum = complex_zero();
    IN_TURN
    for (int i = 0; i < levels; i++)
        sum = plus_product(sum, conjugate(a[i]), b[i]);
    return sum;
}

LANEWISE void set_identity(const PointWork *work, Complex *matrix) {
    EACH(work, e, ENTRIES(work)) {
        matrix[e] = complex_of(splat(e % (LEVELS(work) + 1) == 0), splat(0));
    }
    work_wait(work);
}

LANEWISE void copy_entries(const PointWork *work, Complex *to, const Complex *from, int count) {
    EACH(work, e, count) {
        to[e] = from[e];
    }
    work_wait(work);
}

LANEWISE void copy_reals(const PointWork *work, real *to, const real *from, int count) {
    EACH(work, e, count) {
        to[e] = from[e];
    }
    work_wait(work);
}

LANEWISE void clear_reals(const PointWork *work, real *values, int count) {
    EACH(work, e, count) {
        values[e] = splat(0);
    }
    work_wait(work);
}

// A matrix as it enters a product. Entry [i][j] is at i·down + j·across, with its imaginary part times
// `sign`.
typedef struct {
    const Complex *at;
    int down, across, sign;
} Operand;

// Each is of a matrix with this many rows.
LANEWISE Operand as_it_is(const Complex *matrix, int rows) {
    Operand operand = {matrix, 1, rows, 1};
    return operand;
}

LANEWISE Operand transposed(const Complex *matrix, int rows) {
    Operand operand = {matrix, rows, 1, 1};
    return operand;
}

LANEWISE Operand adjoint(const Complex *matrix, int rows) {
    Operand operand = {matrix, rows, 1, -1};
    return operand;
}

LANEWISE Complex signed_entry(Complex a, int sign) {
    return sign > 0 ? a : conjugate(a);
}

// Blocks of 2 × 2 entries share their loads. At most one operand is conjugated: with the first so, the sums
// are of conj(a)·b, and a·conj(b) is their conjugate.
LANEWISE void multiply_blocks(const PointWork *work, Operand a, Operand b, Complex *product, int rows,
                              int inner, int columns, const int sign) {
    const int down = (rows + 1) / 2;
    EACH(work, block, down * ((columns + 1) / 2)) {
        int i = block % down * 2, j = block / down * 2, next_i = i + (i + 1 < rows),
            next_j = j + (j + 1 < columns);
        Complex sum[4] = {complex_zero(), complex_zero(), complex_zero(), complex_zero()};
        IN_TURN
        for (int k = 0; k < inner; k++) {
            Complex upper = signed_entry(a.at[i * a.down + k * a.across], sign),
                    lower = signed_entry(a.at[next_i * a.down + k * a.across], sign);
            Complex left = b.at[k * b.down + j * b.across], right = b.at[k * b.down + next_j * b.across];
            sum[0] = plus_product(sum[0], upper, left), sum[1] = plus_product(sum[1], lower, left);
            sum[2] = plus_product(sum[2], upper, right), sum[3] = plus_product(sum[3], lower, right);
        }
        UNROLLED
        for (int s = 3; s >= 0; s--)
            product[(s / 2 ? next_j : j) * rows + (s % 2 ? next_i : i)] = signed_entry(sum[s], b.sign);
    }
    work_wait(work);
}

ON_MATRICES void multiply(const PointWork *work, Operand a, Operand b, Complex *product, int rows, int inner,
                          int columns) {
    if (a.sign == b.sign)
        multiply_blocks(work, a, b, product, rows, inner, columns, 1);
    else
        multiply_blocks(work, a, b, product, rows, inner, columns, -1);
}

LANEWISE void multiply_square(const PointWork *work, Operand a, Operand b, Complex *product) {
    multiply(work, a, b, product, LEVELS(work), LEVELS(work), LEVELS(work));
}

// A Hermitian matrix is packed as the real one Re A + Im A. Then tr(AB) is the plain sum of products.
LANEWISE void pack_hermitian(const PointWork *work, const Complex *matrix, real *packed, int size) {
    EACH(work, e, size * size) {
        packed[e] = matrix[e].re + matrix[e].im;
    }
    work_wait(work);
}

LANEWISE int mirrored_entry(int e, int size) {
    return e % size * size + e / size;
}

LANEWISE void unpack_hermitian(const PointWork *work, const real *packed, Complex *matrix, int size) {
    EACH(work, e, size * size) {
        real other = packed[mirrored_entry(e, size)];
        matrix[e] = complex_of(K(0.5) * (packed[e] + other), K(0.5) * (packed[e] - other));
    }
    work_wait(work);
}

// tr(AB) of packed matrices.
ON_MATRICES real packed_trace(const PointWork *work, Room room, const real *a, const real *b) {
    const int size = COLUMNS(work);
    SCRATCH_VECTOR(work, room, real, part);
    EACH(work, j, size) {
        real sum = splat(0);
        IN_TURN
        for (int i = 0; i < size; i++)
            sum += a[j * size + i] * b[j * size + i];
        part[j] = sum;
    }
    return total_of(work, part, size);
}

// ρ = B·σ·B†, from a state that is packed in the basis B.
ON_MATRICES void leave_basis(const PointWork *work, Room room, const Complex *basis, const real *state,
                             Complex *density) {
    const int levels = LEVELS(work), columns = COLUMNS(work);
    SCRATCH_MATRIX(work, room, Complex, half);
    unpack_hermitian(work, state, density, columns);
    multiply(work, as_it_is(basis, levels), as_it_is(density, columns), half, levels, columns, columns);
    multiply(work, as_it_is(half, levels), adjoint(basis, levels), density, levels, columns, levels);
}

// B†·A·B. The result may take A's place.
ON_MATRICES void enter_basis(const PointWork *work, Room room, const Complex *basis, const Complex *matrix,
                             Complex *result) {
    const int levels = LEVELS(work), columns = COLUMNS(work);
    SCRATCH_MATRIX(work, room, Complex, half);
    multiply(work, as_it_is(matrix, levels), as_it_is(basis, levels), half, levels, levels, columns);
    multiply(work, adjoint(basis, levels), as_it_is(half, levels), result, columns, levels, columns);
}
