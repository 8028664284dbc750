// A model's expressions as one list of instructions, each of which uses only earlier ones.
#pragma once

#include <math.h>

#include "kernels/portable.h"

enum { MAX_INSTRUCTIONS = 2048 };

typedef enum {
    OPERATION_NUMBER,
    OPERATION_PARAMETER,
    OPERATION_TIME,
    OPERATION_THETA,
    OPERATION_DRIVE_SAMPLES, // the qubit's f(θ), for the shape "samples"
    OPERATION_ENERGY,        // a spectrum's w
    // One operand.
    OPERATION_NEGATE,
    OPERATION_SIN,
    OPERATION_COS,
    OPERATION_TAN,
    OPERATION_EXP,
    OPERATION_LOG,
    OPERATION_SQRT,
    OPERATION_ABS,
    OPERATION_TANH,
    OPERATION_SIGN,
    OPERATION_STEP,
    OPERATION_ERF,
    OPERATION_SINH,
    OPERATION_COSH,
    OPERATION_ATAN,
    OPERATION_FLOOR,
    // Two operands.
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_POWER,
    OPERATION_OHMIC, // of an energy and a temperature
} Operation;

enum { FOLLOWS_TIME = 1, FOLLOWS_THETA = 2, FOLLOWS_ENERGY = 4 };
enum { NO_INSTRUCTION = -1 };

typedef struct {
    double number; // the value of a number, or the index of a parameter
    Operation operation;
    int32_t left, right; // earlier instructions; one operand is given twice
    int32_t corner;      // the instruction at whose zeros this one has a corner in time, or NO_INSTRUCTION
    uint32_t follows;    // FOLLOWS_TIME and so on; 0 for what only the parameters decide
    int16_t term, place; // where it was first written, counting characters from 1
} Instruction;

PORTABLE bool operation_has_operands(Operation operation) {
    return operation >= OPERATION_NEGATE;
}

// A NaN always comes through, so that no fault is hidden.
PORTABLE double operate(Operation operation, double a, double b) {
    switch (operation) {
    case OPERATION_NEGATE: return -a;
    case OPERATION_SIN: return sin(a);
    case OPERATION_COS: return cos(a);
    case OPERATION_TAN: return tan(a);
    case OPERATION_EXP: return exp(a);
    case OPERATION_LOG: return log(a);
    case OPERATION_SQRT: return sqrt(a);
    case OPERATION_ABS: return fabs(a);
    case OPERATION_TANH: return tanh(a);
    case OPERATION_SIGN: return a > 0 ? 1 : a < 0 ? -1 : a;
    case OPERATION_STEP: return a >= 0 ? 1 : a < 0 ? 0 : a;
    case OPERATION_ERF: return erf(a);
    case OPERATION_SINH: return sinh(a);
    case OPERATION_COSH: return cosh(a);
    case OPERATION_ATAN: return atan(a);
    case OPERATION_FLOOR: return floor(a);
    case OPERATION_MIN: return a < b || isnan(a) ? a : b;
    case OPERATION_MAX: return a > b || isnan(a) ? a : b;
    case OPERATION_ADD: return a + b;
    case OPERATION_SUBTRACT: return a - b;
    case OPERATION_MULTIPLY: return a * b;
    case OPERATION_DIVIDE: return a / b;
    case OPERATION_POWER: return isnan(a) || isnan(b) ? a + b : pow(a, b);
    case OPERATION_OHMIC: return a == 0 ? b : a / -expm1(-a / b) + 0.0;
    default: return a;
    }
}
