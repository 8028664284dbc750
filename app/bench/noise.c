// What slow noise costs, on the gallery's flux qubit.
#include <glib.h>
#include <math.h>

#include "app/bench/trial.h"
#include "sim/evaluator/devices.h"
#include "sim/scene/gallery.h"

enum { PLAIN_INTERVALS = 512, PLAIN_SIGMAS = 6 };

typedef struct {
    const char *name, *slow;
} NoiseCase;

static const NoiseCase cases[] = {
    {"none", "bath.slow=[]"},
    {"30 MHz along epsilon", "bath.slow=[{\"parameter\": \"epsilon\", \"sigma\": \"30 MHz\"}]"},
    {"30 MHz along amplitude", "bath.slow=[{\"parameter\": \"amplitude\", \"sigma\": \"30 MHz\"}]"},
};

static const Scene *flux_qubit(const Bench *bench, const char *slow, Error *error) {
    const char *const edits[] = {slow, "sweep.x.points=48", "sweep.y.points=4"};
    GalleryScene entry = gallery_scene((size_t)gallery_find("flux-qubit"));
    return scene_parse(entry.text, entry.size, entry.name,
                       (Edits){.text = edits, .count = bench->quick ? COUNT_OF(edits) : 1}, error);
}

// By the trapezoid rule on an even axis.
static bool plain_mean(const Trial *noisy, NoiseSource source, MapPoint at, double *mean, Error *error) {
    const Plan *plan = noisy->plan;
    double where[BUILT_IN_PARAMETERS] = {[PARAMETER_EPSILON] = axis_value(plan, AXIS_X, at.x),
                                         [PARAMETER_AMPLITUDE] = axis_value(plan, AXIS_Y, at.row)};
    const double centre = where[source.parameter], reach = PLAIN_SIGMAS * plan->parameter[source.sigma];
    const int other = source.parameter == PARAMETER_EPSILON ? PARAMETER_AMPLITUDE : PARAMETER_EPSILON;
    g_autofree char *sweep = g_strdup_printf(
        "sweep={\"x\": {\"parameter\": \"%s\", \"from\": %.17g, \"to\": %.17g, \"points\": %d}}",
        noisy->scene->parameter[source.parameter].name, centre - reach, centre + reach, PLAIN_INTERVALS + 1);
    g_autofree char *held = g_strdup_printf("%s=%.17g", noisy->scene->parameter[other].name, where[other]);
    const char *const edits[] = {"bath.slow=[]", sweep, held, "solver.tolerance=1e-5"};
    const Scene *quiet = scene_edit(noisy->scene, (Edits){.text = edits, .count = COUNT_OF(edits)}, error);
    double value[PLAIN_INTERVALS + 1];
    Trial line;
    bool solved = trial_open_scene(&line, noisy->bench, noisy->device, quiet, error) &&
                  trial_solve_anew(&line, error) &&
                  device_copy(line.device, value, line.cells, sizeof value, error);
    trial_close(&line);
    const double step = 2.0 * PLAIN_SIGMAS / PLAIN_INTERVALS;
    *mean = 0;
    for (int i = 0; solved && i <= PLAIN_INTERVALS; i++)
        *mean += value[i] * exp(-0.5 * pow(i * step - PLAIN_SIGMAS, 2)) * step / sqrt(TWO_PI);
    return solved;
}

// At the first four resonances, in the top row.
static bool check_means(const Trial *trial, NoiseSource source, double *worst, Error *error) {
    const Plan *plan = trial->plan;
    const Axis *x = &plan->axis[AXIS_X];
    *worst = 0;
    for (int photons = 1; photons <= 4; photons++) {
        const double share = photons * plan->parameter[PARAMETER_FREQUENCY] / x->to;
        const MapPoint at = {(uint32_t)round(share * (x->points - 1)), plan_rows(plan) - 1};
        const double *cell = (const double *)trial->cells + (size_t)at.row * x->points + at.x;
        double value, plain;
        if (!device_copy(trial->device, &value, cell, sizeof value, error) ||
            !plain_mean(trial, source, at, &plain, error))
            return false;
        if (!(fabs(value - plain) <= plan->tolerance))
            return error_set(error, STATUS_FAILED,
                             "slow noise gives %.6f at point (%u, %u), and the trapezoid rule %.6f", value,
                             at.x, at.row, plain);
        *worst = fmax(*worst, fabs(value - plain));
    }
    return true;
}

static bool measure_device(const Bench *bench, Device *device, const char *choice, Error *error) {
    (void)choice;
    static const char *const columns[] = {"noise in flux-qubit", "ms", "times", "largest error", NULL};
    report_table(bench->report, phrase("Slow noise on %s", device_describe(device_info(device)).text).text,
                 columns);
    double quiet = NAN;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial trial;
        NoiseSource source;
        double seconds, worst = NAN;
        bool done =
            trial_open_scene(&trial, bench, device, flux_qubit(bench, cases[i].slow, error), error) &&
            median_seconds(bench, trial_solve_anew, &trial, &seconds, error) &&
            (!scene_noise_source(trial.scene, 0, &source) || check_means(&trial, source, &worst, error));
        trial_close(&trial);
        if (!done)
            return false;
        quiet = i == 0 ? seconds : quiet;
        report_text(bench->report, cases[i].name);
        report_number(bench->report, 1e3 * seconds);
        report_number(bench->report, seconds / quiet);
        report_number(bench->report, worst);
    }
    return true;
}

static bool run(const Bench *bench, Error *error) {
    return measure_each_device(bench, measure_device, error);
}

const BenchSection noise_section = {"noise", run};
