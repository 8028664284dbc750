#include "render/controls/motion.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/model/model.h"

enum { SAMPLES_A_PERIOD = 96, FEWEST_SAMPLES = 600, MOST_SAMPLES = 4000 };
enum { MOST_QUBIT_SAMPLES = 1 << 16, LONGEST_TRAIL = 2000, MOST_TRIES = 24 };
// Radians of the state's precession from one sample to the next.
static const double SMOOTH_TURN = 0.12, WIDEST_JOINED_TURN = 0.7;
static const double INVISIBLE_DIFFERENCE = 0.003;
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

double motion_playing_seconds(const Motion *motion) {
    const double seconds_a_period = 2.5, shortest = 6, longest = 90;
    const double seconds = seconds_a_period * motion_duration(motion) / motion_period(motion);
    return CLAMP(seconds, shortest, longest);
}

double trace_value(const Trace *trace, const char *column, double moment) {
    const double *values = trace_column(trace, column);
    double position = CLAMP(moment, 0, 1) * (trace->samples - 1);
    uint32_t before = MIN((uint32_t)position, trace->samples - 2);
    return values[before] + (position - before) * (values[before + 1] - values[before]);
}

static double length_of(BlochVector r) {
    return sqrt(r.x * r.x + r.y * r.y + r.z * r.z);
}

BlochVector motion_state(const Motion *motion, const Trace *trace, bool turning, double moment) {
    const double *x = trace_column(trace, "sx"), *y = trace_column(trace, "sy"),
                 *z = trace_column(trace, "sz");
    double position = CLAMP(moment, 0, 1) * (trace->samples - 1), length = 0;
    uint32_t before = MIN((uint32_t)position, trace->samples - 2);
    BlochVector r = {0};
    for (uint32_t i = before; i <= before + 1; i++) {
        double weight = 1 - fabs(position - i), angle = turning ? motion->frame_angle[i] : 0;
        r.x += weight * (x[i] * cos(angle) - y[i] * sin(angle));
        r.y += weight * (x[i] * sin(angle) + y[i] * cos(angle));
        r.z += weight * z[i];
        length += weight * length_of((BlochVector){x[i], y[i], z[i]});
    }
    double stretch = length_of(r) > 0 ? length / length_of(r) : 0;
    return (BlochVector){stretch * r.x, stretch * r.y, stretch * r.z};
}

// The angle through which a qubit would precess in the whole run, at its largest level splitting.
static double fastest_turn(const Motion *motion) {
    const double *epsilon = trace_column(&motion->master, "epsilon"),
                 *delta = trace_column(&motion->master, "delta");
    double squared = 0;
    for (uint32_t i = 0; i < motion->master.samples; i++)
        squared = fmax(squared, epsilon[i] * epsilon[i] + delta[i] * delta[i]);
    return motion->scene->plan->energy_scale * sqrt(squared) * motion_duration(motion);
}

uint32_t motion_trail_samples(const Motion *motion) {
    double steps = motion->master.samples - 1, duration = motion_duration(motion);
    if (!(duration > 0) || fastest_turn(motion) > WIDEST_JOINED_TURN * steps)
        return 0;
    return (uint32_t)fmin(fmin(motion_period(motion) / duration, 1) * steps, LONGEST_TRAIL);
}

// The angle is nωt + ∫(ε(t) − ε) dt for the nearest resonance ε = nω. A drive along x turns once a period.
static void find_frame(Motion *motion) {
    const Plan *plan = motion->scene->plan;
    const double *time = motion->master.column[0], *epsilon = trace_column(&motion->master, "epsilon");
    const double bias = plan->parameter[PARAMETER_EPSILON], frequency = plan->parameter[PARAMETER_FREQUENCY];
    const double photons =
        plan->qubit.drive_axis == DRIVE_ALONG_Z ? round(bias / frequency) : copysign(1, bias);
    double *angle = motion->frame_angle = g_new0(double, motion->master.samples);
    for (uint32_t i = 1; i < motion->master.samples; i++)
        angle[i] = angle[i - 1] + plan->energy_scale * (time[i] - time[i - 1]) *
                                      (photons * frequency + (epsilon[i - 1] + epsilon[i]) / 2 - bias);
}

