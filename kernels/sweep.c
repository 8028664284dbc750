#include "kernels/sweep.h"

#include <stdlib.h>
#include <string.h>

static const Formulas *formulas_of(const Plan *plan) {
    return plan_section(plan, SECTION_FORMULAS);
}

static int instruction_count(const Plan *plan) {
    return plan->derived ? (int)formulas_of(plan)->instructions : 0;
}

static const Instruction *instruction_at(const Plan *plan, int index) {
    return (const Instruction *)(formulas_of(plan) + 1) + index;
}

// Where an instruction reads a derived parameter, that parameter's root; else NO_INSTRUCTION.
static int root_read_by(const Plan *plan, const Instruction *step) {
    bool derived = step->operation == OPERATION_PARAMETER && plan->derived & parameter_bit((int)step->number);
    return derived ? formulas_of(plan)->root[(int)step->number] : NO_INSTRUCTION;
}

// A Dependence in a byte: its axes, and this where it is not linear.
enum { BENT = 1 << MAX_AXES, ALL_AXES = BENT - 1 };

static uint8_t traits_of_free_parameter(const Plan *plan, int parameter) {
    for (int a = 0; a < plan->axis_count; a++)
        if (axis_parameters(&plan->axis[a]) & parameter_bit(parameter))
            return (uint8_t)(1 << a | (a == AXIS_X && plan->axis[a].parameter != parameter ? BENT : 0));
    return 0;
}

static uint8_t traits_of_operation(Operation operation, uint8_t left, uint8_t right) {
    bool keeps_lines = operation == OPERATION_ADD || operation == OPERATION_SUBTRACT ||
                       operation == OPERATION_NEGATE ||
                       (operation == OPERATION_MULTIPLY && !(left & right & FOLLOWS_X)) ||
                       (operation == OPERATION_DIVIDE && !(right & FOLLOWS_X));
    return (uint8_t)(left | right | (!keeps_lines && (left | right) & FOLLOWS_X ? BENT : 0));
}

static void find_traits(const Plan *plan, uint8_t *traits) {
    for (int i = 0; i < instruction_count(plan); i++) {
        const Instruction *step = instruction_at(plan, i);
        int root = root_read_by(plan, step);
        if (operation_has_operands(step->operation))
            traits[i] = traits_of_operation(step->operation, traits[step->left], traits[step->right]);
        else if (step->operation == OPERATION_PARAMETER)
            traits[i] =
                root != NO_INSTRUCTION ? traits[root] : traits_of_free_parameter(plan, (int)step->number);
        else
            traits[i] = 0;
    }
}

Dependence parameter_dependence(const Plan *plan, int parameter) {
    uint8_t own = traits_of_free_parameter(plan, parameter);
    if (plan->derived & parameter_bit(parameter)) {
        uint8_t traits[MAX_INSTRUCTIONS] = {0};
        find_traits(plan, traits);
        own = traits[formulas_of(plan)->root[parameter]];
    }
    return (Dependence){own & ALL_AXES, !(own & BENT)};
}

// Instructions to run, in order, and the values that they leave.
typedef struct {
    const Plan *plan;
    uint64_t derived;         // the parameters to give
    int count, count_along_x; // those of `step`, and those of them that follow x
    int16_t step[MAX_INSTRUCTIONS], step_along_x[MAX_INSTRUCTIONS];
    double value[MAX_INSTRUCTIONS];
} Derivation;

static void derivation_prepare(Derivation *derivation, const Plan *plan, uint64_t parameters) {
    derivation->plan = plan;
    derivation->derived = plan->derived & parameters;
    derivation->count = derivation->count_along_x = 0;
    if (!derivation->derived)
        return;
    uint8_t traits[MAX_INSTRUCTIONS] = {0};
    bool needed[MAX_INSTRUCTIONS] = {0};
    find_traits(plan, traits);
    FOR_EACH_PARAMETER(p, derivation->derived) {
        needed[formulas_of(plan)->root[p]] = true;
    }
    for (int i = instruction_count(plan) - 1; i >= 0; i--) {
        const Instruction *step = instruction_at(plan, i);
        if (needed[i] && operation_has_operands(step->operation))
            needed[step->left] = needed[step->right] = true;
        if (needed[i] && root_read_by(plan, step) != NO_INSTRUCTION)
            needed[root_read_by(plan, step)] = true;
    }
    for (int i = 0; i < instruction_count(plan); i++) {
        if (needed[i])
            derivation->step[derivation->count++] = (int16_t)i;
        if (needed[i] && traits[i] & FOLLOWS_X)
            derivation->step_along_x[derivation->count_along_x++] = (int16_t)i;
    }
}

