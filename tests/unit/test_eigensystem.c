// Eigenvalues and eigenvectors of Hermitian matrices.
#include <complex.h>
#include <glib.h>
#include <math.h>

#include "kernels/model/operator.h"
#include "tests/support/check.h"

typedef enum { REAL, COMPLEX, SPARSE, DEGENERATE, GRADED, KINDS } MatrixKind;

static double complex number(Amplitude a) {
    return a.re + a.im * (double complex)I;
}

static Amplitude random_entry(GRand *random, MatrixKind kind, int i, int j) {
    double re = g_rand_double_range(random, -1, 1), im = i == j ? 0 : g_rand_double_range(random, -1, 1);
    double size = kind == SPARSE ? g_rand_double(random) < 0.1 : kind == GRADED ? pow(10, -i - j) : 1;
    return kind == DEGENERATE ? (Amplitude){i != j && i % 3 == j % 3, 0}
                              : (Amplitude){size * re, kind == REAL ? 0 : size * im};
}

static void check_eigensystem(GRand *random, MatrixKind kind, int n) {
    static Amplitude matrix[MAX_LEVELS * MAX_LEVELS], copy[COUNT_OF(matrix)], vectors[COUNT_OF(matrix)];
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            Amplitude a = matrix[i * n + j] = random_entry(random, kind, i, j);
            matrix[j * n + i] = (Amplitude){a.re, -a.im};
        }
    double values[MAX_LEVELS], alone[MAX_LEVELS];
    hermitian_eigensystem(memcpy(copy, matrix, sizeof copy), n, values, vectors);
    hermitian_eigensystem(memcpy(copy, matrix, sizeof copy), n, alone, NULL);
    assert_memory_equal(values, alone, n * sizeof *values);
    for (int k = 0; k < n; k++) {
        assert_true(k == 0 || values[k] >= values[k - 1]);
        for (int i = 0; i < n; i++) {
            double complex residual = -values[k] * number(vectors[i * n + k]), overlap = -(i == k);
            for (int j = 0; j < n; j++) {
                residual += number(matrix[i * n + j]) * number(vectors[j * n + k]);
                overlap += conj(number(vectors[j * n + i])) * number(vectors[j * n + k]);
            }
            assert_near(cabs(residual), 0, 2e-15 * n);
            assert_near(cabs(overlap), 0, 1e-15 * n);
            assert_true(kind != REAL || vectors[i * n + k].im == 0);
        }
    }
}

static void the_vectors_are_orthonormal_and_belong_to_rising_values(void **state) {
    (void)state;
    const int sizes[] = {1, 2, 3, 5, 8, 21, MAX_LEVELS};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (MatrixKind kind = 0; kind < KINDS; kind++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            check_eigensystem(random, kind, sizes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vectors_are_orthonormal_and_belong_to_rising_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
