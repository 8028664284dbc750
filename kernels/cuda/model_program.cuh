// A model's kernels, loaded on one GPU.
#pragma once

#include "kernels/cuda/gpu.cuh"
#include "kernels/model/source.h"

struct ModelProgram;

// Compiles them unless this process or the cache on disk has them already. They stay loaded for good.
const ModelProgram *model_program(Gpu *gpu, const Equations *equations, Error *error);

// Queues a kernel of model_kernels.cuh, in blocks of MODEL_BLOCK threads.
bool model_launch(Gpu *gpu, const ModelProgram *program, SourcePart part, const char *kernel, size_t threads,
                  const Batch *batch, Error *error);
