// The plans that slow noise hands to other solvers. Each is for free(), or NULL where memory runs out.
#pragma once

#include "kernels/slow_noise.h"
#include "kernels/solver.h"
#include "kernels/sweep.h"

// A plan with no axes, at the first point, and without its first `taken` sources. Their parameters, and the σ
// of all sources, no longer follow formulas.
Plan *plan_without_sources(const Plan *plan, int taken, Error *error);
// The same plan with no noise at all.
Plan *plan_without_noise(const Plan *plan, Error *error);

// plan_without_sources with `count` points along x. Set each, and then finish the list.
Plan *point_list_create(const Plan *plan, int taken, uint32_t count, Error *error);
void point_list_set(Plan *list, uint32_t index, const double *parameter);
void point_list_finish(Plan *list);

// The first source's parameter takes `count` values along x, which the caller lists before point_list_finish.
// The rows are the plan's rows where `by_rows`, and otherwise its points.
Plan *plan_along_source(const Plan *plan, bool by_rows, uint32_t count, double **values, Error *error);

// Makes `point`, a plan without any of the plan's sources, the point with these parameters and with z[k]·σ
// added by each source.
void plan_move_to(Plan *point, const Plan *plan, const double *parameter, const double *z);

// What the solvers of such plans have reported so far.
typedef struct {
    double error_estimate; // the largest
    uint32_t cautions;
} InnerReport;

static inline void inner_report_add(InnerReport *report, InnerReport more) {
    report->error_estimate = fmax(report->error_estimate, more.error_estimate);
    report->cautions |= more.cautions;
}

// solver_run, which adds to the report.
bool run_inner(Solver *solver, const Tile *tile, void *cells, InnerReport *report, const Cancel *cancel,
               Error *error);
// The same for a plan that is solved once, into the host's memory.
bool solve_into_host(Device *device, const Plan *plan, const Tile *tile, void *cells, InnerReport *report,
                     const Cancel *cancel, Error *error);

static inline PointIndex index_of_point(const Plan *plan, uint32_t point) {
    uint32_t columns = plan->axis[AXIS_X].points;
    return point_index((MapPoint){point % columns, point / columns}, plan->axis[AXIS_Y].points);
}
