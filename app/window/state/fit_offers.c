#include "app/window/state/fit_offers.h"

#include <math.h>
#include <string.h>

#include "app/window/state/axis_meaning.h"
#include "kernels/sweep.h"
#include "sim/expression/expression.h"
#include "sim/scene/parameters.h"

static const char *const SPREAD = "spread"; // the σ of the slow noise that is offered

const FreeParameter *free_range(const Scene *scene, int parameter) {
    for (int i = 0; i < scene->fit.free_count; i++)
        if (scene->fit.free[i].parameter == parameter)
            return &scene->fit.free[i];
    return NULL;
}

// Outwards, to 1, 2 or 5 times a power of ten.
static Range round_span(double least, double greatest) {
    static const double leads[] = {1, 2, 5, 10};
    double low = pow(10, floor(log10(least))), high = pow(10, floor(log10(greatest)));
    int below = 2, above = 0;
    while (below > 0 && leads[below] * low > 1.001 * least)
        below--;
    while (above < 3 && leads[above] * high < 0.999 * greatest)
        above++;
    return (Range){round_to_decade(leads[below] * low, low), round_to_decade(leads[above] * high, high),
                   true};
}

// The axis that sets a parameter, or -1.
static int axis_setting(const Scene *scene, int parameter) {
    for (int axis = AXIS_X; axis < scene->plan->axis_count; axis++)
        if (parameter_set_by(scene, axis) == parameter)
            return axis;
    return -1;
}

static bool is_pulsed(const Scene *scene) {
    return axis_setting(scene, PARAMETER_TIME) >= 0;
}

// The energies that the data can tell: round the drive's, or from half a cycle in the longest pulse to half a
// cycle between two lengths.
static Range visible_energies(const Scene *scene) {
    const Plan *plan = scene->plan;
    int timed = axis_setting(scene, PARAMETER_TIME);
    double longest = timed < 0 ? 0 : parameter_extremes(plan, PARAMETER_TIME).greatest;
    if (longest > 0) {
        double slowest = TWO_PI / (2 * longest * plan->energy_scale);
        return (Range){slowest, slowest * MAX(plan->axis[timed].points, 4), true};
    }
    double frequency = parameter_extremes(plan, PARAMETER_FREQUENCY).greatest;
    return (Range){frequency / 30, frequency, true};
}

// What a parameter may reach over a whole axis: for ε and A, from one fringe to some dozens.
static Range reach_over_axis(const Scene *scene, int parameter) {
    if (parameter == PARAMETER_TIME || parameter == PARAMETER_FREQUENCY) // which set the scale of the rest
        return parameter == PARAMETER_TIME ? (Range){10, 1000, true} : (Range){1, 50, true};
    if (scene->parameter[parameter].kind != KIND_ENERGY)
        return (Range){0.1, 10, true};
    Range energies = visible_energies(scene);
    if (is_pulsed(scene))
        return (Range){2 * energies.from, 8 * energies.to, true};
    if (axis_setting(scene, PARAMETER_FREQUENCY) >= 0)
        return (Range){energies.to / 10, 10 * energies.to, true};
    return (Range){energies.to * (parameter == PARAMETER_EPSILON ? 2 : 1), 20 * energies.to, true};
}

static bool range_in_conversion(const Scene *scene, int axis, const char *name, Range *range) {
    AxisMeaning meaning = axis_meaning(scene, axis);
    const GridAxis *measured = &scene->data->grid.axis[axis];
    double first = measured->at[0], last = measured->at[measured->points - 1], span = last - first;
    bool is_centred = parameter_is_centred(meaning.parameter);
    if (span > 0 && strcmp(name, meaning.zero) == 0) {
        double from = is_centred ? first : fmin(first, 0) - span / 10;
        *range = (Range){round_to_decade(from, span / 100),
                         is_centred ? round_to_decade(last, span / 100) : first, false};
        return true;
    }
    double size = meaning.conversion == CONVERSION_DBM ? pow(10, last / 20)
                  : is_centred                         ? span
                                                       : last - fmin(first, 0);
    if (strcmp(name, meaning.slope) != 0 || !isnormal(size))
        return false;
    Range reach = reach_over_axis(scene, meaning.parameter);
    *range = round_span(reach.from / size, reach.to / size);
    return true;
}

