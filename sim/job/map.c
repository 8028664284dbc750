// A map as a job: its cells on the home device, and the snapshots made from them.
#include "sim/job/map.h"

#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/job/map_job.h"
#include "sim/job/passes.h"
#include "sim/job/snapshot.h"
#include "sim/result/memory.h"

// A map that is quicker than the first is shown only when complete. The second sizes the coarsest pass.
static const double UNREFINED_SECONDS = 0.008, FIRST_PASS_SECONDS = 0.003;
// Snapshots come no closer than this, and take no more than this share of the time.
static const double PUBLISH_SECONDS = 0.03, PUBLISH_SHARE = 0.2;
enum { SURELY_FITS_BYTES = 128 << 20 };

static Home *home_of(const MapJob *map) {
    return map->job.runner->home;
}

static size_t cell_bytes(const MapJob *map) {
    return cells_count(&map->cells) * plan_cell_bytes(map->plan);
}

static bool refines(const MapJob *map) {
    return map->first_pass.count > 0;
}

static const Scene *retain_scene(MapJob *map) {
    pthread_mutex_lock(&map->job.runner->lock);
    const Scene *scene = scene_retain(map->request.map.scene);
    pthread_mutex_unlock(&map->job.runner->lock);
    return scene;
}

// Whether the first pass is only a sketch, which the work that follows writes over.
static bool sketches(const MapJob *map) {
    return refines(map) && map->job.ledger.cost.sharing_points > 0;
}

void map_lay_out_passes(MapJob *map, Ledger *ledger, double rate) {
    map->first_pass = passes_refine(map->whole, ledger->cost, FIRST_PASS_SECONDS * rate, &ledger->waiting);
    map->first_pass_left = tile_samples(&map->first_pass);
    map->finest_step = map->first_pass.x_step;
}

// `worker` is the one that prepares the job, and so draws any sketch alone.
static void lay_out_work(MapJob *map, int worker) {
    Ledger *ledger = &map->job.ledger;
    const SavedFrames *saved = map->request.saved;
    double rate = runner_rate(map->job.runner, map->plan, ALL_WORKERS);
    if (saved && saved->cells) {
        for (size_t i = 0; i < saved->open.count; i++)
            tiles_append(&ledger->waiting, saved->open.tile[i]);
        map->job.error_estimate = saved->error_estimate;
        map->job.cautions = saved->cautions;
    } else if (map->request.map.progressive &&
               tile_work(&map->whole, ledger->cost) > UNREFINED_SECONDS * rate) {
        if (ledger->cost.sharing_points > 0)
            rate = runner_rate(map->job.runner, map->plan, worker);
        map_lay_out_passes(map, ledger, rate);
    } else {
        tiles_append(&ledger->waiting, map->whole);
    }
}

// The host lends more memory than it has, and kills a process that then uses it.
static bool check_room(const MapJob *map, Error *error) {
    const DeviceInfo *home = home_info(home_of(map));
    size_t points = cells_count(&map->cells);
    size_t bytes = cell_bytes(map) + points * (map->cells.tallies ? 2 : 1) * sizeof(double);
    if (bytes < SURELY_FITS_BYTES ||
        bytes <= (home->gpu == HOST_MEMORY ? memory_at_hand() : home->memory_bytes))
        return true;
    return error_set(
        error, STATUS_BAD_INPUT,
        "a frame of %zu points needs %.1f GB, which is more than the %s; lower sweep.x.points or "
        "sweep.y.points",
        points, (double)bytes / 1e9, home->gpu == HOST_MEMORY ? "memory at hand" : "GPU has");
}

static bool allocate_cells_on(MapJob *map, Device *device, Error *error) {
    Cells *cells = &map->cells;
    const SavedFrames *saved = map->request.saved;
    if (!(cells->cells = device_allocate(device, cell_bytes(map), error)))
        return false;
    if (saved && saved->cells)
        return device_copy(device, cells->cells, saved->cells, cell_bytes(map), error);
    if (refines(map))
        return (cells->known = device_allocate(device, cells_count(cells), error)) &&
               device_clear(device, cells->known, cells_count(cells), error);
    return !(cells->tallies || saved) || device_clear(device, cells->cells, cell_bytes(map), error);
}

bool map_allocate_cells(MapJob *map, Error *error) {
    Device *device = home_enter(home_of(map));
    bool done = allocate_cells_on(map, device, error) && device_wait(device, error);
    home_leave(home_of(map));
    return done;
}

