// A scene compiled for the solvers: one block of `bytes` bytes with no pointers and zeroed padding, so that
// it can be copied, compared, hashed and sent as it is.
#pragma once

#include "kernels/portable.h"

BEGIN_C

typedef enum {
    PARAMETER_DELTA,
    PARAMETER_EPSILON,
    PARAMETER_AMPLITUDE,
    PARAMETER_AMPLITUDE2,
    PARAMETER_FREQUENCY,
    PARAMETER_TEMPERATURE,
    PARAMETER_PHASE,
    PARAMETER_PHASE2,
    PARAMETER_RELAXATION,
    PARAMETER_T1,
    PARAMETER_DEPHASING,
    PARAMETER_T2,
    PARAMETER_PERIODS,
    PARAMETER_TIME,
    BUILT_IN_PARAMETERS, // a model's own parameters follow
    MAX_PARAMETERS = 64,
} ParameterIndex;

enum { AXIS_X, AXIS_Y, AXIS_Z, MAX_AXES };

typedef enum { MODEL_QUBIT, MODEL_LEVELS } ModelTag;
typedef enum { METHOD_MASTER, METHOD_JUMPS } Method;
typedef enum { MODE_FINAL, MODE_MEAN, MODE_STEADY } Mode;
typedef enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;
typedef enum { SHAPE_COSINE, SHAPE_SINE, SHAPE_TRIANGLE, SHAPE_SQUARE, SHAPE_SAMPLES } Shape;
typedef enum { INTERPOLATION_LINEAR, INTERPOLATION_STEP } Interpolation;
typedef enum { DRIVE_ALONG_Z, DRIVE_ALONG_X } DriveAxis;
typedef enum { BASIS_FIXED, BASIS_STATIC, BASIS_INSTANTANEOUS } Basis;

// The population of one state of a basis's pair, or a component of the Bloch vector.
typedef enum {
    OBSERVE_P1,
    OBSERVE_P0,
    OBSERVE_SX,
    OBSERVE_SY,
    OBSERVE_SZ,
    OBSERVE_GROUND,
    OBSERVE_EXCITED,
    OBSERVE_LOWER,
    OBSERVE_UPPER,
} Observable;

// Two for each basis, in the order of Basis.
typedef enum { START_0, START_1, START_GROUND, START_EXCITED, START_LOWER, START_UPPER, START_BLOCH } Start;

typedef struct {
    double from, to;   // both included, in the scene's own units
    int32_t parameter; // a ParameterIndex
    uint32_t points;   // 1 for an absent axis
    bool logarithmic;
} Axis;

// What a scene says of the built-in qubit, apart from its parameters.
typedef struct {
    Shape shape;
    Interpolation interpolation;
    DriveAxis drive_axis;
    int32_t harmonic;
    uint32_t sample_count;
    Basis relaxation_basis, dephasing_basis;
    Observable observable;
    Start start;
    double bloch[3]; // for START_BLOCH
} QubitSettings;

typedef struct {
    uint64_t bytes; // of the whole block, payload included
    ModelTag model;

    double parameter[MAX_PARAMETERS]; // in the scene's own units; an axis overrides its entry
    double energy_scale; // from the scene's energies to radians per unit of time: 1, or 2π in GHz
    bool uses_t1, uses_t2, uses_time; // which of each pair of parameters counts
    int32_t axis_count;
    Axis axis[MAX_AXES];

    Mode mode;
    double skip;            // the share of the duration that `mean` leaves out
    double observable_norm; // no value exceeds this in size

    Method method;
    Precision precision;
    double tolerance;
    uint32_t trajectories;
    bool point_by_point; // no work is shared along a row, which suits a sparse tile; no scene sets this
    uint64_t seed;

    double refinement; // above 1, it shortens every point's first steps by that factor; no scene sets this
    double reserved;   // zero; a checkpoint holds this layout

    QubitSettings qubit;
} Plan;

// What follows the fixed part: the drive's samples as doubles for MODEL_QUBIT, the model for MODEL_LEVELS.
PORTABLE const void *plan_payload(const Plan *plan) {
    return plan + 1;
}

// Rows run on through the frames of a stack: row = z · (points along y) + y.
PORTABLE uint32_t plan_rows(const Plan *plan) {
    return plan->axis[AXIS_Y].points * plan->axis[AXIS_Z].points;
}

PORTABLE uint64_t plan_points(const Plan *plan) {
    return (uint64_t)plan->axis[AXIS_X].points * plan_rows(plan);
}

// Both return memory for free(), or NULL when there is none. A new plan is zero but for `bytes`, the payload
// (copied unless it is NULL), one point on each axis and an observable's norm of 1.
Plan *plan_create(const void *payload, size_t payload_bytes);
Plan *plan_copy(const Plan *plan);

// False if either is NULL.
bool plan_equal(const Plan *a, const Plan *b);

// The ends are exact, and a value that is zero but for rounding is zero.
double axis_value(const Axis *axis, uint32_t index);

END_C
