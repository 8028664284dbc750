#include <math.h>
#include <string.h>

#include "sim/measured/selection.h"

// Cut between characters where it is too long.
static void copy_text(char *to, size_t size, const char *text) {
    const char *end;
    g_strlcpy(to, text ? text : "", size);
    g_utf8_validate(to, -1, &end);
    to[end - to] = 0;
}

static void fill_axis(GridAxis *axis, const Column *column, const Holdings *holdings) {
    copy_text(axis->name, sizeof axis->name, variable_leaf(column->variable));
    copy_text(axis->unit, sizeof axis->unit, column->variable->unit);
    memcpy(axis->at, column->at, column->levels * sizeof *axis->at);
    if (column->looseness > 0.01)
        holdings_notice(holdings, "values of \"%s\" that differ by up to %.0f%% of a step are taken as one",
                        column->variable->name, 100 * column->looseness);
}

static void name_values(Measured *map, const MapParts *selection) {
    const char *name = variable_leaf(selection->value);
    g_autofree char *pair =
        selection->imaginary ? g_strconcat(name, "+i", variable_leaf(selection->imaginary), NULL) : NULL;
    copy_text(map->name, sizeof map->name, pair ? pair : name);
    copy_text(map->unit, sizeof map->unit, selection->value->unit);
}

static void add_to_mean(double *mean, uint32_t count, double value) {
    *mean = count == 1 ? value : *mean + (value / count - *mean / count);
}

// Returns the most points that a cell has, and counts the values that lack a coordinate.
static uint32_t average_points(const MapParts *selection, Measured *map, size_t *unplaced) {
    const double *real = selection->value->real;
    const double *imaginary = selection->imaginary ? selection->imaginary->real : selection->value->imaginary;
    uint32_t *counts = g_new0(uint32_t, measured_points(map));
    uint32_t most = 0;
    for (size_t point = 0; point < selection->x.points; point++) {
        uint32_t column = column_level(&selection->x, point);
        uint32_t row = selection->y.variable ? column_level(&selection->y, point) : 0;
        if (isnan(real[point]) || (imaginary && isnan(imaginary[point])))
            continue;
        if (column == NO_LEVEL || row == NO_LEVEL) {
            ++*unplaced;
            continue;
        }
        size_t cell = row * selection->x.levels + column;
        add_to_mean(&map->real[cell], ++counts[cell], real[point]);
        if (imaginary)
            add_to_mean(&map->imaginary[cell], counts[cell], imaginary[point]);
        most = MAX(most, counts[cell]);
    }
    g_free(counts);
    return most;
}

bool selection_to_map(const MapParts *selection, const Holdings *holdings, Measured *map, Error *error) {
    bool is_complex = selection->imaginary || selection->value->is_complex;
    if (!measured_create(map, selection->x.levels, selection->y.levels, is_complex, error))
        return false;
    fill_axis(&map->grid.axis[AXIS_X], &selection->x, holdings);
    if (selection->y.variable)
        fill_axis(&map->grid.axis[AXIS_Y], &selection->y, holdings);
    name_values(map, selection);
    size_t unplaced = 0;
    uint32_t repeats = average_points(selection, map, &unplaced);
    if (repeats == 0) {
        measured_free(map);
        return error_set(error, STATUS_BAD_INPUT, "every number of \"%s\" is missing",
                         selection->value->name);
    }
    size_t missing = measured_missing_points(map);
    if (repeats > 1)
        holdings_notice(holdings, "points were measured up to %u times, and are averaged", repeats);
    if (unplaced)
        holdings_notice(holdings, "%zu %s no number on an axis, and %s left out", unplaced,
                        unplaced == 1 ? "value has" : "values have", unplaced == 1 ? "is" : "are");
    if (missing)
        holdings_notice(holdings, "%zu of the %zu points %s missing", missing, measured_points(map),
                        missing == 1 ? "is" : "are");
    return true;
}
