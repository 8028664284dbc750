#include "render/gl/interop.h"

#include "kernels/device.h"

#if HAVE_CUDA

#include <GL/glew.h>
#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>
#include <glib.h>

struct Interop {
    int gpu;
    cudaStream_t stream;
    cudaGraphicsResource_t resource;
};

static bool succeeded(cudaError_t status, Error *error) {
    if (status == cudaSuccess)
        return true;
    cudaGetLastError(); // so that a solver's next launch is not blamed for it
    return error_set(error, STATUS_FAILED, "CUDA-GL interop failed: %s", cudaGetErrorString(status));
}

int interop_display_gpu(Error *why_none) {
    if (g_strcmp0(g_getenv("QFRINGE_INTEROP"), "off") == 0)
        return error_set(why_none, STATUS_FAILED, "QFRINGE_INTEROP is off"), HOST_MEMORY;
    if (gpu_count(why_none) == 0)
        return HOST_MEMORY;
    unsigned count = 0;
    int gpu = 0;
    if (succeeded(cudaGLGetDevices(&count, &gpu, 1, cudaGLDeviceListAll), why_none) && count > 0)
        return gpu;
    error_set(why_none, STATUS_FAILED, "the window is drawn by %s, which CUDA cannot reach",
              glGetString(GL_RENDERER));
    return HOST_MEMORY;
}

Interop *interop_create(int gpu, unsigned texture, Error *error) {
    Interop *interop = g_new0(Interop, 1);
    interop->gpu = gpu;
    int lowest, highest; // with the highest priority, the copy does not queue behind a solver's blocks
    if (succeeded(cudaSetDevice(gpu), error) &&
        succeeded(cudaDeviceGetStreamPriorityRange(&lowest, &highest), error) &&
        succeeded(cudaStreamCreateWithPriority(&interop->stream, cudaStreamNonBlocking, highest), error) &&
        succeeded(cudaGraphicsGLRegisterImage(&interop->resource, texture, GL_TEXTURE_2D,
                                              cudaGraphicsRegisterFlagsWriteDiscard),
                  error))
        return interop;
    interop_destroy(interop);
    return NULL;
}

void interop_destroy(Interop *interop) {
    if (!interop)
        return;
    cudaSetDevice(interop->gpu);
    if (interop->resource)
        cudaGraphicsUnregisterResource(interop->resource);
    if (interop->stream)
        cudaStreamDestroy(interop->stream);
    g_free(interop);
}

bool interop_copy(Interop *interop, const double *values, uint32_t width, uint32_t height, Error *error) {
    if (!succeeded(cudaSetDevice(interop->gpu), error) ||
        !succeeded(cudaGraphicsMapResources(1, &interop->resource, interop->stream), error))
        return false;
    cudaArray_t texels; // good for this mapping only
    size_t row_bytes = width * sizeof *values;
    bool copied = succeeded(cudaGraphicsSubResourceGetMappedArray(&texels, interop->resource, 0, 0), error) &&
                  succeeded(cudaMemcpy2DToArrayAsync(texels, 0, 0, values, row_bytes, row_bytes, height,
                                                     cudaMemcpyDeviceToDevice, interop->stream),
                            error);
    return succeeded(cudaGraphicsUnmapResources(1, &interop->resource, interop->stream), error) &&
           succeeded(cudaStreamSynchronize(interop->stream), error) && copied;
}

#else

static bool refuse(Error *error) {
    return error_set(error, STATUS_FAILED, "this build has no CUDA");
}

int interop_display_gpu(Error *why_none) {
    refuse(why_none);
    return HOST_MEMORY;
}

Interop *interop_create(int gpu, unsigned texture, Error *error) {
    (void)gpu, (void)texture;
    refuse(error);
    return NULL;
}

void interop_destroy(Interop *interop) {
    (void)interop;
}

bool interop_copy(Interop *interop, const double *values, uint32_t width, uint32_t height, Error *error) {
    (void)interop, (void)values, (void)width, (void)height;
    return refuse(error);
}

#endif
