// The two benchmark scenes: checked against the plain integrator, then timed beside the plain methods.
#include <glib.h>
#include <math.h>

#include "app/bench/trial.h"
#include "kernels/baseline/baseline.h"
#include "kernels/clock.h"
#include "kernels/plain/qubit.h"
#include "kernels/qubit/program.h"
#include "sim/evaluator/devices.h"
#include "sim/job/runner.h"

enum { CHECKED_SIDE = 7, QUICKLY_CHECKED_SIDE = 2 };
static const double PLAIN_STEP_ERROR = 1e-7;
// On processors, each thread is timed on this many vectors of a slow method, and the time is scaled up.
enum { BASELINE_VECTORS = 256, JUMPS_BASELINE_VECTORS = 1 };
// Likewise for the narrower lanes, on one point in the square of this.
enum { LANES_STEP = 8, JUMPS_LANES_STEP = 10 };

typedef struct {
    Trial trial;
    const char *name;
    Runner *runner;
    // Runs take turns with this scene, since the runner would reuse its solver for the same plan.
    const Scene *other_seed;
    unsigned runs;
    double ceiling; // operations a second
    Tile checked;
    double exact[4 * CHECKED_SIDE * CHECKED_SIDE];
} Contest;

static bool with_jumps(const Contest *contest) {
    return plan_samples(contest->trial.plan);
}

static Tile lattice_of_side(const Contest *contest, uint32_t side) {
    return trial_lattice(&contest->trial, MAX(contest->trial.plan->axis[AXIS_X].points / side, 1));
}

static void report_row(const Contest *contest, const char *method, double seconds, bool scaled, double error,
                       double share) {
    Report *report = contest->trial.bench->report;
    report_text(report, contest->name);
    report_text(report, method);
    report_number(report, 1e3 * seconds);
    report_text(report, scaled ? "scaled up" : "measured");
    report_number(report, error);
    report_number(report, 100 * share);
}

// NaN if any value is.
static double largest_error(const Contest *contest, const double *values) {
    double worst = 0;
    for (uint32_t i = 0; i < contest->checked.count; i++) {
        double error = fabs(values[i] - contest->exact[i]);
        worst = error <= worst || isnan(worst) ? worst : error;
    }
    return worst;
}

static const Snapshot *solve_with_runner(Contest *contest, Error *error) {
    Job *job =
        runner_post_map(contest->runner, &(MapRequest){.scene = contest->runs++ % 2 ? contest->other_seed
                                                                                    : contest->trial.scene});
    while (job_wait(job, 1) == JOB_RUNNING)
        continue;
    const Snapshot *snapshot = job_progress(job).state == JOB_FINISHED ? job_snapshot(job) : NULL;
    if (!snapshot)
        *error = *job_error(job);
    job_release(job);
    return snapshot;
}

static bool run_with_runner(void *contest, Error *error) {
    const Snapshot *snapshot = solve_with_runner(contest, error);
    snapshot_release(snapshot);
    return snapshot != NULL;
}

static bool check_solver(Contest *contest, double *worst, Error *error) {
    const Plan *plan = contest->trial.plan;
    const Snapshot *snapshot = solve_with_runner(contest, error);
    double values[COUNT_OF(contest->exact)] = {0};
    bool right = snapshot != NULL;
    for (uint32_t i = 0; right && i < contest->checked.count; i++) {
        MapPoint at = tile_point(&contest->checked, i);
        size_t index = (size_t)at.row * plan->axis[AXIS_X].points + at.x;
        double noise = 0;
        contest->exact[i] = plain_qubit_value(plan, at, PLAIN_STEP_ERROR);
        right = snapshot_read(snapshot, snapshot->raw.values + index, 1, 1, &values[i], error) &&
                (!snapshot->raw.errors ||
                 snapshot_read(snapshot, snapshot->raw.errors + index, 1, 1, &noise, error));
        double allowed = plan->tolerance + (with_jumps(contest) ? 5 * noise + 10.0 / plan->trajectories : 0);
        if (right && !(fabs(values[i] - contest->exact[i]) <= allowed))
            right = error_set(error, STATUS_FAILED,
                              "%s has %.6f at point (%u, %u), and the plain integrator %.6f", contest->name,
                              values[i], at.x, at.row, contest->exact[i]);
    }
    snapshot_release(snapshot);
    *worst = largest_error(contest, values);
    return right;
}