static void drop_trajectories(Motion *motion) {
    trace_free(&motion->mean);
    motion->mean = (Trace){0};
    for (int i = 0; i < SINGLE_TRAJECTORIES; i++) {
        trace_free(&motion->single[i]);
        motion->single[i] = (Trace){0};
        g_clear_pointer(&motion->jump_times[i], g_array_unref);
    }
}

void motion_clear(Motion *motion) {
    trace_free(&motion->master);
    drop_trajectories(motion);
    g_free(motion->frame_angle);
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

static bool find_master(Motion *motion, const Plan *plan, uint32_t samples, const Cancel *cancel,
                        Error *error) {
    if (!trace_compute(plan, &(TraceRequest){.samples = samples}, &motion->master, cancel, error))
        return false;
    double wanted =
        plan->model == MODEL_QUBIT ? fmin(fastest_turn(motion) / SMOOTH_TURN, MOST_QUBIT_SAMPLES) : 0;
    if (wanted <= samples)
        return true;
    trace_free(&motion->master);
    motion->master = (Trace){0};
    return trace_compute(plan, &(TraceRequest){.samples = (uint32_t)wanted}, &motion->master, cancel, error);
}

static bool hides_under_master(const Motion *motion, int single) {
    const Trace *trace = &motion->single[single];
    for (int c = 1; c < trace->columns; c++)
        for (uint32_t i = 0; i < trace->samples; i++)
            if (fabs(trace->column[c][i] - motion->master.column[c][i]) > INVISIBLE_DIFFERENCE)
                return false;
    return motion->jump_times[single]->len == 0;
}

static bool find_single(Motion *motion, const Plan *plan, int single, uint32_t trajectory,
                        const Cancel *cancel, Error *error) {
    trace_free(&motion->single[single]);
    motion->single[single] = (Trace){0};
    g_clear_pointer(&motion->jump_times[single], g_array_unref);
    motion->jump_times[single] = g_array_new(FALSE, FALSE, sizeof(double));
    TraceRequest one = {motion->master.samples, trajectory, 1, note_jump, motion->jump_times[single], NULL};
    return trace_compute(plan, &one, &motion->single[single], cancel, error);
}

static bool find_traces(Motion *motion, Plan *plan, const Cancel *cancel, Error *error) {
    double periods = plan->uses_time ? plan->parameter[PARAMETER_TIME] / motion_period(motion)
                                     : plan->parameter[PARAMETER_PERIODS];
    uint32_t samples = (uint32_t)CLAMP(periods * SAMPLES_A_PERIOD, FEWEST_SAMPLES, MOST_SAMPLES);
    plan->tolerance = fmax(plan->tolerance, FINEST_TOLERANCE);
    plan->method = METHOD_MASTER;
    if (!find_master(motion, plan, samples, cancel, error))
        return false;
    if (plan_has_spectra(plan) ||
        (plan->model == MODEL_LEVELS && model_level_count(plan) > MAX_SPARSE_LEVELS))
        return true;
    plan->method = METHOD_JUMPS;
    plan->trajectories = MEAN_TRAJECTORIES;
    if (!find_single(motion, plan, 0, 0, cancel, error) || !find_single(motion, plan, 1, 1, cancel, error))
        return false;
    if (hides_under_master(motion, 0) && hides_under_master(motion, 1))
        return drop_trajectories(motion), true;
    // Two that never jump would be one curve.
    for (uint32_t next = 2; next < MOST_TRIES && !motion->jump_times[0]->len && !motion->jump_times[1]->len;
         next++)
        if (!find_single(motion, plan, 1, next, cancel, error))
            return false;
    TraceRequest many = {.samples = samples, .trajectories = MEAN_TRAJECTORIES};
    return trace_compute(plan, &many, &motion->mean, cancel, error);
}

bool motion_find(Motion *motion, const Cancel *cancel, Error *error) {
    Plan *plan = plan_copy(motion->scene->plan);
    if (!plan)
        return error_set(error, STATUS_FAILED, "out of memory");
    bool found = find_traces(motion, plan, cancel, error);
    if (found)
        (plan->model == MODEL_QUBIT ? find_frame : find_levels)(motion);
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
    return *unit ? g_strdup_printf("%s/$h$ (%s)", name, unit) : g_strdup(name);
}
