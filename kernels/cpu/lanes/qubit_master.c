// The master equation, a point a lane.
#include "kernels/cpu/qubit.h"
#include "kernels/qubit/span.h"

// Writes no more than `room` values, and returns the larger of the two doubts.
LANEWISE real store_answer(Answer answer, double *values, uint32_t room, real doubt) {
    double wide[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        wide[lane] = (double)LANE(answer.value, lane);
    if (room >= LANES)
        memcpy(values, wide, sizeof wide); // of a constant size, so it is not a call
    else
        memcpy(values, wide, room * sizeof *wide);
    return real_max(doubt, answer.doubt);
}

LANEWISE double largest_lane(real doubt) {
    double worst = 0;
    for (int lane = 0; lane < LANES; lane++)
        worst = fmax(worst, (double)LANE(doubt, lane));
    return worst;
}

double LANES_NAME(qubit_master)(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                                double *values) {
    real doubt = splat(0);
    Tile part = *tile;
    part.count = end;
    for (uint32_t at = first; at < end && !interrupted(program); at += LANES) {
        Point point = load_points(program, &part, at);
        Answer answer = solve_system(system_at(program, &point, program->form), program->mode == MODE_STEADY);
        doubt = store_answer(answer, values + at, end - at, doubt);
    }
    return largest_lane(doubt);
}

double LANES_NAME(qubit_spans)(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                               double *values) {
    real doubt = splat(0);
    for (uint32_t number = first; number < end && !interrupted(program); number++) {
        SpanPart part = span_part(program, tile, number);
        if (part.count == 0)
            continue;
        Span span = span_holding(program, part.first);
        Nodes legs[LEGS];
        for (int node = 0; node < SPAN_NODES; node += LANES)
            integrate_nodes(program, &span, program->form, node, legs);
        for (uint32_t at = 0; at < part.count; at += LANES) {
            Answer answer = solve_in_span(program, &span, legs, &part, tile->x_step, at, program->form,
                                          program->mode == MODE_STEADY);
            doubt = store_answer(answer, values + part.index + at, part.count - at, doubt);
        }
    }
    return largest_lane(doubt);
}
