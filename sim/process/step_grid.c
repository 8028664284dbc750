#include "sim/process/step_grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/process/process.h"
#include "sim/text/phrase.h"

// A position within this share of a step of a point counts as on it, since both have been rounded.
static const double STEP_SLACK = 1e-6;
// Steps may differ by this share and still count as even, since a table may give its axes in few digits.
static const double UNEVEN_SHARE = 0.05;
// The values that a scene lists may lie this share of a step from their even places.
static const double LISTED_SLACK = 0.01;

const char step_names[][sizeof "derivative"] = {"transpose",  "window", "fourier", "blur",
                                                "derivative", "crop",   "cut"};

double axis_spacing(const GridAxis *axis) {
    AxisEnds ends = grid_ends(axis);
    return fabs(ends.last - ends.first) / (axis->points - 1);
}

static bool need_axis(const Grid *grid, int a, Error *error) {
    return grid_has_axis(grid, a) ||
           error_set(error, STATUS_BAD_INPUT, "it needs a%s %s axis, and there is none at this step",
                     a == AXIS_X ? "n" : "", axis_key(a));
}

static bool need_length(const GridAxis *axis, Error *error) {
    return axis_spacing(axis) > 0 ||
           error_set(error, STATUS_BAD_INPUT, "all the points of %s are at %g; give the axis a range",
                     axis->name, axis->at[0]);
}

static bool need_order(const GridAxis *axis, Error *error) {
    const double *at = axis->at;
    for (uint32_t i = 1; axis->listed && i < axis->points; i++)
        if (!(at[1] > at[0] ? at[i] > at[i - 1] : at[i] < at[i - 1]))
            return error_set(
                error, STATUS_BAD_INPUT,
                "it needs values that only rise or only fall, and %s has %g after %g; sort them, "
                "and give each once",
                axis->name, at[i], at[i - 1]);
    return true;
}

static bool need_even_list(const GridAxis *axis, Error *error) {
    const double *at = axis->at, step = (at[axis->points - 1] - at[0]) / (axis->points - 1);
    for (uint32_t i = 1; i < axis->points; i++)
        if (!(fabs(at[i] - (at[0] + i * step)) <= LISTED_SLACK * (1 + STEP_SLACK) * fabs(step)))
            return error_set(error, STATUS_BAD_INPUT,
                             "it needs evenly spaced points, to a hundredth of a step, and %s has %.10g in "
                             "place of %.10g",
                             axis->name, at[i], at[0] + i * step);
    return true;
}

static bool need_even_spacing(const GridAxis *axis, Error *error) {
    if (axis->points == 1)
        return true;
    if (axis->logarithmic)
        return error_set(error, STATUS_BAD_INPUT,
                         "it needs evenly spaced points, and %s is a log axis; make its scale linear",
                         axis->name);
    if (!need_length(axis, error))
        return false;
    if (axis->listed)
        return need_order(axis, error) && need_even_list(axis, error);
    for (uint32_t i = 1; i < axis->points; i++)
        if (!(fabs(fabs(axis->at[i] - axis->at[i - 1]) - axis_spacing(axis)) <=
              UNEVEN_SHARE * axis_spacing(axis)))
            return error_set(error, STATUS_BAD_INPUT,
                             "it needs evenly spaced points, and those of %s are not", axis->name);
    return true;
}

static const char *conjugate_unit(const char *unit) {
    static const char *const pairs[][2] = {{"GHz", "ns"},    {"ns", "rad/ns"}, {"1/ns", "ns"},
                                           {"rad/ns", "ns"}, {"rad", "1/rad"}, {"1/rad", "rad"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(unit, pairs[i][0]) == 0)
            return pairs[i][1];
    return "";
}

static void make_conjugate(GridAxis *axis) {
    // An energy in GHz counts cycles, not radians, in a nanosecond.
    double cycle = strcmp(axis->unit, "GHz") == 0 ? 1 : TWO_PI;
    double spacing = axis->points > 1 ? cycle / (axis->points * axis_spacing(axis)) : 0;
    uint32_t zero = axis->points / 2;
    for (uint32_t i = 0; i < axis->points; i++)
        axis->at[i] = ((double)i - zero) * spacing;
    axis->logarithmic = axis->listed = false;
    snprintf(axis->unit, sizeof axis->unit, "%s", conjugate_unit(axis->unit));
    Phrase name = phrase("k_%s", axis->name);
    snprintf(axis->name, sizeof axis->name, "%.*s", (int)sizeof axis->name - 1, name.text);
}

static bool fourier_grid(Grid *grid, Error *error) {
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(grid, a); a++) {
        if (!need_even_spacing(&grid->axis[a], error))
            return false;
        make_conjugate(&grid->axis[a]);
    }
    return true;
}

