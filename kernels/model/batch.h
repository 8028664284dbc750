// Points of a model that are solved together, and the memory that the stages pass them on in.
//
// The headers that work on a batch are compiled into the program for the processors, and by NVRTC for the
// GPU. There SIZE(form, name) is a constant and ROOM(name) equals it; here ROOM is the most that it can be.
#pragma once

#include <math.h>

#include "kernels/model/bounds.h"
#include "kernels/parameter_table.h"

enum {
    MAX_PAIRS = MAX_SPARSE_LEVELS * (MAX_SPARSE_LEVELS - 1) / 2,
    MAX_COMPONENTS = MAX_SPARSE_LEVELS * MAX_SPARSE_LEVELS,
    INTERVALS_A_ROUND = 8,
    STEPS_A_ROUND = 512, // of the master equation, to keep a launch short
    MOST_DEGREE = 24,    // of a Taylor series; a step is never so long as to need more
    MEAN_SAMPLES = 16,   // times at which `mean` looks at a trajectory, one in each equal part of the window
    MODEL_BLOCK = 128,   // threads, on the GPU
    MOST_DOUBLINGS = 32, // of a period, for the 10⁹ allowed
};

#ifdef __CUDACC_RTC__
#define SIZE(form, name) SIZE_##name
#define ROOM(name) (SIZE_##name > 0 ? SIZE_##name : 1)
#else
#define SIZE(form, name) ((form)->name)
#define ROOM(name) ROOM_##name
enum {
    ROOM_levels = MAX_SPARSE_LEVELS,
    ROOM_terms = MAX_SPARSE_TERMS,
    ROOM_varying = MAX_SPARSE_TERMS,
    ROOM_outputs = MAX_SPARSE_TERMS + MAX_CORNERS,
    ROOM_curves = MAX_SPARSE_TERMS + MAX_CORNERS,
    ROOM_components = MAX_COMPONENTS,
    ROOM_rows = MAX_COMPONENTS + 1,
    ROOM_pairs = MAX_PAIRS,
    ROOM_slots = 2 * ROOM_rows * ROOM_components, // each with its negative
};
#endif

typedef struct {
    uint8_t upper, lower;
} LevelPair;

// What a term does to the state, for each unit of its coefficient.
typedef struct {
    int32_t source; // the number of its expression in the Model
    bool is_jump;
    bool is_number; // a plain one, which is passed to a kernel so that a slider on it needs no compiling
    double number;
    double energy[MAX_SPARSE_LEVELS]; // the diagonal
    double spread;                    // the highest of those less the lowest
    double mixing;                    // how fast the rest of it changes the state
    double outflow[MAX_SPARSE_LEVELS],
        decay[MAX_PAIRS]; // rates out of each level and of each pair's coherence
} TermEffect;

// The sizes and strengths of a model's equations. The state is real: first the populations and then the real
// and imaginary part of each pair of levels for the master equation, or those parts of each amplitude for
// jumps.
typedef struct {
    int32_t levels;
    int32_t terms, varying; // those that change in time come first
    int32_t curves;         // the varying terms, and the expressions whose zeros are corners
    int32_t outputs;        // all the terms, then those expressions
    int32_t populations, pairs, components;
    int32_t rows;     // the components, and then the observable's integral
    int32_t stride;   // between the columns of a map
    uint32_t reached; // bit i is set where the start can lead to level i
    bool periodic, follows_theta;
    bool repeats_in_time;   // as in the Model
    double lowest, highest; // of the observable
    double top_limit;       // on the last of the populations; see model_top_limit
    double start[MAX_COMPONENTS];
    double observable[MAX_COMPONENTS]; // its weight on each component, for the master equation
    // Where ρ's entry [i][j] with i ≥ j is in the state, with any imaginary part after it; −1 if it stays 0.
    int16_t place[MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS];
    double jump[MAX_TERMS_OF_A_KIND][MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS]
               [2]; // the operators, in the order of their terms
    TermEffect effect[MAX_SPARSE_TERMS +
                      MAX_CORNERS]; // by output; a corner has only the source of a term that uses it
} ModelForm;

