// Where in the drive's period a point starts and ends. Always in double precision, since a million periods
// must still end at the right phase.
#pragma once

#include <math.h>

#include "kernels/qubit/program.h"

// A value between a row's ends that is zero but for rounding is zero, as on an axis.
PORTABLE double quantity_at(const Program *program, Quantity quantity, PointIndex at) {
    const QuantitySource *source = &program->source[quantity];
    if (!source->table.axes)
        return source->value;
    const double *entry = program->numbers + parameter_entry(&source->table, at);
    if ((int)quantity >= FIELD_QUANTITIES || !source->by_row_ends)
        return entry[0];
    double share = program->numbers[program->share_offset + at.along[AXIS_X]];
    double first = (1 - share) * entry[0], value = first + share * entry[1];
    return fabs(value) <= 1e-15 * fabs(first) ? 0 : value;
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

PORTABLE double periods_at(const Program *program, PointIndex at) {
    double duration = quantity_at(program, QUANTITY_DURATION, at);
    return program->uses_time ? snap_to_whole(duration * quantity_at(program, QUANTITY_FREQUENCY, at))
                              : duration;
}

PORTABLE Timeline timeline_at(const Program *program, PointIndex at) {
    double segments = program->segments, phase = quantity_at(program, QUANTITY_PHASE, at);
    double periods = periods_at(program, at);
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
