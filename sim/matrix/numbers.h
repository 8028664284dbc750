// Arrays of any of NumPy's real number types.
#pragma once

#include "sim/result/npy.h"
#include "sim/text/phrase.h"

bool number_is_float(NumberType type);
// NumPy's result_type: the narrowest that holds every value of both, or else float64.
NumberType number_promote(NumberType a, NumberType b);
// Whether an integer type reaches from `low` to `high`.
bool number_holds(NumberType type, long double low, long double high);

// A long double holds every one of these types exactly.
long double array_get(const Array *array, size_t index);

// Gives the array room for its type and shape, to be released with free().
bool array_allocate(Array *array, Error *error);
// A new array of the same shape, whose type must hold the values or be a float.
bool array_convert(const Array *from, NumberType type, Array *to, Error *error);

// Such as "3×4".
Phrase array_shape_phrase(const Array *array);
// Such as "row 2, column 3", counted from 1.
Phrase array_place_phrase(const Array *array, size_t index);
