// What a call of the library costs beyond the kernels that it runs, on one core.
#include <glib.h>
#include <math.h>

#include "app/bench/trial.h"
#include "include/qfringe.h"
#include "kernels/clock.h"
#include "sim/evaluator/devices.h"
#include "sim/scene/gallery.h"

enum { CALLS = 2000, QUICK_CALLS = 3 };

typedef struct {
    const Bench *bench;
    Device *device;
    qf_evaluator *evaluator;
    qf_scene *scene;
} Caller;

static bool succeeded(qf_status status, const qf_error *cause, Error *error) {
    return status == QF_OK || error_set(error, STATUS_FAILED, "%s", cause->message);
}

static bool hand_over_scene(Caller *caller, const Scene *scene, Error *error) {
    g_autofree char *json = scene_to_json(scene);
    qf_error cause;
    qf_scene_free(caller->scene);
    caller->scene = qf_scene_parse(json, strlen(json), NULL, NULL, 0, &cause);
    return caller->scene || succeeded(cause.status, &cause, error);
}

static void report_row(const Caller *caller, const char *work, double call_seconds, double kernel_seconds) {
    Report *report = caller->bench->report;
    report_text(report, work);
    report_number(report, 1e6 * call_seconds);
    report_number(report, 1e6 * kernel_seconds);
    report_number(report, 1e6 * (call_seconds - kernel_seconds));
    report_number(report, call_seconds / kernel_seconds);
}

// Each call has another epsilon. The last has the trial's, so that the two can be compared.
static bool time_calls(const Caller *caller, const Trial *trial, const char *name, Error *error) {
    size_t calls = caller->bench->quick ? QUICK_CALLS : CALLS;
    double whole[CALLS], kernels[CALLS], value = 0, estimate;
    for (size_t left = calls; left-- > 0;) {
        double epsilon = trial->plan->parameter[PARAMETER_EPSILON] + 1e-6 * (double)left,
               start = clock_seconds();
        qf_error cause;
        qf_parameter changed = {"epsilon", &epsilon, 1};
        if (!succeeded(qf_solve(caller->evaluator, caller->scene, &changed, 1, 1, &value, NULL, &cause),
                       &cause, error))
            return false;
        double between = clock_seconds();
        if (!solver_run(trial->solver, &trial->tile, trial->cells, &estimate, NULL, error))
            return false;
        kernels[left] = clock_seconds() - between;
        whole[left] = between - start;
    }
    if (!(fabs(value - *(const double *)trial->cells) <= 1e-12))
        return error_set(error, STATUS_FAILED, "qf_solve of %s differs from its kernels", name);
    report_row(caller, phrase("qf_solve, %s", name).text, percentile(whole, calls, 0.5),
               percentile(kernels, calls, 0.5));
    return true;
}

static bool measure_solve(Caller *caller, const char *name, Error *error) {
    static const char *const one_point[] = {"sweep=null", "epsilon=1.2", "amplitude=3",
                                            "solver.precision=double"};
    GalleryScene entry = gallery_scene((size_t)gallery_find(name));
    const Scene *scene = scene_parse(entry.text, entry.size, name,
                                     (Edits){.text = one_point, .count = COUNT_OF(one_point)}, error);
    Trial trial;
    bool done = trial_open_scene(&trial, caller->bench, caller->device, scene, error) &&
                hand_over_scene(caller, scene, error) && time_calls(caller, &trial, name, error);
    trial_close(&trial);
    return done;
}

typedef struct {
    const Caller *caller;
    const double *wanted; // or NULL
    size_t points;
} Sweep;

static bool run_sweep(void *context, Error *error) {
    const Sweep *sweep = context;
    qf_result *result;
    qf_error cause;
    bool done =
        succeeded(qf_run(sweep->caller->evaluator, sweep->caller->scene, &result, &cause), &cause, error);
    for (size_t i = 0; done && sweep->wanted && i < sweep->points; i++)
        if (qf_result_array(result, 0)->data[i] != sweep->wanted[i])
            done = error_set(error, STATUS_FAILED, "qf_run differs from its kernels at point %zu", i);
    qf_result_free(result);
    return done;
}

static bool measure_run(Caller *caller, Error *error) {
    Trial trial;
    double whole, kernels;
    bool done = trial_open(&trial, caller->bench, caller->device, "wide", NULL, error) &&
                hand_over_scene(caller, trial.scene, error) && trial_seconds(&trial, &kernels, error) &&
                run_sweep(&(Sweep){caller, trial.cells, trial.tile.count}, error) &&
                median_seconds(caller->bench, run_sweep, &(Sweep){.caller = caller}, &whole, error);
    if (done)
        report_row(caller, "qf_run, wide", whole, kernels);
    trial_close(&trial);
    return done;
}

static bool run(const Bench *bench, Error *error) {
    static const char *const columns[] = {"call", "us", "us in kernels", "us beyond", "ratio", NULL};
    qf_error cause;
    Caller caller = {bench, device_open_processors(1, error), qf_evaluator_create("cpu", 1, &cause), NULL};
    bool done = caller.device && (caller.evaluator || succeeded(cause.status, &cause, error));
    if (done)
        report_table(bench->report,
                     phrase("The library on %s", device_describe(device_info(caller.device)).text).text,
                     columns);
    done = done && measure_solve(&caller, "latching", error) && measure_solve(&caller, "two-qubits", error) &&
           measure_run(&caller, error);
    qf_scene_free(caller.scene);
    qf_evaluator_free(caller.evaluator);
    device_close(caller.device);
    return done;
}

const BenchSection library_section = {"library", run};
