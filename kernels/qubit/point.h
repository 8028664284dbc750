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

// A point's value on each axis.
LANEWISE void load_swept(const Program *program, MapPoint at, double *swept) {
    uint32_t z = at.row < program->y_points ? 0 : at.row / program->y_points; // NOLINT(*DivideZero): never 0
    swept[AXIS_X] = program->numbers[program->axis_offset[AXIS_X] + at.x];
    swept[AXIS_Y] = program->numbers[program->axis_offset[AXIS_Y] + at.row - z * program->y_points];
    swept[AXIS_Z] = program->numbers[program->axis_offset[AXIS_Z] + z];
}

LANEWISE Timeline load_timeline(const Program *program, const double *swept) {
    return program->timeline_varies ? timeline_at(program, swept) : program->timeline;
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

LANEWISE real quantity_of(const Program *program, Quantity quantity, const real *swept) {
    Source source = program->source[quantity];
    return source.axis == NOT_SWEPT ? splat((scalar)source.value)
           : source.axis == AXIS_X  ? swept[AXIS_X]
           : source.axis == AXIS_Y  ? swept[AXIS_Y]
                                    : swept[AXIS_Z];
}

LANEWISE void set_parameters(const Program *program, const real *swept, Point *point) {
    real segment = K(TWO_PI) / (quantity_of(program, QUANTITY_FREQUENCY, swept) * (scalar)program->segments);
    point->transverse = quantity_of(program, QUANTITY_TRANSVERSE, swept) * segment;
    point->bias = quantity_of(program, QUANTITY_BIAS, swept) * segment;
    point->amplitude = quantity_of(program, QUANTITY_AMPLITUDE, swept) * segment;
    point->amplitude2 = quantity_of(program, QUANTITY_AMPLITUDE2, swept) * segment;
    point->temperature = quantity_of(program, QUANTITY_TEMPERATURE, swept) * segment;
    point->phase2 = quantity_of(program, QUANTITY_PHASE2, swept);
    real relaxation = quantity_of(program, QUANTITY_RELAXATION, swept);
    real dephasing = quantity_of(program, QUANTITY_DEPHASING, swept);
    if (program->uses_t2)
        dephasing = real_max(dephasing - K(0.5) * relaxation, splat(0));
    point->relaxation = relaxation * segment;
    point->dephasing = dephasing * segment;
}

// The tile's point index[lane] in each lane.
LANEWISE Point load_points(const Program *program, const Tile *tile, const uint32_t *index) {
    Point point;
    set_timeline(&point, ALL_LANES, program->timeline);
    real swept[MAX_AXES] = {splat(0), splat(0), splat(0)};
    for (int lane = 0; lane < LANES; lane++) {
        double exact[MAX_AXES];
        load_swept(program, tile_point(tile, index[lane]), exact);
        UNROLLED
        for (int a = 0; a < MAX_AXES; a++)
            LANE(swept[a], lane) = (scalar)exact[a];
        if (program->timeline_varies)
            set_timeline(&point, lane, timeline_at(program, exact));
    }
    set_parameters(program, swept, &point);
    return point;
}

// One point in every lane.
LANEWISE Point load_point(const Program *program, MapPoint at, Timeline *timeline) {
    double exact[MAX_AXES];
    load_swept(program, at, exact);
    real swept[MAX_AXES] = {splat((scalar)exact[0]), splat((scalar)exact[1]), splat((scalar)exact[2])};
    Point point;
    *timeline = load_timeline(program, exact);
    set_timeline(&point, ALL_LANES, *timeline);
    set_parameters(program, swept, &point);
    return point;
}

// 1/T2.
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
