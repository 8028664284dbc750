// What kernels/solver.c and kernels/trace.c ask of each pair of a system and a method. solver.h and trace.h
// describe the calls.
#pragma once

#include "kernels/solver.h"
#include "kernels/trace.h"

// The first member of each solver's own structure.
struct Solver {
    bool (*run)(Solver *solver, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error);
    void (*destroy)(Solver *solver);
    uint32_t cautions; // a run adds to them, and nothing takes one away
};

typedef struct {
    Traits traits;
    bool (*check_limits)(const Plan *plan, Error *error);
    double (*step_tolerance)(const Plan *plan);
    Cost (*cost)(const Plan *plan);
    Solver *(*create_solver)(Device *device, const Plan *plan, Error *error);
    bool (*trace)(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                  Error *error);
} Family;

BEGIN_C
extern const Family qubit_master_family, qubit_jumps_family, model_master_family, model_jumps_family;
extern const Family propagator_master_family, propagator_jumps_family, noise_master_family,
    noise_jumps_family;
const Family *plan_family(const Plan *plan);
// The one that slow noise hands its points to.
const Family *family_without_noise(const Plan *plan);

// Whether a model's trajectories are all the same, and within the limits of the master equation. The next two
// then stand in for its family's.
bool plan_never_jumps(const Plan *plan);
Cost closed_jumps_cost(const Plan *plan);
Solver *closed_jumps_solver(Device *device, const Plan *plan, Error *error);

// Gives the trace `samples` rows of the named columns, all zero. The names must outlive it.
bool trace_allocate(Trace *trace, uint32_t samples, const char *const *names, int columns, Error *error);
END_C
