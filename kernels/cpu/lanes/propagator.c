// The propagator's solvers for any number of levels.
#include "kernels/cpu/propagator_lanes.h"
#include "kernels/propagator/lanes/first_stage.h"
#include "kernels/propagator/lanes/solve.h"
#if REAL_BITS == 64
#include "kernels/propagator/lanes/trajectories.h"
#endif

static void run_vector(const Launch *launch, uint32_t first, int count, void *near, void *far) {
#if REAL_BITS == 64
    if (launch->problem.route == ROUTE_TRAJECTORIES) {
        run_trajectories(launch, first, count, 0, one_thread(), near, far);
        return;
    }
#endif
    solve_points(launch, first, count, one_thread(), near, far);
}

static void run(const Launch *launch, void *near, void *far) {
    for (uint32_t entry = 0; launch->stage == STAGE_FIRST_GUESS && entry < launch->count; entry++)
        guess_stage(launch, entry);
    for (uint32_t first = 0;
         launch->stage != STAGE_FIRST_GUESS && first < launch->count && !cancel_raised(launch->cancel);
         first += LANES)
        run_vector(launch, first, lanes_left(launch, first), near, far);
}

const PropagatorLanes LANES_NAME(propagator_lanes) = {sizeof(real), run};
