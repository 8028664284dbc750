// A whole plan on one evaluator, tile after tile, into the host's memory.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/frame/backends.h"
#include "sim/evaluator/evaluator.h"
#include "sim/evaluator/tiling.h"

// Progress moves on after each tile.
static const double TILE_SECONDS = 0.05;

typedef struct {
    Evaluator *evaluator;
    const Plan *plan;
    Cost cost;
    Tile whole;
    TileLimits limits;
    Speed speed;
    Solution *solution;
    Progress *progress;
    Error *error;
} Solving;

static Tile whole_of(const Plan *plan) {
    return piece_of_frames(plan, 0, plan->axis[AXIS_Z].points);
}

static Tile next_tile(const Solving *solving, Tile piece) {
    return tile_cut(piece, solving->cost, TILE_SECONDS * solving->speed.rate, solving->limits);
}

// `cells` is in the host's memory.
static bool solve_tile(Solving *solving, const Tile *tile, void *cells) {
    Evaluator *evaluator = solving->evaluator;
    const DeviceInfo *device = device_info(evaluator->device);
    size_t bytes = tile->count * plan_cell_bytes(solving->plan);
    void *output = device->gpu == HOST_MEMORY ? cells : evaluator_scratch(evaluator, bytes, solving->error);
    Progress *progress = solving->progress;
    Outcome outcome;
    if (!output || !cancel_check(&progress->cancel, solving->error) ||
        !evaluator_run_tile(evaluator, tile, output, &outcome, &progress->cancel, solving->error) ||
        (output != cells && !device_copy(evaluator->device, cells, output, bytes, solving->error)))
        return false;
    solving->solution->error_estimate = fmax(solving->solution->error_estimate, outcome.error_estimate);
    solving->solution->cautions |= outcome.cautions;
    speed_measure(&solving->speed, device, tile_work(tile, solving->cost), outcome.seconds,
                  tile->count >= solving->limits.breadth);
    if (!progress->of_many_plans)
        progress->done = fmin(progress->done + tile_samples(tile) / tile_samples(&solving->whole), 1);
    return true;
}

static bool solve_values(Solving *solving, const Tile *tile) {
    if (solving->solution->errors)
        memset(solving->solution->errors + tile->first, 0, tile->count * sizeof(double));
    return solve_tile(solving, tile, solving->solution->values + tile->first);
}

// Takes the tile's points through all their trajectories, of which it may hold only the first.
static bool solve_tallies(Solving *solving, Tile tile) {
    Tally *sums = calloc(2 * (size_t)tile.count, sizeof *sums);
    if (!sums)
        return error_out_of_memory(solving->error);
    Tally *more = sums + tile.count;
    bool solved = true;
    for (uint32_t left = solving->whole.trajectories; solved && left > 0;) {
        solved = solve_tile(solving, &tile, more);
        for (uint32_t i = 0; solved && i < tile.count; i++)
            tally_merge(&sums[i], &more[i]);
        tile.first_trajectory += tile.trajectories;
        left -= tile.trajectories;
        tile.trajectories = left;
        tile.trajectories = next_tile(solving, tile).trajectories;
    }
    const Solution *solution = solving->solution;
    for (uint32_t i = 0; solved && i < tile.count; i++) {
        Estimate estimate = tally_estimate(&sums[i], solving->plan->observable_norm);
        solution->values[tile.first + i] = estimate.value;
        if (solution->errors)
            solution->errors[tile.first + i] = estimate.error;
    }
    free(sums);
    return solved;
}

bool evaluator_solve(Evaluator *evaluator, const Plan *plan, Cost cost, Solution *solution,
                     Progress *progress, Error *error) {
    const DeviceInfo *device = device_info(evaluator->device);

    Solving solving = {evaluator,
                       plan,
                       cost,
                       whole_of(plan),
                       tile_limits(plan, cost, device, usual_tile_bytes(device)),
                       speed_guess(device),
                       solution,
                       progress,
                       error};
    bool solved = evaluator_load(evaluator, plan, error);
    for (Tile rest = solving.whole; solved && rest.count > 0;) {
        Tile tile = next_tile(&solving, rest);
        solved = plan_samples(plan) ? solve_tallies(&solving, tile) : solve_values(&solving, &tile);
        rest.first += tile.count;
        rest.count -= tile.count;
    }

    return solved;
}

// By one core, since a few points may leave the others idle.
bool evaluator_is_quick(const Evaluator *evaluator, const Plan *plan, Cost cost) {
    DeviceInfo one_core = {.gpu = device_info(evaluator->device)->gpu, .cores = 1};
    Tile whole = whole_of(plan);
    // The cost of slow noise is only a guess, since narrow lines may take thousands of times more nodes.
    return !plan_has_noise(plan) && tile_work(&whole, cost) <= TILE_SECONDS * speed_guess(&one_core).rate;
}
