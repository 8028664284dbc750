// A scene's `process` list.
#pragma once

#include <stdbool.h>

enum { MAX_PROCESS_STEPS = 32 };

typedef enum {
    STEP_TRANSPOSE,
    STEP_WINDOW,
    STEP_FOURIER,
    STEP_BLUR,
    STEP_DERIVATIVE,
    STEP_CROP,
    STEP_CUT
} StepOp;

// The arrays are for x and y, in the units that those axes have when the step runs.
typedef struct {
    StepOp op;
    bool given[2];     // blur, crop, cut: the axes that the step names; derivative: the one it runs along
    double value[2];   // blur: σ; cut: the position
    double span[2][2]; // crop: the two ends
} ProcessStep;

// As after "op", for each StepOp.
extern const char step_names[][sizeof "derivative"];

static inline bool step_keeps_axes(StepOp op) {
    return op == STEP_WINDOW || op == STEP_BLUR || op == STEP_DERIVATIVE;
}

// Whether the values become another quantity, with another size or unit.
static inline bool step_changes_quantity(StepOp op) {
    return op == STEP_WINDOW || op == STEP_FOURIER || op == STEP_DERIVATIVE;
}
