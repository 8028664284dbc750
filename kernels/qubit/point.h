// The parameters of one point in each lane, in the frame and the unit of time that program.h describes.
#pragma once

#include "kernels/math/lanes.h"
#include "kernels/qubit/timeline.h"
#include "kernels/tile.h"

typedef struct {
    real transverse, bias, amplitude, amplitude2, temperature;                          // radians a segment
    real relaxation, dephasing;                                                         // a segment
    real phase2;                                                                        // turns
    real start, end, periods, skipped_periods, skipped_part, head, whole_periods, tail; // as in Timeline
} Point;

LANEWISE Timeline load_timeline(const Program *program, PointIndex at) {
    return program->timeline_varies ? timeline_at(program, at) : program->timeline;
}

// Rounding must not carry a position over a corner of the drive.
LANEWISE scalar position_before_corner(double position) {
    scalar rounded = (scalar)position;
    return (double)rounded >= floor(position) + 1 ? rounded * (1 - REAL_EPSILON) : rounded;
}

// Puts a timeline into one lane, or with ALL_LANES into each.
enum { ALL_LANES = -1 };
#define SET_LANE(x, lane, value)                                                                             \
    ((lane) == ALL_LANES ? (void)((x) = splat(value)) : (void)(LANE(x, lane) = (value)))
LANEWISE void set_timeline(Point *point, int lane, Timeline timeline) {
    SET_LANE(point->start, lane, position_before_corner(timeline.start));
    SET_LANE(point->end, lane, position_before_corner(timeline.end));
    SET_LANE(point->periods, lane, (scalar)timeline.periods);
    SET_LANE(point->skipped_periods, lane, (scalar)timeline.skipped_periods);
    SET_LANE(point->skipped_part, lane, (scalar)timeline.skipped_part);
    SET_LANE(point->head, lane, (scalar)timeline.head);
    SET_LANE(point->whole_periods, lane, (scalar)timeline.whole_periods);
    SET_LANE(point->tail, lane, (scalar)timeline.tail);
}

// From a value for each Quantity.
LANEWISE void set_parameters(const Program *program, const real *quantity, Point *point) {
    real segment = K(TWO_PI) / (quantity[QUANTITY_FREQUENCY] * (scalar)program->segments);
    point->transverse = quantity[QUANTITY_TRANSVERSE] * segment;
    point->bias = quantity[QUANTITY_BIAS] * segment;
    point->amplitude = quantity[QUANTITY_AMPLITUDE] * segment;
    point->amplitude2 = quantity[QUANTITY_AMPLITUDE2] * segment;
    point->temperature = quantity[QUANTITY_TEMPERATURE] * segment;
    point->phase2 = quantity[QUANTITY_PHASE2];
    real relaxation = quantity[QUANTITY_RELAXATION], dephasing = quantity[QUANTITY_DEPHASING];
    if (program->uses_t2)
        dephasing = real_max(dephasing - K(0.5) * relaxation, splat(0));
    point->relaxation = relaxation * segment;
    point->dephasing = dephasing * segment;
}

// The tile's point index[lane] in each lane.
LANEWISE Point load_points(const Program *program, const Tile *tile, const uint32_t *index) {
    Point point;
    set_timeline(&point, ALL_LANES, program->timeline);
    PointIndex at[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        at[lane] = point_index(tile_point(tile, index[lane]), program->y_points);
        if (program->timeline_varies)
            set_timeline(&point, lane, timeline_at(program, at[lane]));
    }
    real quantity[QUANTITIES];
    UNROLLED
    for (int q = 0; q < QUANTITIES; q++) {
        quantity[q] = splat((scalar)program->source[q].value);
        for (int lane = 0; lane < LANES && quantity_varies(program, (Quantity)q); lane++)
            LANE(quantity[q], lane) = (scalar)quantity_at(program, (Quantity)q, at[lane]);
    }
    set_parameters(program, quantity, &point);
    return point;
}

// These two put one point in every lane.
LANEWISE void load_quantities(const Program *program, PointIndex at, real *quantity) {
    UNROLLED
    for (int q = 0; q < QUANTITIES; q++)
        quantity[q] = splat((scalar)quantity_at(program, (Quantity)q, at));
}

LANEWISE Point load_point(const Program *program, MapPoint at, Timeline *timeline) {
    PointIndex index = point_index(at, program->y_points);
    real quantity[QUANTITIES];
    load_quantities(program, index, quantity);
    Point point;
    *timeline = load_timeline(program, index);
    set_timeline(&point, ALL_LANES, *timeline);
    set_parameters(program, quantity, &point);
    return point;
}

// 1/T2 = γ₁/2 + γφ
LANEWISE real decoherence(const Point *point) {
    return K(0.5) * point->relaxation + point->dephasing;
}

// Long loops on processors ask this. A GPU's launches are short instead.
LANEWISE bool interrupted(const Program *program) {
#ifdef __CUDACC__
    (void)program;
    return false;
#else
    return cancel_raised(program->cancel);
#endif
}
