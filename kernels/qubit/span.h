// The master equation along a span: neighbouring points of a row, whose maps come from one set of nodes.
//
// A fringe is narrow because a period's map is applied many times. The map itself changes slowly from point
// to point, so it is integrated only at the nodes. Spans are cut from the start of the row, whatever the
// tile.
#pragma once

#include "kernels/qubit/master.h"

typedef struct {
    Point point;          // holds the row's timeline
    real swept[MAX_AXES]; // of the first point
    real from, to;        // the coordinate at the two ends
    Stepping stepping;    // one for all the nodes, or the map's error would not be smooth
} Span;

// The points of a tile that lie in one span.
typedef struct {
    MapPoint first;
    uint32_t index, count; // in the tile
} SpanPart;

// Counts the spans of each row that the tile touches.
LANEWISE SpanPart span_part(const Program *program, const Tile *tile, uint32_t number) {
    uint32_t in_a_row = spans_in_a_row(program), j = tile->first / tile->columns + number / in_a_row;
    uint32_t bound[2];
    UNROLLED
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t x = (number % in_a_row + side) * program->span_points;
        uint32_t i = x > tile->x0 ? (x - tile->x0 + tile->x_step - 1) / tile->x_step : 0;
        uint32_t at = j * tile->columns + (i < tile->columns ? i : tile->columns);
        bound[side] = at < tile->first ? 0 : at - tile->first < tile->count ? at - tile->first : tile->count;
    }
    SpanPart part = {tile_point(tile, bound[0]), bound[0], bound[1] - bound[0]};
    return part;
}

// The equation is linear in this function of the value along x, which is its own inverse.
LANEWISE real coordinate(const Program *program, real value) {
    return program->source[QUANTITY_FREQUENCY].axis == AXIS_X ? 1 / value : value;
}

LANEWISE Point point_in_span(const Program *program, const Span *span, real value) {
    const real swept[MAX_AXES] = {value, span->swept[AXIS_Y], span->swept[AXIS_Z]};
    Point point = span->point;
    set_parameters(program, swept, &point);
    return point;
}

LANEWISE scalar value_along_x(const Program *program, uint32_t x) {
    return (scalar)program->numbers[program->axis_offset[AXIS_X] + x];
}

LANEWISE Span span_holding(const Program *program, MapPoint at) {
    at.x -= at.x % program->span_points;
    uint32_t end =
        at.x + program->span_points < program->x_points ? at.x + program->span_points : program->x_points;
    double exact[MAX_AXES];
    load_swept(program, at, exact);
    Span span;
    set_timeline(&span.point, ALL_LANES, load_timeline(program, exact));
    UNROLLED
    for (int a = 0; a < MAX_AXES; a++)
        span.swept[a] = splat((scalar)exact[a]);
    set_parameters(program, span.swept, &span.point);
    real last_value = splat(value_along_x(program, end - 1));
    span.from = coordinate(program, span.swept[AXIS_X]);
    span.to = coordinate(program, last_value);
    // The field's reach is convex along a row, so an end needs the most steps.
    Point last = point_in_span(program, &span, last_value);
    span.stepping = stepping_for(program, &span.point, coherence_time(program, &span.point));
    span.stepping.density =
        real_max(span.stepping.density, stepping_for(program, &last, coherence_time(program, &last)).density);
    return span;
}

// The nodes from `first` on, one a lane, into legs[LEGS].
LANEWISE void integrate_nodes(const Program *program, const Span *span, Form form, int first, Nodes *legs) {
    real place = node_places(first);
    Point point =
        point_in_span(program, span, coordinate(program, (1 - place) * span->from + place * span->to));
    System system = {program, &point, span->stepping, form, false, NULL, place};
    for (int leg = 0; leg < LEGS; leg++) {
        mask wanted = has_leg(program, &point, (Leg)leg);
        if (any(wanted))
            store_nodes(&legs[leg], first, leg_map(&system, (Leg)leg, wanted));
    }
}

// The part's points from `first` on, one a lane. Lanes past its end repeat its last point.
LANEWISE Answer solve_in_span(const Program *program, const Span *span, const Nodes *legs,
                              const SpanPart *part, uint32_t x_step, uint32_t first, Form form, bool steady) {
    scalar values[LANES];
    UNROLLED
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t i = first + lane < part->count ? first + lane : part->count - 1;
        values[lane] = value_along_x(program, part->first.x + i * x_step);
    }
    real value;
    memcpy(&value, values, sizeof value);
    // The clamp also makes 0 of the 0/0 where a span has no width.
    real place =
        real_clamp((coordinate(program, value) - span->from) / (span->to - span->from), splat(0), splat(1));
    Point point = point_in_span(program, span, value);
    System system = {program, &point, span->stepping, form, true, legs, place};
    return solve_system(system, steady);
}
