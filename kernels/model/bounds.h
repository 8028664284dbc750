// The most that a model may hold or ask for, and the ways in which it can fail.
#pragma once

enum {
    MIN_LEVELS = 2,
    MAX_LEVELS = 64,
    MAX_TERMS_OF_A_KIND = 64, // in the Hamiltonian, and jump operators
    MAX_JUMP_TERMS = 128,     // in all the jump operators together
    MAX_SPECTRA = 8,
    MAX_TERMS = MAX_TERMS_OF_A_KIND + MAX_JUMP_TERMS + MAX_SPECTRA + 2, // with the start and the observable
    MAX_SPARSE_LEVELS = 8,                                              // for the solvers of this folder
    MAX_SPARSE_TERMS = 2 * MAX_TERMS_OF_A_KIND, // the Hamiltonian's, and one for each jump operator
    MAX_SPECTRUM_INSTRUCTIONS = 96,             // that follow w, in all the spectra together
    MAX_CORNERS = 128, // uses of step, sign, abs, min, max, floor and mod on something that changes in time
    MAX_PARAMETER_NAME = 48,
    MAX_MODEL_STEPS_A_PERIOD = 1000000, // where the one-period map is used
    MAX_MODEL_STEPS = 30000000,         // where a point is stepped through
    MAX_MODEL_JUMPS = 10000000,         // in a trajectory
};

enum { SERIES_LENGTH = 12 }; // of the polynomials that stand for coefficients; see series.h

// Why a point cannot be solved.
typedef enum {
    FAULT_NONE,
    FAULT_NOT_FINITE,
    FAULT_NEGATIVE_RATE,
    FAULT_ROUGH, // no step is short enough to follow the coefficient
    FAULT_STEPS_A_PERIOD,
    FAULT_STEPS,
    FAULT_JUMPS,
    FAULT_NEGATIVE_SPECTRUM,
    FAULT_SPECTRUM_NOT_FINITE,
} FaultKind;
