// The master equation, a point a lane.
#include "kernels/cpu/qubit.h"
#include "kernels/qubit/knots.h"

// What the answers so far come to, lane by lane.
typedef struct {
    real error;
    mask postponed;
} LaneReport;

// Writes no more than `room` values.
LANEWISE void store_answer(const Program *program, Answer answer, double *values, uint32_t room,
                           LaneReport *report) {
    report->postponed |= postpone_misses(program, &answer);
    report->error = real_max(report->error, answer.error);
    double wide[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        wide[lane] = (double)LANE(answer.value, lane);
    if (room >= LANES)
        memcpy(values, wide, sizeof wide); // of a constant size, so it is not a call
    else
        memcpy(values, wide, room * sizeof *wide);
}

LANEWISE PassReport over_lanes(LaneReport lanes) {
    PassReport report = {0, any(lanes.postponed)};
    for (int lane = 0; lane < LANES; lane++)
        report.error = fmaxf(report.error, (float)LANE(lanes.error, lane));
    return report;
}

// Lists the next points to solve from *at on, and repeats the last of them in the lanes left over.
LANEWISE uint32_t next_points(const Program *program, const double *values, uint32_t *at, uint32_t end,
                              uint32_t *index) {
    uint32_t count = 0;
    for (; *at < end && count < LANES; ++*at)
        if (!program->is_second_pass || isnan(values[*at]))
            index[count++] = *at;
    for (uint32_t lane = count; lane < LANES && count > 0; lane++)
        index[lane] = index[count - 1];
    return count;
}

PassReport LANES_NAME(qubit_master)(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                                    double *values) {
    LaneReport report = {splat(0), no_lanes()};
    uint32_t index[LANES], count;
    while ((count = next_points(program, values, &first, end, index)) && !interrupted(program)) {
        Point point = load_points(program, tile, index);
        double solved[LANES];
        store_answer(program, solve_alone(program, &point, program->form, program->mode == MODE_STEADY),
                     solved, LANES, &report);
        for (uint32_t lane = 0; lane < count; lane++)
            values[index[lane]] = solved[lane];
    }
    return over_lanes(report);
}

PassReport LANES_NAME(qubit_spans)(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                                   double *values) {
    const bool steady = program->mode == MODE_STEADY, durations = spans_are_durations(program);
    LaneReport report = {splat(0), no_lanes()};
    for (uint32_t number = first; number < end && !interrupted(program); number++) {
        SpanPart part = span_part(program, tile, number);
        if (part.count == 0)
            continue;
        Span span = span_holding(program, part.first);
        Nodes legs[LEGS];
        NodeErrors errors;
        do {
            for (int node = 0; node < SPAN_NODES; node += LANES) {
                if (durations)
                    integrate_knots(program, &span, program->form, node, legs, &errors);
                else
                    integrate_nodes(program, &span, program->form, steady, node, legs, &errors);
            }
        } while (!span_accepts(program, &span, &errors,
                               interpolation_excess(program, &span, legs, program->form, steady)) &&
                 !interrupted(program));
        for (uint32_t at = 0; at < part.count; at += LANES) {
            Answer answer =
                durations
                    ? solve_from_knots(program, &span, legs, &part, tile->x_step, at, program->form)
                    : solve_in_span(program, &span, legs, &part, tile->x_step, at, program->form, steady);
            store_answer(program, answer, values + part.index + at, part.count - at, &report);
        }
    }
    return over_lanes(report);
}
