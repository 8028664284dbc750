#include "kernels/model/small_operator.h"

static void add_product(Amplitude *sum, Amplitude a, Amplitude b) {
    sum->re += a.re * b.re - a.im * b.im;
    sum->im += a.re * b.im + a.im * b.re;
}

Operator operator_of_matrix(const Amplitude *matrix, int levels) {
    Operator small = {0};
    for (int i = 0; i < levels * levels; i++)
        small.at[i / levels][i % levels] = matrix[i];
    return small;
}

Operator operator_product(const Operator *a, const Operator *b, int levels) {
    Operator product = {0};
    for (int i = 0; i < levels; i++)
        for (int k = 0; k < levels; k++)
            for (int j = 0; j < levels && (a->at[i][k].re != 0 || a->at[i][k].im != 0); j++)
                add_product(&product.at[i][j], a->at[i][k], b->at[k][j]);
    return product;
}

Operator operator_adjoint(const Operator *a, int levels) {
    Operator adjoint = {0};
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            adjoint.at[j][i] = (Amplitude){a->at[i][j].re, -a->at[i][j].im};
    return adjoint;
}

void operator_add(Operator *sum, Amplitude factor, const Operator *a, int levels) {
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            add_product(&sum->at[i][j], factor, a->at[i][j]);
}

void operator_eigenvalues(const Operator *a, int levels, double values[MAX_SPARSE_LEVELS]) {
    Amplitude matrix[MAX_SPARSE_LEVELS * MAX_SPARSE_LEVELS];
    for (int i = 0; i < levels * levels; i++)
        matrix[i] = a->at[i / levels][i % levels];
    hermitian_eigensystem(matrix, levels, values, NULL);
}
