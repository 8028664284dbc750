#include "sim/matrix/arithmetic.h"

#include <math.h>
#include <stdlib.h>

#include "sim/matrix/numbers.h"

typedef struct {
    NumberType operands; // that the kernel is given
    NumberType computed; // that it gives
    NumberType result;
} Types;

Element element_of(NumberType type) {
    static const Element words[] = {
        [1] = ELEMENT_WORD8, [2] = ELEMENT_WORD16, [4] = ELEMENT_WORD32, [8] = ELEMENT_WORD64};
    return type == NUMBER_FLOAT32   ? ELEMENT_FLOAT
           : type == NUMBER_FLOAT64 ? ELEMENT_DOUBLE
                                    : words[number_size(type)];
}

static Types all_of(NumberType type) {
    return (Types){type, type, type};
}

// Integers are added and multiplied as 64-bit words, which is right wherever the result fits one.
static Types integer_types(const Executor *executor, MatrixOp op, const Dataset *inputs, NumberType usual) {
    long double low = 0, high = 0;
    for (size_t i = 0, count = array_count(&inputs->array); i < count; i++) {
        long double a = array_get(&inputs[0].array, i), b = array_get(&inputs[1].array, i);
        long double exact = op == MATRIX_MULTIPLY ? a * b : op == MATRIX_ADD ? a + b : a - b;
        low = MIN(low, exact);
        high = MAX(high, exact);
    }
    NumberType word = usual == NUMBER_UINT64 ? usual : NUMBER_INT64;
    if (number_holds(usual, low, high))
        return (Types){word, word, usual};
    Types wider = number_holds(NUMBER_INT64, low, high) ? (Types){word, NUMBER_INT64, NUMBER_INT64}
                                                        : all_of(NUMBER_FLOAT64);
    notify(executor->notices, "the result reaches %.0Lf, which does not fit %s, so it is %s",
           number_holds(usual, 0, high) ? low : high, number_name(usual), number_name(wider.result));
    return wider;
}

// Masks often come as 0.0 and 1.0, so floats will do where they are whole.
static bool check_whole(const Dataset *input, Error *error) {
    for (size_t i = 0, count = array_count(&input->array); i < count; i++) {
        long double value = array_get(&input->array, i);
        if (!number_holds(NUMBER_INT64, value, value) || value != (long double)(int64_t)value)
            return error_set(
                error, STATUS_BAD_INPUT,
                "`or` needs integers that fit int64, and %s has %.17Lg at %s; `threshold` makes a mask",
                input->name, value, array_place_phrase(&input->array, i).text);
    }
    return true;
}

static bool choose_types(const Executor *executor, MatrixOp op, const Dataset *inputs, Types *types,
                         Error *error) {
    NumberType first = inputs[0].array.type;
    NumberType usual = matrix_input_count(op) == 2 ? number_promote(first, inputs[1].array.type) : first;
    NumberType real = number_is_float(usual) ? usual : NUMBER_FLOAT64;
    switch (op) {
    case MATRIX_SHIFT: *types = all_of(usual); return true;
    case MATRIX_SCALE: *types = all_of(real); return true;
    case MATRIX_THRESHOLD: *types = (Types){real, NUMBER_BOOL, NUMBER_BOOL}; return true;
    case MATRIX_OR:
        *types = all_of(number_is_float(usual) ? NUMBER_INT64 : usual);
        return !number_is_float(usual) || (check_whole(&inputs[0], error) && check_whole(&inputs[1], error));
    default:
        *types = number_is_float(usual) ? all_of(usual) : integer_types(executor, op, inputs, usual);
        return true;
    }
}

static bool narrow(Array *array, NumberType type, Error *error) {
    Array narrowed;
    if (array->type == type)
        return true;
    if (!array_convert(array, type, &narrowed, error))
        return false;
    free(array->data);
    *array = narrowed;
    return true;
}

bool arithmetic_run(const Executor *executor, MatrixOp op, double scalar, const Dataset *inputs, Array *out,
                    Error *error) {
    Types types;
    if (!choose_types(executor, op, inputs, &types, error))
        return false;
    out->type = types.computed;
    bool going = array_allocate(out, error);
    MatrixRequest request = {.work = {op, element_of(types.operands), 1, array_count(out), scalar},
                             .output = out->data};
    Array converted[2] = {0};
    for (int i = 0; going && i < matrix_input_count(op); i++) {
        const Array *input = &inputs[i].array;
        going = input->type == types.operands || array_convert(input, types.operands, &converted[i], error);
        request.input[i] = converted[i].data ? converted[i].data : input->data;
    }
    going = going && executor->run(executor->context, &request, error);
    free(converted[0].data);
    free(converted[1].data);
    return going && narrow(out, types.result, error);
}
