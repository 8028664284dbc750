// The solver for jumps. A block of one point's trajectories becomes a list of points with one trajectory
// each. The blocks are fixed, so a trajectory is the same in any tile.
#include <stdlib.h>

#define REAL_BITS 64
#include "kernels/math/philox.h"
#include "kernels/noise/families.h"
#include "kernels/noise/inner_plan.h"
#include "kernels/noise/ranges.h"

enum { FIRST_BLOCK = 64, LARGEST_BLOCK = 1024, BLOCK_GROWTH = 4 };

// A trajectory's own draws count up from 0, and those for its noise down from here.
static const uint32_t SEED_DRAW = UINT32_MAX;
enum { MOST_ATTEMPTS = 16 };

typedef struct {
    Solver solver;
    Device *device;
    const Plan *plan;
    Plan *point;
} DrawingSolver;

// By Box and Muller's method. A draw that is cut off is made again.
void draw_noise(Plan *point, const Plan *plan, const double *parameter, uint32_t number,
                uint32_t trajectory) {
    for (uint32_t attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
        const Words4 random = trajectory_random(plan->seed, number, trajectory, SEED_DRAW - attempt);
        double z[MAX_NOISE_SOURCES] = {0}, farthest = 0;
        for (int k = 0; k < plan_noise(plan)->sources; k++) {
            double radius = sqrt(-2 * log(uniform(random.w[k & 2]))),
                   angle = TWO_PI * uniform(random.w[k | 1]);
            z[k] = radius * (k % 2 ? sin(angle) : cos(angle));
            farthest = fmax(farthest, fabs(z[k]));
        }
        plan_move_to(point, plan, parameter, z);
        if (farthest <= GUARANTEED_SIGMAS || point_is_allowed(plan, point))
            return;
    }
}

typedef struct {
    uint32_t first, end;
} Block;

static Block block_holding(uint32_t trajectory) {
    Block block = {0, FIRST_BLOCK};
    while (block.end <= trajectory && block.end < LARGEST_BLOCK)
        block = (Block){block.end, block.end * BLOCK_GROWTH};
    if (trajectory < block.end)
        return block;
    uint32_t first = trajectory - trajectory % LARGEST_BLOCK;
    return (Block){first, first + LARGEST_BLOCK};
}

static Plan *list_block(const DrawingSolver *solver, uint32_t number, Block block, Error *error) {
    const Plan *plan = solver->plan;
    Plan *list = point_list_create(plan, (int)plan_noise(plan)->sources, block.end - block.first, error);
    if (!list)
        return NULL;
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, index_of_point(plan, number), parameter);
    for (uint32_t trajectory = block.first; trajectory < block.end; trajectory++) {
        draw_noise(solver->point, plan, parameter, number, trajectory);
        point_list_set(list, trajectory - block.first, solver->point->parameter);
    }
    point_list_finish(list);
    const Words4 random = trajectory_random(plan->seed, number, block.first, SEED_DRAW);
    list->seed = (uint64_t)random.w[0] << 32 | random.w[1];
    return list;
}

static bool tally_point(const DrawingSolver *solver, const Tile *tile, uint32_t index, Tally *tally,
                        InnerReport *report, const Cancel *cancel, Error *error) {
    const MapPoint at = tile_point(tile, index);
    const uint32_t number = at.row * solver->plan->axis[AXIS_X].points + at.x;
    const uint32_t end = tile->first_trajectory + tile->trajectories;
    bool solved = true;
    for (uint32_t next = tile->first_trajectory; solved && next < end;) {
        const Block block = block_holding(next);
        const uint32_t count = (block.end < end ? block.end : end) - next;
        const Tile part = {0, 0, 1, 1, block.end - block.first, next - block.first, count, 0, 1};
        Tally each[LARGEST_BLOCK];
        Plan *list = list_block(solver, number, block, error);
        solved = list && check_inner_ranges(solver->plan, list, error) &&
                 solve_into_host(solver->device, list, &part, each, report, cancel, error);
        for (uint32_t i = 0; solved && i < count; i++)
            tally_merge(tally, &each[i]);
        next += count;
        free(list);
    }
    return solved;
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    const DrawingSolver *solver = (DrawingSolver *)base;
    Tally *tallies = calloc(tile->count + 1, sizeof *tallies);
    bool solved = tallies ? cancel_check(cancel, error) : error_out_of_memory(error);
    InnerReport report = {0};
    for (uint32_t i = 0; solved && i < tile->count; i++)
        solved = tally_point(solver, tile, i, &tallies[i], &report, cancel, error);
    solved = solved && device_copy(solver->device, cells, tallies, tile->count * sizeof *tallies, error);
    *error_estimate = report.error_estimate;
    base->cautions |= report.cautions;
    free(tallies);
    return solved;
}

static void destroy(Solver *base) {
    free(((DrawingSolver *)base)->point);
    free(base);
}

Solver *drawing_solver(Device *device, const Plan *plan, Error *error) {
    DrawingSolver *solver = malloc(sizeof *solver);
    if (!solver)
        return error_out_of_memory(error), NULL;
    *solver = (DrawingSolver){{.run = run, .destroy = destroy},
                              device,
                              plan,
                              plan_without_sources(plan, (int)plan_noise(plan)->sources, error)};
    if (solver->point)
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}

// Every trajectory bears the cost of a point.
Cost drawing_cost(const Plan *plan) {
    const double of_a_list = 1e5;
    Cost quiet = family_without_noise(plan)->cost(plan);
    return (Cost){.per_point = of_a_list, .per_trajectory = quiet.per_point + quiet.per_trajectory};
}
