#include "kernels/baseline/baseline.h"

#include <math.h>

#include "kernels/backend.h"
#include "kernels/cpu/baseline.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/qubit.h"
#include "kernels/cuda/baseline.h"
#include "kernels/qubit/prepare.h"

enum { MULTIPLY_ADD_RANGES_A_THREAD = 256 };

static void run_range(void *work, size_t first, size_t end, int thread) {
    static BaselineRange *const versions[ISA_COUNT][2] = {LANES_TABLE(baseline_range)};
    (void)thread;
    versions[isa_in_use()][0](work, (uint32_t)first, (uint32_t)end);
}

static bool baseline_on_processors(Device *device, BaselineWork *work, Error *error) {
    (void)error;
    pool_for(device_pool(device), work->tile.count, WIDEST_VECTOR, run_range, work);
    return true;
}

bool baseline_run(Device *device, const Plan *plan, const Tile *tile, double *values, Error *error) {
    BaselineWork work = {.tile = *tile,
                         .trajectories = plan->method == METHOD_JUMPS ? tile->trajectories : 0,
                         .values = values};
    if (!program_compile(plan, &work.program, &work.number_count, error))
        return false;
    bool done = ON_DEVICE(device, baseline_on_processors, baseline_on_gpu)(device, &work, error);
    program_free(&work.program);
    return done;
}

double baseline_steps(const Plan *plan) {
    Prepared prepared;
    Error error;
    if (!qubit_prepare(plan, &prepared, &error))
        return (double)NAN;
    program_free(&prepared.program);
    return prepared.survey.total_steps / prepared.survey.weight;
}

static int multiply_adds_once(void) {
    static MultiplyAdds *const versions[ISA_COUNT][2] = {LANES_TABLE(multiply_adds)};
    double sink = 1;
    return versions[isa_in_use()][0](&sink);
}

static void multiply_adds_range(void *lanes, size_t first, size_t end, int thread) {
    (void)end, (void)thread;
    int count = multiply_adds_once();
    if (first == 0)
        *(int *)lanes = count;
}

static bool multiply_adds_on_processors(Device *device, double *threads, Error *error) {
    (void)error;
    int lanes = 0;
    size_t ranges = (size_t)device->info.cores * MULTIPLY_ADD_RANGES_A_THREAD;
    pool_for(device_pool(device), ranges, 1, multiply_adds_range, &lanes);
    *threads = (double)ranges * lanes;
    return true;
}

bool baseline_multiply_adds(Device *device, double *operations, Error *error) {
    double threads = 0;
    bool done = ON_DEVICE(device, multiply_adds_on_processors, multiply_adds_on_gpu)(device, &threads, error);
    *operations = threads * MULTIPLY_ADD_CHAINS * MULTIPLY_ADD_ROUNDS;
    return done;
}

// On x86 the scalar code is compiled with AVX2's fused multiply-add, to be fair to it.
static bool scalar_runs_here(void) {
#ifdef __x86_64__
    return isa_in_use() >= ISA_AVX2;
#else
    return true;
#endif
}

const char *baseline_lanes_name(int n) {
    int isa = n - scalar_runs_here();
    return isa < 0 ? "scalar" : isa <= (int)isa_in_use() ? isa_name((Isa)isa) : NULL;
}

Solver *baseline_lanes_solver(Device *processors, const Plan *plan, int n, Error *error) {
    int isa = n - scalar_runs_here();
    Solver *solver = qubit_solver_on_processors(processors, plan, error);
    if (solver)
        qubit_solver_use_lanes(solver, isa < 0 ? (QubitLanes){qubit_master_scalar_32, qubit_spans_scalar_32,
                                                              qubit_jumps_scalar_32}
                                               : qubit_lanes((Isa)isa, false));
    return solver;
}
