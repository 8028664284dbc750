#include "app/window/state/axis_meaning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/window/state/fit_offers.h"
#include "sim/expression/expression.h"
#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/quantity.h"

Phrase short_number(double value, int digits) {
    Phrase plain = phrase("%.*g", digits, value), power = phrase("%.*e", digits - 1, value);
    char *exponent = strchr(power.text, 'e'), *end = exponent;
    if (!exponent || value == 0 || (fabs(value) >= 1e-3 && fabs(value) < 1e6))
        return plain;
    while (end[-1] == '0')
        end--;
    return phrase("%.*se%ld", (int)(end - power.text) - (end[-1] == '.'), power.text,
                  strtol(exponent + 1, NULL, 10));
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char *swept_name(const Scene *scene, int axis) {
    return scene->parameter[scene->plan->axis[axis].parameter].name;
}

const char *const *axis_units(const Scene *scene, int parameter) {
    static const char *const energies[] = {"Hz", "kHz", "MHz", "GHz", "µeV", "meV", NULL},
                             *const times[] = {"s", "ms", "µs", "ns", NULL}, *const own[] = {"", NULL},
                             *const angles[] = {"rad", "deg", NULL};
    Kind kind = scene->parameter[parameter].kind;
    return kind == KIND_ANGLE          ? angles
           : scene->units != UNITS_GHZ ? own
           : kind == KIND_ENERGY       ? energies
           : kind == KIND_TIME         ? times
                                       : own;
}

// In the scene's units; NaN where the parameter cannot have that unit.
static double size_of_unit(const Scene *scene, int parameter, const char *unit) {
    double size;
    Error unheard;
    return quantity_parse(phrase("1 %s", unit).text, scene->units, scene->parameter[parameter].kind, &size,
                          &unheard)
               ? size
               : (double)NAN;
}

static Phrase expression_in_unit(const Scene *scene, int parameter, const char *axis, const char *unit) {
    double size = size_of_unit(scene, parameter, unit);
    return size == 1 ? phrase("%s", axis) : phrase("%s*%s", axis, short_number(size, 12).text);
}

static char *without_spaces(const char *expression) {
    GString *text = g_string_new(expression);
    g_string_replace(text, " ", "", 0);
    return g_string_free(text, FALSE);
}

// The name in "(axis - name)", or "".
static Phrase zero_in(const char *expression, const char *axis) {
    g_autofree char *text = without_spaces(expression);
    Phrase opening = phrase("(%s-", axis);
    const char *found = strstr(text, opening.text), *rest = found ? found + strlen(opening.text) : "";
    Phrase name = phrase("%.*s", (int)strcspn(rest, ")"), rest);
    return expression_is_name(name.text) ? name : (Phrase){""};
}

// Either of the two forms with a slope, however it is spaced.
static void recognise_form(const Scene *scene, const char *axis, AxisMeaning *meaning) {
    g_strlcpy(meaning->zero, zero_in(meaning->expression, axis).text, sizeof meaning->zero);
    g_autofree char *text = without_spaces(meaning->expression);
    g_auto(GStrv) side = g_strsplit(text, "*", 2);
    if (!side[0] || !side[1] || scene_find_parameter(scene, side[0]) < 0)
        return;
    if (strcmp(side[1], phrase("(%s-%s)", axis, meaning->zero).text) == 0)
        meaning->conversion = CONVERSION_LINEAR;
    else if (strcmp(side[1], phrase("10^(%s/20)", axis).text) == 0)
        meaning->conversion = CONVERSION_DBM;
    else
        return;
    g_strlcpy(meaning->slope, side[0], sizeof meaning->slope);
}

int parameter_set_by(const Scene *scene, int axis) {
    int swept = scene->plan->axis[axis].parameter;
    for (int p = 0; p < scene->parameter_count && swept >= BUILT_IN_PARAMETERS; p++)
        if (scene_formula(scene, p) && expression_mentions(scene_formula(scene, p), swept_name(scene, axis)))
            return p;
    return swept;
}

AxisMeaning axis_meaning(const Scene *scene, int axis) {
    const char *name = swept_name(scene, axis);
    AxisMeaning meaning = {.parameter = parameter_set_by(scene, axis), .conversion = CONVERSION_WRITTEN};
    if (meaning.parameter != scene->plan->axis[axis].parameter)
        meaning.expression = scene_formula(scene, meaning.parameter);
    for (const char *const *unit = axis_units(scene, meaning.parameter); *unit; unit++)
        if (strcmp(expression_in_unit(scene, meaning.parameter, name, *unit).text,
                   meaning.expression ? meaning.expression : name) == 0) {
            meaning.conversion = CONVERSION_UNIT;
            meaning.unit = *unit;
        }
    if (meaning.expression)
        recognise_form(scene, name, &meaning);
    return meaning;
}

// The file's own, or where it names none, the scene's or else the SI unit if that gives a likely size.
static const char *likely_unit(const Scene *scene, const GridAxis *measured, int parameter) {
    bool is_time = scene->parameter[parameter].kind == KIND_TIME;
    const char *const *units = axis_units(scene, parameter);
    double wanted = *measured->unit ? size_of_unit(scene, parameter, measured->unit) : 1;
    double last = measured->at[measured->points - 1], least = is_time ? 0.1 : 1e-3,
           most = is_time ? 1e6 : 1e3;
    if (!*measured->unit && (last < least || last > most)) {
        double size = size_of_unit(scene, parameter, units[0]);
        return size * last >= least && size * last <= most ? units[0] : NULL;
    }
    while (*units && size_of_unit(scene, parameter, *units) != wanted)
        units++;
    return *units;
}

AxisMeaning usual_meaning(const Scene *scene, int axis, int parameter) {
    const GridAxis *measured = &scene->data->grid.axis[axis];
    const ParameterInfo *info = &scene->parameter[parameter];
    AxisMeaning meaning = {.parameter = parameter, .conversion = CONVERSION_LINEAR};
    bool is_allowed =
        info->above_minimum ? measured->at[0] > info->minimum : measured->at[0] >= info->minimum;
    if (parameter == PARAMETER_AMPLITUDE || parameter == PARAMETER_AMPLITUDE2) {
        if (matches("^dB", measured->unit) || (!*measured->unit && matches("power|dbm", measured->name)))
            meaning.conversion = CONVERSION_DBM;
    } else if (parameter != PARAMETER_EPSILON && parameter != PARAMETER_DELTA && is_allowed) {
        meaning.unit = likely_unit(scene, measured, parameter);
        meaning.conversion = meaning.unit ? CONVERSION_UNIT : CONVERSION_LINEAR;
    }
    return meaning;
}

// The name itself if no parameter or key has it, and otherwise one like it.
static Phrase unused_name(const Scene *scene, const char *wanted) {
    Phrase name = phrase("%s", wanted);
    while (scene_find_parameter(scene, name.text) >= 0 || built_in_parameter(name.text) >= 0 ||
           expression_reserves(name.text) || *key_search(name.text).text ||
           key_member(&scene_key, name.text) || matches("^(value|stderr)$", name.text))
        name = phrase("%s_set", name.text);
    return name;
}

Phrase name_for_axis(const Scene *scene, int axis) {
    if (scene->plan->axis[axis].parameter >= BUILT_IN_PARAMETERS &&
        (scene->plan->model == MODEL_QUBIT || axis_meaning(scene, axis).expression))
        return phrase("%s", swept_name(scene, axis));
    enum { LONGEST = 12 };
    g_autofree char *name = g_ascii_strdown(scene->data->grid.axis[axis].name, -1);
    g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS "_", '\0');
    bool suits = expression_is_name(name) && strlen(name) <= LONGEST;
    return unused_name(scene, suits ? name : axis_key(axis));
}

