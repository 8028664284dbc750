// Cuts a pass into tasks, and shares them among threads.
#include "kernels/cpu/patch_lanes.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/subnormals.h"

enum { TASK_STRIPS = 4, MOST_TASK_ROWS = 4 };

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

// Rows that go together share their loads, so long as there are tasks enough.
static uint32_t rows_a_task(uint32_t rows, uint32_t enough) {
    return rows >= MOST_TASK_ROWS * enough ? MOST_TASK_ROWS : rows >= 2 * enough ? 2 : 1;
}

// A row of nodes is cut only where there are too few, since each part interpolates it again.
static void cut_into_tasks(Pass *pass, uint32_t threads) {
    const uint32_t columns = pass->extent[AXIS_X], rows = pass->job_count * pass->extent[AXIS_Y],
                   enough = 2 * threads;
    if (pass->kind == PASS_MULTIPLY)
        pass_cut(pass, 8 * parts_of(columns, 8 * parts_of(enough, rows)), rows_a_task(rows, enough));
    else if (pass->kind == PASS_POINTS)
        pass_cut(pass, MOST_TASK_COLUMNS, rows_a_task(rows * parts_of(columns, MOST_TASK_COLUMNS), enough));
    else
        pass_cut(pass, TASK_STRIPS, 1);
}

bool pass_on_processors(Device *device, Pass *pass, DeviceBuffer *scratch, Error *error) {
    const uint32_t threads = (uint32_t)device_info(device)->cores;
    cut_into_tasks(pass, threads);
    SharedPass shared = {pass, NULL, task_doubles(pass)};
    if (!(shared.memory = buffer_reserve(NULL, scratch, threads * shared.doubles * sizeof(double), error)))
        return false;
    pool_for(device_pool(device), pass_tasks(pass), 1, run_tasks, &shared);
    return cancel_check(pass->cancel, error);
}
