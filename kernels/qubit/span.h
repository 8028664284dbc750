// The master equation along a span: neighbouring points of a row, whose maps come from one set of nodes.
//
// A fringe is narrow because a period's map is applied many times. The map itself changes slowly from point
// to point, so it is integrated only at the nodes. Spans are cut from the start of the row, whatever the
// tile.
#pragma once

#include "kernels/qubit/master.h"

typedef struct {
    Point point;                   // holds the row's timeline, or the span's longest
    real quantity[QUANTITIES];     // of the first point
    real change[FIELD_QUANTITIES]; // from there to the last, where rows are lines
    real from, to, per_width;      // the coordinate at the two ends, and 1/(to − from)
    Stepping stepping;             // one for all the nodes, or the map's error would not be smooth
    MapErrors errors; // the largest of any node's, and once they are accepted that of interpolating too
    real rounding, remembered; // as in QubitSystem; the second is the first point's
} Span;

// What integrating has shown at each node.
typedef struct {
    scalar period[SPAN_NODES], once[SPAN_NODES], mean[SPAN_NODES], magnification[SPAN_NODES];
} NodeErrors;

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

// The equation is linear in the value along x, or in 1/value for a frequency. The function is its own
// inverse.
LANEWISE real coordinate(const Program *program, real value) {
    return program->along_x == QUANTITY_FREQUENCY ? 1 / value : value;
}

// Along a row, in a period.
LANEWISE bool damping_varies(const Program *program) {
    return program->along_x == QUANTITY_RELAXATION || program->along_x == QUANTITY_DEPHASING ||
           program->along_x == QUANTITY_FREQUENCY;
}

LANEWISE Point point_in_span(const Program *program, const Span *span, real value) {
    real quantity[QUANTITIES];
    UNROLLED
    for (int q = 0; q < QUANTITIES; q++)
        quantity[q] = (Quantity)q == program->along_x ? value : span->quantity[q];
    if (program->rows_are_lines) {
        UNROLLED
        for (int q = 0; q < FIELD_QUANTITIES; q++)
            quantity[q] += value * span->change[q];
    }
    Point point = span->point;
    set_parameters(program, quantity, &point);
    return point;
}

LANEWISE scalar value_along_x(const Program *program, uint32_t x) {
    return (scalar)program->numbers[program->coordinate_offset + x];
}

LANEWISE Span span_holding(const Program *program, MapPoint at) {
    at.x -= at.x % program->span_points;
    uint32_t end =
        at.x + program->span_points < program->x_points ? at.x + program->span_points : program->x_points;
    PointIndex start = point_index(at, program->y_points), stop = start;
    stop.along[AXIS_X] = end - 1;
    Span span;
    Timeline longest = load_timeline(program, start), shortest = longest;
    if (program->along_x == QUANTITY_DURATION) {
        Timeline other = timeline_at(program, stop);
        if (other.periods > longest.periods)
            longest = other;
        else
            shortest = other;
    }
    set_timeline(&span.point, ALL_LANES, longest);
    load_quantities(program, start, span.quantity);
    UNROLLED
    for (int q = 0; q < FIELD_QUANTITIES; q++)
        span.change[q] = splat(program->rows_are_lines ? (scalar)(quantity_at(program, (Quantity)q, stop) -
                                                                  quantity_at(program, (Quantity)q, start))
                                                       : 0);
    set_parameters(program, span.quantity, &span.point);
    real last_value = splat(value_along_x(program, end - 1));
    span.from = coordinate(program, splat(value_along_x(program, at.x)));
    span.to = coordinate(program, last_value);
    span.per_width = 1 / (span.to - span.from);
    // The field's reach is convex along a row, so an end needs the most steps.
    Point last = point_in_span(program, &span, last_value);
    set_timeline(&last, ALL_LANES, shortest);
    span.stepping = master_stepping(program, &span.point);
    Stepping other = master_stepping(program, &last);
    if (any(other.density * other.ratio > span.stepping.density * span.stepping.ratio))
        span.stepping.ratio = other.ratio;
    span.stepping.density = real_max(span.stepping.density, other.density);
    span.stepping.grading = real_min(span.stepping.grading, other.grading);
    span.stepping.shortest = real_min(span.stepping.shortest, other.shortest);
    span.errors.period = span.errors.once = span.errors.mean = splat(0);
    span.remembered = periods_remembered(program, &span.point);
    return span;
}

LANEWISE void store_node_errors(NodeErrors *nodes, int first, MapErrors errors, real magnification) {
    memcpy(nodes->period + first, &errors.period, sizeof(real));
    memcpy(nodes->once + first, &errors.once, sizeof(real));
    memcpy(nodes->mean + first, &errors.mean, sizeof(real));
    memcpy(nodes->magnification + first, &magnification, sizeof(real));
}

