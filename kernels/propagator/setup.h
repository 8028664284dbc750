// Makes a plan's Problem, and keeps what the host needs to write its timetables.
#pragma once

#include "kernels/growing_array.h"
#include "kernels/propagator/problem.h"
#include "kernels/propagator/separation.h"

BEGIN_C

// When an amplitude's expression is taken. H₀'s have `amplitude` and `amplitude2` at 0.
typedef enum { TAKEN_ALWAYS, TAKEN_AT_START, TAKEN_UNDRIVEN } Taken;

// Where an amplitude or a waveform comes from.
typedef struct {
    int32_t root;   // in the separation
    int32_t source; // the root of an expression of the Model that holds it, for messages
    Taken taken;
    double
        peak; // an amplitude's largest size; for a waveform, the most radians a span that a unit of it makes
} Factor;

typedef enum {
    FOR_VALUES,
    FOR_TRACE,
    FOR_BRANCHES, // every Floquet mode of each point; the plan's mode is `floquet`
} Purpose;

// U(T) for the points of a lattice from its number `first` on, in the device's memory.
typedef struct {
    const double *propagators;
    uint32_t first;
} GivenPropagators;

typedef struct {
    const Plan *plan;
    const GivenPropagators *given; // which hold those of every tile that is asked for; or NULL
    Problem problem;               // with the host's arrays
    GrowingArray array[PROBLEM_ARRAYS];
    Separation separation;
    GrowingArray amplitudes, waveforms; // of Factor
    bool periodic;                      // a span is the period, and not the duration
    bool is_real;                       // H is
    uint32_t waveform_axes;             // along which the waveforms change
    uint32_t timetable_axes;            // along which they or the stretches do
} PropagatorSetup;

// The plan must outlive it. It refuses a coefficient that is not finite at some point.
PropagatorSetup *propagator_setup_create(const Plan *plan, Purpose purpose, Error *error);
void propagator_setup_destroy(PropagatorSetup *setup);

static inline Factor *setup_factors(const GrowingArray *factors) {
    return (Factor *)factors->data;
}

// The duration at a point, in periods.
double duration_in_periods(const Plan *plan, const double *parameter);

END_C
