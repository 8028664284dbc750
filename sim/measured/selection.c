#include "sim/measured/selection.h"

#include <math.h>
#include <string.h>

#include "sim/measured/axes.h"
#include "sim/measured/lookup.h"
#include "sim/measured/loops.h"

void selection_clear(MapParts *selection) {
    column_clear(&selection->x);
    column_clear(&selection->y);
}

static bool find_named(const Holdings *holdings, const char *what, const char *name, const Variable *near,
                       Variable **found, Error *error) {
    *found = name ? holdings_find(holdings, name, near) : NULL;
    g_autofree char *valid = name && !*found ? g_utf8_make_valid(name, -1) : NULL;
    return !valid || error_set(error, STATUS_BAD_INPUT, "%s is \"%.200s\", but must be one of %s", what,
                               valid, holdings_names(holdings).text);
}

static bool find_value(const Holdings *holdings, const char *name, MapParts *selection, Error *error) {
    if (!name || holdings_find(holdings, name, NULL) || !strchr(name, ','))
        return find_named(holdings, "the value", name, NULL, &selection->value, error);
    g_auto(GStrv) parts = g_strsplit(name, ",", 2);
    return find_named(holdings, "the real part", g_strstrip(parts[0]), NULL, &selection->value, error) &&
           find_named(holdings, "the imaginary part", g_strstrip(parts[1]), selection->value,
                      &selection->imaginary, error);
}

// The first of the largest, but for what the file declares and the group of a named axis.
static Variable *find_lead(const Holdings *holdings, const Variable *x, const Variable *y) {
    Variable *lead = NULL;
    int best = -1;
    EACH_VARIABLE (variable, holdings) {
        if (variable->refusal || variable == x || variable == y || variable->role == ROLE_SPARE)
            continue;
        int merit = 4 * ((x || y) && variables_share_group(variable, x ? x : y)) +
                    (variable->role == ROLE_VALUE ? 2 : variable->role == ROLE_UNKNOWN);
        if (merit > best || (merit == best && variable_count(variable) > variable_count(lead))) {
            best = merit;
            lead = variable;
        }
    }
    return lead;
}

static bool refuse_empty(const Holdings *holdings, Error *error) {
    EACH_VARIABLE (variable, holdings) {
        if (variable->refusal)
            return variable_load(variable, error);
    }
    return error_set(error, STATUS_BAD_INPUT, "it holds no array of numbers that could be the value");
}

// With one other dimension, two columns may as well be a map's.
static bool holds_pairs(const Holdings *holdings, const Variable *lead) {
    if (lead->is_complex || lead->real || lead->rank < 2 || lead->shape[lead->rank - 1] != 2)
        return false;
    const char *name = lead->dimension[lead->rank - 1];
    if (lead->rank > 2 ||
        (name && g_regex_match_simple("^(re_?im|i_?q|complex)$", name, G_REGEX_CASELESS, 0)))
        return true;
    bool has_axis = false;
    EACH_VARIABLE (variable, holdings) {
        if (variable_count(variable) == 2)
            return false;
        has_axis = has_axis || variable_count(variable) == lead->shape[0];
    }
    return has_axis;
}

static void fold_pairs(const Holdings *holdings, Variable *lead) {
    if (!holds_pairs(holdings, lead))
        return;
    EACH_VARIABLE (variable, holdings) {
        if (variable != lead && variables_share_shape(variable, lead) && holds_pairs(holdings, variable))
            variable_fold_pairs(variable);
    }
    variable_fold_pairs(lead);
}

static bool follows_only(const Variable *variable, const Column *axis) {
    size_t *first = g_new0(size_t, axis->levels); // point of each level, from 1
    bool follows = true;
    for (size_t point = 0; follows && point < axis->points; point++) {
        uint32_t level = column_level(axis, point);
        if (level == NO_LEVEL || isnan(variable->real[point]))
            continue;
        if (!first[level])
            first[level] = point + 1;
        follows = variable->real[first[level] - 1] == variable->real[point];
    }
    g_free(first);
    return follows;
}