static bool set_up(MapJob *map, int worker, Error *error) {
    // Once the job is released, `saved` may be gone.
    if (!cancel_check(&map->job.cancel, error))
        return false;
    lay_out_work(map, worker);
    if (map->request.map.track_workers) {
        map->owners = map->cells;
        map->owners.cells = g_new0(uint16_t, cells_count(&map->cells));
        map->owners.known = g_new0(uint8_t, cells_count(&map->cells));
    }
    return map_allocate_cells(map, error);
}

// Cells may be written outside `merging` only where nobody reads them before the end.
static void *place(Job *job, const Tile *tile) {
    MapJob *map = (MapJob *)job;
    if (refines(map) || map->request.saved || tile->trajectories < map->whole.trajectories)
        return NULL;
    return (char *)map->cells.cells + tile->first * plan_cell_bytes(map->plan);
}

static bool merge_cells(MapJob *map, const Tile *tile, const void *output, int gpu, Error *error) {
    Device *device = home_enter(home_of(map));
    bool done;
    if (gpu == device_info(device)->gpu) {
        done = cells_merge(device, &map->cells, tile, output, error);
    } else {
        size_t bytes = tile->count * plan_cell_bytes(map->plan);
        void *copy = device_allocate(device, bytes, error);
        done = copy && device_copy(device, copy, output, bytes, error) &&
               cells_merge(device, &map->cells, tile, copy, error);
        device_free(device, copy);
    }
    home_leave(home_of(map));
    return done;
}

static bool merge(Job *job, const Assignment *assignment, const void *output, int gpu, Error *error) {
    MapJob *map = (MapJob *)job;
    const Tile *tile = &assignment->tile;
    if (output && !merge_cells(map, tile, output, gpu, error))
        return false;
    map->finest_step = MIN(map->finest_step, pass_step(tile, &map->whole));
    if (tile->x0 == 0 && tile->row0 == map->whole.row0 &&
        tile->first_trajectory < map->first_pass.trajectories)
        map->first_pass_left -= tile_samples(tile);
    for (uint32_t i = 0; map->owners.cells && i < tile->count; i++) {
        size_t index = cells_index(&map->owners, tile_point(tile, i));
        ((uint16_t *)map->owners.cells)[index] = (uint16_t)assignment->worker;
        map->owners.known[index] = 1;
    }
    return true;
}

static uint16_t *resolve_owners(const Cells *owners, uint32_t finest_step) {
    uint16_t *workers = g_new(uint16_t, cells_count(owners)), *next = workers;
    for (uint32_t y = 0; y < owners->rows; y++)
        for (uint32_t x = 0; x < owners->columns; x++)
            *next++ = ((const uint16_t *)owners->cells)[cells_source(owners, finest_step, x, y)];
    return workers;
}

static bool resolve(MapJob *map, Values *values, Device *device, Error *error) {
    Cells *cells = &map->cells;
    Field *field = &values->field;
    size_t count = cells_count(cells);
    if (values->complete && !cells->tallies && !map->request.saved) { // the cells are the values
        field->values = g_steal_pointer(&cells->cells);
        return extent_find(device, field->values, count, &values->summary.values, error);
    }
    return (field->values = device_allocate(device, count * sizeof(double), error)) &&
           (!cells->tallies || (field->errors = device_allocate(device, count * sizeof(double), error))) &&
           cells_resolve(device, cells, map->finest_step, field->values, field->errors, &values->summary,
                         error);
}

static bool show_values(MapJob *map, Error *error) {
    const Scene *scene = retain_scene(map);
    const Snapshot *snapshot = snapshot_create(map->values, scene, error);
    scene_release(scene);
    if (snapshot)
        job_set_snapshot(&map->job, snapshot);
    return snapshot != NULL;
}

void map_free_cells(MapJob *map) {
    home_free(home_of(map), g_steal_pointer(&map->cells.cells));
    home_free(home_of(map), g_steal_pointer(&map->cells.known));
    g_free(g_steal_pointer(&map->owners.cells));
    g_free(g_steal_pointer(&map->owners.known));
}

static bool publish(Job *job, bool complete, Error *error) {
    MapJob *map = (MapJob *)job;
    double start = clock_seconds();
    if (!complete && (!refines(map) || map->first_pass_left > 0 || start < map->next_snapshot_at))
        return true;
    values_release(map->values);
    Values *values = map->values =
        values_create(home_of(map), &map->grid, map->request.map.frame, map->request.frames);
    values->complete = complete;
    values->error_estimate = job->error_estimate;
    values->cautions = job->cautions;
    if (map->owners.cells)
        values->worker_of_point = resolve_owners(&map->owners, map->finest_step);
    bool done = resolve(map, values, home_enter(home_of(map)), error);
    home_leave(home_of(map));
    done = done && show_values(map, error);
    if (complete && !map->request.saved)
        map_free_cells(map);
    map->next_snapshot_at = start + fmax(PUBLISH_SECONDS, (clock_seconds() - start) / PUBLISH_SHARE);
    return done;
}

