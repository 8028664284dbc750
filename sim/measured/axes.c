#include "sim/measured/axes.h"

#include <string.h>

#include "sim/measured/lookup.h"
#include "sim/measured/loops.h"
#include "sim/process/field.h"

enum { MOST_PEERS_TRIED = 32 };

void axes_free_column(void *column) {
    column_clear(column);
    g_free(column);
}

static Column *column_of(AxisSearch *search, Variable *variable, size_t stride, Error *error) {
    for (guint i = 0; i < search->columns->len; i++) {
        Column *known = search->columns->pdata[i];
        if (known->variable == variable && known->stride == stride)
            return known;
    }
    if (variable->is_complex)
        return error_set(error, STATUS_BAD_INPUT, "\"%s\" is complex, and cannot be an axis", variable->name),
               NULL;
    if (!variable_load(variable, error))
        return NULL;
    Column *column = g_new(Column, 1);
    *column = (Column){.variable = variable,
                       .points = variable_count(search->lead),
                       .stride = stride,
                       .length = variable_count(variable)};
    g_ptr_array_add(search->columns, column);
    return column;
}

Column *axes_column_of_peer(AxisSearch *search, Variable *peer) {
    Error ignored;
    return column_of(search, peer, 1, &ignored);
}

static size_t stride_of(const Variable *lead, int dimension) {
    size_t stride = 1;
    for (int d = dimension + 1; d < lead->rank; d++)
        stride *= lead->shape[d];
    return stride;
}

static bool runs_along(const AxisSearch *search, const Column *column, int dimension) {
    return column && column->stride == stride_of(search->lead, dimension) &&
           column->length == search->lead->shape[dimension];
}

// The variable that the file gives as a dimension's coordinate, or NULL.
static Variable *declared_coordinate(const AxisSearch *search, int dimension) {
    const char *name = search->lead->dimension[dimension];
    Variable *found = name ? holdings_find(search->holdings, name, search->lead) : NULL;
    bool fits = found && found != search->lead && !found->refusal && found->rank == 1 &&
                found->shape[0] == search->lead->shape[dimension];
    return fits ? found : NULL;
}

// Where the shapes allow a choice, x lies along the last dimensions and y along the first.
static Column *place_named(AxisSearch *search, Variable *named, int axis, Error *error) {
    const Variable *lead = search->lead;
    size_t points = variable_count(lead), length = variable_count(named);
    if (named->refusal || length == points)
        return column_of(search, named, 1, error);
    for (int d = 0; d < lead->rank; d++)
        if (declared_coordinate(search, d) == named ||
            (named->rank == 1 && named->dimension[0] &&
             g_strcmp0(named->dimension[0], lead->dimension[d]) == 0 && length == lead->shape[d]))
            return column_of(search, named, stride_of(lead, d), error);
    for (int step = 0, places = lead->rank - named->rank + 1; step < places; step++) {
        int first = axis == AXIS_X ? places - 1 - step : step, last = first + named->rank - 1;
        if (memcmp(lead->shape + first, named->shape, (size_t)named->rank * sizeof *named->shape) == 0 &&
            !runs_along(search, search->x, last))
            return column_of(search, named, stride_of(lead, last), error);
    }
    if (lead->rank == 1 && points % length == 0)
        return column_of(search, named, axis == AXIS_X ? 1 : points / length, error);
    error_set(error, STATUS_BAD_INPUT, "\"%s\" cannot be an axis of \"%s\", since their shapes do not fit",
              named->name, lead->name);
    return NULL;
}

static bool is_taken(const AxisSearch *search, const Variable *variable) {
    return (search->x && search->x->variable == variable) || (search->y && search->y->variable == variable);
}

static bool is_declared_axis(const AxisSearch *search, const Variable *variable) {
    char **axes = search->lead->axes;
    return axes ? g_strv_contains((const char *const *)axes, variable_leaf(variable))
                : variable->role == ROLE_AXIS;
}

// How likely an array is to be a dimension's coordinate; 0 where it cannot be.
static int coordinate_merit(const AxisSearch *search, Variable *variable, int dimension, int axis) {
    const char *own = variable->dimension[0], *wanted = search->lead->dimension[dimension];
    Error ignored;
    if (variable->rank != 1 || variable->column || variable->shape[0] != search->lead->shape[dimension] ||
        variable->is_complex || variable->role == ROLE_VALUE || variable->role == ROLE_SPARE ||
        is_taken(search, variable) || (own && wanted && !g_str_equal(own, wanted)) ||
        !variable_load(variable, &ignored))
        return 0;
    const char *leaf = variable_leaf(variable);
    bool by_name = g_ascii_tolower(leaf[0]) == *axis_key(axis) &&
                   g_regex_match_simple("^.($|[^a-z]|s$|val|ax|data|vec|coord)", leaf, 0, 0);
    return 1 + by_name + 2 * numbers_are_monotonic(variable->real, variable->shape[0], 1) +
           4 * variables_share_group(variable, search->lead) + 8 * is_declared_axis(search, variable);
}

