// Shares the tasks of a pass among threads.
#include "kernels/cpu/patch_lanes.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/subnormals.h"

typedef struct {
    const Pass *pass;
    double *memory;
    size_t doubles; // of each thread
} SharedPass;

static void run_tasks(void *context, size_t first, size_t end, int thread) {
    static const PatchLanes *const builds[ISA_COUNT][2] = {LANES_TABLE(patch_lanes)};
    const SharedPass *shared = context;
    bool flushed = flush_subnormals(true);
    for (size_t task = first; task < end && !cancel_raised(shared->pass->cancel); task++)
        builds[isa_in_use()][1]->run(shared->pass, (uint32_t)task,
                                     shared->memory + (size_t)thread * shared->doubles);
    flush_subnormals(flushed);
}

bool pass_on_processors(Device *device, const Pass *pass, uint32_t tasks, double operations,
                        DeviceBuffer *scratch, Error *error) {
    (void)operations;
    SharedPass shared = {pass, NULL, crew_doubles(pass) + team_doubles(pass)};
    if (!(shared.memory = buffer_reserve(
              NULL, scratch, (size_t)device_info(device)->cores * shared.doubles * sizeof(double), error)))
        return false;
    pool_for(device_pool(device), tasks, 1, run_tasks, &shared);
    return cancel_check(pass->cancel, error);
}
