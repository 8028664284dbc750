#include "kernels/cpu/patch_lanes.h"

#if REAL_BITS == 64
#include "kernels/patches/lanes/task.h"

static void run(const Pass *pass, uint32_t task, double *memory) {
    const Team alone = {0, 1};
    run_task(pass, pass->kind, task, alone, alone, memory, memory + crew_doubles(pass));
}

const PatchLanes LANES_NAME(patch_lanes) = {run};
#else
const PatchLanes LANES_NAME(patch_lanes) = {NULL};
#endif
