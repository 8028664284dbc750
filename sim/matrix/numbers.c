#include "sim/matrix/numbers.h"

#include <float.h>
#include <glib.h>

#include "sim/result/memory.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

// X(type, C's type, the least and the greatest of the integers that it holds with no gaps)
#define NUMBER_TYPES(X)                                                                                      \
    X(NUMBER_BOOL, uint8_t, 0, 1)                                                                            \
    X(NUMBER_INT8, int8_t, INT8_MIN, INT8_MAX)                                                               \
    X(NUMBER_UINT8, uint8_t, 0, UINT8_MAX)                                                                   \
    X(NUMBER_INT16, int16_t, INT16_MIN, INT16_MAX)                                                           \
    X(NUMBER_UINT16, uint16_t, 0, UINT16_MAX)                                                                \
    X(NUMBER_INT32, int32_t, INT32_MIN, INT32_MAX)                                                           \
    X(NUMBER_UINT32, uint32_t, 0, UINT32_MAX)                                                                \
    X(NUMBER_INT64, int64_t, INT64_MIN, INT64_MAX)                                                           \
    X(NUMBER_UINT64, uint64_t, 0, UINT64_MAX)                                                                \
    X(NUMBER_FLOAT32, float, -0x1p24L, 0x1p24L)                                                              \
    X(NUMBER_FLOAT64, double, -0x1p53L, 0x1p53L)

#define LIMITS(type, Type, least, greatest) [type] = {least, greatest},
static const long double limits[][2] = {NUMBER_TYPES(LIMITS)};

bool number_is_float(NumberType type) {
    return type == NUMBER_FLOAT32 || type == NUMBER_FLOAT64;
}

bool number_holds(NumberType type, long double low, long double high) {
    return limits[type][0] <= low && high <= limits[type][1];
}

NumberType number_promote(NumberType a, NumberType b) {
    NumberType type = number_is_float(a) || number_is_float(b) ? NUMBER_FLOAT32 : NUMBER_BOOL;
    while (type < NUMBER_FLOAT64 &&
           !number_holds(type, MIN(limits[a][0], limits[b][0]), MAX(limits[a][1], limits[b][1])))
        type++;
    return type;
}

long double array_get(const Array *array, size_t index) {
#define GET(type, Type, ...)                                                                                 \
    case type: return (long double)((const Type *)array->data)[index];
    switch (array->type) { NUMBER_TYPES(GET) }
    return 0;
}

static void array_set(const Array *array, size_t index, long double value) {
#define SET(type, Type, ...)                                                                                 \
    case type: ((Type *)array->data)[index] = (Type)value; break;
    switch (array->type) { NUMBER_TYPES(SET) }
}

bool array_allocate(Array *array, Error *error) {
    size_t bytes = array_count(array) * number_size(array->type);
    array->data = memory_allocate(bytes);
    if (!array->data)
        error_set(error, STATUS_BAD_INPUT,
                  "a %s matrix of %s needs %.0f MB, which is more than the memory at hand",
                  array_shape_phrase(array).text, number_name(array->type), (double)bytes / 1e6);
    return array->data != NULL;
}

bool array_convert(const Array *from, NumberType type, Array *to, Error *error) {
    *to = *from;
    to->type = type;
    if (!array_allocate(to, error))
        return false;
    for (size_t i = 0, count = array_count(from); i < count; i++)
        array_set(to, i, array_get(from, i));
    return true;
}

Phrase array_shape_phrase(const Array *array) {
    Phrase shape = array->rank ? phrase("%zu", array->shape[0]) : phrase("a single number");
    for (int i = 1; i < array->rank; i++)
        shape = phrase("%s×%zu", shape.text, array->shape[i]);
    return shape;
}

Phrase array_place_phrase(const Array *array, size_t index) {
    if (array->rank != 2)
        return phrase("element %zu", index + 1);
    return phrase("row %zu, column %zu", index / array->shape[1] + 1, index % array->shape[1] + 1);
}
