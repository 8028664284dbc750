// Runs a scene's `process` steps on one frame, in the memory of the device that holds it.
#pragma once

#include "kernels/device.h"
#include "sim/process/field.h"
#include "sim/process/steps.h"

typedef struct {
    const ProcessStep *step;
    int count;
} Steps;

// The grid that the steps turn `before` into, or the reason why one of them makes no sense there.
bool process_grid(Steps steps, const Grid *before, Grid *after, Error *error);

// The same parameters and scales along x and y, over any ranges.
bool same_axes(const Grid *a, const Grid *b);

// Keeps scratch memory and transform plans from one frame to the next. Where memory runs out it is NULL, and
// processor_run then fails.
typedef struct Processor Processor;
Processor *processor_create(Device *device);
void processor_destroy(Processor *processor);

// `values` is a frame of `grid`; `processed` has room for a frame of what process_grid gives.
// *warning is NULL, or text for the user that lasts until the next call.
bool processor_run(Processor *processor, Steps steps, const Grid *grid, const double *values,
                   double *processed, const char **warning, Error *error);
