#include "app/window/state/knob.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/window/state/changes.h"
#include "kernels/sweep.h"
#include "render/figure/tex.h"
#include "sim/scene/quantity.h"

static const double SLIDER_STEPS = 400; // at least

void parameter_label(const ParameterInfo *parameter, char *label, size_t size) {
    g_autoptr(GString) formula = g_string_new(parameter->symbol);
    g_string_replace(formula, "_1", "₁", 0);
    g_string_replace(formula, "_2", "₂", 0);
    g_string_replace(formula, "_\\varphi", "ᵩ", 0);
    g_autofree char *symbol = tex_to_plain(formula->str);
    snprintf(label, size, "%s%s%s", parameter->title ? parameter->title : parameter->name, *symbol ? " " : "",
             symbol);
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

// From the scene as it was opened, so that the travel holds still while the slider moves.
Range parameter_travel(const Document *document, int parameter) {
    const ParameterInfo *info = &document->scene->parameter[parameter];
    const Scene *scene = document->original;
    for (const Control *control = scene->control; control < scene->control + scene->control_count; control++)
        if (strcmp(control->path, info->name) == 0)
            return (Range){control->from, control->to, control->logarithmic};
    int index = scene_find_parameter(scene, info->name), axis = scene_axis_of(scene, index);
    if (axis >= 0 && scene->plan->axis[axis].from != scene->plan->axis[axis].to) {
        const Axis *swept = &scene->plan->axis[axis];
        return (Range){swept->from, swept->to, swept->logarithmic};
    }
    Extremes derived =
        index >= 0 && scene_formula(scene, index) ? parameter_extremes(scene->plan, index) : (Extremes){0};
    if (derived.least < derived.greatest)
        return (Range){derived.least, derived.greatest, false};
    if (info->kind == KIND_ANGLE)
        return (Range){0, TWO_PI, false};
    double value = index >= 0 ? scene->plan->parameter[index] : 0;
    bool given = value != 0 && isfinite(value);
    double reach = round_up(given ? 3 * fabs(value) : typical_size(scene->plan, info->kind));
    if (info->above_minimum)
        return (Range){reach / 50, reach, true};
    bool two_sided = info->minimum < 0 && (value < 0 || parameter == PARAMETER_EPSILON);
    return (Range){two_sided ? -reach : 0, reach, false};
}

Knob knob_of_parameter(const Document *document, int parameter, uint32_t frame) {
    const Scene *scene = document->scene;
    const ParameterInfo *info = &scene->parameter[parameter];
    Knob knob = {.unit = unit_name(scene->units, info->kind),
                 .help = info->help,
                 .range = parameter_travel(document, parameter),
                 .value = scene->plan->parameter[parameter],
                 .axis = scene_axis_of(scene, parameter)};
    g_strlcpy(knob.path, info->name, sizeof knob.path);
    parameter_label(info, knob.label, sizeof knob.label);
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

bool knob_of_control(const Document *document, const Control *control, uint32_t frame, Knob *knob) {
    Range range = {control->from, control->to, control->logarithmic};
    const char *name =
        control->path + (g_str_has_prefix(control->path, "parameters.") ? strlen("parameters.") : 0);
    int parameter = scene_find_parameter(document->scene, name);
    *knob = parameter >= 0 ? knob_of_parameter(document, parameter, frame)
                           : knob_of_setting(document->scene, name, name, range, NULL);
    if (knob->axis < 0)
        knob->range = range;
    if (control->label && *control->label && strcmp(control->label, control->path) != 0) {
        g_autofree char *label = tex_to_plain(control->label);
        g_strlcpy(knob->label, label, sizeof knob->label);
    }
    return parameter >= 0 || !isnan(knob->value);
}

HandyUnit knob_handy_unit(const Knob *knob) {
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

double knob_value_at(const Knob *knob, double fraction) {
    if (fraction <= 0 || fraction >= 1)
        return fraction <= 0 ? knob->range.from : knob->range.to;
    double value = range_value(knob->range, fraction);
    double step = fabs(range_value(knob->range, fraction + 1 / SLIDER_STEPS) - value);
    return knob->whole ? round(value) : round_to_decade(value, step);
}