// With `along_x`, only x has changed since the last call.
static void derive(Derivation *derivation, bool along_x, double *parameter) {
    const Plan *plan = derivation->plan;
    const int16_t *index = along_x ? derivation->step_along_x : derivation->step;
    double *value = derivation->value;
    for (int left = along_x ? derivation->count_along_x : derivation->count; left > 0; left--, index++) {
        const Instruction *step = instruction_at(plan, *index);
        int root = root_read_by(plan, step);
        value[*index] = operation_has_operands(step->operation)
                            ? operate(step->operation, value[step->left], value[step->right])
                        : step->operation == OPERATION_NUMBER ? step->number
                        : root != NO_INSTRUCTION              ? value[root]
                                                              : parameter[(int)step->number];
    }
    FOR_EACH_PARAMETER(p, derivation->derived) {
        parameter[p] = value[formulas_of(plan)->root[p]] + 0.0; // −0 becomes 0, as where it is typed
    }
}

static void move_along(const Plan *plan, int axis, uint32_t index, double *parameter) {
    const Axis *swept = &plan->axis[axis];
    if (axis < plan->axis_count && !swept->listed)
        parameter[swept->parameter] = axis_value(plan, axis, index);
    FOR_EACH_PARAMETER(p, swept->listed) {
        parameter[p] = axis_list(plan, axis, p)[index];
    }
}

void parameters_at_point(const Plan *plan, PointIndex at, double parameter[MAX_PARAMETERS]) {
    memcpy(parameter, plan->parameter, sizeof plan->parameter);
    for (int a = 0; a < MAX_AXES; a++)
        move_along(plan, a, at.along[a], parameter);
    Derivation derivation;
    derivation_prepare(&derivation, plan, plan->derived);
    derive(&derivation, false, parameter);
}

void axis_ends(const Plan *plan, int axis, uint32_t end[2]) {
    const Axis *swept = &plan->axis[axis];
    end[0] = end[1] = 0;
    if (!swept->listed) {
        end[swept->from <= swept->to] = swept->points - 1;
        return;
    }
    const double *values = axis_list(plan, axis, swept->parameter);
    for (uint32_t i = 1; i < swept->points; i++) {
        end[0] = values[i] < values[end[0]] ? i : end[0];
        end[1] = values[i] > values[end[1]] ? i : end[1];
    }
}

void plan_bound_axis(Plan *plan, int axis) {
    uint32_t end[2];
    axis_ends(plan, axis, end);
    plan->axis[axis].from = axis_value(plan, axis, end[0]);
    plan->axis[axis].to = axis_value(plan, axis, end[1]);
}

void plan_derive(Plan *plan) {
    double first[MAX_PARAMETERS];
    parameters_at_point(plan, (PointIndex){{0, 0, 0}}, first);
    FOR_EACH_PARAMETER(p, plan->derived) {
        plan->parameter[p] = first[p];
    }
}

// The points along each axis.
static PointIndex size_of_selection(const Plan *plan, Selection selection) {
    uint32_t axes = 0;
    FOR_EACH_PARAMETER(p, selection.parameters) {
        axes |= parameter_dependence(plan, p).axes;
    }
    PointIndex size;
    for (int a = 0; a < MAX_AXES; a++)
        size.along[a] = !(axes >> a & 1)                         ? 1
                        : a == AXIS_X && selection.row_ends_only ? 2
                                                                 : plan->axis[a].points;
    return size;
}

bool selection_is_too_large(const Plan *plan, Selection selection) {
    PointIndex size = size_of_selection(plan, selection);
    double rows = (double)size.along[AXIS_Y] * size.along[AXIS_Z];
    return rows > 1 && rows * size.along[AXIS_X] > MOST_SELECTED_POINTS;
}

// Saves working out an even axis again in every row. NULL where there is no need, or no memory.
static double *remember_x(const Plan *plan, Selection selection, PointIndex size) {
    if (plan->axis[AXIS_X].listed || selection.row_ends_only || size.along[AXIS_X] == 1 ||
        size.along[AXIS_Y] * size.along[AXIS_Z] == 1)
        return NULL;
    double *values = malloc(size.along[AXIS_X] * sizeof *values);
    if (values)
        axis_values(plan, AXIS_X, values);
    return values;
}