// Leaves *column NULL where the dimension has no coordinate.
static bool find_coordinate(AxisSearch *search, int dimension, int axis, Column **column, Error *error) {
    Variable *best = declared_coordinate(search, dimension);
    int best_merit = best ? INT_MAX : 1, rivals = 0;
    Phrase names = {""};
    EACH_VARIABLE (variable, search->holdings) {
        int merit = best_merit == INT_MAX ? 0 : coordinate_merit(search, variable, dimension, axis);
        if (merit > best_merit)
            names = (Phrase){""}, rivals = 0, best_merit = merit;
        if (merit == best_merit)
            list_name(&names, best = variable), rivals++;
    }
    if (rivals > 1)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is unclear which array runs along the %s of \"%s\"; choose %s among %s",
                         axis == AXIS_X ? "rows" : "columns", search->lead->name, axis_key(axis), names.text);
    return !best || (*column = column_of(search, best, stride_of(search->lead, dimension), error));
}

static bool load_positions(const Variable *variable, double *real, double *imaginary, Error *error) {
    (void)imaginary, (void)error;
    for (size_t i = 0; i < variable->shape[0]; i++)
        real[i] = (double)i;
    return true;
}

static Column *count_along(AxisSearch *search, int dimension, int axis, Error *error) {
    const char *name = search->lead->dimension[dimension];
    name = name ? name : search->lead->rank == 1 ? "point" : axis == AXIS_X ? "column" : "row";
    Variable *positions = holdings_add(search->holdings, name, 1, &search->lead->shape[dimension]);
    positions->load = load_positions;
    positions->role = ROLE_SPARE;
    holdings_notice(search->holdings, "the file has no values for %s, which counts from 0", axis_key(axis));
    return column_of(search, positions, stride_of(search->lead, dimension), error);
}

// The peers that may be axes: those that the file declares as such, or else all.
static GPtrArray *candidate_columns(AxisSearch *search) {
    GPtrArray *candidates = g_ptr_array_new();
    for (int declared = 1; declared >= 0 && candidates->len == 0; declared--) {
        for (guint i = 0; i < search->peers->len && candidates->len < MOST_PEERS_TRIED; i++) {
            Variable *peer = search->peers->pdata[i];
            bool fits = declared ? is_declared_axis(search, peer) : peer->role == ROLE_UNKNOWN;
            Column *column =
                fits && !name_counts_repeats(variable_leaf(peer)) ? axes_column_of_peer(search, peer) : NULL;
            if (column)
                g_ptr_array_add(candidates, column);
        }
    }
    return candidates;
}

static guint peers_to_spare(const AxisSearch *search) {
    return search->peers->len - (search->peers->len && !search->value_is_named);
}

// Completes x and y, of which at most one is known.
static bool find_loops(AxisSearch *search) {
    Column *given = search->x ? search->x : search->y, *inner, *outer;
    if (peers_to_spare(search) < (given ? 1 : 2))
        return false;
    g_autoptr(GPtrArray) candidates = candidate_columns(search);
    if (!loops_find((Column **)candidates->pdata, candidates->len, given, &inner, &outer))
        return false;
    bool turned = search->x == outer || search->y == inner;
    search->x = turned ? outer : inner;
    search->y = turned ? inner : outer;
    return true;
}

// Each point of a curve moves on, though the curve may be swept several times.
static bool sweeps_a_curve(Column *column) {
    column_rank(column, SIZE_MAX);
    column_group(column, 0);
    Movement movement = column_movement(column);
    return movement.steadiness > 0.8 && 2 * movement.changes > column->points &&
           2 * column->levels <= column->points + 1;
}

