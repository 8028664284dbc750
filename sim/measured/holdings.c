#include "sim/measured/holdings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/matrix/numbers.h"
#include "sim/result/memory.h"

typedef struct {
    void *source;
    GDestroyNotify close;
} HeldSource;

static void close_source(void *item) {
    HeldSource *held = item;
    held->close(held->source);
    g_free(held);
}

static void variable_free(void *item) {
    Variable *variable = item;
    char *texts[] = {variable->name, variable->label,   variable->unit,   variable->refusal,
                     variable->key,  variable->part[0], variable->part[1]};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        g_free(texts[i]);
    for (int d = 0; d < MAX_ARRAY_RANK; d++)
        g_free(variable->dimension[d]);
    g_strfreev(variable->axes);
    free(variable->real);
    free(variable->imaginary);
    g_free(variable);
}

Holdings holdings_create(Warnings *notices) {
    return (Holdings){.variables = g_ptr_array_new_with_free_func(variable_free),
                      .sources = g_ptr_array_new_with_free_func(close_source),
                      .notices = notices};
}

void holdings_clear(Holdings *holdings) {
    g_ptr_array_unref(holdings->variables);
    g_ptr_array_unref(holdings->sources);
}

void *holdings_keep(Holdings *holdings, void *source, GDestroyNotify close) {
    g_ptr_array_add(holdings->sources, g_memdup2(&(HeldSource){source, close}, sizeof(HeldSource)));
    return source;
}

void holdings_notice(const Holdings *holdings, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    warnings_add(holdings->notices, text);
}

Variable *holdings_add(Holdings *holdings, const char *name, int rank, const size_t *shape) {
    Variable *variable = g_new(Variable, 1);
    *variable = (Variable){.name = g_strdup(name), .rank = rank, .fill = NAN, .scale = 1};
    memcpy(variable->shape, shape, (size_t)rank * sizeof *shape);
    g_ptr_array_add(holdings->variables, variable);
    return variable;
}

static void make_printable(char **text) {
    enum { LONGEST_TEXT = 400 };
    char *valid = *text ? g_utf8_make_valid(*text, (gssize)strnlen(*text, LONGEST_TEXT)) : NULL;
    for (char *c = valid; c && *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    g_free(*text);
    *text = valid;
}

static void drop_short_dimensions(Variable *variable) {
    int kept = 0;
    for (int d = 0; d < variable->rank; d++) {
        char *name = g_steal_pointer(&variable->dimension[d]);
        if (variable->shape[d] == 1) {
            g_free(name);
            continue;
        }
        make_printable(&name);
        variable->dimension[kept] = name;
        variable->shape[kept++] = variable->shape[d];
    }
    variable->rank = kept;
}

void holdings_tidy(Holdings *holdings) {
    static const char *const no_units[] = {"", "NA", "N/A", "None", "1", "-", NULL};
    for (guint i = holdings->variables->len; i-- > 0;) {
        Variable *variable = holdings_at(holdings, i);
        make_printable(&variable->name);
        make_printable(&variable->label);
        make_printable(&variable->unit);
        if (variable->unit && g_strv_contains(no_units, variable->unit))
            g_clear_pointer(&variable->unit, g_free);
        if (variable->label && (!*variable->label || g_str_equal(variable->label, variable_leaf(variable))))
            g_clear_pointer(&variable->label, g_free);
        drop_short_dimensions(variable);
        if (variable_count(variable) < 2 && !variable->refusal)
            g_ptr_array_remove_index(holdings->variables, i);
    }
}

size_t variable_count(const Variable *variable) {
    size_t count = 1;
    for (int d = 0; d < variable->rank; d++)
        if (__builtin_mul_overflow(count, variable->shape[d], &count))
            return SIZE_MAX;
    return count;
}

// A column's name may have a slash in it.
const char *variable_leaf(const Variable *variable) {
    const char *slash = variable->column ? NULL : strrchr(variable->name, '/');
    return slash ? slash + 1 : variable->name;
}

bool variables_share_group(const Variable *a, const Variable *b) {
    size_t length = (size_t)(variable_leaf(a) - a->name);
    return length == (size_t)(variable_leaf(b) - b->name) && memcmp(a->name, b->name, length) == 0;
}

bool variables_share_shape(const Variable *a, const Variable *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

void variable_fold_pairs(Variable *variable) {
    variable->rank--;
    variable->in_pairs = variable->is_complex = true;
}

void copy_numbers(const Array *array, double *to) {
    for (size_t i = 0, count = array_count(array); i < count; i++)
        to[i] = (double)array_get(array, i);
}

// Instruments write 9.9e37 for an overload, and netCDF 9.969e36 where nothing was written.
static bool is_missing(const Variable *variable, double number) {
    return !isfinite(number) || number == variable->fill ||
           (fabs(number) > 9.89e37 && fabs(number) < 9.92e37) || (number > 9.9692e36 && number < 9.9693e36);
}

static bool make_room(double **numbers, size_t count, Error *error) {
    return (*numbers = memory_allocate(count * sizeof(double))) ||
           error_set(error, STATUS_BAD_INPUT, "it needs more than the memory at hand");
}

static bool put_in_order(const Variable *variable, double **numbers, size_t count, Error *error) {
    Array array = {.type = NUMBER_FLOAT64, .rank = variable->rank + variable->in_pairs};
    memcpy(array.shape, variable->shape, sizeof array.shape);
    double *ordered;
    if (!*numbers || !variable->column_major)
        return true;
    if (!make_room(&ordered, count, error))
        return false;
    array_from_fortran_order(&array, *numbers, ordered);
    free(*numbers);
    *numbers = ordered;
    return true;
}

static bool load_numbers(Variable *variable, Error *error) {
    size_t count = variable_count(variable), stored = variable->in_pairs ? 2 * count : count;
    if (variable->refusal)
        return error_set(error, STATUS_BAD_INPUT, "%s", variable->refusal);
    if (count > MAX_VARIABLE_NUMBERS)
        return error_set(error, STATUS_BAD_INPUT, "it has more numbers than the limit of %d",
                         MAX_VARIABLE_NUMBERS);
    if (!make_room(&variable->real, stored, error) ||
        (variable->is_complex && !make_room(&variable->imaginary, count, error)) ||
        !variable->load(variable, variable->real, variable->in_pairs ? NULL : variable->imaginary, error) ||
        !put_in_order(variable, &variable->real, stored, error) ||
        (!variable->in_pairs && !put_in_order(variable, &variable->imaginary, stored, error)))
        return false;
    double *real = variable->real, *imaginary = variable->imaginary;
    for (size_t i = 0; i < count; i++) {
        double re = real[variable->in_pairs ? 2 * i : i];
        double im = variable->in_pairs ? real[2 * i + 1] : imaginary ? imaginary[i] : re;
        bool missing = is_missing(variable, re) || is_missing(variable, im);
        re = re * variable->scale + variable->offset;
        im = im * variable->scale + variable->offset;
        missing = missing || !isfinite(re) || !isfinite(im);
        real[i] = missing ? (double)NAN : re;
        if (imaginary)
            imaginary[i] = missing ? (double)NAN : im;
    }
    return true;
}

bool variable_load(Variable *variable, Error *error) {
    if (variable->real || load_numbers(variable, error))
        return true;
    g_clear_pointer(&variable->real, free);
    g_clear_pointer(&variable->imaginary, free);
    return error_prefix(error, "\"%s\" cannot be read", variable->name);
}
