// A header is a magic word, a version, a length, and then a Python dictionary such as
// {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
#include <string.h>

#include "sim/result/npy_format.h"

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 16, HEADER_ALIGNMENT = 64 };
static const char magic[] = "\x93NUMPY";
static const char native_order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>';

static const struct {
    const char *name;
    char kind;
    size_t size;
} types[] = {
    [NUMBER_BOOL] = {"bool", 'b', 1},       [NUMBER_INT8] = {"int8", 'i', 1},
    [NUMBER_UINT8] = {"uint8", 'u', 1},     [NUMBER_INT16] = {"int16", 'i', 2},
    [NUMBER_UINT16] = {"uint16", 'u', 2},   [NUMBER_INT32] = {"int32", 'i', 4},
    [NUMBER_UINT32] = {"uint32", 'u', 4},   [NUMBER_INT64] = {"int64", 'i', 8},
    [NUMBER_UINT64] = {"uint64", 'u', 8},   [NUMBER_FLOAT32] = {"float32", 'f', 4},
    [NUMBER_FLOAT64] = {"float64", 'f', 8},
};

size_t number_size(NumberType type) {
    return types[type].size;
}

const char *number_name(NumberType type) {
    return types[type].name;
}

static bool damaged(Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "the array's header is damaged");
}

// Moves past the word, and any spaces around it, if it comes next.
static bool take(const char **at, const char *word) {
    *at += strspn(*at, " ");
    if (!g_str_has_prefix(*at, word))
        return false;
    *at += strlen(word);
    *at += strspn(*at, " ");
    return true;
}

static bool take_size(const char **at, size_t *size) {
    size_t digits = strspn(*at, "0123456789");
    *size = g_ascii_strtoull(*at, NULL, 10);
    *at += digits;
    return digits > 0 && digits < 19;
}

// What follows the key's colon, or "".
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    if (!at)
        return "";
    at += strlen(key);
    return take(&at, "':") ? at : "";
}

static bool parse_shape(const char *at, Array *array, Error *error) {
    if (!take(&at, "("))
        return damaged(error);
    while (!take(&at, ")")) {
        if (array->rank == MAX_ARRAY_RANK)
            return error_set(error, STATUS_BAD_INPUT, "the array has more than %d dimensions",
                             MAX_ARRAY_RANK);
        if (!take_size(&at, &array->shape[array->rank++]))
            return damaged(error);
        take(&at, "L"); // from Python 2
        if (!take(&at, ",") && *at != ')')
            return damaged(error);
    }
    return true;
}

// Such as '<f8'. Where it is a number, it is also the header's next field.
static bool parse_item(const char **at, const char *name, NpyHeader *header, size_t *size, Error *error) {
    if (!take(at, "'") || !**at || !strchr("<>|=", **at) || !g_ascii_isalpha((*at)[1]))
        return damaged(error);
    header->swapped = (**at == '<' || **at == '>') && **at != native_order;
    header->kind = (*at)[1];
    *at += 2;
    if (header->kind == 'O')
        return error_set(error, STATUS_BAD_INPUT,
                         "the array holds pickled Python objects, which are never read; save plain numbers");
    if (!take_size(at, size))
        return damaged(error);
    *at += strcspn(*at, "'"); // past a date's unit
    *size *= header->kind == 'U' ? sizeof(gunichar) : 1;
    NpyField field = {
        .offset = header->item_size, .is_complex = header->kind == 'c', .swapped = header->swapped};
    field.part_size = field.is_complex ? *size / 2 : *size;
    g_strlcpy(field.name, name, sizeof field.name);
    char kind = field.is_complex ? 'f' : header->kind;
    size_t size_in_memory = kind == 'f' && field.part_size == 2 ? 4 : field.part_size;
    for (; field.type < COUNT_OF(types) && header->field_count < MAX_NPY_FIELDS; field.type++)
        if (types[field.type].kind == kind && types[field.type].size == size_in_memory)
            header->field[header->field_count++] = field;
    return true;
}

