// The three pairs of states, as axes of the Bloch sphere.
#pragma once

#include "kernels/qubit/drive.h"

typedef struct {
    real x, y, z;
} Vector;

// The Bloch vector (x, 0, z) of a pair's first state, and the pair's gap.
typedef struct {
    real x, z, gap;
} Pair;

LANEWISE real dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANEWISE Vector scaled(Vector a, real factor) {
    Vector product = {a.x * factor, a.y * factor, a.z * factor};
    return product;
}

LANEWISE Vector choose_vector(mask m, Vector a, Vector b) {
    Vector chosen = {choose(m, a.x, b.x), choose(m, a.y, b.y), choose(m, a.z, b.z)};
    return chosen;
}

// n = (transverse, 0, z)/gap, with gap = √(transverse² + z²). z is the bias in the static basis, and `field`,
// the present field along z, in the instantaneous one. With no gap, the fixed basis stands in.
LANEWISE Pair pair_of(const Program *program, const Point *point, Basis basis, real field) {
    bool swapped = program->transverse_drive;
    Pair fixed = {splat(swapped), splat(!swapped), real_abs(swapped ? point->transverse : point->bias)};
    if (basis == BASIS_FIXED)
        return fixed;
    real z = basis == BASIS_STATIC ? point->bias : field;
    real gap_squared = square(point->transverse) + square(z), inverse = real_rsqrt(gap_squared);
    mask none = gap_squared < TINY * TINY;
    Pair pair = {choose(none, fixed.x, point->transverse * inverse), choose(none, fixed.z, z * inverse),
                 choose(none, splat(0), gap_squared * inverse)};
    return pair;
}

// p = tanh(gap / 2·temperature): the Bloch vector's length along the pair in equilibrium.
LANEWISE real polarisation(const Point *point, Pair pair) {
    mask warm = point->temperature > 0;
    if (!any(warm))
        return splat(1);
    real boltzmann = real_exp(-pair.gap / point->temperature);
    return choose(warm, (1 - boltzmann) / (1 + boltzmann), splat(1));
}

LANEWISE Vector direction_in(const Program *program, const Point *point, const BlochDirection *direction,
                             real field) {
    if (direction->basis == BASIS_FIXED) {
        const double *c = direction->constant;
        Vector constant = {splat((scalar)c[0]), splat((scalar)c[1]), splat((scalar)c[2])};
        return constant;
    }
    Pair pair = pair_of(program, point, direction->basis, field);
    Vector along = {pair.x, splat(0), pair.z};
    return along;
}

LANEWISE Vector direction_at(const Program *program, const Point *point, const BlochDirection *direction,
                             real position) {
    real slope, field = point->bias;
    if (direction->basis == BASIS_INSTANTANEOUS)
        field = field_at(program, point, position, &slope);
    return direction_in(program, point, direction, field);
}
