// Every Floquet mode along a plan's x, joined from point to point into the branches of its spectrum.
#pragma once

#include "kernels/device.h"
#include "kernels/plan.h"

BEGIN_C

// Branches count from 0 by the period's mean of H at the first point. From each point to the next they are
// matched one to one, for the largest sum of squared overlaps.
typedef struct {
    uint32_t points;
    int count;
    // Each is at [point · count + branch].
    double *quasienergy; // in the scene's units, from −frequency/2 up to frequency/2
    double *value;       // the observable's mean over a period
    double *overlap;     // with the start
    double error_estimate;
} Branches;

// The plan has the mode `floquet` with the quantity `observable`, no slow noise, and no axis but x.
bool branches_compute(Device *device, const Plan *plan, Branches *branches, const Cancel *cancel,
                      Error *error);
// Makes room for the three arrays, which are one block.
bool branches_create(Branches *branches, uint32_t points, int count, Error *error);
void branches_free(Branches *branches);

END_C