bool range_from_data(const Scene *scene, int parameter, Range *range) {
    if (!scene->data)
        return false;
    const char *name = scene->parameter[parameter].name;
    for (int axis = AXIS_X; axis < scene->plan->axis_count; axis++)
        if (range_in_conversion(scene, axis, name, range))
            return true;
    Range energies = visible_energies(scene);
    double longest = TWO_PI / (energies.from * scene->plan->energy_scale);
    double shortest = is_pulsed(scene) ? longest / 10 : longest / 50;
    switch (parameter) {
    case PARAMETER_DELTA:
    case PARAMETER_AMPLITUDE:
    case PARAMETER_TEMPERATURE: *range = round_span(energies.from, energies.to); return true;
    case PARAMETER_T2: *range = round_span(shortest, 2 * longest); return true;
    case PARAMETER_T1: *range = round_span(4 * shortest, 200 * longest); return true;
    case PARAMETER_DEPHASING: *range = round_span(0.5 / longest, 1 / shortest); return true;
    case PARAMETER_RELAXATION: *range = round_span(0.005 / longest, 0.25 / shortest); return true;
    default: *range = round_span(energies.from / 2, energies.to / 3); return strcmp(name, SPREAD) == 0;
    }
}

Range offered_range(const Scene *scene, int parameter) {
    Range range;
    double value = scene->plan->parameter[parameter];
    if (range_from_data(scene, parameter, &range))
        return range;
    if (value > 0 && scene->parameter[parameter].kind != KIND_ANGLE)
        return round_span(value / 3, 3 * value);
    return parameter_travel(scene, scene, parameter);
}

void suit_knobs_to_data(const Scene *scene, Knobs *knobs) {
    for (Knob *knob = knobs->knob + knobs->controls; scene->data && knob < knobs->knob + knobs->count;
         knob++) {
        int parameter = scene_find_parameter(scene, knob->path);
        const FreeParameter *freed = free_range(scene, parameter);
        Range range;
        if (freed)
            knob->range = (Range){freed->least, freed->greatest, freed->logarithmic};
        else if (parameter >= BUILT_IN_PARAMETERS && knob->axis < 0 &&
                 range_from_data(scene, parameter, &range))
            knob->range = range;
    }
}

static void change_free_list(Changes *changes, const Scene *scene, const FitSettings *fit) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (const FreeParameter *item = fit->free; item < fit->free + fit->free_count; item++)
        g_string_append_printf(list,
                               "%s{\"parameter\": \"%s\", \"from\": %.17g, \"to\": %.17g, \"scale\": \"%s\"}",
                               list->len ? ", " : "", scene->parameter[item->parameter].name, item->least,
                               item->greatest, item->logarithmic ? "log" : "linear");
    changes_add(changes, "fit.free=[%s]", list->str);
}

static void set_free(FitSettings *fit, int parameter, const Range *range) {
    int i = 0;
    while (i < fit->free_count && fit->free[i].parameter != parameter &&
           fit->free[i].parameter != parameter_partner(parameter))
        i++;
    if (range && i < MAX_FREE_PARAMETERS) {
        fit->free[i] = (FreeParameter){parameter, range->from, range->to, range->logarithmic};
        fit->free_count = MAX(fit->free_count, i + 1);
    } else if (!range && i < fit->free_count) {
        memmove(&fit->free[i], &fit->free[i + 1], (size_t)(--fit->free_count - i) * sizeof *fit->free);
    }
}

void change_free(Changes *changes, const Scene *scene, int parameter, const Range *range) {
    FitSettings fit = scene->fit;
    set_free(&fit, parameter, range);
    change_free_list(changes, scene, &fit);
}

