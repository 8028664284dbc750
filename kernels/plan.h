// A scene compiled for the solvers: one block of `bytes` bytes with no pointers and zeroed padding, so that
// it can be copied, compared, hashed and sent as it is. Sections of any length follow the fixed part.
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
    BUILT_IN_PARAMETERS, // the scene's own parameters follow
    MAX_PARAMETERS = 64,
} ParameterIndex;

// A set of parameters is a word with a bit for each.
PORTABLE uint64_t parameter_bit(int parameter) {
    return (uint64_t)1 << parameter;
}

// MAX_PARAMETERS for the empty set.
PORTABLE int lowest_parameter(uint64_t set) {
#ifdef __CUDA_ARCH__
    return set ? __ffsll((long long)set) - 1 : MAX_PARAMETERS;
#else
    return set ? __builtin_ctzll(set) : MAX_PARAMETERS;
#endif
}

PORTABLE int parameter_after(uint64_t set, int parameter) {
    return lowest_parameter(set & ~(2 * parameter_bit(parameter) - 1));
}

#define FOR_EACH_PARAMETER(p, set)                                                                           \
    for (int(p) = lowest_parameter(set); (p) < MAX_PARAMETERS; (p) = parameter_after(set, p))

enum { AXIS_X, AXIS_Y, AXIS_Z, MAX_AXES };
enum { MAX_POINTS = 1 << 30 };

typedef enum { MODEL_QUBIT, MODEL_LEVELS, MODEL_TAGS } ModelTag;
typedef enum { METHOD_MASTER, METHOD_JUMPS, METHODS } Method;
typedef enum { MODE_FINAL, MODE_MEAN, MODE_STEADY, MODE_FLOQUET } Mode;
typedef enum {
    FLOQUET_OBSERVABLE,
    FLOQUET_OVERLAP,
    FLOQUET_QUASIENERGY,
    FLOQUET_GAP,
    FLOQUET_LOSS,
} FloquetQuantity;
typedef enum { APPROXIMATION_REDFIELD, APPROXIMATION_SECULAR } Approximation;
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
    double from, to;   // both included, in the scene's own units; of a list, its least and greatest value
    uint64_t listed;   // the parameters whose values the axis's section lists; none for an even or log axis
    int32_t parameter; // a ParameterIndex
    uint32_t points;   // 1 for an absent axis
    bool logarithmic;
} Axis;

// A list of points changes several parameters along one axis.
PORTABLE uint64_t axis_parameters(const Axis *axis) {
    return axis->listed | parameter_bit(axis->parameter);
}

typedef enum {
    SECTION_X, // the values of each listed parameter in turn, as doubles
    SECTION_Y,
    SECTION_Z,
    SECTION_FORMULAS,   // that derive parameters from others; see kernels/sweep.h
    SECTION_SYSTEM,     // the samples of the qubit's drive, as doubles
    SECTION_MODEL,      // see kernels/model/model.h; the qubit has one only with `by_propagator`
    SECTION_SLOW_NOISE, // the parameters that wander from run to run
    SECTIONS,
} SectionName;

typedef struct {
    uint64_t offset, bytes; // from the start of the plan; both 0 for an absent one
} Section;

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
    uint64_t bytes; // of the whole block
    Section section[SECTIONS];
    ModelTag model;
    bool by_propagator; // only the solvers of kernels/propagator/ can do all that the scene asks

    double parameter[MAX_PARAMETERS]; // in the scene's own units; an axis overrides its entry
    uint64_t derived;    // the parameters that formulas give; their entries are for the first point
    double energy_scale; // from the scene's energies to radians per unit of time: 1, or 2π in GHz
    bool uses_t1, uses_t2, uses_time; // which of each pair of parameters counts
    int32_t axis_count;
    Axis axis[MAX_AXES];

    Mode mode;
    FloquetQuantity quantity;
    Approximation approximation;
    double skip;            // the share of the duration that `mean` leaves out
    double observable_norm; // no value exceeds this in size

    Method method;
    Precision precision;
    double tolerance;
    uint32_t trajectories;
    bool point_by_point; // no work is shared along a row, which suits a sparse tile; no scene sets this
    uint64_t seed;

    double refinement; // above 1, it shortens every point's first steps by that factor; no scene sets this

    QubitSettings qubit;
} Plan;

PORTABLE const void *plan_section(const Plan *plan, SectionName name) {
    return (const char *)plan + plan->section[name].offset;
}

// Rows run on through the frames of a stack: row = z · (points along y) + y.
PORTABLE uint32_t plan_rows(const Plan *plan) {
    return plan->axis[AXIS_Y].points * plan->axis[AXIS_Z].points;
}

PORTABLE uint64_t plan_points(const Plan *plan) {
    return (uint64_t)plan->axis[AXIS_X].points * plan_rows(plan);
}

// Both return memory for free(), or NULL when there is none. A new plan is zero but for `bytes`, one point
// on each axis and an observable's norm of 1.
Plan *plan_create(void);
Plan *plan_copy(const Plan *plan);

// Both move the plan and return a new section, all zero. Without memory they return NULL, and leave the plan.
void *plan_add_section(Plan **plan, SectionName name, size_t bytes);
double *plan_list_axis(Plan **plan, int axis, uint64_t parameters, uint32_t points);

// False if either is NULL.
bool plan_equal(const Plan *a, const Plan *b);

// The ends are exact, and a value that is zero but for rounding is zero.
double axis_value(const Plan *plan, int axis, uint32_t index);
// The values of a parameter that the axis lists.
const double *axis_list(const Plan *plan, int axis, int parameter);

END_C
