#include "render/figure/labels.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "render/figure/numeral.h"
#include "render/figure/tex.h"
#include "sim/process/process.h"

static const char *control_label(const Scene *scene, const char *name) {
    for (const Control *control = scene->control; control < scene->control + scene->control_count; control++)
        if (strcmp(control->path, name) == 0 && control->label && *control->label &&
            strcmp(control->label, name) != 0)
            return control->label;
    return NULL;
}

// A unit is in brackets at the end, after a space.
static size_t length_before_unit(const char *label) {
    const char *bracket = g_str_has_suffix(label, ")") ? strrchr(label, '(') : NULL;
    return bracket && bracket > label + 1 && bracket[-1] == ' ' ? (size_t)(bracket - 1 - label)
                                                                : strlen(label);
}

// The scene's own label for the drawn axis of this name, less a unit in brackets; or NULL.
static char *own_axis_name(const Scene *scene, const char *name) {
    const char *labels[] = {scene->view.x_label, scene->view.y_label};
    if (!labels[AXIS_X] && !labels[AXIS_Y])
        return NULL;
    Grid raw = grid_of_scene(scene), drawn = {0};
    Error impossible; // the scene's steps were checked as it was read
    process_grid((Steps){scene->step, scene->step_count}, &raw, &drawn, &impossible);
    const char *label = NULL;
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        label = grid_has_axis(&drawn, a) && strcmp(drawn.axis[a].name, name) == 0 ? labels[a] : label;
    grid_free(&raw);
    grid_free(&drawn);
    return label && *label ? g_strndup(label, length_before_unit(label)) : NULL;
}

char *label_of_added_parameter(const Scene *scene, int parameter) {
    const char *name = scene->parameter[parameter].name, *label = control_label(scene, name);
    char *own = label ? g_strdup(label) : own_axis_name(scene, name);
    return own ? own : g_strdup(name);
}

// Symbols in this file are TeX without the dollar signs. An added parameter has one if its label ends in a
// formula, as "Lever arm $\alpha$ (GHz/mV)" does. Otherwise this is NULL.
static char *symbol_of_parameter(const Scene *scene, int parameter) {
    const char *symbol = scene->parameter[parameter].symbol;
    if (symbol)
        return g_strndup(symbol + 1, strlen(symbol) - 2);
    g_autofree char *label = label_of_added_parameter(scene, parameter);
    const size_t length = length_before_unit(label);
    if (length < strlen("$x$") || label[length - 1] != '$' || label[length - 2] == '\\')
        return NULL;
    label[length - 1] = '\0';
    const char *open = strrchr(label, '$');
    return open && open[1] && (open == label || open[-1] == ' ') ? g_strdup(open + 1) : NULL;
}

static char *symbol_of_name(const Scene *scene, const char *name) {
    int parameter = scene_find_parameter(scene, name);
    char *symbol = parameter >= 0 ? symbol_of_parameter(scene, parameter) : NULL;
    if (symbol)
        return symbol;
    if (parameter < 0 && g_str_has_prefix(name, "k_")) {
        g_autofree char *conjugate = symbol_of_name(scene, name + strlen("k_"));
        return g_strdup_printf("k_{%s}", conjugate);
    }
    return strlen(name) == 1 ? g_strdup(name) : g_strdup_printf("\\text{%s}", name);
}

// What is divided by what, to be a number of GHz.
static char *symbol_in_units(const Scene *scene, const char *name) {
    g_autofree char *symbol = symbol_of_name(scene, name);
    int parameter = scene_find_parameter(scene, name);
    if (scene->units != UNITS_GHZ || parameter < 0 || parameter >= BUILT_IN_PARAMETERS ||
        scene->parameter[parameter].kind != KIND_ENERGY)
        return g_steal_pointer(&symbol);
    return g_strconcat(parameter == PARAMETER_TEMPERATURE ? "k_\\mathrm{B}" : "", symbol,
                       parameter == PARAMETER_FREQUENCY ? "/2\\pi" : "/h", NULL);
}

static char *quantity_label(const char *title, const char *symbol, const char *unit) {
    return g_strdup_printf("%s%s$%s$%s%s%s", title, *title ? " " : "", symbol, *unit ? " (" : "", unit,
                           *unit ? ")" : "");
}

