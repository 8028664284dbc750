// The most that a model may hold or ask for, and the ways in which it can fail.
#pragma once

enum {
    MIN_LEVELS = 2,
    MAX_LEVELS = 8,
    MAX_TERMS_OF_A_KIND = 64, // in the Hamiltonian, and jumps
    MAX_TERMS = 2 * MAX_TERMS_OF_A_KIND,
    MAX_CORNERS = 128, // uses of step, sign, abs, min and max on something that changes in time
    MAX_PARAMETER_NAME = 48,
    MAX_MODEL_STEPS_A_PERIOD = 1000000, // where the one-period map is used
    MAX_MODEL_STEPS = 30000000,         // where a point is stepped through
    MAX_MODEL_JUMPS = 10000000,         // in a trajectory
};

// Why a point cannot be solved.
typedef enum {
    FAULT_NONE,
    FAULT_NOT_FINITE,
    FAULT_NEGATIVE_RATE,
    FAULT_ROUGH, // no step is short enough to follow the coefficient
    FAULT_STEPS_A_PERIOD,
    FAULT_STEPS,
    FAULT_JUMPS,
} FaultKind;
