// Computes a plan's tiles on a device. A value depends on the plan, the point, the trajectory and the model
// of device, and never on the tile or the number of threads.
#pragma once

#include "kernels/device.h"
#include "kernels/tile.h"
#include "kernels/traits.h"

BEGIN_C

// Refuses a plan that needs too many steps or jumps, and names the value to change. Quick.
bool plan_check_limits(const Plan *plan, Error *error);

// The error that the steps of jumps are sized for. Plans that differ only in their trajectories, and agree in
// this, give the same bits for the same point and trajectory.
double plan_step_tolerance(const Plan *plan);

// The largest error that the plan may have; above it, a result is STATUS_INACCURATE.
double plan_allowed_error(const Plan *plan);

// Rough arithmetic operations of an average point, to size a first tile. A tile costs
// count · (per_point + trajectories · per_trajectory), so splitting by trajectories repeats per_point.
typedef struct {
    double per_point, per_trajectory;
    // Where so many neighbours in a row share work, per_point holds only for tiles that keep them together.
    uint32_t sharing_points; // 0 where none do
    double point_by_point;   // per_point for the same plan with point_by_point
} Cost;
Cost plan_cost(const Plan *plan);

// Signs that the equations do not suit a scene, however well they were solved. A set has a bit for each.
enum {
    CAUTION_TOP_LEVEL = 1,   // the top level's population passes model_top_limit
    CAUTION_UNPHYSICAL = 2,  // Redfield's equation left the physical range
    CAUTION_NOT_SECULAR = 4, // rates exceed the gaps between quasienergies
};

typedef struct Solver Solver;

// The plan and the device must outlive the solver. This may compile a kernel, which takes seconds.
Solver *solver_create(Device *device, const Plan *plan, Error *error);
void solver_destroy(Solver *solver);

// Writes tile->count cells of plan_cell_bytes into the device's memory, and returns when they are there.
// Sets *error_estimate to the largest of the points' own estimates, sampling noise aside.
// No value is NaN or infinite: the call fails instead.
bool solver_run(Solver *solver, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error);

// All that its runs have raised so far.
uint32_t solver_cautions(const Solver *solver);

END_C
