// What a measured file holds, whatever its format: named arrays of numbers, which are read when needed.
#pragma once

#include <glib.h>

#include "sim/result/npy.h"
#include "sim/text/warnings.h"

enum { MAX_VARIABLES = 4096, MAX_VARIABLE_NUMBERS = 1 << 26 };

typedef enum {
    ROLE_UNKNOWN,
    ROLE_AXIS,
    ROLE_VALUE,
    ROLE_SPARE, // taken only by name, or where nothing else makes a map
} Role;

typedef struct Variable Variable;

// Fills in the stored numbers, in their stored order. `imaginary` is NULL unless they are complex.
typedef bool (*Loader)(const Variable *variable, double *real, double *imaginary, Error *error);

// All texts are for g_free, and all but the name may be NULL.
struct Variable {
    char *name;  // after its group, as in "q0/signal"
    char *label; // another name for it
    char *unit;
    size_t column; // from 1 in a table, and otherwise 0
    Role role;
    int rank;
    size_t shape[MAX_ARRAY_RANK];
    char *dimension[MAX_ARRAY_RANK]; // their names, which are those of their coordinates
    char **axes;                     // the names of the variables that it was measured against
    char *refusal;                   // why it cannot be read
    bool is_complex;

    bool column_major;
    bool in_pairs;              // a further dimension of two holds the real and imaginary parts
    double fill, scale, offset; // a number is missing if it equals the fill, and else is scale · it + offset

    Loader load;
    const void *source; // it and the next three are the loader's own
    char *key, *part[2];
    size_t index;

    double *real, *imaginary; // once loaded: the last index is fastest, and NaN is missing
};

typedef struct {
    const char *format; // such as "HDF5"
    GPtrArray *variables;
    GPtrArray *sources; // of HeldSource
    Warnings *notices;
} Holdings;

Holdings holdings_create(Warnings *notices);
void holdings_clear(Holdings *holdings);
// Keeps what the loaders need until the holdings are cleared. Returns the source.
void *holdings_keep(Holdings *holdings, void *source, GDestroyNotify close);
void holdings_notice(const Holdings *holdings, const char *format, ...) __attribute__((format(printf, 2, 3)));

Variable *holdings_add(Holdings *holdings, const char *name, int rank, const size_t *shape);
// Once a file's variables are added: drops lone numbers and dimensions of one, and makes all texts printable.
void holdings_tidy(Holdings *holdings);

static inline Variable *holdings_at(const Holdings *holdings, size_t index) {
    return g_ptr_array_index(holdings->variables, index);
}
#define EACH_VARIABLE(variable, holdings)                                                                    \
    for (Variable **each_ = (Variable **)(holdings)->variables->pdata, *(variable);                          \
         each_ && each_ < (Variable **)(holdings)->variables->pdata + (holdings)->variables->len &&          \
         ((variable) = *each_);                                                                              \
         each_++)

// SIZE_MAX where that overflows.
size_t variable_count(const Variable *variable);
// Without its group.
const char *variable_leaf(const Variable *variable);
bool variables_share_group(const Variable *a, const Variable *b);
bool variables_share_shape(const Variable *a, const Variable *b);
bool variable_load(Variable *variable, Error *error);
// Takes a last dimension of two as the real and imaginary parts.
void variable_fold_pairs(Variable *variable);
// For loaders: as doubles.
void copy_numbers(const Array *array, double *to);
