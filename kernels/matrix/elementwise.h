// The arithmetic of every element-wise kernel, once, for both back ends.
#pragma once

#include "kernels/matrix/matrix.h"

// X(name, operation, element, inputs, input type, output type, the output from a, b and the scalar s)
// The kernels on bytes and 32-bit words do not mind what these are part of. The first that suits is used.
#define ELEMENTWISE_KERNELS(X)                                                                               \
    X(copy, MATRIX_COPY, ELEMENT_WORD8, 1, uint8_t, uint8_t, a)                                              \
    X(unite_fours, MATRIX_OR, ELEMENT_WORD32, 2, uint32_t, uint32_t, a | b)                                  \
    X(unite, MATRIX_OR, ELEMENT_WORD8, 2, uint8_t, uint8_t, a | b)                                           \
    X(shift, MATRIX_SHIFT, ELEMENT_WORD8, 1, uint8_t, uint8_t, a + s)                                        \
    ARITHMETIC_KERNELS(X, words, ELEMENT_WORD64, uint64_t)                                                   \
    REAL_KERNELS(X, floats, ELEMENT_FLOAT, float)                                                            \
    REAL_KERNELS(X, doubles, ELEMENT_DOUBLE, double)

#define ARITHMETIC_KERNELS(X, suffix, element, Type)                                                         \
    X(multiply_##suffix, MATRIX_MULTIPLY, element, 2, Type, Type, (a) * (b))                                 \
    X(add_##suffix, MATRIX_ADD, element, 2, Type, Type, a + b)                                               \
    X(subtract_##suffix, MATRIX_SUBTRACT, element, 2, Type, Type, a - b)

#define REAL_KERNELS(X, suffix, element, Type)                                                               \
    ARITHMETIC_KERNELS(X, suffix, element, Type)                                                             \
    X(scale_##suffix, MATRIX_SCALE, element, 1, Type, Type, (a) * (s))                                       \
    X(threshold_##suffix, MATRIX_THRESHOLD, element, 1, Type, uint8_t, a > s)                                \
    X(mask_##suffix, MATRIX_MASK, element, 1, Type, Type, a > s)

// One call of one of those kernels.
typedef struct {
    int kernel; // its place in the list
    const void *a, *b;
    void *out;
    size_t count;
    double scalar;
} Elementwise;