static Phrase slope_name(const Scene *scene, int parameter, const char *axis, const AxisMeaning *old) {
    if (old->parameter == parameter && *old->slope)
        return phrase("%s", old->slope);
    return unused_name(scene, parameter == PARAMETER_EPSILON     ? "lever"
                              : parameter == PARAMETER_AMPLITUDE ? "reach"
                                                                 : phrase("%.30s_slope", axis).text);
}

static char *write_expression(const Scene *scene, const char *axis, AxisMeaning meaning,
                              const AxisMeaning *old) {
    Phrase slope = slope_name(scene, meaning.parameter, axis, old);
    Phrase zero =
        *old->zero
            ? phrase("%s", old->zero)
            : unused_name(scene,
                          phrase(g_ascii_isdigit(axis[strlen(axis) - 1]) ? "%.30s_0" : "%.30s0", axis).text);
    switch (meaning.conversion) {
    case CONVERSION_LINEAR: return g_strdup_printf("%s*(%s - %s)", slope.text, axis, zero.text);
    case CONVERSION_DBM: return g_strdup_printf("%s*10^(%s/20)", slope.text, axis);
    case CONVERSION_UNIT:
        return g_strdup(expression_in_unit(scene, meaning.parameter, axis, meaning.unit).text);
    default: return g_strdup(meaning.expression);
    }
}

