#include "kernels/cuda/gpu.cuh"
#include "kernels/matrix/backend.h"

double gpu_clock_rate(Device *device) {
    int kilohertz = 0;
    bool known = cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, device->info.gpu) == cudaSuccess;
    return known ? 1e3 * kilohertz : NAN;
}