static bool check_blur(const ProcessStep *step, const Grid *grid, Error *error) {
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        if (step->value[a] > 0 && !(need_axis(grid, a, error) && need_even_spacing(&grid->axis[a], error)))
            return false;
    return true;
}

static bool check_derivative(const Grid *grid, int a, Error *error) {
    if (!need_axis(grid, a, error))
        return false;
    if (grid->axis[a].points < 2)
        return error_set(error, STATUS_BAD_INPUT, "it needs two or more points, and %s has one",
                         grid->axis[a].name);
    return need_length(&grid->axis[a], error) && need_order(&grid->axis[a], error);
}

bool crop_keeps(const GridAxis *axis, uint32_t i, const double span[2]) {
    uint32_t neighbour = i > 0 ? i - 1 : axis->points > 1;
    // A listed value is as it was typed, and its neighbour may be anywhere.
    double slack =
        axis->listed ? 1e-14 * fabs(axis->at[i]) : STEP_SLACK * fabs(axis->at[i] - axis->at[neighbour]);
    return axis->at[i] >= fmin(span[0], span[1]) - slack && axis->at[i] <= fmax(span[0], span[1]) + slack;
}

static bool crop_axis(GridAxis *axis, const double span[2], size_t *first, Error *error) {
    uint32_t start = 0, end = axis->points;
    while (start < end && !crop_keeps(axis, start, span))
        start++;
    while (start < end && !crop_keeps(axis, end - 1, span))
        end--;
    if (start == end)
        return error_set(error, STATUS_BAD_INPUT,
                         "[%g, %g] holds no point of %s, which runs from %g to %g in %u points", span[0],
                         span[1], axis->name, grid_ends(axis).first, grid_ends(axis).last, axis->points);
    *first = start;
    uint32_t kept = 0;
    for (uint32_t i = start; i < end; i++)
        if (!axis->listed || crop_keeps(axis, i, span))
            axis->at[kept++] = axis->at[i];
    axis->points = kept;
    return true;
}

static bool crop_grid(const ProcessStep *step, Grid *grid, size_t first[2], Error *error) {
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        if (step->given[a] &&
            !(need_axis(grid, a, error) && crop_axis(&grid->axis[a], step->span[a], &first[a], error)))
            return false;
    return true;
}

static bool cut_grid(const ProcessStep *step, Grid *grid, size_t first[2], Error *error) {
    if (step->given[AXIS_X] == step->given[AXIS_Y])
        return error_set(error, STATUS_BAD_INPUT, "give either y, for a row, or x, for a column");
    if (!need_axis(grid, AXIS_Y, error))
        return false;
    int a = step->given[AXIS_X] ? AXIS_X : AXIS_Y;
    first[a] = grid_nearest(&grid->axis[a], step->value[a]);
    free(grid->axis[a].at);
    grid->axis[a] = (GridAxis){.points = 1};
    if (a == AXIS_X)
        grid_transpose(grid);
    return true;
}

bool step_grid(const ProcessStep *step, Grid *grid, size_t first[2], Error *error) {
    first[AXIS_X] = first[AXIS_Y] = 0;
    if (!need_axis(grid, AXIS_X, error))
        return false;
    switch (step->op) {
    case STEP_TRANSPOSE:
        if (!need_axis(grid, AXIS_Y, error))
            return false;
        grid_transpose(grid);
        return true;
    case STEP_WINDOW: return true;
    case STEP_FOURIER: return fourier_grid(grid, error);
    case STEP_BLUR: return check_blur(step, grid, error);
    case STEP_DERIVATIVE: return check_derivative(grid, step->given[AXIS_Y] ? AXIS_Y : AXIS_X, error);
    case STEP_CROP: return crop_grid(step, grid, first, error);
    default: return cut_grid(step, grid, first, error);
    }
}

bool same_axes(const Grid *a, const Grid *b) {
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const GridAxis *first = &a->axis[axis], *second = &b->axis[axis];
        if (grid_has_axis(a, axis) != grid_has_axis(b, axis) ||
            (first->at &&
             (strcmp(first->name, second->name) != 0 || first->logarithmic != second->logarithmic)))
            return false;
    }
    return true;
}