// Within the axis for a detuning, and otherwise at 0, or below the axis where that would not be allowed.
static double first_zero(const Scene *scene, const GridAxis *measured, int parameter) {
    const double *at = measured->at;
    if (parameter_is_centred(parameter))
        return at[measured->points / 2];
    bool is_allowed = at[0] > 0 || (at[0] == 0 && !scene->parameter[parameter].above_minimum);
    return is_allowed ? 0 : 2 * at[0] - at[MIN(1, measured->points - 1)];
}

// An axis that had a unit keeps its size, and one in SI units is brought to the scene's order of magnitude.
static double first_factor(const Scene *scene, int axis, int parameter, double zero) {
    const GridAxis *measured = &scene->data->grid.axis[axis];
    AxisMeaning old = axis_meaning(scene, axis);
    if (old.parameter == parameter && old.conversion == CONVERSION_UNIT)
        return size_of_unit(scene, parameter, old.unit);
    double size = fmax(fabs(measured->at[0] - zero), fabs(measured->at[measured->points - 1] - zero));
    return size > 1e3 || (size > 0 && size < 1e-3) ? pow(10, 1 - ceil(log10(size))) : 1;
}

// Each gets a value that is likely to keep the scene valid until its range is offered.
static void add_new_names(Changes *changes, const Scene *scene, int axis, const char *name,
                          const char *expression, int parameter) {
    Phrase zero_name = zero_in(expression, name);
    double zero = *zero_name.text ? first_zero(scene, &scene->data->grid.axis[axis], parameter) : 0;
    g_auto(GStrv) part =
        g_regex_split_simple("(?<![\\w.])([A-Za-z_]\\w*+)(?! *\\()", expression, G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(part); i += 2) {
        bool is_factor = matches("\\* *$", part[i - 1]) || (part[i + 1] && matches("^ *\\*", part[i + 1]));
        bool is_new = scene_find_parameter(scene, part[i]) < 0 ||
                      (strcmp(part[i], zero_name.text) == 0 && parameter != parameter_set_by(scene, axis));
        if (strcmp(part[i], name) != 0 && is_new && built_in_parameter(part[i]) < 0 &&
            !expression_reserves(part[i]))
            changes_add(changes, "parameters.%s=%.17g", part[i],
                        strcmp(part[i], zero_name.text) == 0 ? zero
                        : is_factor                          ? first_factor(scene, axis, parameter, zero)
                                                             : 1);
    }
}

static bool is_still_used(const Scene *scene, const char *name, uint64_t replaced,
                          char *const expression[2]) {
    bool used = (expression[0] && expression_mentions(expression[0], name)) ||
                (expression[1] && expression_mentions(expression[1], name));
    for (int p = 0; p < scene->parameter_count; p++)
        used |= !(replaced & parameter_bit(p)) && scene_formula(scene, p) &&
                expression_mentions(scene_formula(scene, p), name);
    return used;
}

static void drop_old_names(Changes *changes, const Scene *scene, uint64_t replaced,
                           char *const expression[2]) {
    uint64_t dropped = 0;
    FOR_EACH_PARAMETER(old, replaced & scene->plan->derived) {
        for (int p = BUILT_IN_PARAMETERS; p < scene->parameter_count; p++)
            if (scene_axis_of(scene, p) < 0 &&
                expression_mentions(scene_formula(scene, old), scene->parameter[p].name) &&
                !is_still_used(scene, scene->parameter[p].name, replaced, expression))
                dropped |= parameter_bit(p);
    }
    change_forget(changes, scene, dropped | replaced);
    FOR_EACH_PARAMETER(p, dropped) {
        changes_add(changes, "parameters.%s=null", scene->parameter[p].name);
    }
}

