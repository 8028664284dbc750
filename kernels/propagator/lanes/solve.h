// Takes some of a launch's points through its stage, by the master equation.
#pragma once

#include "kernels/propagator/lanes/every_mode.h"
#include "kernels/propagator/lanes/route_in_time.h"
#include "kernels/propagator/lanes/route_mode.h"

LANEWISE void solve_by_route(const PointWork *work, Room room, Evidence *evidence) {
    const Problem *problem = &work->launch->problem;
#ifndef TWO_LEVELS
    if (problem->every_mode) {
        solve_every_mode(work, room, evidence);
        return;
    }
#endif
    if (problem->route == ROUTE_MODE)
        solve_mode(work, room, evidence);
    else if (problem->route == ROUTE_SECULAR)
        solve_secular(work, room, evidence);
    else
        solve_in_time(work, room, evidence);
}

// `near` and `far` hold near_reals and far_reals.
LANEWISE void solve_points(const Launch *launch, uint32_t first, int count, Team team, real *near,
                           real *far) {
    PointWork work;
    Room room = {near};
    work_begin(&work, launch, first, count, team, far);
    SCRATCH_MATRIX(&work, room, Complex, start);
    SCRATCH_FOR(&work, room, Complex, projector, 4,
                launch->problem.observed_eigenstate == NO_EIGENSTATE ? 0 : ENTRIES(&work));
    Evidence evidence = no_evidence(&work);
    evidence.rounding = find_start(&work, room, start, projector);
    solve_by_route(&work, room, &evidence);
    if (launch->problem.route == ROUTE_MAP || problem_needs_rates(&launch->problem))
        evidence.unsure += one_where(spectrum_peaks_farther_out(&work));
    pass_verdict(&work, &evidence);
}

LANEWISE int lanes_left(const Launch *launch, uint32_t first) {
    return launch->count - first < LANES ? (int)(launch->count - first) : LANES;
}
