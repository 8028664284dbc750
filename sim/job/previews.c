// Pictures of a map that are shown early, and are no part of the finished one.
#include <glib.h>

#include "sim/job/map_job.h"

static const double TILE_SECONDS = 0.02;

// Solves a tile that is not in the job's ledger, and so is only shown.
static bool show_tile(MapJob *map, int worker, Evaluator *evaluator, const Order *order, Error *error) {
    Job *job = &map->job;
    Outcome outcome;
    void *output =
        device_allocate(evaluator->device, order->tile.count * plan_cell_bytes(order->plan), error);
    bool done = output && order_run(evaluator, order, output, &outcome, &job->cancel, error);
    pthread_mutex_lock(&job->merging);
    done = done &&
           job->kind->merge(job, &(Assignment){.worker = worker, .tile = order->tile}, output,
                            order_output_memory(evaluator, order), error) &&
           job->kind->publish(job, false, error);
    pthread_mutex_unlock(&job->merging);
    device_free(evaluator->device, output);
    return done;
}

bool map_sketch(MapJob *map, int worker, Evaluator *evaluator, Error *error) {
    g_autofree Plan *plan = g_memdup2(map->plan, map->plan->bytes);
    plan->point_by_point = true;
    return show_tile(map, worker, evaluator, &(Order){.plan = plan, .tile = map->first_pass}, error);
}

// Their bits differ from the GPU's, so the processors' cells are dropped afterwards.
static bool draw_on_processors(MapJob *map, int worker, Evaluator *gpu, Evaluator *processors, Error *error) {
    Job *job = &map->job;
    Compiling *compiling = &job->runner->compiling[worker];
    const DeviceInfo *device = device_info(processors->device);
    const TileLimits limits = tile_limits(map->plan, job->ledger.cost, device, usual_tile_bytes(device));
    const double rate = speed_guess(device).rate;
    Ledger passes = {.cost = job->ledger.cost};
    map_lay_out_passes(map, &passes, rate);
    bool done = map_allocate_cells(map, error);
    while (done && (compiling->is_busy || compiling_holds_up(compiling, gpu, map->plan))) {
        if (passes.waiting.count == 0) {
            g_usleep((gulong)(ASK_AGAIN_SECONDS * G_USEC_PER_SEC));
            done = cancel_check(&job->cancel, error);
            continue;
        }
        const Order order = {.plan = map->plan, .tile = ledger_lend(&passes, TILE_SECONDS * rate, limits)};
        map->next_snapshot_at = passes.waiting.count ? map->next_snapshot_at : 0;
        done = show_tile(map, worker, processors, &order, error);
    }
    ledger_free(&passes);
    map_free_cells(map);
    map->first_pass = (Tile){0}, map->finest_step = 1;
    return done;
}

// A map that shares work along its rows compiles nothing.
bool map_draw_while_compiling(MapJob *map, int worker, Evaluator *gpu, Error *error) {
    Runner *runner = map->job.runner;
    if (!map->request.map.progressive || map->request.saved || map->job.ledger.cost.sharing_points > 0 ||
        !compiling_holds_up(&runner->compiling[worker], gpu, map->plan))
        return true;
    Evaluator processors = {.device = device_open_processors(runner->choice.threads, error)};
    if (!processors.device)
        return false;
    bool done = draw_on_processors(map, worker, gpu, &processors, error);
    evaluator_close(&processors);
    return done;
}
