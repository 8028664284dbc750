// The even grid of times on which one point's trajectories jump, and the layout of its table.
//
// A trajectory's place is counted in cells and starts at ½, so that its whole part is the nearest node.
// The table holds the no-jump propagator from the start of a stretch to each of its nodes, or the poles made
// from it (table.h). Relaxation makes long products singular, so a stretch is short when that is strong. A
// lap is the stretches that the table holds: whole periods, after which it repeats, or else the whole
// duration.
#pragma once

#include "kernels/qubit/accuracy.h"

// The most of relaxation · time in a stretch. Its propagators then have a condition number below e².
#define STRETCH_RELAXATION 4
// The jump operators turn at up to twice the motion's frequency, which must not alias on the grid.
#define LONGEST_CELL 2.0
// After the stretches come the propagator to the very end, and the lap's powers by hexadecimal digits: 0 to
// 15, then 16 times each of those, and so on.
enum { LAP_RADIX = 16 };

typedef struct {
    int32_t period_cells;  // or the duration's, if that is shorter
    int32_t stretch_cells; // a stretch has one entry more
    int32_t stretches;     // in a lap; if there are several, the lap is a period
    int32_t powers;        // of the lap, up to the last that a trajectory can need
    double width;          // of a cell, in segments
    double end;            // of the duration, in cells from the start
    bool too_coarse;       // the table had no room for enough cells
} TimeGrid;

// Moving a jump or a reading to the nearest node biases a value by less than this times the width squared.
LANEWISE real snapping_factor(const Program *program, const Point *point) {
    real rate = motion_rate(program, point), damping = point->relaxation + point->dephasing;
    real across = program->form == FORM_ALIGNED ? real_abs(point->transverse) + damping : rate;
    real factor = K(0.1) * damping * across;
    if (program->mode == MODE_MEAN)
        factor += K(0.2) * rate / (duration_of(program, point) * (scalar)(1 - program->skip) + TINY);
    // Each corner of the drive puts a kink in the motion, at the same place on the grid in every period.
    // A bath and an observable along z feel it only through the transverse field.
    real kinks = K(0.15) * real_abs(point->amplitude) * (scalar)program->variation;
    factor += program->form == FORM_ALIGNED ? kinks * real_abs(point->transverse) / rate : kinks;
    if (program->form == FORM_MOVING)
        factor += K(0.01) * square(rate);
    return factor;
}

LANEWISE double cells_wanted(const Program *program, const Point *point, double periods) {
    real unbiased =
        real_sqrt(snapping_factor(program, point) / (scalar)(SNAPPING_SHARE * program->tolerance));
    real density = real_max(motion_rate(program, point) * K(1 / LONGEST_CELL), unbiased);
    return floor((double)LANE(density, 0) * program->segments * fmin(periods, 1.0)) + 1;
}

LANEWISE int32_t stretch_entries(const TimeGrid *grid) {
    return grid->stretches * (grid->stretch_cells + 1);
}

// The powers that reach a number of laps.
LANEWISE int32_t powers_for(double laps) {
    int32_t powers = 0;
    while (laps >= LAP_RADIX) {
        laps /= LAP_RADIX;
        powers += LAP_RADIX;
    }
    return powers + (int32_t)laps + 1;
}

LANEWISE TimeGrid grid_for(const Program *program, const Point *point, double periods) {
    double room = program->table_entries - program->extra_entries;
    double covered = program->segments * fmin(periods, 1.0), laps = fmax(periods, 1.0);
    double relaxing = (double)LANE(point->relaxation, 0) * covered / STRETCH_RELAXATION;
    double wanted = cells_wanted(program, point, periods), cells = fmin(wanted, floor(0.6 * room));
    double stretches = fmax(ceil(fmin(relaxing, cells / 4)), 1.0), stretch_cells = ceil(cells / stretches);
    cells = stretches * stretch_cells;

    TimeGrid grid;
    grid.too_coarse = cells < wanted;
    grid.period_cells = (int32_t)cells;
    grid.stretches = (int32_t)stretches;
    grid.width = covered / cells;
    grid.end = laps * cells;
    grid.powers = 0;
    double nodes = floor(grid.end + 0.5) + 1;
    if (stretches == 1 && nodes < room && relaxing * laps <= 1) {
        stretch_cells = nodes;
    } else if (stretches == 1) {
        double fitting = floor((room - 1) / cells);
        stretch_cells = cells * (relaxing * fitting <= 1 ? fitting : floor(1 / relaxing));
        grid.powers = powers_for(nodes / stretch_cells);
    }
    grid.stretch_cells = (int32_t)stretch_cells;
    return grid;
}

// Where the drive's period is at some number of cells from the start, within a period or two.
LANEWISE real cell_position(const Point *point, const TimeGrid *grid, real cells) {
    return point->start + cells * (scalar)grid->width;
}
