#include "kernels/model/operator.h"

#include <math.h>
#include <stdlib.h>

static void add_product(Amplitude *sum, Amplitude a, Amplitude b) {
    sum->re += a.re * b.re - a.im * b.im;
    sum->im += a.re * b.im + a.im * b.re;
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

// The unitary on levels p and q that clears a[p][q]. Its angle has
// tan(2·angle) = 2|a[p][q]|/(a[p][p] − a[q][q]).
static Operator jacobi_rotation(const Operator *a, int levels, int p, int q) {
    Amplitude entry = a->at[p][q];
    double size = hypot(entry.re, entry.im);
    double angle = atan(size / (a->at[p][p].re / 2 - a->at[q][q].re / 2)) / 2, sine = sin(angle);
    Operator rotation = {0};
    for (int i = 0; i < levels; i++)
        rotation.at[i][i].re = i == p || i == q ? cos(angle) : 1;
    rotation.at[p][q] = (Amplitude){-sine * (entry.re / size), -sine * (entry.im / size)};
    rotation.at[q][p] = (Amplitude){sine * (entry.re / size), -sine * (entry.im / size)};
    return rotation;
}

static int rising(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// By Jacobi's method: A ← R†AR for each pair of levels in turn, until A is diagonal.
void operator_eigenvalues(const Operator *a, int levels, double values[MAX_LEVELS]) {
    enum { MOST_SWEEPS = 30 };
    Operator turned = *a;
    bool settled = false;
    for (int sweep = 0; sweep < MOST_SWEEPS && !settled; sweep++) {
        settled = true;
        for (int p = 0; p < levels; p++)
            for (int q = p + 1; q < levels; q++) {
                double scale = fabs(turned.at[p][p].re) + fabs(turned.at[q][q].re);
                if (fabs(turned.at[p][q].re) + fabs(turned.at[p][q].im) <= 1e-16 * scale)
                    continue;
                Operator rotation = jacobi_rotation(&turned, levels, p, q);
                Operator back = operator_adjoint(&rotation, levels);
                Operator half = operator_product(&back, &turned, levels);
                turned = operator_product(&half, &rotation, levels);
                turned.at[p][q] = turned.at[q][p] = (Amplitude){0, 0};
                settled = false;
            }
    }
    for (int i = 0; i < levels; i++)
        values[i] = turned.at[i][i].re;
    qsort(values, (size_t)levels, sizeof *values, rising);
}