// Such as a clock, a fixed setting, or an axis in other units.
static bool is_bookkeeping(AxisSearch *search, Variable *peer) {
    if (peer->role != ROLE_UNKNOWN || name_counts_repeats(variable_leaf(peer)))
        return peer->role != ROLE_VALUE;
    Column *column = axes_column_of_peer(search, peer);
    if (!column)
        return false;
    size_t first_axis = MIN(search->x->variable->column, search->y ? search->y->variable->column : SIZE_MAX);
    if ((peer->column < first_axis || name_counts_points(variable_leaf(peer))) && column_is_monotonic(column))
        return true;
    return column_rank(column, 1) ||
           (search->y && (follows_only(peer, search->x) || follows_only(peer, search->y)));
}

// Takes the axes and any further loop out of the peers. Such a loop is averaged only where both axes are
// named.
static bool drop_loops(AxisSearch *search, bool may_average, Error *error) {
    g_ptr_array_remove(search->peers, search->x->variable);
    if (!search->y)
        return true;
    g_ptr_array_remove(search->peers, search->y->variable);
    if (search->peers->len <= !search->value_is_named)
        return true;
    Filling filling = loops_settle(search->x, search->y);
    for (guint i = 0; filling.filled < filling.points && i < search->peers->len; i++) {
        Variable *peer = search->peers->pdata[i];
        Column *column = peer->role == ROLE_VALUE ? NULL : axes_column_of_peer(search, peer);
        if (!column || !is_third_loop(column, search->x, search->y, filling))
            continue;
        g_ptr_array_remove_index(search->peers, i);
        return may_average || name_counts_repeats(variable_leaf(peer)) ||
               error_set(error, STATUS_BAD_INPUT,
                         "it has three loops, \"%s\", \"%s\" and \"%s\"; choose x and y among them, and the "
                         "third is averaged",
                         search->x->variable->name, search->y->variable->name, peer->name);
    }
    return true;
}

static void tell_of_other_values(const AxisSearch *search, const MapParts *selection) {
    Phrase others = {""};
    EACH_VARIABLE (variable, search->holdings) {
        bool is_peer = g_ptr_array_find(search->peers, variable, NULL);
        bool is_elsewhere =
            variable->rank >= search->lead->rank && variable != search->x->variable &&
            !(search->y && variable == search->y->variable) &&
            !(variables_share_group(variable, search->lead) && variables_share_shape(variable, search->lead));
        if ((is_peer || is_elsewhere) && !variable->refusal && variable != selection->value &&
            variable != selection->imaginary &&
            (variable->role == ROLE_UNKNOWN || variable->role == ROLE_VALUE))
            list_name(&others, variable);
    }
    if (selection->imaginary)
        holdings_notice(search->holdings, "\"%s\" and \"%s\" are taken as the parts of a complex value",
                        selection->value->name, selection->imaginary->name);
    if (*others.text)
        holdings_notice(search->holdings, "the value is \"%s\"; the other choices are %s",
                        selection->value->name, others.text);
}

static bool choose_value(AxisSearch *search, MapParts *selection, Error *error) {
    GPtrArray *peers = search->peers;
    if (peers->len == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "nothing but the axes is left to be the value; choose it among %s",
                         holdings_names(search->holdings).text);
    guint chosen = 0;
    while (peers->len > 1 && chosen < peers->len && is_bookkeeping(search, peers->pdata[chosen]))
        chosen++;
    selection->value = peers->pdata[chosen < peers->len ? chosen : 0];
    for (guint i = 0; i < peers->len && !selection->imaginary && !selection->value->is_complex; i++) {
        Variable *peer = peers->pdata[i];
        if (!peer->is_complex && names_are_parts(peer->name, selection->value->name)) {
            selection->imaginary = selection->value; // in a file that sorts its names, "im" comes first
            selection->value = peer;
        } else if (!peer->is_complex && names_are_parts(selection->value->name, peer->name)) {
            selection->imaginary = peer;
        }
    }
    tell_of_other_values(search, selection);
    return true;
}