// Time is cut into intervals, on each of which every coefficient is a polynomial of u in [−1, 1].
typedef struct {
    double start, step; // times
    double stride;      // of u, in a step
    uint32_t steps;
    uint16_t degree[2]; // of the Taylor series for a step's short and long stages
} Interval;

// A state is stepped through the lead and the tail. Between them, a map of one period is raised to a power.
typedef enum { LEG_LEAD, LEG_PERIOD, LEG_TAIL, LEGS } ModelLeg;

// Only the master equation's map is held to the lower limit, since each of its columns takes every step.
PORTABLE bool is_map(const Plan *plan, ModelLeg leg) {
    return leg == LEG_PERIOD && plan->method == METHOD_MASTER;
}

PORTABLE double step_limit(const Plan *plan, ModelLeg leg) {
    return is_map(plan, leg) ? (double)MAX_MODEL_STEPS_A_PERIOD : (double)MAX_MODEL_STEPS;
}

PORTABLE FaultKind step_fault(const Plan *plan, ModelLeg leg) {
    return is_map(plan, leg) ? FAULT_STEPS_A_PERIOD : FAULT_STEPS;
}

// One point's evolution: its times, the size of its steps, and what its tries have shown.
typedef struct {
    double omega, phase, period;
    double coherence, memory; // times over which errors of phase and of population add up
    double horizon;           // how far `steady` looks ahead before it settles for a mean over time
    double density;           // steps in a unit of time before refinement, roughly
    // Each interval's steps are multiplied by the ratio and rounded up, and then by the refinement, which is
    // whole. The ratio is 1 in a point's first try, and `next_ratio` after it.
    double ratio, next_ratio, refinement;
    bool active, in_double, mapped;
    bool has_faint_term; // which may decide a steady state, and yet be lost in rounding

    // What this try has shown, and the try with longer steps before it.
    double remembered; // the time for which the map remembers an error
    bool unmixed;      // the map of `steady` had not forgotten the start when its memory ran out
    double unsettled;  // how far the mean over time was then still moving, in a state's size
    double creep;      // the size of any sign that it would move on however slowly, or 0
    double finer;      // than that try, or 0 where there is none
    double coarser_value, coarser_creep;
    double expected; // this try's error, going by the difference between the two before it

    double from[LEGS], to[LEGS]; // times, less whole periods where the model is periodic
    double skipped, counted;     // whole periods before the mean's window and in it
    double window_start, window; // times
    double integral;             // of the observable
    double steps[LEGS];
    double tail_covered; // the time in its steps, which may be a rounding short of the leg

    double time, end, width;     // where the next interval starts, where the leg ends, and the length to try
    uint32_t intervals, slivers; // in this round; unresolved ones in a row

    uint32_t filled, leaves; // for jumps: steps in the table before this round, and in all
    double offset;           // the whole periods that were taken off the table's times
} Evolution;

// How far a trajectory has come, between stages. Its amplitudes are kept apart, since their number varies.
typedef struct {
    uint64_t position; // in the table
    double threshold;  // the next jump comes when the squared norm falls to this
    double sum;        // of the samples
    uint32_t draws, samples;
} TrajectoryProgress;

// What the stages tell the host. Each field only rises.
typedef struct {
    uint64_t unfinished;
    uint64_t wants[2]; // some point is to be solved in single or in double precision
    uint64_t has_leg[LEGS];
    uint64_t error_estimate; // the bits of a double
    uint64_t passes_top_limit;
    uint64_t faulty;
    FaultKind fault;
    int32_t fault_term;
    uint32_t fault_point;
    double fault_time;
} StageReport;