static bool time_solver(Contest *contest, Error *error) {
    Trial *trial = &contest->trial;
    double worst, whole, kernels;
    if (!check_solver(contest, &worst, error) ||
        !median_seconds(trial->bench, run_with_runner, contest, &whole, error) ||
        !trial_seconds(trial, &kernels, error))
        return false;
    Cost cost = plan_cost(trial->plan);
    double operations =
        trial->tile.count * (cost.per_point + cost.per_trajectory * trial->plan->trajectories);
    report_row(contest, "solver, plan to snapshot", whole, false, worst, (double)NAN);
    report_row(contest, "its kernels", kernels, false, worst, operations / kernels / contest->ceiling);
    if (cost.sharing_points == 0)
        return true;
    if (!trial_seconds_point_by_point(trial, &kernels, error))
        return false;
    report_row(contest, "kernels, point by point", kernels, false, (double)NAN,
               trial->tile.count * cost.point_by_point / kernels / contest->ceiling);
    return true;
}

static bool run_baseline(void *context, Error *error) {
    Trial *trial = context;
    return baseline_run(trial->device, trial->plan, &trial->tile, trial->cells, error);
}

static Tile baseline_sample(const Contest *contest, int threads) {
    uint32_t vectors = with_jumps(contest) ? JUMPS_BASELINE_VECTORS : BASELINE_VECTORS;
    uint32_t count = (uint32_t)threads * vectors * WIDEST_VECTOR;
    Tile tile = lattice_of_side(contest, (uint32_t)ceil(sqrt(count)));
    tile.count = MIN(tile.count, count);
    return tile;
}

static bool time_baseline(Contest *contest, Error *error) {
    Trial part = contest->trial;
    double values[COUNT_OF(contest->exact)], seconds;
    part.tile = contest->checked;
    if (!run_baseline(&part, error) ||
        !device_copy(part.device, values, part.cells, part.tile.count * sizeof(double), error))
        return false;
    const DeviceInfo *info = device_info(part.device);
    part.tile = info->gpu == HOST_MEMORY ? baseline_sample(contest, info->cores) : contest->trial.tile;
    if (!median_seconds(part.bench, run_baseline, &part, &seconds, error))
        return false;
    double scale = (double)contest->trial.tile.count / part.tile.count;
    report_row(contest,
               with_jumps(contest) ? "every trajectory takes every step" : "RK4 through every period",
               seconds * scale, scale > 1, largest_error(contest, values), (double)NAN);
    return true;
}

static bool time_lanes(Contest *contest, Error *error) {
    Trial part = contest->trial;
    part.tile = trial_sample(&part, with_jumps(contest) ? JUMPS_LANES_STEP : LANES_STEP);
    double scale = (double)contest->trial.tile.count / part.tile.count, seconds;
    for (int n = 0; baseline_lanes_name(n); n++) {
        part.solver = baseline_lanes_solver(part.device, part.plan, n, error);
        bool timed = part.solver && trial_seconds(&part, &seconds, error);
        solver_destroy(part.solver);
        if (!timed)
            return false;
        g_autofree char *method = g_strdup_printf("kernels on %s lanes", baseline_lanes_name(n));
        report_row(contest, method, seconds * scale, scale > 1, (double)NAN, (double)NAN);
    }
    return true;
}

static bool hold_contest(Contest *contest, Error *error) {
    const Trial *trial = &contest->trial;
    const char *const edit = "solver.seed=2";
    contest->other_seed = scene_edit(trial->scene, (Edits){.text = &edit, .count = 1}, error);
    contest->runs = 0;
    contest->checked = lattice_of_side(contest, trial->bench->quick ? QUICKLY_CHECKED_SIDE : CHECKED_SIDE);
    bool done = contest->other_seed && time_solver(contest, error) && time_baseline(contest, error) &&
                (device_info(trial->device)->gpu != HOST_MEMORY || time_lanes(contest, error));
    scene_release(contest->other_seed);
    return done;
}

static bool measure_device(const Bench *bench, Device *device, const char *choice, Error *error) {
    static const char *const columns[] = {"scene",         "method",           "ms", "time is",
                                          "largest error", "% of FMA ceiling", NULL};
    static const char *const scenes[] = {"wide", "classic"};
    const DeviceInfo *info = device_info(device);
    double ceiling;
    if (!measure_ceiling(bench, device, &ceiling, error))
        return false;
    Phrase description = device_describe(info);
    g_autofree char *title =
        g_strdup_printf("Solvers on %s (ceiling %.3g operations/s)", description.text, ceiling);
    report_table(bench->report, title, columns);

    bool processors = info->gpu == HOST_MEMORY;
    RunnerOptions options = {
        .devices = choice, .threads = processors ? info->cores : 0, .display_gpu = HOST_MEMORY};
    Contest contest = {.runner = runner_create(&options, error), .ceiling = ceiling};
    if (!contest.runner)
        return false;
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(scenes); i++) {
        contest.name = scenes[i];
        done = trial_open(&contest.trial, bench, device, scenes[i], NULL, error) &&
               hold_contest(&contest, error);
        trial_close(&contest.trial);
    }
    runner_destroy(contest.runner);
    return done;
}

static bool run(const Bench *bench, Error *error) {
    return measure_each_device(bench, measure_device, error);
}

const BenchSection solver_section = {"solvers", run};