// Such as [('bias', '<f8'), ('iq', '<f4', (2,))]. A field that is itself an array is passed over.
static bool parse_records(const char *at, NpyHeader *header, Error *error) {
    while (take(&at, "('")) {
        g_autofree char *name = g_strndup(at, strcspn(at, "'"));
        at += strlen(name);
        size_t size = 0, fields = header->field_count;
        Array inner = {0};
        if (!take(&at, "',") || *at == '[')
            break;
        if (!parse_item(&at, name, header, &size, error))
            return false;
        if (take(&at, "',") && parse_shape(at, &inner, error)) {
            header->field_count = fields;
            at += strcspn(at, ")");
            take(&at, ")");
        }
        for (int i = 0; i < inner.rank; i++)
            if (__builtin_mul_overflow(size, inner.shape[i], &size))
                return damaged(error);
        take(&at, "'");
        if (__builtin_add_overflow(header->item_size, size, &header->item_size) || !take(&at, ")"))
            return damaged(error);
        take(&at, ",");
    }
    header->kind = 'V';
    return *at == ']' || error_set(error, STATUS_BAD_INPUT,
                                   "the array holds nested records; save a plain array of numbers");
}

static bool parse_type(const char *at, NpyHeader *header, Error *error) {
    if (take(&at, "["))
        return parse_records(at, header, error);
    size_t size = 0;
    if (!parse_item(&at, "", header, &size, error))
        return false;
    header->item_size = size;
    header->array.type = header->field[0].type;
    return header->field_count || header->kind == 'U' || header->kind == 'S' ||
           error_set(error, STATUS_BAD_INPUT, "the array's type is %c%zu; save it as float64", header->kind,
                     header->item_size);
}

static bool parse_dictionary(char *dictionary, NpyHeader *header, Error *error) {
    g_strdelimit(dictionary, "\"", '\'');
    const char *order = value_of(dictionary, "'fortran_order");
    header->fortran_order = take(&order, "True");
    return (header->fortran_order || take(&order, "False") || damaged(error)) &&
           parse_type(value_of(dictionary, "'descr"), header, error) &&
           parse_shape(value_of(dictionary, "'shape"), &header->array, error);
}

static bool check_length(const NpyHeader *header, uint64_t available, Error *error) {
    uint64_t bytes = header->item_size;
    bool overflow = false;
    for (int i = 0; i < header->array.rank; i++)
        overflow |= __builtin_mul_overflow(bytes, header->array.shape[i], &bytes);
    return (!overflow && bytes <= available) ||
           error_set(error, STATUS_BAD_INPUT,
                     "the array is cut short: it has less data than its shape needs");
}

bool npy_read_header(const NpySource *source, NpyHeader *header, Error *error) {
    *header = (NpyHeader){0};
    uint8_t start[MAGIC_BYTES + 2] = {0};
    if (source->size >= sizeof start && !source->read(source->handle, start, sizeof start, error))
        return false;
    if (memcmp(start, magic, MAGIC_BYTES) != 0)
        return error_set(error, STATUS_BAD_INPUT, "this is not a NumPy array");
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return error_set(error, STATUS_BAD_INPUT, "the array's format is version %d; 1 to 3 are known",
                         version);

    uint32_t length = 0;
    size_t length_bytes = version == 1 ? 2 : 4;
    if (!source->read(source->handle, &length, length_bytes, error))
        return false;
    length = GUINT32_FROM_LE(length);
    uint64_t data_start = sizeof start + length_bytes + length;
    if (length > MAX_HEADER_BYTES || data_start > source->size)
        return damaged(error);
    g_autofree char *dictionary = g_malloc0(length + 1);
    return source->read(source->handle, dictionary, length, error) &&
           parse_dictionary(dictionary, header, error) &&
           check_length(header, source->size - data_start, error);
}

static GString *encode_header(char kind, size_t size, int rank, const size_t *shape) {
    GString *header = g_string_new_len("\x93NUMPY\1\0\0\0", MAGIC_BYTES + 4);
    g_string_append_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                           size == 1 && kind != 'U' ? '|' : native_order, kind, size);
    for (int i = 0; i < rank; i++)
        g_string_append_printf(header, "%zu, ", shape[i]);
    g_string_append(header, ")}");
    while ((header->len + 1) % HEADER_ALIGNMENT)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    uint16_t length = GUINT16_TO_LE(header->len - MAGIC_BYTES - 4);
    memcpy(header->str + MAGIC_BYTES + 2, &length, sizeof length);
    return header;
}

GString *npy_encode_header(const Array *array) {
    return encode_header(types[array->type].kind, types[array->type].size, array->rank, array->shape);
}

GString *npy_encode_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length;
    g_autofree gunichar *wide = g_utf8_to_ucs4_fast(valid, -1, &length);
    length = MAX(length, 1); // NumPy pads with zeros, and has no type of no length
    return g_string_append_len(encode_header('U', (size_t)length, 0, NULL), (const char *)wide,
                               length * (glong)sizeof *wide);
}
