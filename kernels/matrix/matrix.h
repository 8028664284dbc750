// Matrix kernels, the same on the processors and on a GPU.
//
// Matrices are packed row by row, in the memory of the Device that is named. As with all its work, a GPU may
// not have finished until device_wait.
#pragma once

#include "kernels/device.h"

BEGIN_C

typedef enum {
    MATRIX_COPY,      // the yardstick for the others' speed
    MATRIX_TRANSPOSE, // any element
    MATRIX_MULTIPLY,  // these three: two inputs of floats, doubles or 64-bit words, which wrap round
    MATRIX_ADD,
    MATRIX_SUBTRACT,
    MATRIX_SCALE,     // floats or doubles, times the scalar
    MATRIX_THRESHOLD, // floats or doubles; gives a byte each, 1 above the scalar and otherwise (NaN too) 0
    MATRIX_MASK,      // the same test, giving the input's own type, ready to multiply by
    MATRIX_OR,        // two inputs of any element
    MATRIX_SHIFT,     // adds the scalar, 0 to 255, to every byte of any element
} MatrixOp;

// A word is an integer with or without a sign, or anything else of that size which is only moved.
typedef enum {
    ELEMENT_WORD8,
    ELEMENT_WORD16,
    ELEMENT_WORD32,
    ELEMENT_WORD64,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE
} Element;

// Holds no pointers, so that it can travel between ranks.
typedef struct {
    MatrixOp op;
    Element element;      // of the inputs
    size_t rows, columns; // of the inputs
    double scalar;        // for scale, threshold, mask and shift
} MatrixWork;

size_t element_bytes(Element element);
int matrix_input_count(MatrixOp op);
size_t matrix_input_bytes(const MatrixWork *work); // of each
size_t matrix_output_bytes(const MatrixWork *work);

// `b` is unused where there is one input. `out` may be an input, except for a transpose or a threshold.
bool matrix_apply(Device *device, const MatrixWork *work, const void *a, const void *b, void *out,
                  Error *error);
// The same for matrices in the host's memory, with the transfers that a GPU needs. It is done on return.
bool matrix_apply_on_host_memory(Device *device, const MatrixWork *work, const void *a, const void *b,
                                 void *out, Error *error);

END_C