static bool prepare(Job *job, int worker, Evaluator *evaluator, Error *error) {
    MapJob *map = (MapJob *)job;
    job->plan = map->plan;
    job->samples = tile_samples(&map->whole);
    job->ledger.cost = plan_cost(map->plan);
    if (!check_room(map, error) || !map_draw_while_compiling(map, worker, evaluator, error))
        return false;
    pthread_mutex_lock(&job->merging);
    bool done = set_up(map, worker, error);
    pthread_mutex_unlock(&job->merging);
    return done && (!sketches(map) || map_sketch(map, worker, evaluator, error));
}

static bool reprocess(Job *job, Error *error) {
    MapJob *map = (MapJob *)job;
    pthread_mutex_lock(&job->merging);
    bool done = !map->values || cancel_raised(&job->cancel) || show_values(map, error);
    pthread_mutex_unlock(&job->merging);
    return done;
}

static void destroy(Job *job) {
    MapJob *map = (MapJob *)job;
    map_free_cells(map);
    values_release(map->values);
    grid_free(&map->grid);
    scene_release(map->request.map.scene);
    g_free(map->plan);
}

Job *runner_post_frames(Runner *runner, const FramesRequest *request) {
    static const JobKind kind = {.prepare = prepare,
                                 .place = place,
                                 .merge = merge,
                                 .publish = publish,
                                 .chore = reprocess,
                                 .destroy = destroy};
    const Scene *scene = scene_retain(request->map.scene);
    const Plan *plan = request->plan ? request->plan : request->map.scene->plan;
    MapJob *map = g_new(MapJob, 1);
    *map = (MapJob){.job.borrows_memory = request->saved != NULL,
                    .request = *request,
                    .plan = g_memdup2(plan, plan->bytes),
                    .finest_step = 1};
    map->request.map.frame = MIN(request->map.frame, plan->axis[AXIS_Z].points - 1);
    map->whole = piece_of_frames(plan, map->request.map.frame, request->frames);
    map->cells = (Cells){.columns = map->whole.columns,
                         .rows = plan->axis[AXIS_Y].points * request->frames,
                         .first_row = map->whole.row0,
                         .tallies = plan_samples(plan),
                         .observable_norm = plan->observable_norm};

    // The workers start while the axes are laid out; they need those only to publish.
    job_init(runner, &map->job, &kind, request->map.priority);
    pthread_mutex_lock(&map->job.merging);
    job_post(&map->job);
    map->grid =
        scene
            ? grid_of_scene(scene)
            : (Grid){.axis = {{.points = plan->axis[AXIS_X].points}, {.points = plan->axis[AXIS_Y].points}}};
    g_free(map->grid.axis[AXIS_Z].at);
    map->grid.axis[AXIS_Z] = (GridAxis){.points = 1};
    pthread_mutex_unlock(&map->job.merging);
    return &map->job;
}

Job *runner_post_map(Runner *runner, const MapRequest *request) {
    return runner_post_frames(runner, &(FramesRequest){.map = *request, .frames = 1});
}

void job_reprocess(Job *job, const Scene *scene) {
    MapJob *map = (MapJob *)job;
    pthread_mutex_lock(&job->runner->lock);
    const Scene *old = map->request.map.scene;
    map->request.map.scene = scene_retain(scene);
    pthread_mutex_unlock(&job->runner->lock);
    scene_release(old);
    job_post_chore(job);
}

bool job_save_frames(Job *job, SavedFrames *saved, Error *error) {
    MapJob *map = (MapJob *)job;
    pthread_mutex_lock(&job->merging);
    pthread_mutex_lock(&job->runner->lock);
    bool begun = job->stage == STAGE_READY;
    if (begun) {
        saved->open.count = 0;
        for (size_t i = 0; i < job->ledger.lent.count; i++)
            tiles_append(&saved->open, job->ledger.lent.tile[i]);
        for (size_t i = 0; i < job->ledger.waiting.count; i++)
            tiles_append(&saved->open, job->ledger.waiting.tile[i]);
    }
    pthread_mutex_unlock(&job->runner->lock);
    bool done = true;
    if (begun) {
        saved->error_estimate = job->error_estimate;
        saved->cautions = job->cautions;
        saved->cells = saved->cells ? saved->cells : g_try_malloc(cell_bytes(map));
        done = saved->cells ? home_read(home_of(map), map->cells.cells, cell_bytes(map) / sizeof(double), 1,
                                        saved->cells, error)
                            : error_set(error, STATUS_FAILED, "out of memory for the checkpoint");
    }
    pthread_mutex_unlock(&job->merging);
    return done;
}