char *label_of_bare_symbol(const Scene *scene, int parameter) {
    g_autofree char *symbol = symbol_of_parameter(scene, parameter);
    return symbol ? quantity_label("", symbol, "") : g_strdup("");
}

char *label_of_symbol_in_units(const Scene *scene, int parameter) {
    if (parameter >= BUILT_IN_PARAMETERS)
        return label_of_bare_symbol(scene, parameter);
    g_autofree char *symbol = symbol_in_units(scene, scene->parameter[parameter].name);
    return quantity_label("", symbol, "");
}

char *label_of_unit(const Scene *scene, int parameter) {
    const ParameterInfo *info = &scene->parameter[parameter];
    const char *unit = unit_name(scene->units, info->kind), *label = control_label(scene, info->name);
    g_autofree char *symbol = symbol_of_parameter(scene, parameter);
    if (*unit || parameter < BUILT_IN_PARAMETERS || !label || !symbol || !label[length_before_unit(label)])
        return g_strdup(unit);
    const char *given = label + length_before_unit(label) + strlen(" (");
    return g_strndup(given, strlen(given) - strlen(")"));
}

char *label_of_slider_symbol(const Scene *scene, int parameter) {
    return parameter == PARAMETER_TEMPERATURE // which is shown in kelvin
               ? label_of_bare_symbol(scene, parameter)
               : label_of_symbol_in_units(scene, parameter);
}

char *label_of_axis(const Scene *scene, const GridAxis *axis) {
    int parameter = scene_find_parameter(scene, axis->name);
    if (parameter >= BUILT_IN_PARAMETERS && !*axis->unit && control_label(scene, axis->name))
        return g_strdup(control_label(scene, axis->name));
    const char *title = parameter < 0 ? "Fourier variable" : scene->parameter[parameter].title;
    g_autofree char *symbol = symbol_in_units(scene, axis->name);
    return quantity_label(title ? title : "", symbol, axis->unit);
}

static bool mentions(const char *label, const char *symbol) {
    g_autofree char *formula = quantity_label("", symbol, "");
    g_autofree char *words = tex_to_plain(label), *word = tex_to_plain(formula);
    for (const char *at = words; *word && (at = strstr(at, word)); at++)
        if ((at == words || !g_ascii_isalpha(at[-1])) && !g_ascii_isalpha(at[strlen(word)]))
            return true;
    return false;
}

// A symbol that its axis's label does not have would mean nothing to the reader, so the label stands for it.
static char *equation(const Scene *scene, const char *name, const char *number, const char *unit) {
    g_autofree char *symbol = symbol_in_units(scene, name), *bare = symbol_of_name(scene, name);
    g_autofree char *own = own_axis_name(scene, name), *formula = quantity_label("", symbol, "");
    bool reciprocal = g_str_has_prefix(unit, "1/");
    return g_strdup_printf("%s\u00A0=\u00A0%s%s%s",
                           own && (g_str_has_prefix(bare, "\\text") || !mentions(own, bare)) ? own : formula,
                           number, *unit ? "\u00A0" : "", unit + reciprocal);
}

static bool is_multiple(double value, double unit) {
    return fabs(value / unit - round(value / unit)) < 1e-6;
}

static Numeral position_numeral(const GridAxis *axis, double value) {
    double first = axis->at[0], last = axis->at[axis->points - 1];
    if (axis->listed) // to the digits that it was most likely typed with
        return numeral_of(value, 8);
    if (first == last || value == 0)
        return numeral_of(value, 6);
    if (axis->logarithmic)
        return numeral_of(value, MAX(3, 1 - decade_of(axis->at[1] / first - 1)));
    double step = (last - first) / (axis->points - 1);
    int last_digit = decade_of(step), finest = last_digit - 1;
    while (last_digit > finest &&
           !(is_multiple(first, pow(10, last_digit)) && is_multiple(step, pow(10, last_digit))))
        last_digit--;
    return numeral_in_row(value, last_digit, fmax(fabs(first), fabs(last)));
}

// An instrument's settings have more digits than tell them apart.
static Numeral measured_position_numeral(const GridAxis *axis, double value) {
    double step = (axis->at[axis->points - 1] - axis->at[0]) / axis->points;
    return numeral_of(value, CLAMP(decade_of(value) - decade_of(step) + 2, 3, 12));
}

