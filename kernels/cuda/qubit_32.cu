#define REAL_BITS 32
#include "kernels/cuda/qubit_jumps.cuh"
#include "kernels/cuda/qubit_master.cuh"

void launch_qubit_master_32(const QubitLaunch &launch, cudaStream_t stream) {
    launch_master(launch, stream);
}

void launch_qubit_jumps_32(const QubitLaunch &launch, cudaStream_t stream) {
    launch_jumps(launch, stream);
}
