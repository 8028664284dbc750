// A matrix operation cut into tiles that any worker can do, in any order.
//
// A tile travels as a question, which says what to do and holds its share of the inputs, and comes back as an
// answer. Both are plain bytes in the host's memory, aligned to 8. The cut depends on the operation alone.
#pragma once

#include "kernels/matrix/matrix.h"

enum { MATRIX_ANSWER_BYTES = 1 << 20, MATRIX_QUESTION_BYTES = 2 * MATRIX_ANSWER_BYTES + 64 }; // at most

// The matrices are in the host's memory.
typedef struct {
    MatrixWork work;
    const void *input[2];
    void *output;
    size_t frames; // of a stack of such matrices, one after another; 0 stands for 1
} MatrixRequest;

size_t matrix_tile_count(const MatrixRequest *request);
// Writes the tile's question, and returns its size. Any thread may call it.
size_t matrix_tile_ask(const MatrixRequest *request, size_t tile, void *question);
// The worker's part. Sets *answer_bytes.
bool matrix_tile_answer(Device *device, const void *question, void *answer, size_t *answer_bytes,
                        Error *error);
// Puts an answer in its place in the output. Different tiles may be merged at the same time.
void matrix_tile_merge(const MatrixRequest *request, size_t tile, const void *answer);
