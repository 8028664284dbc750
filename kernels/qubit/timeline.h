// Where in the drive's period a point starts and ends. Always in double precision, since a million periods
// must still end at the right phase.
#pragma once

#include <math.h>

#include "kernels/qubit/program.h"

// `swept` holds the point's value on each axis.
PORTABLE double quantity_at(const Program *program, Quantity quantity, const double *swept) {
    Source source = program->source[quantity];
    return source.axis == NOT_SWEPT ? source.value
           : source.axis == AXIS_X  ? swept[AXIS_X]
           : source.axis == AXIS_Y  ? swept[AXIS_Y]
                                    : swept[AXIS_Z];
}

// A number that is whole but for rounding is whole, so that the value after a step of the drive holds there.
PORTABLE double snap_to_whole(double x) {
    double whole = rint(x);
    return fabs(x - whole) <= 1e-15 * fabs(x) ? whole : x;
}

// The position `periods` after a phase, which is in turns.
PORTABLE double position_after(double phase, double periods, double segments) {
    double part = (phase - floor(phase)) + (periods - floor(periods));
    double position = part * segments, whole = rint(position);
    if (fabs(position - whole) <= 1e-15 * (periods + fabs(phase)) * segments)
        position = whole;
    return position - segments * floor(position / segments);
}

PORTABLE Timeline timeline_at(const Program *program, const double *swept) {
    double segments = program->segments, phase = quantity_at(program, QUANTITY_PHASE, swept);
    double periods = quantity_at(program, QUANTITY_DURATION, swept);
    if (program->uses_time)
        periods = snap_to_whole(periods * quantity_at(program, QUANTITY_FREQUENCY, swept));
    double skipped = snap_to_whole(program->skip * periods);
    double resume = fmin(ceil(skipped), periods), rest = periods - resume;

    Timeline timeline;
    timeline.start = position_after(phase, 0, segments);
    timeline.end = position_after(phase, periods, segments);
    timeline.periods = periods;
    timeline.skipped_periods = floor(skipped);
    timeline.skipped_part = (skipped - floor(skipped)) * segments;
    timeline.head = (resume - skipped) * segments;
    timeline.whole_periods = floor(rest);
    timeline.tail = (rest - floor(rest)) * segments;
    return timeline;
}
