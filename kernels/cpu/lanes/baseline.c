#include "kernels/cpu/baseline.h"
#include "kernels/plain/methods.h"

void LANES_NAME(baseline_range)(const BaselineWork *work, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at += LANES) {
        uint32_t index[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++)
            index[lane] = at + lane < end ? at + lane : end - 1;
        Point point = load_points(&work->program, &work->tile, index);
        real value = splat(0);
        for (uint32_t trajectory = 0; trajectory == 0 || trajectory < work->trajectories; trajectory++)
            value += baseline_share(work, &point, at, trajectory);
        for (uint32_t lane = 0; lane < LANES && at + lane < end; lane++)
            work->values[at + lane] = (double)LANE(value, lane);
    }
}

int LANES_NAME(multiply_adds)(double *sink) {
    real sum = multiply_add_chains(lane_numbers() + (scalar)*sink);
    for (int lane = 0; lane < LANES; lane++)
        *sink += (double)LANE(sum, lane);
    return LANES;
}
