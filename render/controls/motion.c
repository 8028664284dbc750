#include "render/controls/motion.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/model/model.h"

enum { SAMPLES_A_PERIOD = 96, FEWEST_SAMPLES = 600, MOST_SAMPLES = 4000 };
// A trace is for the eye.
static const double FINEST_TOLERANCE = 1e-4;

bool scene_has_probe(const Scene *scene) {
    return scene->view.probe_count > 0 || scene->plan->axis_count == 0;
}

double motion_duration(const Motion *motion) {
    return motion->master.column[0][motion->master.samples - 1];
}

double motion_period(const Motion *motion) {
    const Plan *plan = motion->scene->plan;
    return TWO_PI / (plan->energy_scale * plan->parameter[PARAMETER_FREQUENCY]);
}

double trace_value(const Trace *trace, const char *column, double moment) {
    const double *values = trace_column(trace, column);
    double position = CLAMP(moment, 0, 1) * (trace->samples - 1);
    uint32_t before = MIN((uint32_t)position, trace->samples - 2);
    return values[before] + (position - before) * (values[before + 1] - values[before]);
}

void motion_clear(Motion *motion) {
    trace_free(&motion->master);
    trace_free(&motion->mean);
    for (int i = 0; i < SINGLE_TRAJECTORIES; i++) {
        trace_free(&motion->single[i]);
        if (motion->jump_times[i])
            g_array_unref(motion->jump_times[i]);
    }
    scene_release(motion->scene);
}

static void note_jump(void *context, uint32_t trajectory, double time, const char *channel) {
    (void)trajectory, (void)channel;
    GArray *times = context;
    if (times->len < MOST_SAMPLES)
        g_array_append_val(times, time);
}

static void find_levels(Motion *motion) {
    const Plan *plan = motion->scene->plan;
    double span = model_is_periodic(plan) ? motion_period(motion) : motion_duration(motion);
    motion->level_count = model_level_count(plan);
    for (int i = 0; i < LEVEL_SAMPLES; i++) {
        double energies[MAX_LEVELS];
        motion->level_time[i] = span * i / (LEVEL_SAMPLES - 1);
        model_energy_levels(plan, motion->level_time[i], energies);
        for (int level = 0; level < motion->level_count; level++)
            motion->level[level][i] = energies[level];
    }
}

static bool find_traces(Motion *motion, Plan *plan, const Cancel *cancel, Error *error) {
    double periods = plan->uses_time ? plan->parameter[PARAMETER_TIME] / motion_period(motion)
                                     : plan->parameter[PARAMETER_PERIODS];
    uint32_t samples = (uint32_t)CLAMP(periods * SAMPLES_A_PERIOD, FEWEST_SAMPLES, MOST_SAMPLES);
    plan->tolerance = fmax(plan->tolerance, FINEST_TOLERANCE);
    plan->method = METHOD_MASTER;
    if (!trace_compute(plan, &(TraceRequest){.samples = samples}, &motion->master, cancel, error))
        return false;
    if (plan_has_spectra(plan) ||
        (plan->model == MODEL_LEVELS && model_level_count(plan) > MAX_SPARSE_LEVELS))
        return true;
    plan->method = METHOD_JUMPS;
    plan->trajectories = MEAN_TRAJECTORIES;
    for (uint32_t i = 0; i < SINGLE_TRAJECTORIES; i++) {
        motion->jump_times[i] = g_array_new(FALSE, FALSE, sizeof(double));
        TraceRequest one = {samples, i, 1, note_jump, motion->jump_times[i], NULL};
        if (!trace_compute(plan, &one, &motion->single[i], cancel, error))
            return false;
    }
    TraceRequest many = {.samples = samples, .trajectories = MEAN_TRAJECTORIES};
    return trace_compute(plan, &many, &motion->mean, cancel, error);
}

bool motion_find(Motion *motion, const Cancel *cancel, Error *error) {
    Plan *plan = plan_copy(motion->scene->plan);
    if (!plan)
        return error_set(error, STATUS_FAILED, "out of memory");
    bool found = find_traces(motion, plan, cancel, error);
    if (found && plan->model != MODEL_QUBIT)
        find_levels(motion);
    free(plan);
    return found;
}

const char *driven_column(const Motion *motion) {
    return motion->scene->plan->qubit.drive_axis == DRIVE_ALONG_Z ? "epsilon" : "delta";
}

double upper_level(const Motion *motion, double driven) {
    const Plan *plan = motion->scene->plan;
    return hypot(driven, plan->parameter[plan->qubit.drive_axis == DRIVE_ALONG_Z ? PARAMETER_DELTA
                                                                                 : PARAMETER_EPSILON]) /
           2;
}

// The crossing is always in view, so that one sees whether the drive reaches it.
Range crossing_range(const Motion *motion, Bounds swing) {
    double low = fmin(swing.low, 0), high = fmax(swing.high, 0);
    double air = 0.12 * (high - low) + 2 * upper_level(motion, 0);
    return (Range){low - (air > 0 ? air : 1), high + (air > 0 ? air : 1), false};
}

char *energy_label(const Motion *motion, const char *name) {
    const char *unit = unit_name(motion->scene->units, KIND_ENERGY);
    return *unit ? g_strdup_printf("%s (%s)", name, unit) : g_strdup(name);
}
