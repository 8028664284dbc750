// The operations of `qfringe matrix` on whole datasets, with NumPy's rules for types.
#pragma once

#include "sim/matrix/dataset.h"
#include "sim/matrix/tiles.h"

typedef struct {
    const char *name;
    MatrixOp op;
    bool fourier;      // in place of `op`
    const char *label; // of the result's values in a figure, or NULL where they keep their meaning
} NamedMatrixOp;

// NULL, with an error that lists the operations, where there is none of that name.
const NamedMatrixOp *operation_find(const char *name, Error *error);

// Where the kernels run.
typedef struct {
    // Does all the request's tiles.
    bool (*run)(void *context, const MatrixRequest *request, Error *error);
    // For a transform, which is not cut into tiles. The caller closes it.
    Device *(*open_device)(void *context, Error *error);
    void *context;
    Notices notices;
} Executor;

// `inputs` has as many datasets as the operation takes. The output gets the axes that follow from theirs, and
// no result. Clear it whether or not this fails.
bool operation_run(const Executor *executor, const NamedMatrixOp *operation, double scalar,
                   const Dataset *inputs, Dataset *output, Error *error);

// Makes that output a result with the first input's scene, so that it can be drawn, where the inputs allow.
bool operation_keep_scene(const Executor *executor, const NamedMatrixOp *operation, double scalar,
                          const Dataset *inputs, Dataset *output, Error *error);

// The `process` step that does the same, if there is one.
bool operation_step(const NamedMatrixOp *operation, ProcessStep *step);
// Whether the grids have the same axes, to within rounding. Their names may differ.
bool grids_match(const Grid *a, const Grid *b);
