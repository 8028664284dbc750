// What other drives, baths, axes and sizes cost, beside the two benchmark scenes as they are.
#include <glib.h>
#include <math.h>

#include "app/bench/trial.h"
#include "kernels/baseline/baseline.h"
#include "sim/evaluator/devices.h"

// Processors take one point in the square of this.
enum { WIDE_STEP = 8, CLASSIC_STEP = 5 };

typedef struct {
    const char *name;
    const char *edits[5];
} Variant;

#define AXIS(name, parameter, from, to)                                                                      \
    "sweep." name ".parameter=" parameter, "sweep." name ".from=" from, "sweep." name ".to=" to

static const Variant variants[] = {
    {"as it is", {NULL}},
    {"triangle", {"drive.shape=triangle"}},
    {"square", {"drive.shape=square"}},
    {"five samples", {"drive.shape=samples", "drive.samples=[0, 1, 0.2, -0.4, -1]"}},
    {"second tone", {"amplitude2=1", "phase2=1"}},
    {"transverse drive", {"drive.axis=x"}},
    {"warm bath", {"temperature=1"}},
    {"static bath", {"bath.basis=static"}},
    {"two bases", {"bath.basis=static", "bath.dephasing_basis=fixed"}},
    {"instantaneous bath", {"bath.basis=instantaneous"}},
    {"sx observed", {"measure.observable=sx"}},
    {"frequency axis", {AXIS("x", "frequency", "1", "2")}},
    {"phase axis", {AXIS("x", "phase", "0", "6")}},
    {"periods axis", {AXIS("x", "periods", "5", "15")}},
    {"dephasing axis", {AXIS("x", "dephasing", "0.02", "0.1")}},
};

typedef struct {
    double seconds;
    double a_step; // with each point integrated by itself; for the master equation
} Timing;

static bool time_variant(const Bench *bench, Device *device, const char *scene, const char *const *edits,
                         Timing *timing, Error *error) {
    Trial trial;
    bool done = trial_open(&trial, bench, device, scene, edits, error);
    if (done) {
        bool jumps = plan_samples(trial.plan);
        if (device_info(device)->gpu == HOST_MEMORY)
            trial.tile = trial_sample(&trial, jumps ? CLASSIC_STEP : WIDE_STEP);
        timing->a_step = 0;
        done = trial_seconds(&trial, &timing->seconds, error) &&
               (jumps || trial_seconds_point_by_point(&trial, &timing->a_step, error));
        timing->a_step /= baseline_steps(trial.plan);
    }
    trial_close(&trial);
    return done;
}

static bool measure_variants(const Bench *bench, Device *device, const char *description, Error *error) {
    static const char *const columns[] = {"variant", "wide, times", "a step, times", "classic, times", NULL};
    g_autofree char *title = g_strdup_printf("Variants on %s", description);
    report_table(bench->report, title, columns);
    Timing plain_wide = {1, 1}, plain_classic = {1, 1};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        Timing wide, classic;
        if (!time_variant(bench, device, "wide", variants[i].edits, &wide, error) ||
            !time_variant(bench, device, "classic", variants[i].edits, &classic, error))
            return false;
        if (i == 0)
            plain_wide = wide, plain_classic = classic;
        report_text(bench->report, variants[i].name);
        report_number(bench->report, wide.seconds / plain_wide.seconds);
        report_number(bench->report, wide.a_step / plain_wide.a_step);
        report_number(bench->report, classic.seconds / plain_classic.seconds);
    }
    return true;
}

static bool measure_sizes(const Bench *bench, Device *device, const char *description, Error *error) {
    static const char *const columns[] = {"scene", "ten times the", "time, times", NULL};
    static const struct {
        const char *scene, *what, *edit[2];
    } sizes[] = {
        {"wide", "points", {"sweep.y.points=20480"}},
        {"classic", "points", {"sweep.y.points=1000"}},
        {"classic", "trajectories", {"solver.trajectories=50000"}},
    };
    g_autofree char *title = g_strdup_printf("Sizes on %s", description);
    report_table(bench->report, title, columns);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Timing small, large;
        if (!time_variant(bench, device, sizes[i].scene, NULL, &small, error) ||
            !time_variant(bench, device, sizes[i].scene, sizes[i].edit, &large, error))
            return false;
        report_text(bench->report, sizes[i].scene);
        report_text(bench->report, sizes[i].what);
        report_number(bench->report, bench->quick ? (double)NAN : large.seconds / small.seconds);
    }
    return true;
}

static bool measure_device(const Bench *bench, Device *device, const char *choice, Error *error) {
    (void)choice;
    Phrase description = device_describe(device_info(device));
    return measure_variants(bench, device, description.text, error) &&
           measure_sizes(bench, device, description.text, error);
}

static bool run(const Bench *bench, Error *error) {
    return measure_each_device(bench, measure_device, error);
}

const BenchSection variant_section = {"variants", run};