void change_forget(Changes *changes, const Scene *scene, uint64_t parameters) {
    FitSettings fit = scene->fit;
    FOR_EACH_PARAMETER(p, parameters) {
        set_free(&fit, p, NULL);
    }
    change_free_list(changes, scene, &fit);
    for (int i = scene->control_count; i-- > 0;) {
        int parameter = scene_find_parameter(scene, scene->control[i].path);
        if (parameter >= 0 && parameters & parameter_bit(parameter))
            changes_add(changes, "controls.%d=null", i);
    }
}

void change_background(Changes *changes, const Scene *scene, unsigned background) {
    const char *const *names = scene_keywords(scene, "fit.background");
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; names[i]; i++)
        if (background & 1u << i)
            g_string_append_printf(list, "%s\"%s\"", list->len ? ", " : "", names[i]);
    changes_add(changes, "fit.background=[%s]", list->str);
}

static double middle_of_range(Range range) {
    double middle = range_value(range, 0.5);
    return round_to_decade(middle, fabs(range_value(range, 0.55) - middle));
}

static bool is_given(const Scene *scene, int parameter) {
    int partner = parameter_partner(parameter);
    return axis_setting(scene, parameter) < 0 && !scene_formula(scene, parameter) &&
           (partner < 0 || (axis_setting(scene, partner) < 0 && !scene_formula(scene, partner)));
}

static void start_at_offer(Changes *changes, const Scene *scene, FitSettings *fit, int parameter) {
    Range range = offered_range(scene, parameter);
    if (!is_given(scene, parameter))
        return;
    double value = middle_of_range(range), t1 = scene->plan->parameter[PARAMETER_T1];
    if (parameter == PARAMETER_T2 && scene_uses_parameter(scene, PARAMETER_T1) && value > 2 * t1)
        changes_add(changes, "t1=%.17g", range.to);
    changes_add(changes, "parameters.%s=%.17g", scene->parameter[parameter].name, value);
    set_free(fit, parameter, &range);
}

// A pulse starts undamped and undriven. An endless drive needs damping to have a steady state.
static void offer_regime(Changes *changes, const Scene *scene, FitSettings *fit) {
    bool pulsed = is_pulsed(scene);
    change_keyword(changes, scene, "measure.mode", pulsed ? "final" : "steady");
    start_at_offer(changes, scene, fit, PARAMETER_DELTA);
    const int resets[] = {PARAMETER_RELAXATION, PARAMETER_DEPHASING, PARAMETER_AMPLITUDE,
                          PARAMETER_TEMPERATURE};
    for (size_t i = 0; pulsed && i < COUNT_OF(resets); i++)
        if (is_given(scene, resets[i])) {
            changes_add(changes, "parameters.%s=0", scene->parameter[resets[i]].name);
            set_free(fit, resets[i], NULL);
        }
    if (pulsed || !is_given(scene, PARAMETER_T1) || !is_given(scene, PARAMETER_T2))
        return;
    changes_add(changes, "t1=%.17g", offered_range(scene, PARAMETER_T2).to);
    set_free(fit, PARAMETER_T1, NULL);
    start_at_offer(changes, scene, fit, PARAMETER_T2);
    start_at_offer(changes, scene, fit, PARAMETER_TEMPERATURE);
}

static bool is_range(const FreeParameter *freed, Range range) {
    return freed && freed->least == range.from && freed->greatest == range.to;
}

// The zero of an amplitude is seldom in doubt. Where a time or a frequency had a unit, only its zero is.
static void offer_new(Changes *changes, const Scene *before, const Scene *after, FitSettings *fit, int p) {
    for (int axis = AXIS_X; axis < after->plan->axis_count; axis++) {
        AxisMeaning is = axis_meaning(after, axis), was = before ? axis_meaning(before, axis) : is;
        bool had_unit = was.conversion == CONVERSION_UNIT && was.parameter == is.parameter &&
                        (is.parameter == PARAMETER_TIME || is.parameter == PARAMETER_FREQUENCY);
        bool is_zero = strcmp(is.zero, after->parameter[p].name) == 0 && !parameter_is_centred(is.parameter);
        Range range = offered_range(after, p);
        if (is_zero && had_unit)
            set_free(fit, p, &range);
        if (is_zero || (had_unit && strcmp(is.slope, after->parameter[p].name) == 0))
            return;
    }
    start_at_offer(changes, after, fit, p);
}

