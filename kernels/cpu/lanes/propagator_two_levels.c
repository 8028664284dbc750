// The propagator's solvers again, with every size a constant.
#define TWO_LEVELS
#include "kernels/cpu/propagator_lanes.h"
#include "kernels/propagator/lanes/solve.h"

static void run(const Launch *launch, void *near, void *far) {
    for (uint32_t first = 0; first < launch->count && !cancel_raised(launch->cancel); first += LANES)
        solve_points(launch, first, lanes_left(launch, first), one_thread(), near, far);
}

const PropagatorLanes LANES_NAME(two_level_lanes) = {sizeof(real), run};
