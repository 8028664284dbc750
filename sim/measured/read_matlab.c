// MATLAB's files of versions 5 to 7. Those of 7.3 are HDF5.
#include <matio.h>
#include <string.h>

#include "sim/measured/formats.h"
#include "sim/measured/shared_library.h"
#include "sim/text/phrase.h"

// clang-format off
#define MATIO_SYMBOLS(X)                                                                                     \
    X(Mat_Open) X(Mat_LogInitFunc) X(Mat_VarReadNextInfo) X(Mat_VarRead) X(Mat_VarGetNumberOfFields)         \
    X(Mat_VarGetStructFieldnames) X(Mat_VarGetStructFieldByIndex) X(Mat_VarGetCell)
// clang-format on

enum { DEEPEST_STRUCTURE = 8, MOST_CELLS = 64 };

static struct { MATIO_SYMBOLS(SYMBOL_POINTER) } matio;

// matio tells of damage only here, and may still return an array.
static Phrase complaint;

static void note_complaint(int level, char *message) {
    if (level <= MATIO_LOG_LEVEL_CRITICAL || level == MATIO_LOG_LEVEL_WARNING)
        complaint = phrase("%s", message);
}

// The way from a variable of the file down to an array in its structures and cells.
typedef struct {
    mat_t *file;
    const char *top;
    int depth;
    size_t child[DEEPEST_STRUCTURE];
} MatlabPlace;

static matvar_t *child_of(matvar_t *parent, size_t index) {
    return parent->class_type == MAT_C_CELL ? matio.Mat_VarGetCell(parent, (int)index)
                                            : matio.Mat_VarGetStructFieldByIndex(parent, index, 0);
}

static bool find_number_type(const matvar_t *array, NumberType *type) {
    static const enum matio_classes classes[] = {
        [NUMBER_INT8] = MAT_C_INT8,      [NUMBER_UINT8] = MAT_C_UINT8,   [NUMBER_INT16] = MAT_C_INT16,
        [NUMBER_UINT16] = MAT_C_UINT16,  [NUMBER_INT32] = MAT_C_INT32,   [NUMBER_UINT32] = MAT_C_UINT32,
        [NUMBER_INT64] = MAT_C_INT64,    [NUMBER_UINT64] = MAT_C_UINT64, [NUMBER_FLOAT32] = MAT_C_SINGLE,
        [NUMBER_FLOAT64] = MAT_C_DOUBLE,
    };
    for (*type = NUMBER_INT8; *type < COUNT_OF(classes); ++*type)
        if (classes[*type] == array->class_type)
            return true;
    return false;
}

static bool load(const Variable *variable, double *real, double *imaginary, Error *error) {
    const MatlabPlace *place = variable->source;
    complaint = (Phrase){""};
    matvar_t *stored = matio.Mat_VarRead(place->file, place->top);
    for (int i = 0; stored && i < place->depth; i++)
        stored = child_of(stored, place->child[i]);
    Array array = {.rank = 1, .shape = {variable_count(variable) * (variable->in_pairs ? 2 : 1)}};
    if (*complaint.text || !stored || !stored->data || !find_number_type(stored, &array.type) ||
        !stored->isComplex != !imaginary || stored->nbytes != array.shape[0] * number_size(array.type))
        return error_set(error, STATUS_BAD_INPUT, "it is damaged or cut short");
    const mat_complex_split_t *parts = stored->data;
    array.data = imaginary ? parts->Re : stored->data;
    copy_numbers(&array, real);
    if (imaginary) {
        array.data = parts->Im;
        copy_numbers(&array, imaginary);
    }
    return true;
}

static void add_item(Holdings *holdings, matvar_t *item, const char *name, MatlabPlace place) {
    NumberType type;
    if (!item || !item->dims || item->rank > MAX_ARRAY_RANK || holdings->variables->len == MAX_VARIABLES)
        return;
    if (find_number_type(item, &type)) {
        Variable *variable = holdings_add(holdings, name, item->rank, item->dims);
        variable->is_complex = item->isComplex;
        variable->column_major = true;
        variable->load = load;
        variable->source = holdings_keep(holdings, g_memdup2(&place, sizeof place), g_free);
        return;
    }
    size_t count = item->rank == 2 ? item->dims[0] * item->dims[1] : 0;
    bool is_cell = item->class_type == MAT_C_CELL && count <= MOST_CELLS;
    bool is_structure = item->class_type == MAT_C_STRUCT && count == 1;
    if (!(is_cell || is_structure) || place.depth == DEEPEST_STRUCTURE) {
        if (item->class_type != MAT_C_CHAR && item->class_type != MAT_C_EMPTY)
            holdings_add(holdings, name, 0, item->dims)->refusal =
                g_strdup("it is a table, an object, a sparse matrix or a long list; save plain arrays");
        return;
    }
    char *const *fields = is_structure ? matio.Mat_VarGetStructFieldnames(item) : NULL;
    count = is_cell ? count : fields ? matio.Mat_VarGetNumberOfFields(item) : 0;
    place.depth++;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *whole = g_strconcat(name, "/", fields ? fields[i] : phrase("%zu", i + 1).text, NULL);
        place.child[place.depth - 1] = i;
        add_item(holdings, child_of(item, i), whole, place);
    }
}

bool holdings_of_matlab(Holdings *holdings, const char *path, Error *error) {
    holdings->format = "MATLAB";
    if (!shared_library_load(MATIO_SONAME, (const char *const[]){MATIO_SYMBOLS(SYMBOL_NAME) NULL}, &matio,
                             error))
        return false;
    matio.Mat_LogInitFunc("qfringe", note_complaint);
    mat_t *file = matio.Mat_Open(path, MAT_ACC_RDONLY);
    for (matvar_t *item; file && (item = matio.Mat_VarReadNextInfo(file));)
        if (item->name && *item->name)
            add_item(holdings, item, item->name, (MatlabPlace){.file = file, .top = item->name});
    if (*complaint.text && holdings->variables->len)
        holdings_notice(holdings, "a part of the file is damaged, and is left out");
    return (file && (!*complaint.text || holdings->variables->len)) ||
           error_set(error, STATUS_BAD_INPUT, "it is damaged or cut short");
}