char *label_of_position(const Scene *scene, const GridAxis *axis, double value) {
    return equation(scene, axis->name,
                    (scene->data ? measured_position_numeral : position_numeral)(axis, value).text,
                    axis->unit);
}

char *label_of_parameter_value(const Scene *scene, int parameter, double value) {
    g_autofree char *unit = label_of_unit(scene, parameter);
    return equation(scene, scene->parameter[parameter].name, numeral_of(value, 6).text, unit);
}

char *label_of_estimate(double value, double standard_error) {
    if (!(standard_error > 0) || isinf(standard_error))
        return g_strdup(numeral_of(value, 6).text);
    int last_digit = decade_of(standard_error) - 1;
    return g_strconcat(numeral_in_row(value, last_digit, value).text, "\u00A0±\u00A0",
                       numeral_in_row(standard_error, last_digit, value).text, NULL);
}

char *label_of_fit(const Scene *scene, const double *covariance) {
    GString *text = g_string_new(NULL);
    for (int i = 0, count = scene->fit.free_count; i < count; i++) {
        int parameter = scene->fit.free[i].parameter;
        g_autofree char *unit = label_of_unit(scene, parameter);
        g_autofree char *estimate = label_of_estimate(scene->plan->parameter[parameter],
                                                      covariance ? sqrt(covariance[i * count + i]) : 0);
        g_autofree char *part = equation(scene, scene->parameter[parameter].name, estimate, unit);
        g_string_append_printf(text, "%s%s", i ? ",  " : "", part);
    }
    return g_string_free(text, FALSE);
}

static bool is_level(const char *name) {
    return name[0] == 'p' && g_ascii_isdigit(name[1]);
}

static bool is_state(const char *name) {
    return g_strv_contains((const char *const[]){"ground", "excited", "lower", "upper", NULL}, name);
}

// Of an observable or a trace's column.
static char *symbol_of_quantity(const char *name) {
    if (is_level(name) || is_state(name))
        return g_strdup_printf("P_\\text{%s}", name + is_level(name));
    if (strlen(name) == 2 && name[0] == 's' && strchr("xyz", name[1]))
        return g_strdup_printf("\\langle\\sigma_%c\\rangle", name[1]);
    return g_strdup("\\langle O\\rangle");
}

const char *observable_name(const Scene *scene) {
    const char *name = scene_keyword(scene, "measure.observable");
    return name ? name : "value";
}

const char *observable_trace_column(const Scene *scene) {
    if (scene->plan->model != MODEL_QUBIT)
        return observable_name(scene);
    Observable observable = scene->plan->qubit.observable;
    if (observable >= OBSERVE_LOWER)
        return "upper";
    return observable == OBSERVE_P1 || observable >= OBSERVE_GROUND ? "p1" : observable_name(scene);
}

bool observable_is_population(const char *name) {
    return is_level(name) || is_state(name);
}

// −1 unless the observable is the population of an eigenstate.
static int observed_eigenstate(const Scene *scene) {
    double eigenstate;
    return scene_number(scene, "measure.observable.eigenstate", &eigenstate) ? (int)eigenstate : -1;
}

bool values_are_populations(const Scene *scene) {
    return scene->plan->quantity == FLOQUET_OBSERVABLE &&
           (observable_is_population(observable_name(scene)) || observed_eigenstate(scene) >= 0);
}

static const struct {
    const char *title, *symbol;
    Kind kind;
} floquet_quantities[] = {
    [FLOQUET_OBSERVABLE] = {.kind = KIND_NUMBER},
    [FLOQUET_OVERLAP] = {"Overlap with the start", "\\langle u|\\rho_0|u\\rangle", KIND_NUMBER},
    [FLOQUET_QUASIENERGY] = {"Quasienergy", "\\varepsilon_u", KIND_ENERGY},
    [FLOQUET_GAP] = {"Quasienergy gap", "\\delta\\varepsilon_u", KIND_ENERGY},
    [FLOQUET_LOSS] = {"Loss rate", "\\Gamma_u", KIND_RATE},
};