typedef struct {
    Plan plan; // without its sections
    const ModelForm *form;
    uint64_t varying;             // the parameters that the model reads and that change from point to point
    const ParameterTable *tables; // one for each parameter, and then the numbers that they point into
    double tolerance;             // for an observable of norm 1
    double sensitivity;           // of the value to errors of phase, which a mean over time evens out
    double refinement;            // of each point's first try
    uint32_t capacity;            // for jumps, the steps that a table holds; a power of two

    Tile tile;    // the points and trajectories of this batch
    ModelLeg leg; // for the stage at hand
    bool first;   // of the leg's rounds, or of the table's
    bool fresh;   // the trajectories have yet to start
    bool in_double;

    StageReport *report;
    void *cells;
    Evolution *evolutions;
    Interval *intervals;
    double *numbers; // `pitch` for each point, laid out as below
    size_t pitch;
    TrajectoryProgress *progress;
    double *amplitudes;
} Batch;

// Each point's numbers: the terms' coefficients at some time, which serves for the constant ones, and the
// intervals' polynomials. Then for the master equation the state, the map's row for the integral, two
// outcomes and two maps; or for jumps the times of the table's nodes, its steps' rates and its propagators.
PORTABLE size_t polynomials_offset(const ModelForm *form, uint32_t interval) {
    return (size_t)SIZE(form, terms) + (size_t)interval * SIZE(form, varying) * SERIES_LENGTH;
}

PORTABLE size_t whole_lines(size_t doubles) {
    return (doubles + 7) / 8 * 8;
}

PORTABLE size_t state_offset(const ModelForm *form) {
    return whole_lines(polynomials_offset(form, INTERVALS_A_ROUND));
}

PORTABLE size_t row_offset(const ModelForm *form) {
    return state_offset(form) + (size_t)SIZE(form, stride);
}

// The outcome of this try or of the coarser one is two vectors: the state that gave its value, and what its
// map makes of a fixed vector.
PORTABLE size_t outcome_offset(const ModelForm *form, bool coarser) {
    return row_offset(form) + (size_t)SIZE(form, stride) * (coarser ? 3 : 1);
}

PORTABLE size_t map_offset(const ModelForm *form, int map) {
    return row_offset(form) + (size_t)SIZE(form, stride) * (size_t)(5 + map * SIZE(form, components));
}

PORTABLE size_t times_offset(const ModelForm *form) {
    return state_offset(form);
}

PORTABLE size_t rates_offset(const ModelForm *form, uint32_t capacity, uint32_t step) {
    return times_offset(form) + capacity + 1 + (size_t)step * SIZE(form, varying);
}

PORTABLE size_t propagator_offset(const ModelForm *form, uint32_t capacity, uint32_t entry) {
    return whole_lines(rates_offset(form, capacity, capacity)) +
           (size_t)entry * SIZE(form, levels) * SIZE(form, components);
}

PORTABLE double half_range(const ModelForm *form) {
    return (form->highest - form->lowest) / 2;
}

// √2 times the Frobenius norm of the difference: for two levels, the distance between the Bloch vectors.
PORTABLE double state_distance(const ModelForm *form, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < SIZE(form, components); i++)
        sum += (i < SIZE(form, populations) ? 2 : 4) * (a[i] - b[i]) * (a[i] - b[i]);
    (void)form;
    return sqrt(sum);
}

PORTABLE double *batch_numbers(const Batch *batch, uint32_t point) {
    return batch->numbers + point * batch->pitch;
}

PORTABLE Interval *batch_intervals(const Batch *batch, uint32_t point) {
    return batch->intervals + (size_t)point * INTERVALS_A_ROUND;
}

PORTABLE double batch_parameter(const Batch *batch, MapPoint at, int parameter) {
    if (!(batch->varying & parameter_bit(parameter)))
        return batch->plan.parameter[parameter];
    const double *numbers = (const double *)(batch->tables + MAX_PARAMETERS);
    return numbers[parameter_entry(&batch->tables[parameter],
                                   point_index(at, batch->plan.axis[AXIS_Y].points))];
}
