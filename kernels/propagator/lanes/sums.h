// Operators that are sums of products. Only the entries in their patterns are written or read.
#pragma once

#include "kernels/propagator/lanes/matrix.h"

LANEWISE const uint8_t *pattern_row(const PointWork *work, ProductSum sum, int row) {
    return (const uint8_t *)work->problem->array[ARRAY_PATTERNS] + sum.pattern + row * PATTERN_WIDTH;
}

// Runs over the columns that may hold an entry in a row.
// NOLINTBEGIN(bugprone-macro-parentheses): `column` is declared
#ifdef TWO_LEVELS
#define EACH_IN_ROW(work, sum, row, column) UNROLLED for (int column = ((void)(sum), 0); column < 2; column++)
#else
#define EACH_IN_ROW(work, sum, row, column)                                                                  \
    for (int unseen = *pattern_row(work, sum, row), column;                                                  \
         unseen > 0 && (column = pattern_row(work, sum, row)[unseen], true); unseen--)
#endif
// NOLINTEND(bugprone-macro-parentheses)

LANEWISE Complex product_entry(const PointWork *work, const Product *product, int entry) {
    const scalar *parts = work->numbers + product->matrix + 2 * entry;
    return complex_of(splat(parts[0]), splat(parts[1]));
}

// With `dense`, the entries outside the pattern are cleared too.
ON_MATRICES void assemble(const PointWork *work, ProductSum sum, Moment moment, Complex *matrix, bool dense) {
    const int levels = LEVELS(work);
    EACH(work, i, levels) {
        for (int j = 0; dense && j < levels; j++)
            matrix[j * levels + i] = complex_zero();
        EACH_IN_ROW(work, sum, i, j) {
            matrix[j * levels + i] = complex_zero();
        }
    }
    for (int p = 0; p < sum.count; p++) {
        const Product *product = problem_products(work->problem, sum) + p;
        real coefficient = product_coefficient(work, product, moment);
        EACH(work, i, levels) {
            EACH_IN_ROW(work, sum, i, j) {
                matrix[j * levels + i] = plus_scaled(matrix[j * levels + i], coefficient,
                                                     product_entry(work, product, j * levels + i));
            }
        }
    }
    work_wait(work);
}

// to = A·from, or to += A·from, where A is an assembled sum or its adjoint. Two columns share each entry.
ON_MATRICES void apply_sum(const PointWork *work, ProductSum sum, Operand a, Operand from, Complex *to,
                           int columns, bool add) {
    const int levels = LEVELS(work);
    const scalar a_sign = (scalar)a.sign, from_sign = (scalar)from.sign;
    EACH(work, item, levels * ((columns + 1) / 2)) {
        int i = item % levels, first = item / levels * 2, second = first + (first + 1 < columns);
        Complex left = complex_zero(), right = complex_zero();
        EACH_IN_ROW(work, sum, i, j) {
            Complex entry = a.at[i * a.down + j * a.across];
            entry.im *= a_sign * from_sign;
            left = plus_product(left, entry, from.at[j * from.down + first * from.across]);
            right = plus_product(right, entry, from.at[j * from.down + second * from.across]);
        }
        left.im *= from_sign, right.im *= from_sign;
        if (add)
            left = complex_sum(left, to[first * levels + i]),
            right = complex_sum(right, to[second * levels + i]);
        to[second * levels + i] = right, to[first * levels + i] = left;
    }
    work_wait(work);
}

// B†·A·B
ON_MATRICES void sum_in_basis(const PointWork *work, Room room, ProductSum sum, Moment moment,
                              const Complex *basis, Complex *result) {
    const int levels = LEVELS(work), columns = COLUMNS(work);
    SCRATCH_MATRIX(work, room, Complex, half);
    assemble(work, sum, moment, result, false);
    apply_sum(work, sum, as_it_is(result, levels), as_it_is(basis, levels), half, columns, false);
    multiply(work, adjoint(basis, levels), as_it_is(half, levels), result, columns, levels, columns);
}

LANEWISE void observable_in_basis(const PointWork *work, Room room, Moment moment, const Complex *basis,
                                  Complex *result) {
    if (work->problem->observed_eigenstate == NO_EIGENSTATE)
        sum_in_basis(work, room, work->problem->observable, moment, basis, result);
    else
        enter_basis(work, room, basis, work->projector, result);
}