static char *symbol_of_values(const Scene *scene) {
    const FloquetQuantity quantity = scene->plan->quantity;
    bool over_h = scene->units == UNITS_GHZ && floquet_quantities[quantity].kind == KIND_ENERGY;
    if (quantity != FLOQUET_OBSERVABLE)
        return g_strconcat(floquet_quantities[quantity].symbol, over_h ? "/h" : "", NULL);
    return observed_eigenstate(scene) >= 0 ? g_strdup_printf("P_{E_{%d}}", observed_eigenstate(scene))
                                           : symbol_of_quantity(observable_name(scene));
}

// The axis along which a derivative runs, after what earlier steps have done to the grid, without its points.
static GridAxis direction_of(const Scene *scene, int step) {
    Grid raw = grid_of_scene(scene), before = {0};
    Error impossible; // the scene's steps were checked as it was read
    process_grid((Steps){scene->step, step}, &raw, &before, &impossible);
    grid_free(&raw);
    grid_free(&before);
    return before.axis[scene->step[step].given[AXIS_Y]];
}

static void divide_unit(GString *unit, const char *by) {
    if (!*by)
        return;
    if (unit->len)
        g_string_append_c(unit, ' ');
    if (g_str_has_prefix(by, "1/"))
        g_string_append(unit, by + strlen("1/"));
    else
        g_string_append_printf(unit, strchr(by, '/') ? "(%s)$^{-1}$" : "%s$^{-1}$", by);
}

char *label_of_values(const Scene *scene, bool processed) {
    static const char *const titles[][2] = {
        [MODE_FINAL] = {"Expectation value", "Population"},
        [MODE_MEAN] = {"Mean value", "Mean population"},
        [MODE_STEADY] = {"Steady-state value", "Steady-state population"},
        [MODE_FLOQUET] = {"Floquet-mode value", "Floquet-mode population"},
    };
    const FloquetQuantity quantity = scene->plan->quantity;
    const char *title = quantity == FLOQUET_OBSERVABLE
                            ? titles[scene->plan->mode][values_are_populations(scene)]
                            : floquet_quantities[quantity].title;
    g_autofree char *symbol = symbol_of_values(scene);
    g_autoptr(GString) unit = g_string_new(unit_name(scene->units, floquet_quantities[quantity].kind));
    for (int i = 0; processed && i < scene->step_count; i++) {
        StepOp op = scene->step[i].op;
        title = op == STEP_FOURIER      ? "Fourier magnitude of"
                : op == STEP_WINDOW     ? "Windowed"
                : op == STEP_DERIVATIVE ? "Derivative"
                                        : title;
        if (op == STEP_DERIVATIVE) {
            GridAxis direction = direction_of(scene, i);
            divide_unit(unit, direction.unit);
            g_autofree char *inner = symbol, *along = symbol_of_name(scene, direction.name);
            symbol = g_strdup_printf(strchr(inner, '/') ? "\\partial(%s)/\\partial %s"
                                                        : "\\partial %s/\\partial %s",
                                     inner, along);
        }
    }
    return quantity_label(title, symbol, unit->str);
}

char *label_of_value_symbol(const Scene *scene) {
    g_autofree char *symbol = symbol_of_values(scene);
    return quantity_label("", symbol, "");
}

char *label_of_quasienergy(const Scene *scene) {
    return g_strdup(scene->units == UNITS_GHZ ? "Quasienergy/$h$ (GHz)" : "Quasienergy");
}

char *label_of_errors(const Scene *scene) {
    g_autofree char *symbol = symbol_of_values(scene);
    return quantity_label("Standard error of", symbol, "");
}

char *label_of_trace_column(const Scene *scene, const char *name) {
    if (strcmp(name, "time") == 0)
        return quantity_label("Time", "t", unit_name(scene->units, KIND_TIME));
    bool is_energy = strcmp(name, "epsilon") == 0 || strcmp(name, "delta") == 0;
    g_autofree char *symbol = is_energy ? symbol_of_name(scene, name) : symbol_of_quantity(name);
    return g_strdup_printf("$%s%s$", symbol, is_energy ? "(t)" : "");
}

char *label_of_measured(const char *name, const char *unit) {
    GString *label = g_string_new(name);
    if (*unit)
        g_string_append_printf(label, " (%s)", unit);
    g_string_replace(label, "$", "\\$", 0);
    return g_string_free(label, FALSE);
}
