// A qubit's plan, worked out once on the host into what the kernels read. It goes to them by value.
//
// The kernels use a frame in which the drive lies along z: the scene's own, or for a transverse drive the
// one with x and z swapped and y reversed. The field is then b = (transverse, 0, bias + d(t)), and the Bloch
// vector obeys dr/dt = r × b plus damping.
//
// Time is counted in segments. A period has `segments` of them, and the drive has no corner inside one.
#pragma once

#include "kernels/error.h"
#include "kernels/parameter_table.h"

BEGIN_C

// Energies and rates, which come first, are divided by a frequency of the plan, so that any units fit single
// precision.
typedef enum {
    QUANTITY_TRANSVERSE,
    QUANTITY_BIAS,
    QUANTITY_AMPLITUDE,
    QUANTITY_AMPLITUDE2,
    QUANTITY_TEMPERATURE,
    QUANTITY_RELAXATION,
    QUANTITY_DEPHASING, // 1/T2 where the plan uses t2
    QUANTITY_FREQUENCY,
    QUANTITY_PHASE,    // turns
    QUANTITY_PHASE2,   // turns
    QUANTITY_DURATION, // periods, or where the plan uses `time`, periods at a frequency of 1
    QUANTITIES,
} Quantity;

// The first four, which make up the field.
enum { FIELD_QUANTITIES = QUANTITY_AMPLITUDE2 + 1 };

// Shares of the tolerance for the bounds on errors. Those of rounding, steps and snapping are independent, so
// their squares add.
#define ROUNDING_SHARE 0.7
#define MASTER_STEP_SHARE 0.5 // what a first try aims at
#define INTERPOLATION_SHARE 0.1
#define JUMPS_STEP_SHARE 0.5
#define SNAPPING_SHARE 0.5 // for jumping on a grid of times

// In a period, or in the duration if that is shorter.
#define MOST_STEPS 4194304.0

typedef struct {
    double value; // where the table follows no axis
    ParameterTable table;
    bool by_row_ends; // the table has only each row's two ends, and a point lies at its share of the way
} QuantitySource;

// A unit vector: the constant one for BASIS_FIXED, and otherwise the Bloch vector of the basis's first state.
typedef struct {
    Basis basis;
    double constant[3];
} BlochDirection;

// Where the damping points, and the observable if it is integrated: all along z, in fixed directions, or
// some of it along the instantaneous basis. Each has its own kernels.
typedef enum { FORM_ALIGNED, FORM_TILTED, FORM_MOVING, FORMS } DampingForm;

// The duration, cut at whole periods from the start. Positions and lengths are in segments.
typedef struct {
    double start, end; // within a period
    double periods;
    double skipped_periods, skipped_part; // what `mean` leaves out
    double head, whole_periods, tail;     // the rest: up to a whole period, whole periods, and a last part
} Timeline;

// The intervals whose maps make up a duration: a period, the timeline's tail, skipped part and head.
typedef enum { LEG_PERIOD, LEG_TAIL, LEG_SKIPPED, LEG_HEAD, LEGS } Leg;

// A span's nodes fill whole vectors, or half a warp.
enum { WIDEST_VECTOR = 16, SPAN_NODES = WIDEST_VECTOR };
// A span of durations has so many maps of parts of a period instead.
enum { KNOT_SETS = 2, KNOTS = KNOT_SETS * SPAN_NODES };

typedef struct {
    QuantitySource source[QUANTITIES];
    // The drive's samples, and then what the tables and the offsets point to, in the device's memory.
    const double *numbers;
    uint64_t share_offset; // of each x, from 0 at the axis's least value to 1 at its greatest; where needed
    uint32_t x_points, y_points;
    uint32_t irregular_axes; // listed, or followed by an expression: their ends need not hold the extremes

    // Points that share their maps are told apart by the values of the one quantity that changes along x
    // alone. Or else, where each row is a straight line through the fields, by their places from 0 to 1 in
    // their span.
    Quantity along_x; // QUANTITIES where there is no such one
    bool rows_are_lines;
    uint64_t coordinate_offset; // of those values or places

    bool uses_t2, uses_time;
    bool timeline_varies; // from point to point; otherwise it is `timeline`
    Timeline timeline;

    bool transverse_drive;
    bool cosine;      // otherwise the drive is made of samples, one a segment
    bool interpolate; // between the samples, rather than hold each
    int32_t segments;
    double highest_sample, lowest_sample;
    double variation; // the mean size of the change from one sample to the next
    int32_t harmonic; // of the second tone; 0 where there is none

    Basis relaxation_basis, dephasing_basis;
    BlochDirection start, observable;
    double start_length;                       // of the Bloch vector along `start`; may be negative
    double observable_offset, observable_gain; // value = offset + gain · (r · observable)
    Mode mode;
    double skip;

    DampingForm form;
    bool integrates_bath; // the integrated row is the bath's source, and not the observable
    bool one_basis; // one fixed pair of states serves both rates, and the observable if it is integrated
    bool mirrored;  // the second half of a period is the first half backwards

    bool double_precision;
    double tolerance, refinement;
    double step_budget;         // the error that the steps may make in a component of the Bloch vector
    uint32_t span_points;       // of a row, that share their nodes; 0 where each is integrated by itself
    bool basis_turns;           // along a span, which must then measure what that adds to the bound
    double interpolation_error; // a bound on it, in a leg's map
    double longest_leg;         // in periods
    // A point that misses the tolerance may be left as NaN for a second pass, which solves only those.
    bool has_second_pass, is_second_pass;
    uint64_t seed;
    uint32_t table_entries; // the room in a point's table of no-jump propagators
    uint32_t extra_entries; // the part of it that is kept for those after the stretches
    const Cancel *cancel;   // on processors
} Program;

// What a pass over some points has found.
typedef struct {
    float error;    // the largest bound of any value that it wrote
    bool postponed; // some were left for the second pass
} PassReport;

PORTABLE bool quantity_varies(const Program *program, Quantity quantity) {
    return program->source[quantity].table.axes != 0;
}

// The points of such a span differ only in when they end; see knots.h.
PORTABLE bool spans_are_durations(const Program *program) {
    return program->span_points && program->along_x == QUANTITY_DURATION;
}

PORTABLE uint32_t spans_in_a_row(const Program *program) {
    return (program->x_points - 1) / program->span_points + 1;
}

// In all the rows that a tile touches. Some may hold none of its points.
PORTABLE uint32_t spans_of_tile(const Program *program, const Tile *tile) {
    uint32_t rows = (tile->first % tile->columns + tile->count + tile->columns - 1) / tile->columns;
    return rows * spans_in_a_row(program);
}

// Sets *number_count to the length of program->numbers, which is in the host's memory until program_free.
bool program_compile(const Plan *plan, Program *program, size_t *number_count, Error *error);
void program_free(Program *program);

END_C