bool sweep_visit(const Plan *plan, Selection selection, Visitor *visit, void *context) {
    const PointIndex size = size_of_selection(plan, selection);
    uint32_t ends[2] = {0, 0};
    if (selection.row_ends_only && size.along[AXIS_X] > 1)
        axis_ends(plan, AXIS_X, ends);
    double parameter[MAX_PARAMETERS], *x_values = remember_x(plan, selection, size);
    memcpy(parameter, plan->parameter, sizeof parameter);
    Derivation derivation;
    derivation_prepare(&derivation, plan, selection.parameters);
    bool going = true;
    for (uint32_t z = 0; going && z < size.along[AXIS_Z]; z++) {
        move_along(plan, AXIS_Z, z, parameter);
        for (uint32_t y = 0; going && y < size.along[AXIS_Y]; y++) {
            move_along(plan, AXIS_Y, y, parameter);
            for (uint32_t i = 0; going && i < size.along[AXIS_X]; i++) {
                uint32_t x = selection.row_ends_only ? ends[i % 2] : i;
                if (x_values)
                    parameter[plan->axis[AXIS_X].parameter] = x_values[x];
                else
                    move_along(plan, AXIS_X, x, parameter);
                derive(&derivation, i > 0, parameter);
                going = visit(context, (PointIndex){{x, y, z}}, parameter);
            }
        }
    }
    free(x_values);
    return going;
}

Selection selection_of_extremes(const Plan *plan, int parameter) {
    return (Selection){parameter_bit(parameter), parameter_dependence(plan, parameter).linear};
}

typedef struct {
    int parameter;
    Extremes found;
} Search;

static bool widen_extremes(void *context, PointIndex at, const double *parameter) {
    Search *search = context;
    double value = parameter[search->parameter];
    if (!(value > search->found.least))
        search->found.least = value, search->found.least_at = at;
    if (!(value < search->found.greatest))
        search->found.greatest = value, search->found.greatest_at = at;
    return !isnan(value);
}

Extremes parameter_extremes(const Plan *plan, int parameter) {
    Search search = {parameter, {.least = HUGE_VAL, .greatest = -HUGE_VAL}};
    sweep_visit(plan, selection_of_extremes(plan, parameter), widen_extremes, &search);
    return search.found;
}

bool parameter_table_place(const Plan *plan, int parameter, bool row_ends_only, ParameterTable *table,
                           size_t *count, Error *error) {
    *table = (ParameterTable){.axes = parameter_dependence(plan, parameter).axes};
    if (!table->axes)
        return true;
    const Selection one = {parameter_bit(parameter), row_ends_only};
    if (selection_is_too_large(plan, one))
        return error_set(
            error, STATUS_BAD_INPUT,
            "an expression in parameters follows several axes, which may have at most %.0f (2^27) "
            "points between them; lower the points of an axis",
            MOST_SELECTED_POINTS);
    const PointIndex size = size_of_selection(plan, one);
    table->offset = *count;
    table->count = 1;
    for (int a = 0; a < MAX_AXES; table->count *= size.along[a++])
        if (table->axes >> a & 1 && !(a == AXIS_X && row_ends_only))
            table->stride[a] = table->count;
    *count += table->count;
    return true;
}

typedef struct {
    int parameter;
    double *next;
} Filling;

static bool fill_entry(void *context, PointIndex at, const double *parameter) {
    (void)at;
    Filling *filling = context;
    *filling->next++ = parameter[filling->parameter];
    return true;
}

void parameter_table_fill(const Plan *plan, int parameter, bool row_ends_only, const ParameterTable *table,
                          double *numbers) {
    // An axis's own values need no visit, whose cost would show beside a GPU's map.
    for (int a = 0; a < plan->axis_count && !row_ends_only; a++) {
        if (plan->axis[a].parameter != parameter || table->axes != 1u << a)
            continue;
        axis_values(plan, a, numbers + table->offset);
        return;
    }
    if (table->axes)
        sweep_visit(plan, (Selection){parameter_bit(parameter), row_ends_only}, fill_entry,
                    &(Filling){parameter, numbers + table->offset});
}
