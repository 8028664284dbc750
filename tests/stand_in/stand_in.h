// A stand-in for CUDA's runtime, driver, NVRTC and cuFFT, which keeps their rules for several GPUs and needs
// none. The solvers' kernels write stand_in_value, and add up the numbers of their trajectories.
//
// STAND_IN_GPUS lists the GPUs, such as "server,desktop". Those that cannot be used are `old`, `unbuilt` (the
// program has no code for it), `poolless`, `taken` (by a process that has it to itself), `full` (no room for
// a context) and `crowded` (little room after that).
// With STAND_IN_RATE, each solves that many points or trajectories a second.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/tile.h"

BEGIN_C

// Called for each launch of a solver's kernel that was not refused.
extern void (*stand_in_watcher)(const Tile *tile);

static inline double stand_in_value(MapPoint at) {
    return at.x + 1e4 * at.row;
}

// The rest is for the stand-in's own files.
enum { NO_GPU = -1 };
int current_gpu(void);
int gpu_of_stream(cudaStream_t stream);
cudaError_t refuse(cudaError_t status);

// A GPU's address cannot be read by the host. These give NO_GPU and the address itself for the host's memory.
int gpu_of_memory(const void *address);
void *memory_at(const void *address);
// As a kernel on the current GPU sees it. One that reads another's memory ends the program.
void *memory_in_kernel(const void *address);

void run_kernel(const char *name, void **arguments);
void solve_in_kernel(const Tile *tile, void *cells, bool jumps);

END_C