// Whether it is the zero of an axis that now sets another parameter.
static bool has_new_role(const Scene *before, const Scene *after, const char *name) {
    for (int axis = AXIS_X; axis < after->plan->axis_count; axis++)
        if (parameter_set_by(before, axis) != parameter_set_by(after, axis) &&
            strcmp(axis_meaning(after, axis).zero, name) == 0)
            return true;
    return false;
}

static void offer_again(Changes *changes, const Scene *before, const Scene *after, FitSettings *fit, int p) {
    int old = before ? scene_find_parameter(before, after->parameter[p].name) : -1;
    Range was, is;
    if (p >= BUILT_IN_PARAMETERS && (old < 0 || has_new_role(before, after, after->parameter[p].name))) {
        set_free(fit, p, NULL);
        offer_new(changes, before, after, fit, p);
    } else if (old >= 0 && range_from_data(before, old, &was) && range_from_data(after, p, &is) &&
               is_range(free_range(after, p), was) && !is_range(free_range(after, p), is)) {
        double share = range_fraction(is, after->plan->parameter[p]);
        if (share >= 0 && share <= 1)
            set_free(fit, p, &is);
        else
            start_at_offer(changes, after, fit, p);
    }
}

static bool sets_the_scale(const Scene *scene, int parameter) {
    const char *time = scene_formula(scene, PARAMETER_TIME),
               *frequency = scene_formula(scene, PARAMETER_FREQUENCY);
    return (time && expression_mentions(time, scene->parameter[parameter].name)) ||
           (frequency && expression_mentions(frequency, scene->parameter[parameter].name));
}

static void offer_drive(Changes *changes, const Scene *before, const Scene *after, FitSettings *fit) {
    bool is_new = !before || is_pulsed(before) != is_pulsed(after);
    if (is_new)
        offer_regime(changes, after, fit);
    if (!is_pulsed(after) && after->plan->parameter[PARAMETER_AMPLITUDE] == 0 &&
        (is_new || !is_given(before, PARAMETER_AMPLITUDE)))
        start_at_offer(changes, after, fit, PARAMETER_AMPLITUDE);
}

static const Scene *with_some_offers(const Scene *before, const Scene *after, bool of_scale, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    FitSettings fit = after->fit;
    for (int p = 0; p < after->parameter_count; p++)
        if (scene_axis_of(after, p) < 0 && sets_the_scale(after, p) == of_scale)
            offer_again(changes, before, after, &fit, p);
    if (!of_scale && after->plan->model == MODEL_QUBIT)
        offer_drive(changes, before, after, &fit);
    change_free_list(changes, after, &fit);
    return changes_apply(changes, after, error);
}

// The time and the frequency come first, since all other ranges follow from them.
const Scene *scene_with_offers(const Scene *before, const Scene *after, Error *error) {
    const Scene *scaled = with_some_offers(before, after, true, error);
    const Scene *offered = scaled ? with_some_offers(before, scaled, false, error) : NULL;
    scene_release(scaled);
    return offered;
}

const Scene *scene_with_free_noise(const Scene *scene, bool on, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    int spread = scene_find_parameter(scene, SPREAD);
    if (on) {
        changes_add(changes, "parameters.%s=0", SPREAD);
        changes_add(changes, "bath.slow=[{\"parameter\": \"epsilon\", \"sigma\": \"%s\"}]", SPREAD);
    } else {
        changes_add(changes, "bath.slow=null");
        change_forget(changes, scene, spread < 0 ? 0 : parameter_bit(spread));
        changes_add(changes, "parameters.%s=null", SPREAD);
    }
    const Scene *bare = changes_apply(changes, scene, error);
    const Scene *offered = bare ? scene_with_offers(scene, bare, error) : NULL;
    scene_release(bare);
    return offered;
}
