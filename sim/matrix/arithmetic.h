// Element-wise operations on arrays of any type.
//
// The result has the type that NumPy gives, unless integers would overflow it: then it is a wider one.
#pragma once

#include "sim/matrix/operation.h"

// How the kernels see a type.
Element element_of(NumberType type);

// The inputs have as many elements as `out`, whose shape is set. It gets its type and its data.
bool arithmetic_run(const Executor *executor, MatrixOp op, double scalar, const Dataset *inputs, Array *out,
                    Error *error);