static bool load_value(const MapParts *selection, Error *error) {
    Variable *value = selection->value, *imaginary = selection->imaginary;
    if (!variable_load(value, error) || (imaginary && !variable_load(imaginary, error)))
        return false;
    return !imaginary ||
           (variables_share_shape(value, imaginary) && !value->is_complex && !imaginary->is_complex) ||
           error_set(error, STATUS_BAD_INPUT,
                     "\"%s\" and \"%s\" must be real and of one shape to make a complex value", value->name,
                     imaginary->name);
}

static bool search_file(AxisSearch *search, DataChoice choice, MapParts *selection, Error *error) {
    const Holdings *holdings = search->holdings;
    const Variable *lead = search->lead;
    Variable *x, *y;
    if (!find_named(holdings, "x", choice.x, lead, &x, error) ||
        !find_named(holdings, "y", choice.y, lead, &y, error))
        return false;
    if ((x && x == y) || (selection->value && (x == lead || y == lead)))
        return error_set(error, STATUS_BAD_INPUT, "x, y and the value must differ; choose them among %s",
                         holdings_names(holdings).text);
    EACH_VARIABLE (variable, holdings) {
        if (!variable->refusal && variable->role != ROLE_SPARE && variables_share_group(variable, lead) &&
            variables_share_shape(variable, lead) && variable != x && variable != y &&
            variable != selection->value && variable != selection->imaginary)
            g_ptr_array_add(search->peers, variable);
    }
    return axes_find(search, x, y, error) && drop_loops(search, x && y, error) &&
           (selection->value || choose_value(search, selection, error)) && load_value(selection, error);
}

static const Variable *find_spare_matrix(const Holdings *holdings) {
    EACH_VARIABLE (variable, holdings) {
        if (variable->role == ROLE_SPARE && variable->rank == 2)
            return variable;
    }
    return NULL;
}

// What is left of a map whose values cannot be read is its axes, which look like a curve.
static bool check_unread(const AxisSearch *search, Error *error) {
    bool only_counts = !search->x || search->x->variable->role == ROLE_SPARE;
    EACH_VARIABLE (variable, search->holdings) {
        if (!variable->refusal || variable->column)
            continue;
        if (only_counts)
            return variable_load(variable, error);
        holdings_notice(search->holdings, "\"%s\" is not read, since %s", variable->name, variable->refusal);
        break;
    }
    return true;
}

// Empty for NULL.
static Column take_column(Column *column) {
    if (!column)
        return (Column){0};
    Column taken = *column;
    *column = (Column){0};
    return taken;
}

bool selection_make(Holdings *holdings, DataChoice choice, MapParts *selection, Error *error) {
    *selection = (MapParts){0};
    if (!find_value(holdings, choice.value, selection, error))
        return false;
    Variable *lead = selection->value
                         ? selection->value
                         : find_lead(holdings, choice.x ? holdings_find(holdings, choice.x, NULL) : NULL,
                                     choice.y ? holdings_find(holdings, choice.y, NULL) : NULL);
    if (!lead)
        return refuse_empty(holdings, error);
    if (!selection->imaginary)
        fold_pairs(holdings, lead);
    if (!variable_load(lead, error)) // which refuses one that is too large, before any axis is made for it
        return false;
    g_autoptr(GPtrArray) peers = g_ptr_array_new(),
                         columns = g_ptr_array_new_with_free_func(axes_free_column);
    AxisSearch search = {holdings, lead, peers, selection->value != NULL, .columns = columns};
    if (!search_file(&search, choice, selection, error)) {
        // Where a table's columns make nothing, the whole of it may be a matrix.
        const Variable *whole = search.scattered && !choice.value ? find_spare_matrix(holdings) : NULL;
        return whole && selection_make(holdings, (DataChoice){.value = whole->name}, selection, error);
    }
    if (!search.y && !choice.value && !check_unread(&search, error))
        return false;
    selection->x = take_column(search.x);
    selection->y = take_column(search.y);
    return true;
}
