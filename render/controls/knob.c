#include "render/controls/knob.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "kernels/sweep.h"
#include "kernels/traits.h"
#include "render/controls/changes.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"
#include "sim/scene/quantity.h"

static const double SLIDER_STEPS = 400; // at least
static const char *const TRAJECTORIES = "solver.trajectories";

void parameter_label(const Scene *scene, int parameter, char *label, size_t size) {
    const char *title = scene->parameter[parameter].title;
    g_autofree char *rest =
        title ? label_of_slider_symbol(scene, parameter) : label_of_added_parameter(scene, parameter);
    g_autofree char *plain = tex_to_plain(rest);
    snprintf(label, size, "%s%s%s", title ? title : "", title ? " " : "", plain);
}

// The next of 1, 2, 5, 10...
static double round_up(double value) {
    double decade = pow(10, floor(log10(value))), lead = value / decade;
    return decade * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static double typical_size(const Plan *plan, Kind kind) {
    double frequency = plan->parameter[PARAMETER_FREQUENCY];
    switch (kind) {
    case KIND_ENERGY: return 5 * frequency;
    case KIND_RATE: return 0.2 * frequency * plan->energy_scale;
    case KIND_TIME: return 20 * TWO_PI / (frequency * plan->energy_scale);
    default: return 1;
    }
}

Range parameter_travel(const Scene *scene, const Scene *original, int parameter) {
    const ParameterInfo *info = &scene->parameter[parameter];
    const Scene *giver = scene_find_parameter(original, info->name) >= 0 ? original : scene; // it may be new
    for (const Control *control = giver->control; control < giver->control + giver->control_count; control++)
        if (strcmp(control->path, info->name) == 0)
            return (Range){control->from, control->to, control->logarithmic};
    int index = scene_find_parameter(original, info->name), axis = scene_axis_of(original, index);
    if (axis >= 0 && original->plan->axis[axis].from != original->plan->axis[axis].to) {
        const Axis *swept = &original->plan->axis[axis];
        return (Range){swept->from, swept->to, swept->logarithmic};
    }
    Extremes derived = index >= 0 && scene_formula(original, index)
                           ? parameter_extremes(original->plan, index)
                           : (Extremes){0};
    if (derived.least < derived.greatest)
        return (Range){derived.least, derived.greatest, false};
    if (info->kind == KIND_ANGLE)
        return (Range){0, TWO_PI, false};
    double value = index >= 0 ? original->plan->parameter[index] : 0;
    bool given = value != 0 && isfinite(value);
    double reach = round_up(given ? 3 * fabs(value) : typical_size(original->plan, info->kind));
    if (info->above_minimum)
        return (Range){reach / 50, reach, true};
    bool two_sided = info->minimum < 0 && (value < 0 || parameter == PARAMETER_EPSILON);
    return (Range){two_sided ? -reach : 0, reach, false};
}

Knob knob_of_parameter(const Scene *scene, const Scene *original, int parameter, uint32_t frame) {
    const ParameterInfo *info = &scene->parameter[parameter];
    Knob knob = {.unit = unit_name(scene->units, info->kind),
                 .help = info->help,
                 .range = parameter_travel(scene, original, parameter),
                 .value = scene->plan->parameter[parameter],
                 .axis = scene_axis_of(scene, parameter)};
    g_strlcpy(knob.path, info->name, sizeof knob.path);
    parameter_label(scene, parameter, knob.label, sizeof knob.label);
    if (knob.axis >= 0) {
        const Axis *axis = &scene->plan->axis[knob.axis];
        knob.range = (Range){axis->from, axis->to, axis->logarithmic};
        knob.value = knob.axis == AXIS_Z ? axis_value(scene->plan, AXIS_Z, MIN(frame, axis->points - 1))
                     : knob.axis < scene->view.probe_count ? scene->view.probe[knob.axis]
                                                           : (double)NAN;
    }
    return knob;
}

Knob knob_of_setting(const Scene *scene, const char *path, const char *label, Range range, const char *help) {
    Knob knob = {.unit = "", .help = help, .range = range, .value = NAN, .axis = -1};
    g_strlcpy(knob.path, path, sizeof knob.path);
    g_strlcpy(knob.label, label, sizeof knob.label);
    scene_number(scene, path, &knob.value);
    static const char *const whole[] = {".trajectories", ".seed", ".harmonic", ".points"};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        knob.whole |= g_str_has_suffix(path, whole[i]);
    return knob;
}

// A few times the σ that the scene was opened with, or a twentieth of the parameter's own travel. The noise
// must keep the parameter in its range.
Range noise_travel(const Scene *scene, const Scene *original, int parameter) {
    const ParameterInfo *info = &scene->parameter[parameter];
    const int index = scene_find_parameter(original, info->name);
    const Range own = parameter_travel(scene, original, parameter);
    double reach = round_up(fabs(own.to - own.from) / 20);
    NoiseSource source;
    for (int k = 0; scene_noise_source(original, k, &source); k++)
        if (source.parameter == index && original->plan->parameter[source.sigma] > 0)
            reach = round_up(3 * original->plan->parameter[source.sigma]);
    const double room =
        (parameter_extremes(scene->plan, parameter).least - info->minimum) / (GUARANTEED_SIGMAS + 0.5);
    return (Range){0, room > 0 && room < reach ? round_to_decade(room, room / 10) : reach, false};
}

bool knob_of_noise(const Scene *scene, const Scene *original, int index, Knob *knob) {
    NoiseSource source;
    if (!scene_noise_source(scene, index, &source) || scene_formula(scene, source.sigma))
        return false;
    g_autofree char *path = g_strdup_printf("bath.slow.%d.sigma", index);
    g_autofree char *name = source.parameter < BUILT_IN_PARAMETERS
                                ? label_of_slider_symbol(scene, source.parameter)
                                : label_of_added_parameter(scene, source.parameter);
    g_autofree char *plain = tex_to_plain(name), *label = g_strconcat("Noise σ in ", plain, NULL);
    *knob = knob_of_setting(scene, path, label, noise_travel(scene, original, source.parameter),
                            "The standard deviation of an offset that is constant during a run");
    knob->unit = unit_name(scene->units, scene->parameter[source.sigma].kind);
    return true;
}

static bool is_same_noise(const Scene *scene, const Scene *original, int index) {
    NoiseSource is, was;
    return scene_noise_source(scene, index, &is) && scene_noise_source(original, index, &was) &&
           strcmp(scene->parameter[is.parameter].name, original->parameter[was.parameter].name) == 0;
}

// False where the scene now has no such number, or the label and the travel were for another noise.
static bool knob_of_control(const Scene *scene, const Scene *original, const Control *control, uint32_t frame,
                            Knob *knob) {
    Range range = {control->from, control->to, control->logarithmic};
    const char *name =
        control->path + (g_str_has_prefix(control->path, "parameters.") ? strlen("parameters.") : 0);
    int parameter = scene_find_parameter(scene, name);
    *knob = parameter >= 0 ? knob_of_parameter(scene, original, parameter, frame)
                           : knob_of_setting(scene, name, name, range, NULL);
    Knob sigma;
    for (int k = 0; k < MAX_NOISE_SOURCES; k++)
        if (knob_of_noise(scene, original, k, &sigma) && strcmp(sigma.path, name) == 0) {
            if (!is_same_noise(scene, original, k))
                return false;
            *knob = sigma;
        }
    if (knob->axis < 0)
        knob->range = range;
    if (control->label && *control->label && strcmp(control->label, control->path) != 0) {
        g_autofree char *label = tex_to_plain(control->label);
        g_strlcpy(knob->label, label, sizeof knob->label);
    }
    return parameter >= 0 || !isnan(knob->value);
}

static void add_knob(Knobs *knobs, const Scene *scene, Knob knob) {
    if (strcmp(knob.path, TRAJECTORIES) == 0 && !plan_samples(scene->plan))
        return;
    for (int i = 0; i < knobs->count; i++)
        if (strcmp(knobs->knob[i].path, knob.path) == 0)
            return;
    knobs->knob[knobs->count++] = knob;
}

// The scene's own parameters, and then the others, the most used first.
static int parameter_in_place(const Scene *scene, int place) {
    static const int order[BUILT_IN_PARAMETERS] = {
        PARAMETER_DELTA,       PARAMETER_EPSILON, PARAMETER_AMPLITUDE, PARAMETER_FREQUENCY,
        PARAMETER_RELAXATION,  PARAMETER_T1,      PARAMETER_DEPHASING, PARAMETER_T2,
        PARAMETER_TEMPERATURE, PARAMETER_PERIODS, PARAMETER_TIME,      PARAMETER_PHASE,
        PARAMETER_AMPLITUDE2,  PARAMETER_PHASE2};
    int own = scene->parameter_count - BUILT_IN_PARAMETERS;
    return place < own ? BUILT_IN_PARAMETERS + place : order[place - own];
}

void list_knobs(const Scene *scene, const Scene *original, uint32_t frame, Knobs *knobs) {
    knobs->count = 0;
    for (int i = 0; i < scene->control_count; i++) {
        Knob knob;
        if (knob_of_control(scene, original, &scene->control[i], frame, &knob))
            add_knob(knobs, scene, knob);
    }
    knobs->controls = knobs->count;
    add_knob(knobs, scene,
             knob_of_setting(scene, TRAJECTORIES, "Trajectories", (Range){1, 100000, true},
                             "The number of trajectories averaged at each point"));
    Knob sigma;
    for (int k = 0; k < MAX_NOISE_SOURCES; k++)
        if (knob_of_noise(scene, original, k, &sigma))
            add_knob(knobs, scene, sigma);
    for (int swept = 0; swept < 2; swept++)
        for (int i = 0; i < scene->parameter_count; i++) {
            int parameter = parameter_in_place(scene, i);
            int axis = scene_axis_of(scene, parameter);
            if (swept
                    ? axis == AXIS_X || axis == AXIS_Y
                    : axis < 0 && scene_uses_parameter(scene, parameter) && !scene_formula(scene, parameter))
                add_knob(knobs, scene, knob_of_parameter(scene, original, parameter, frame));
        }
}

typedef struct {
    const char *name;
    double size; // in the scene's own unit
} HandyUnit;

static HandyUnit handy_unit(const Knob *knob) {
    enum { STEPS = 3 };
    static const struct {
        const char *own, *path, *step[STEPS]; // largest first
    } ladders[] = {{"GHz", "temperature", {"K", "mK"}},
                   {"GHz", NULL, {"GHz", "MHz", "kHz"}},
                   {"ns", NULL, {"ms", "µs", "ns"}},
                   {"1/ns", NULL, {"/ns", "/µs", "/ms"}}};
    HandyUnit unit = {knob->unit, 1};
    for (size_t i = 0; i < COUNT_OF(ladders) && knob->value != 0; i++) {
        if (strcmp(knob->unit, ladders[i].own) != 0 ||
            (ladders[i].path && strcmp(knob->path, ladders[i].path) != 0))
            continue;
        for (const char *const *step = ladders[i].step; step < ladders[i].step + STEPS && *step; step++) {
            g_autofree char *one = g_strconcat("1 ", *step, NULL);
            Error error;
            if (quantity_parse(one, UNITS_GHZ, quantity_kind(one), &unit.size, &error))
                unit.name = *step;
            if (fabs(knob->value) >= unit.size)
                break;
        }
        break;
    }
    return unit;
}

KnobText knob_text(const Knob *knob) {
    KnobText text = {"swept", ""};
    if (isnan(knob->value))
        return text;
    HandyUnit unit = handy_unit(knob);
    double value = knob->value / unit.size;
    bool large = fabs(value) >= 1000 && fabs(value) < 1e10;
    snprintf(text.shown, sizeof text.shown, large ? "%.0f%s%s" : "%.4g%s%s", value, *unit.name ? " " : "",
             unit.name);
    snprintf(text.precise, sizeof text.precise, unit.size == 1 ? "%.12g" : "%.12g %s", value, unit.name);
    return text;
}

char *knob_typed_value(const Knob *knob, const char *typed) {
    HandyUnit unit = handy_unit(knob);
    double number;
    return unit.size != 1 && number_parse(typed, &number) ? g_strconcat(typed, " ", unit.name, NULL)
                                                          : g_strdup(typed);
}

// The scene's reader knows the units, and takes a swept parameter as it does for a trace.
bool knob_read_swept(const Knob *knob, const Scene *scene, const char *text, double *value, Error *error) {
    g_autofree char *edit = g_strconcat(knob->path, "=", text, NULL);
    const Scene *typed = scene_edit(scene, (Edits){(const char *[]){edit}, 1, .may_set_swept = true}, error);
    if (!typed)
        return false;
    *value = typed->plan->parameter[scene_find_parameter(typed, knob->path)];
    scene_release(typed);
    return true;
}

double knob_value_at(const Knob *knob, double fraction) {
    if (fraction <= 0 || fraction >= 1)
        return fraction <= 0 ? knob->range.from : knob->range.to;
    double value = range_value(knob->range, fraction);
    double step = fabs(range_value(knob->range, fraction + 1 / SLIDER_STEPS) - value);
    return knob->whole ? round(value) : round_to_decade(value, step);
}
