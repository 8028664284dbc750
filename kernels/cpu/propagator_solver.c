// The propagator's solver on the processors. Each thread takes its batch through all the stages.
#include "kernels/cpu/batches.h"
#include "kernels/cpu/propagator_lanes.h"
#include "kernels/cpu/subnormals.h"
#include "kernels/propagator/solvers.h"
#include "kernels/propagator/stages.h"

enum {
    WIDEST_VECTOR = 16,
    MOST_VECTORS = 64
}; // the points of a batch are sorted by stage, to fill the lanes
static const double BATCH_OPERATIONS = 2e9;

typedef struct {
    Solver solver;
    PropagatorSetup *setup;
    Batching batching;
    int threads;
    Stages *stages[]; // made on first use
} PropagatorSolver;

static bool list_points(Stages *stages, const Launch *launch, uint32_t *points, uint32_t *count,
                        Error *error) {
    (void)stages, (void)error;
    *count = 0;
    for (uint32_t point = 0; point < launch->tile.count; point++)
        if (launch->stages[point] == launch->stage)
            points[(*count)++] = point;
    return true;
}

static bool run_launch(Stages *stages, const Launch *launch, Error *error) {
    static const PropagatorLanes *const builds[2][ISA_COUNT][2] = {{LANES_TABLE(propagator_lanes)},
                                                                   {LANES_TABLE(two_level_lanes)}};
    const Problem *problem = &launch->problem;
    const bool two_levels = problem_suits_two_levels(problem) && launch->stage != STAGE_FIRST_GUESS;
    const PropagatorLanes *lanes = builds[two_levels][isa_in_use()][launch->stage >= STAGE_IN_DOUBLE];
    const size_t far =
        far_reals(problem, stage_level(launch->stage), launch->tile.trajectories) * lanes->vector_bytes;
    char *memory = stages_buffer(stages, BUFFER_SCRATCH,
                                 far + near_reals(problem, launch->stage) * lanes->vector_bytes, error);
    if (!memory)
        return false;
    bool flushed = flush_subnormals(true);
    lanes->run(launch, memory + far, memory);
    flush_subnormals(flushed);
    return true;
}

static bool solve_batch(void *context, int thread, const Tile *batch, void *cells, double *error_estimate,
                        const Cancel *cancel, Error *error) {
    static const StageCalls calls = {list_points, run_launch};
    PropagatorSolver *solver = context;
    if (!solver->stages[thread]) {
        if (!(solver->stages[thread] = calloc(1, sizeof(Stages))))
            return error_out_of_memory(error);
        if (!stages_open(solver->stages[thread], &calls, NULL, solver->setup, error))
            return false;
    }
    return stages_solve(solver->stages[thread], batch, cells, error_estimate, cancel, error);
}

static bool run_tile(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    PropagatorSolver *solver = (PropagatorSolver *)base;
    bool solved = run_batches(&solver->batching, tile, cells, error_estimate, cancel, error);
    for (int thread = 0; thread < solver->threads; thread++)
        base->cautions |= solver->stages[thread] ? solver->stages[thread]->cautions : 0;
    return solved;
}

static void destroy(Solver *base) {
    PropagatorSolver *solver = (PropagatorSolver *)base;
    for (int thread = 0; thread < solver->threads; thread++) {
        if (solver->stages[thread])
            stages_close(solver->stages[thread]);
        free(solver->stages[thread]);
    }
    propagator_setup_destroy(solver->setup);
    free(solver);
}

Solver *propagator_solver_on_processors(Device *device, PropagatorSetup *setup,
                                        const PropagatorSurvey *survey, Error *error) {
    const int threads = device_info(device)->cores;
    PropagatorSolver *solver = calloc(1, sizeof *solver + (size_t)threads * sizeof(Stages *));
    if (!solver)
        return propagator_setup_destroy(setup), error_out_of_memory(error), NULL;
    const uint32_t vectors = (uint32_t)fmin(
        fmax(BATCH_OPERATIONS / WIDEST_VECTOR /
                 (setup->given ? point_cost(&setup->problem, STAGE_GIVEN, 1) : survey->cost).per_point,
             4),
        MOST_VECTORS);
    const size_t cell_bytes = problem_cell_bytes(&setup->problem);
    const Batching master = {
        device, solve_batch, solver, cell_bytes, WIDEST_VECTOR, WIDEST_VECTOR * vectors, 0, 0};
    const Batching jumps = {device,
                            solve_batch,
                            solver,
                            cell_bytes,
                            MOST_TALLIED_POINTS,
                            MOST_TALLIED_POINTS,
                            MOST_HELD_TRAJECTORIES / 4,
                            MOST_HELD_TRAJECTORIES};
    *solver = (PropagatorSolver){
        {run_tile, destroy, 0}, setup, setup->problem.route == ROUTE_TRAJECTORIES ? jumps : master, threads};
    return &solver->solver;
}