static bool find_curve(AxisSearch *search, Error *error) {
    Variable *declared = declared_coordinate(search, 0);
    if (declared && !search->lead->axes)
        return (search->x = column_of(search, declared, 1, error));
    g_autoptr(GPtrArray) candidates = candidate_columns(search);
    if (peers_to_spare(search) == 0 || candidates->len == 0) {
        EACH_VARIABLE (other, search->holdings) {
            if (other->rank == 1 && other->shape[0] < search->lead->shape[0] && other->shape[0] > 1 &&
                search->lead->shape[0] % other->shape[0] == 0)
                return error_set(
                    error, STATUS_BAD_INPUT,
                    "\"%s\" is flat, and its axes are unclear; choose the inner loop as x and the "
                    "outer as y among %s",
                    search->lead->name, holdings_names(search->holdings).text);
        }
        return (search->x = count_along(search, 0, AXIS_X, error));
    }
    Column *first = candidates->pdata[0];
    bool is_table = first->variable->column;
    // A table's first column may only number its rows, and its later ones are values.
    guint skipped =
        is_table && peers_to_spare(search) > 1 && candidates->len > 1 &&
        first->variable->role == ROLE_UNKNOWN && column_is_monotonic(candidates->pdata[1]) &&
        g_regex_match_simple("^(unnamed.*|index|idx)$", first->variable->name, G_REGEX_CASELESS, 0);
    for (guint i = skipped; i < (is_table ? skipped + 1 : candidates->len); i++)
        if (column_is_monotonic(candidates->pdata[i]))
            return search->x = candidates->pdata[i], true;
    if (peers_to_spare(search) == 1 || candidates->len == 1 || sweeps_a_curve(first))
        return search->x = first, true;
    search->scattered = true;
    return error_set(error, STATUS_BAD_INPUT,
                     "its points lie on no grid or curve that is clear; choose x, and y for a map, among %s",
                     holdings_names(search->holdings).text);
}

// Two columns that hold each pair of their values once are a map that has lost its values, and no curve.
static bool are_bare_axes(AxisSearch *search) {
    if (search->x || search->y || search->value_is_named || search->peers->len != 2)
        return false;
    Column *first = axes_column_of_peer(search, search->peers->pdata[0]),
           *second = axes_column_of_peer(search, search->peers->pdata[1]);
    Filling filling = first && second ? loops_settle(first, second) : (Filling){0};
    return filling.filled && filling.filled == filling.points && filling.evenness > 0.8 &&
           first->levels > 1 && second->levels > 1;
}

static bool find_flat_axes(AxisSearch *search, Error *error) {
    if (are_bare_axes(search))
        return error_set(error, STATUS_BAD_INPUT, "it holds the two axes of a map, but no values");
    if (find_loops(search) || search->x)
        return true;
    if (search->y)
        return error_set(error, STATUS_BAD_INPUT, "no x makes a grid with \"%s\"; choose it among %s",
                         search->y->variable->name, holdings_names(search->holdings).text);
    return find_curve(search, error);
}

static bool find_array_axes(AxisSearch *search, Error *error) {
    const Variable *lead = search->lead;
    int open[MAX_ARRAY_RANK], count = 0, wanted = !search->x + !search->y;
    for (int d = 0; d < lead->rank; d++)
        if (!runs_along(search, search->x, d) && !runs_along(search, search->y, d) &&
            !(lead->dimension[d] && name_counts_repeats(lead->dimension[d])))
            open[count++] = d;
    if (count > wanted || count == 0)
        return find_loops(search) || (count == 0 && search->x) ||
               error_set(error, STATUS_BAD_INPUT,
                         "\"%s\" has %d dimensions; choose x and y among %s, and any other is averaged",
                         lead->name, lead->rank, holdings_names(search->holdings).text);
    int along_x = open[count - 1], along_y = open[0];
    bool wants_y = count == wanted;
    if ((!search->x && !find_coordinate(search, along_x, AXIS_X, &search->x, error)) ||
        (!search->y && wants_y && !find_coordinate(search, along_y, AXIS_Y, &search->y, error)))
        return false;
    if ((search->x && search->y) || find_loops(search))
        return true;
    return (search->x || (search->x = count_along(search, along_x, AXIS_X, error))) &&
           (search->y || !wants_y || (search->y = count_along(search, along_y, AXIS_Y, error)));
}

bool axes_find(AxisSearch *search, Variable *x, Variable *y, Error *error) {
    if ((x && !(search->x = place_named(search, x, AXIS_X, error))) ||
        (y && !(search->y = place_named(search, y, AXIS_Y, error))))
        return false;
    if (!(x && y) && !(search->lead->rank == 1 ? find_flat_axes : find_array_axes)(search, error))
        return false;
    column_rank(search->x, SIZE_MAX);
    column_group(search->x, 0);
    return !search->y || loops_settle(search->x, search->y).filled ||
           error_set(error, STATUS_BAD_INPUT,
                     "\"%s\" and \"%s\" make no grid: they take %zu and %zu values at %zu points",
                     search->x->variable->name, search->y->variable->name, search->x->levels,
                     search->y->levels, search->x->points);
}