// An axis whose meaning is NULL stays as it is.
static const Scene *with_meanings(const Scene *scene, const AxisMeaning *const meaning[2], Error *error) {
    g_autoptr(Changes) changes = changes_new(), later = changes_new();
    char *expression[2] = {NULL, NULL};
    Phrase name[2] = {{""}, {""}};
    uint64_t replaced = 0;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (!meaning[axis])
            continue;
        AxisMeaning old = axis_meaning(scene, axis);
        name[axis] = name_for_axis(scene, axis);
        if (axis == AXIS_Y && strcmp(name[AXIS_X].text, name[AXIS_Y].text) == 0)
            name[axis] = unused_name(scene, phrase("%.30s_y", name[axis].text).text);
        expression[axis] = write_expression(scene, name[axis].text, *meaning[axis], &old);
        int partner = parameter_partner(meaning[axis]->parameter);
        replaced |= parameter_bit(old.parameter) | parameter_bit(meaning[axis]->parameter) |
                    (partner < 0 ? 0 : parameter_bit(partner));
        changes_add(changes, "sweep.%s.parameter=%s", axis_key(axis), name[axis].text);
        changes_add(changes, "parameters.%s=%s", scene->parameter[old.parameter].name,
                    old.parameter < BUILT_IN_PARAMETERS ? "null" : "0");
        add_new_names(later, scene, axis, name[axis].text, expression[axis], meaning[axis]->parameter);
        changes_add(later, "parameters.%s=%s", scene->parameter[meaning[axis]->parameter].name,
                    expression[axis]);
    }
    drop_old_names(changes, scene, replaced, expression);
    g_ptr_array_extend_and_steal(changes, g_steal_pointer(&later));
    g_free(expression[AXIS_X]);
    g_free(expression[AXIS_Y]);
    return changes_apply(changes, scene, error);
}

const Scene *scene_with_meaning(const Scene *scene, int axis, AxisMeaning meaning, Error *error) {
    const AxisMeaning *both[2] = {NULL, NULL};
    AxisMeaning other;
    both[axis] = &meaning;
    if (scene->plan->axis_count > 1 && parameter_set_by(scene, !axis) == meaning.parameter) {
        other = usual_meaning(scene, !axis, parameter_set_by(scene, axis));
        both[!axis] = &other;
    }
    const Scene *bare = with_meanings(scene, both, error);
    const Scene *offered = bare ? scene_with_offers(scene, bare, error) : NULL;
    scene_release(bare);
    return offered;
}

// -1 where nothing suggests one.
static int suggested_parameter(const GridAxis *measured, const char *label) {
    Kind kind = quantity_kind(phrase("1 %s", measured->unit).text);
    Phrase names = phrase("%s %s", measured->name, label);
    if (measured->at[0] >= 0 &&
        (kind == KIND_TIME || (!*measured->unit && matches("duration|time|length|delay|tau", names.text))))
        return PARAMETER_TIME;
    if (matches("^dB", measured->unit) || matches("power|dbm|ampl", names.text))
        return PARAMETER_AMPLITUDE;
    bool is_frequency = matches("Hz$", measured->unit) || matches("freq", names.text);
    return is_frequency && measured->at[0] > 0 ? PARAMETER_FREQUENCY : -1;
}

const Scene *scene_with_guessed_meanings(const Scene *scene, const char *const label[2], Error *error) {
    int axes = scene->plan->axis_count > 1 ? 2 : 1, parameter[2] = {-1, -1};
    for (int axis = AXIS_X; axis < axes; axis++)
        parameter[axis] = suggested_parameter(&scene->data->grid.axis[axis], label[axis]);
    AxisMeaning meaning[2];
    for (int axis = AXIS_X; axis < axes; axis++) {
        int other = parameter[!axis];
        // Against a pulse's length, both its frequency and its height tune the qubit.
        if (parameter[axis] < 0 || parameter[axis] == other || other == PARAMETER_TIME)
            parameter[axis] = other == PARAMETER_EPSILON ? PARAMETER_AMPLITUDE : PARAMETER_EPSILON;
        meaning[axis] = usual_meaning(scene, axis, parameter[axis]);
    }
    const Scene *bare = with_meanings(
        scene, (const AxisMeaning *[]){&meaning[AXIS_X], axes > 1 ? &meaning[AXIS_Y] : NULL}, error);
    const Scene *offered = bare ? scene_with_offers(NULL, bare, error) : NULL;
    scene_release(bare);
    return offered;
}
