// A plan as the propagator's solvers see it, on any device.
//
// Time is counted in spans: the period, or the duration where nothing repeats. Each coefficient is a sum of
// amplitudes, which change from point to point, times waveforms, which change in time. So points can share
// one table of the waveforms.
#pragma once

#include "kernels/model/model.h"
#include "kernels/parameter_table.h"

// How a point's value is found.
typedef enum {
    ROUTE_MODE,         // from one Floquet mode
    ROUTE_SECULAR,      // from the rates between the modes
    ROUTE_CLOSED,       // from the modes' phases
    ROUTE_MAP,          // from powers of the period's map of ρ
    ROUTE_STEPPING,     // by stepping ρ through the whole duration
    ROUTE_TRAJECTORIES, // by stepping wave functions, with jumps
} PropagatorRoute;

enum {
    MOST_MAPPED_LEVELS = 8, // a map has levels⁴ entries
    NO_WAVEFORM = -1,
    PATTERN_WIDTH = MAX_LEVELS + 1, // for each row, a count and then the columns that may hold an entry
};

// amplitude · waveform · matrix
typedef struct {
    int32_t amplitude, waveform;
    uint32_t matrix;     // among the numbers: by columns, each real part before its imaginary part
    double norm, spread; // bounds on the matrix's size, and on the range of its diagonal
    double mixing;       // a bound on the size of the rest
    double coupling;     // that rest over the problem's one coupling operator, where it has one
} Product;

typedef struct {
    int32_t first, count; // of the products
    uint32_t pattern;     // the same for a matrix and its adjoint
} ProductSum;

// Operands from 0 up are w and then the steps' results. One below 0 is amplitude number −1 − operand.
typedef struct {
    Operation operation;
    int32_t left, right;
} SpectrumStep;

typedef struct {
    ProductSum sum;
    ProductSum rate;                   // of a jump operator; its products have no matrix
    int32_t first_step, steps, result; // of a spectrum
    int32_t root;                      // the Model's instruction for either, for messages
} BathChannel;

typedef enum {
    ARRAY_PRODUCTS,
    ARRAY_CHANNELS, // the jumps, then the spectra
    ARRAY_SPECTRUM_STEPS,
    ARRAY_PATTERNS,
    ARRAY_DOUBLES, // the numbers
    ARRAY_SINGLES, // the same, rounded
    ARRAY_TABLES,  // a ParameterTable for each amplitude
    ARRAY_AMPLITUDES,
    PROBLEM_ARRAYS,
} ProblemArray;

typedef struct {
    PropagatorRoute route;
    Mode mode;
    FloquetQuantity quantity;
    bool every_mode; // a cell is then as in problem_cell_bytes
    Precision precision;
    double tolerance, step_tolerance; // the second sizes the steps of trajectories
    double norm, lowest, highest;     // of the values
    double top_limit;                 // see model_top_limit
    double energy_scale, refinement;
    uint64_t seed;
    uint32_t points[MAX_AXES];

    int32_t levels;
    int32_t columns; // of the propagator that are needed: 1 where a pure state is stepped with no bath
    int32_t jumps, spectra;
    int32_t amplitudes, waveforms, hamiltonian_waveforms; // the Hamiltonian's come first
    int32_t span, frequency, temperature;                 // amplitudes
    ProductSum hamiltonian, undriven, observable, start;
    InitialKind initial;
    int32_t initial_eigenstate, observed_eigenstate;
    uint32_t initial_state; // among the numbers

    // Where all of H off the diagonal is a multiple of one real matrix Q·diag(λ)·Qᵀ, these find Q, Qᵀ and λ
    // among the numbers. Their columns are padded to a multiple of 4.
    bool has_one_coupling;
    uint32_t coupling_basis, coupling_inverse, coupling_values;

    const void *array[PROBLEM_ARRAYS];
} Problem;

PORTABLE const Product *problem_products(const Problem *problem, ProductSum sum) {
    return (const Product *)problem->array[ARRAY_PRODUCTS] + sum.first;
}

PORTABLE const BathChannel *problem_channel(const Problem *problem, int channel) {
    return (const BathChannel *)problem->array[ARRAY_CHANNELS] + channel;
}

PORTABLE double problem_amplitude(const Problem *problem, int amplitude, PointIndex at) {
    const ParameterTable *table = (const ParameterTable *)problem->array[ARRAY_TABLES] + amplitude;
    return ((const double *)problem->array[ARRAY_AMPLITUDES])[parameter_entry(table, at)];
}

PORTABLE int padded_levels(int levels) {
    return (levels + 3) / 4 * 4;
}

// With `every_mode`, a cell has these for each mode in turn, and then the mode's amplitudes at time 0.
enum { OF_MODE_QUASIENERGY, OF_MODE_VALUE, OF_MODE_OVERLAP, OF_MODE_ENERGY, OF_MODE_AMPLITUDES };

PORTABLE size_t mode_doubles(int levels) {
    return OF_MODE_AMPLITUDES + 2 * (size_t)levels;
}

PORTABLE size_t problem_cell_bytes(const Problem *problem) {
    return problem->route == ROUTE_TRAJECTORIES
               ? sizeof(Tally)
               : sizeof(double) *
                     (problem->every_mode ? (size_t)problem->levels * mode_doubles(problem->levels) : 1);
}

PORTABLE bool problem_has_modes(const Problem *problem) {
    return problem->route <= ROUTE_MAP;
}

PORTABLE bool problem_needs_rates(const Problem *problem) {
    return problem->route == ROUTE_SECULAR ||
           (problem->route == ROUTE_MODE && problem->quantity == FLOQUET_LOSS);
}

// The Fourier series ⟨u_a|X|u_b⟩ of all the spectral baths. Rates need only those with a < b.
PORTABLE int problem_series(const Problem *problem) {
    int levels = problem->levels;
    return problem->spectra * (problem->route == ROUTE_MAP ? levels * levels : levels * (levels - 1) / 2);
}
