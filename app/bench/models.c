// The scenes beyond the built-in qubit's own solvers: models, Floquet modes and a spectral bath.
#include <glib.h>
#include <math.h>

#include "app/bench/trial.h"
#include "sim/assets.h"
#include "sim/evaluator/devices.h"
#include "sim/job/runner.h"

enum { CHECKED_SIDE = 3, MOST_CHECKED = CHECKED_SIDE * CHECKED_SIDE };

typedef struct {
    const char *name, *path;
    uint32_t step_on_a_core; // above 1, a processor's time is scaled up from one point in the square of this
} ModelCase;

static const ModelCase cases[] = {
    {"two-qubits", "scenes/14-two-qubits.json", 1}, {"diamonds", "scenes/13-diamonds.json", 1},
    {"damped", "assets/bench/damped.json", 1},      {"transmon", "assets/bench/transmon.json", 1},
    {"ohmic", "assets/bench/ohmic.json", 4},
};

static const Scene *load_case(const Bench *bench, const ModelCase *each, Error *error) {
    const char *const smaller[] = {"sweep.x.points=3", "sweep.y.points=1"};
    const Asset *asset = asset_find(each->path);
    return scene_parse(asset->data, asset->size, each->name,
                       (Edits){.text = smaller, .count = bench->quick ? COUNT_OF(smaller) : 0}, error);
}

// A few points again, each by itself and to a tenth of the tolerance, by a solver that shares no maps.
static bool check_values(const Trial *trial, double *worst, Error *error) {
    g_autofree Plan *plan = g_memdup2(trial->plan, trial->plan->bytes);
    plan->tolerance /= 10;
    plan->precision = PRECISION_DOUBLE;
    plan->by_propagator = true;
    plan->refinement = 2;
    Trial alone = *trial;
    alone.plan = plan;
    alone.tile = trial_lattice(trial, MAX(trial->plan->axis[AXIS_X].points / CHECKED_SIDE, 1));
    alone.tile.count = trial->bench->quick ? 1 : MIN(alone.tile.count, MOST_CHECKED);
    Trial usual = alone;
    usual.plan = trial->plan;
    const size_t bytes = alone.tile.count * sizeof(double);
    double values[MOST_CHECKED], exact[MOST_CHECKED];
    if (!trial_solve_anew(&usual, error) || !device_copy(trial->device, values, trial->cells, bytes, error) ||
        !trial_solve_anew(&alone, error) || !device_copy(trial->device, exact, trial->cells, bytes, error))
        return false;
    *worst = 0;
    for (uint32_t i = 0; i < alone.tile.count; i++) {
        if (!(fabs(values[i] - exact[i]) <= trial->plan->tolerance))
            return error_set(error, STATUS_FAILED, "a point of the map is %.6f, and by itself %.6f",
                             values[i], exact[i]);
        *worst = fmax(*worst, fabs(values[i] - exact[i]));
    }
    return true;
}

static bool measure_case(const Bench *bench, Device *device, const ModelCase *each, double ceiling,
                         Error *error) {
    Trial trial;
    double worst, seconds;
    bool done = trial_open_scene(&trial, bench, device, load_case(bench, each, error), error) &&
                check_values(&trial, &worst, error);
    const bool scaled = device_info(device)->gpu == HOST_MEMORY && each->step_on_a_core > 1 && !bench->quick;
    if (done && scaled)
        trial.tile = trial_lattice(&trial, each->step_on_a_core);
    if ((done = done && median_seconds(bench, trial_solve_anew, &trial, &seconds, error))) {
        const double a_point = seconds / trial.tile.count;
        report_text(bench->report, each->name);
        report_number(bench->report, 1e3 * a_point * (double)plan_points(trial.plan));
        report_text(bench->report, scaled ? "scaled up" : "measured");
        report_number(bench->report, 1e6 * a_point);
        report_number(bench->report, worst);
        report_number(bench->report, 100 * plan_cost(trial.plan).per_point / a_point / ceiling);
    }
    trial_close(&trial);
    return done || error_prefix(error, "%s", each->name);
}

// Jumps share no maps, so a GPU has to compile this.
static bool time_pictures(const Bench *bench, Runner *runner, const char *name, const char *matrix,
                          Error *error) {
    const char *const edits[] = {"solver.method=jumps", "solver.trajectories=16", "measure.mode=final",
                                 "periods=5", matrix};
    const Asset *asset = asset_find(cases[0].path);
    const Scene *scene =
        scene_parse(asset->data, asset->size, name, (Edits){.text = edits, .count = COUNT_OF(edits)}, error);
    if (!scene)
        return false;
    Job *job = runner_post_map(runner, &(MapRequest){.scene = scene, .progressive = true});
    const Snapshot *first = NULL;
    while (job_wait(job, 1e-3) != JOB_FAILED && !(first = job_snapshot(job)))
        continue;
    report_text(bench->report, name);
    report_number(bench->report, 1e3 * job_progress(job).seconds_elapsed);
    while (job_wait(job, 1) == JOB_RUNNING)
        continue;
    report_number(bench->report, 1e3 * job_progress(job).seconds_elapsed);
    const bool done = job_progress(job).state == JOB_FINISHED;
    if (!done)
        *error = *job_error(job);
    snapshot_release(first);
    job_release(job);
    scene_release(scene);
    return done;
}

static bool measure_compiling(const Bench *bench, const char *choice, Error *error) {
    static const char *const columns[] = {"two-qubits by jumps", "ms to the first picture", "ms to the last",
                                          NULL};
    g_setenv("XDG_CACHE_HOME", "/dev/null", true); // where no kernel is found or kept
    Runner *runner = runner_create(&(RunnerOptions){.devices = choice, .display_gpu = HOST_MEMORY}, error);
    if (!runner)
        return false;
    report_table(bench->report, "A model that has to be compiled", columns);
    bool done = time_pictures(bench, runner, "with an empty cache",
                              "model.hamiltonian.0.operator={\"diagonal\": [1, 0.9, -0.8, -1.1]}", error) &&
                time_pictures(bench, runner, "after a matrix entry has moved",
                              "model.hamiltonian.0.operator={\"diagonal\": [1, 0.7, -0.8, -1.1]}", error);
    runner_destroy(runner);
    return done;
}

static bool measure_device(const Bench *bench, Device *device, const char *choice, Error *error) {
    static const char *const columns[] = {
        "scene", "ms", "time is", "µs a point", "largest error", "% of FMA ceiling", NULL};
    double ceiling;
    bool done = measure_ceiling(bench, device, &ceiling, error);
    report_table(bench->report, phrase("Models on %s", device_describe(device_info(device)).text).text,
                 columns);
    for (size_t i = 0; done && i < COUNT_OF(cases); i++)
        done = measure_case(bench, device, &cases[i], ceiling, error);
    return done && (device_info(device)->gpu == HOST_MEMORY || measure_compiling(bench, choice, error));
}

static bool run(const Bench *bench, Error *error) {
    return measure_each_device(bench, measure_device, error);
}

const BenchSection model_section = {"models", run};