// The nodes from `first` on, one a lane, into legs[LEGS].
LANEWISE void integrate_nodes(const Program *program, const Span *span, DampingForm form, bool steady,
                              int first, Nodes *legs, NodeErrors *errors) {
    real place = node_constants(first).place;
    Point point =
        point_in_span(program, span, coordinate(program, (1 - place) * span->from + place * span->to));
    QubitSystem system =
        system_at(program, &point, form, span->stepping, usual_map_errors(program, &point, span->stepping));
    real magnification = splat(1);
    ROLLED
    for (int leg = 0; leg < (steady ? 1 : LEGS); leg++) {
        mask wanted = has_leg(program, &point, (Leg)leg);
        if (!any(wanted))
            continue;
        BlochMap map = integrate_leg(&system, (Leg)leg, leg_start(&point, (Leg)leg), wanted);
        store_nodes(&legs[leg], first, map);
        if (steady)
            relaxed_state(&system, &map, &magnification);
        else if (leg == LEG_PERIOD)
            magnification = transient_magnification(&point, system.remembered, &map, wanted);
    }
    store_node_errors(errors, first, system.errors, magnification);
}

LANEWISE real largest_at_nodes(const scalar *values, real largest) {
    UNROLLED
    for (int node = 0; node < SPAN_NODES; node++)
        largest = real_max(splat(values[node]), largest);
    return largest;
}

// Where a basis turns along the span, the error of interpolating is measured, as the size of the last two
// terms of each map's Chebyshev series. This is how far that exceeds the foreseen one.
LANEWISE MapErrors interpolation_excess(const Program *program, const Span *span, const Nodes *legs,
                                        DampingForm form, bool steady) {
    const BlochMap zero = zero_map();
    MapErrors more = {splat(0), splat(0), splat(0)};
    if (form == FORM_ALIGNED || !program->basis_turns)
        return more;
    ROLLED
    for (int leg = 0; leg < (steady ? 1 : LEGS); leg++) {
        if (!any(has_leg(program, &span->point, (Leg)leg)))
            continue;
        real in_state = splat(-(scalar)program->interpolation_error), in_mean = splat(0);
        UNROLLED_ON_GPU
        for (int last = 0; last < 2; last++) {
            BlochMap term = highest_coefficient(&legs[leg], last);
            real in_integral;
            in_state += state_difference(&term, &zero, span->point.relaxation, &in_integral);
            in_mean += in_integral * weight_in_mean(program, &span->point, (Leg)leg);
        }
        if (leg == LEG_PERIOD)
            more.period = real_max(in_state, more.period);
        else
            more.once = real_max(in_state, more.once);
        more.mean = real_max(in_mean, more.mean);
    }
    return more;
}

// Adds no more than `most` of each.
LANEWISE MapErrors with_excess(MapErrors errors, MapErrors excess, scalar most) {
    MapErrors sum = {errors.period + real_min(excess.period, splat(most)),
                     errors.once + real_min(excess.once, splat(most)),
                     errors.mean + real_min(excess.mean, splat(most))};
    return sum;
}

// Takes the nodes' errors for the span's. Where they are too large, it shortens the steps and returns false.
// Shorter steps make room for a small excess from interpolating; a large one leaves points to the second
// pass.
LANEWISE bool span_accepts(const Program *program, Span *span, const NodeErrors *nodes, MapErrors excess) {
    const scalar interpolating = (scalar)program->interpolation_error;
    MapErrors measured = {largest_at_nodes(nodes->period, span->errors.period),
                          largest_at_nodes(nodes->once, span->errors.once),
                          largest_at_nodes(nodes->mean, span->errors.mean)};
    MapErrors in_all = scaled_map_errors(measured, splat(node_error_gain(program)));
    in_all.period += interpolating;
    in_all.once += K(LEGS / 2.0) * interpolating;
    span->rounding = REAL_EPSILON * period_rounding(program, span->stepping);
    ErrorBound bound = error_bound(with_excess(in_all, excess, interpolating), span->rounding,
                                   largest_at_nodes(nodes->magnification, splat(1)));
    real factor = refinement_wanted(program, span->stepping, bound);
    bool accepted = !any(factor > 1);
    span->errors = accepted ? with_excess(in_all, excess, K(HUGE_VAL)) : refined_map_errors(measured, factor);
    span->stepping = refined_stepping(span->stepping, factor);
    return accepted;
}

// The part's points from `first` on, one a lane. Lanes past its end repeat its last point.
LANEWISE Answer solve_in_span(const Program *program, const Span *span, const Nodes *legs,
                              const SpanPart *part, uint32_t x_step, uint32_t first, DampingForm form,
                              bool steady) {
    scalar values[LANES];
    if (LANES > 1 && x_step == 1 && first + LANES <= part->count) { // one load and one conversion
        const double *along_x = program->numbers + program->coordinate_offset + part->first.x + first;
        for (size_t lane = 0; lane < LANES; lane++)
            values[lane] = (scalar)along_x[lane];
    } else {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            uint32_t i = first + lane < part->count ? first + lane : part->count - 1;
            values[lane] = value_along_x(program, part->first.x + i * x_step);
        }
    }
    real value;
    memcpy(&value, values, sizeof value);
    // The clamp also makes 0 of the 0·∞ where a span has no width.
    real place = real_clamp((coordinate(program, value) - span->from) * span->per_width, splat(0), splat(1));
    Point point = point_in_span(program, span, value);
    real remembered = damping_varies(program) ? periods_remembered(program, &point) : span->remembered;
    QubitSystem system = {program,    &point,         form,         MAPS_INTERPOLATED,
                          legs,       span->stepping, span->errors, span->rounding,
                          remembered, place,          splat(0)};
    return answer_from(program, read_system(system, steady));
}
