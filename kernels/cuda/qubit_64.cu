#define REAL_BITS 64
#include "kernels/cuda/qubit_jumps.cuh"
#include "kernels/cuda/qubit_master.cuh"

void launch_qubit_master_64(const QubitLaunch &launch, cudaStream_t stream) {
    launch_master(launch, stream);
}

void launch_qubit_jumps_64(const QubitLaunch &launch, cudaStream_t stream) {
    launch_jumps(launch, stream);
}
