// Copies doubles from a GPU's memory into an OpenGL texture on the same GPU, with no visit to the host.
#pragma once

#include "kernels/error.h"

// The GPU that draws the current OpenGL context, or HOST_MEMORY and the reason why interop cannot work.
int interop_display_gpu(Error *why_none);

// Ties CUDA to the storage of one GL_RG32UI texture, so it must go before the texture changes size.
typedef struct Interop Interop;
Interop *interop_create(int gpu, unsigned texture, Error *error);
void interop_destroy(Interop *interop); // NULL is allowed

// `values` may be freed on return.
bool interop_copy(Interop *interop, const double *values, uint32_t width, uint32_t height, Error *error);
