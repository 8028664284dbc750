#include "app/bench/trial.h"

#include <glib.h>
#include <math.h>

#include "app/running.h"
#include "kernels/baseline/baseline.h"
#include "kernels/clock.h"
#include "sim/assets.h"
#include "sim/evaluator/devices.h"

enum { CEILING_RUNS = 50, QUICK_CEILING_RUNS = 3 };

static const Scene *load_scene(const Bench *bench, const char *name, const char *const *edits, Error *error) {
    static const char *const smaller[] = {"sweep.x.points=24", "sweep.y.points=16",
                                          "solver.trajectories=500"};
    g_autofree char *path = g_strdup_printf("assets/bench/%s.json", name);
    const Asset *asset = asset_find(path);
    const Scene *whole =
        scene_parse(asset->data, asset->size, name,
                    (Edits){.text = edits, .count = edits ? g_strv_length((GStrv)edits) : 0}, error);
    if (!whole || !bench->quick)
        return whole;
    const Scene *scene = scene_edit(whole, (Edits){.text = smaller, .count = COUNT_OF(smaller)}, error);
    scene_release(whole);
    return scene;
}

bool trial_open(Trial *trial, const Bench *bench, Device *device, const char *name, const char *const *edits,
                Error *error) {
    return trial_open_scene(trial, bench, device, load_scene(bench, name, edits, error), error);
}

bool trial_open_scene(Trial *trial, const Bench *bench, Device *device, const Scene *scene, Error *error) {
    *trial = (Trial){.bench = bench, .device = device, .scene = scene};
    if (!trial->scene)
        return false;
    if (!(trial->plan = plan_copy(trial->scene->plan)))
        return error_set(error, STATUS_FAILED, "out of memory");
    trial->tile = tile_of_plan(trial->plan);
    if (!(trial->solver = solver_create(device, trial->plan, error)))
        return false;
    trial->cells = device_allocate(device, trial->tile.count * plan_cell_bytes(trial->plan), error);
    return trial->cells != NULL;
}

void trial_close(Trial *trial) {
    device_free(trial->device, trial->cells);
    solver_destroy(trial->solver);
    free(trial->plan);
    scene_release(trial->scene);
}

static bool solve(void *context, Error *error) {
    Trial *trial = context;
    double estimate;
    return solver_run(trial->solver, &trial->tile, trial->cells, &estimate, NULL, error);
}

bool trial_seconds(Trial *trial, double *seconds, Error *error) {
    return median_seconds(trial->bench, solve, trial, seconds, error);
}

bool trial_seconds_point_by_point(const Trial *trial, double *seconds, Error *error) {
    Trial alone = *trial;
    g_autofree Plan *plan = g_memdup2(trial->plan, trial->plan->bytes);
    plan->point_by_point = true;
    alone.solver = solver_create(trial->device, plan, error);
    bool timed = alone.solver && trial_seconds(&alone, seconds, error);
    solver_destroy(alone.solver);
    return timed;
}

Tile trial_lattice(const Trial *trial, uint32_t step) {
    Tile tile = tile_of_plan(trial->plan);
    step = MIN(step, MIN(tile.columns, plan_rows(trial->plan)));
    tile.x0 = tile.row0 = step / 2;
    tile.x_step = tile.row_step = step;
    tile.columns /= step;
    tile.count = tile.columns * (plan_rows(trial->plan) / step);
    return tile;
}

Tile trial_sample(const Trial *trial, uint32_t step) {
    if (plan_samples(trial->plan))
        return trial_lattice(trial, step);
    Tile tile = tile_of_plan(trial->plan);
    tile.row_step = MIN(step * step, plan_rows(trial->plan));
    tile.row0 = tile.row_step / 2;
    tile.count = tile.columns * (plan_rows(trial->plan) / tile.row_step);
    return tile;
}

bool measure_each_device(const Bench *bench, DeviceMeasure measure, Error *error) {
    DeviceChoice choice;
    if (!choose_at_terminal(bench->arguments, "auto", &choice, error))
        return false;
    bool done = true;
    for (int i = 0; done && i < choice.count; i++) {
        g_autofree char *alone =
            choice.gpu[i] == HOST_MEMORY ? g_strdup("cpu") : g_strdup_printf("gpu:%d", choice.gpu[i]);
        Device *device = devices_open(&choice, i, error);
        done = device && measure(bench, device, alone, error);
        device_close(device);
    }
    return done;
}

bool trial_solve_anew(void *context, Error *error) {
    const Trial *trial = context;
    Solver *solver = solver_create(trial->device, trial->plan, error);
    double estimate;
    bool solved = solver && solver_run(solver, &trial->tile, trial->cells, &estimate, NULL, error);
    solver_destroy(solver);
    return solved;
}

// The fastest run counts, since a cold clock or a busy host only ever lowers the others. A quick benchmark
// takes fewer, but never just the first.
bool measure_ceiling(const Bench *bench, Device *device, double *ceiling, Error *error) {
    *ceiling = 0;
    for (int run = 0; run < (bench->quick ? QUICK_CEILING_RUNS : CEILING_RUNS); run++) {
        double operations, start = clock_seconds();
        if (!baseline_multiply_adds(device, &operations, error))
            return false;
        *ceiling = fmax(*ceiling, operations / (clock_seconds() - start));
    }
    return true;
}
