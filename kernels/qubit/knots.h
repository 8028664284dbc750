// The master equation along a span whose points differ only in their durations.
//
// They have one map of a period, and differ in its power and in their tail, the last part of a period. The
// span integrates from the start to each of KNOTS even times, the last of which ends the period, or the
// longest duration if that is shorter. A point integrates only from its last knot to its end. Nothing is
// skipped, so those are the two parts of a period that error_bound allows for.
#pragma once

#include "kernels/qubit/span.h"

LANEWISE real knot_spacing(const Program *program, const Span *span) {
    const Point *longest = &span->point;
    return choose(longest->whole_periods > 0, splat((scalar)program->segments), longest->tail + TINY) *
           K(1.0 / KNOTS);
}

// In each of knots[KNOT_SETS], those from `first` on, one a lane.
LANEWISE void integrate_knots(const Program *program, const Span *span, DampingForm form, int first,
                              Nodes *knots, NodeErrors *errors) {
    Point point = span->point;
    QubitSystem system =
        system_at(program, &point, form, span->stepping, usual_map_errors(program, &point, span->stepping));
    MapErrors largest = system.errors;
    real magnification = splat(1);
    ROLLED
    for (int set = 0; set < KNOT_SETS; set++) {
        real knot = lane_numbers() + (scalar)(set * SPAN_NODES + first + 1);
        point.tail = knot * knot_spacing(program, span);
        point.periods = point.tail / (scalar)program->segments; // no mean that takes this map is shorter
        system.errors.once = splat(0);
        BlochMap map = integrate_leg(&system, LEG_TAIL, point.start, mask_not(no_lanes()));
        store_maps(&knots[set], first, map);
        mask is_period = (knot == (scalar)KNOTS) & (point.whole_periods > 0);
        largest.period = choose(is_period, real_max(system.errors.once, largest.period), largest.period);
        largest.once = real_max(system.errors.once, largest.once);
        magnification =
            choose(is_period, transient_magnification(&point, span->remembered, &map, is_period), splat(1));
    }
    largest.mean = system.errors.mean;
    store_node_errors(errors, first, largest, magnification);
}

// The part's points from `first` on, one a lane. Lanes past its end repeat its last point. Only what differs
// in their timelines is worked out, since processors do it lane by lane.
LANEWISE Point points_by_duration(const Program *program, const Span *span, const SpanPart *part,
                                  uint32_t x_step, uint32_t first) {
    const double segments = program->segments;
    PointIndex at = point_index(part->first, program->y_points);
    scalar periods[LANES], whole_periods[LANES], tail[LANES], end[LANES] = {0};
    for (uint32_t lane = 0; lane < LANES; lane++) {
        at.along[AXIS_X] =
            part->first.x + (first + lane < part->count ? first + lane : part->count - 1) * x_step;
        double exact = periods_at(program, at);
        periods[lane] = (scalar)exact;
        whole_periods[lane] = (scalar)floor(exact);
        tail[lane] = (scalar)((exact - floor(exact)) * segments);
        if (program->observable.basis == BASIS_INSTANTANEOUS)
            end[lane] = position_before_corner(
                position_after(quantity_at(program, QUANTITY_PHASE, at), exact, segments));
    }
    Point point = span->point;
    memcpy(&point.periods, periods, sizeof periods);
    memcpy(&point.whole_periods, whole_periods, sizeof whole_periods);
    memcpy(&point.tail, tail, sizeof tail);
    memcpy(&point.end, end, sizeof end);
    return point;
}

LANEWISE Answer solve_from_knots(const Program *program, const Span *span, const Nodes *knots,
                                 const SpanPart *part, uint32_t x_step, uint32_t first, DampingForm form) {
    Point point = points_by_duration(program, span, part, x_step, first);
    QubitSystem system = system_at(program, &point, form, span->stepping, span->errors);
    system.source = MAPS_FROM_KNOTS;
    system.nodes = knots;
    system.knot_spacing = knot_spacing(program, span);
    return answer_from(program, read_system(system, false));
}
