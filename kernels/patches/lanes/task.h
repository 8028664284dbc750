#pragma once

#include "kernels/patches/lanes/points.h"
#include "kernels/patches/lanes/taylor.h"

// `kind` is the pass's.
LANEWISE void run_task(const Pass *pass, const PassKind kind, uint32_t number, Team crew, Team team,
                       double *shared, double *own) {
    const PatchSystem *system = &pass->system;
    const PatchJob *job = pass->jobs + number / pass->tasks_a_job;
    const CrewTask task = {
        pass,
        system,
        job,
        {axis_patch(system, AXIS_X, job->patch[AXIS_X]), axis_patch(system, AXIS_Y, job->patch[AXIS_Y])},
        pass->pieces +
            (kind == PASS_POINTS ? 0 : number / pass->tasks_a_job * grid_doubles(system, GRID_PIECES)),
        pass->periods + job->slot * grid_doubles(system, GRID_PERIOD),
        crew,
        team,
        shared,
        own};
    switch (kind) {
    case PASS_INTEGRATE: integrate_pieces(&task, number % pass->tasks_a_job); break;
    case PASS_MULTIPLY: multiply_pieces(&task, number % pass->tasks_a_job); break;
    case PASS_CHECK: check_residual(&task, number % pass->tasks_a_job); break;
    default: solve_rows(&task, number % pass->tasks_a_job);
    }
    crew_wait();
}
