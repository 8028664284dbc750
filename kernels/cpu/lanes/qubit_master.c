// The master equation, a point a lane.
#include "kernels/cpu/qubit.h"
#include "kernels/qubit/master.h"

double LANES_NAME(qubit_master)(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                                double *values) {
    real doubt = splat(0);
    Tile part = *tile;
    part.count = end;
    for (uint32_t at = first; at < end && !interrupted(program); at += LANES) {
        Point point = load_points(program, &part, at);
        Answer answer = solve_master(program, &point, program->form, program->mode == MODE_STEADY);
        for (uint32_t lane = 0; lane < LANES && at + lane < end; lane++)
            values[at + lane] = (double)LANE(answer.value, lane);
        doubt = real_max(doubt, answer.doubt);
    }
    double worst = 0;
    for (int lane = 0; lane < LANES; lane++)
        worst = fmax(worst, (double)LANE(doubt, lane));
    return worst;
}
