// One matrix kernel on one shape and one device: checked, then timed.
#pragma once

#include "kernels/matrix/fourier.h"
#include "kernels/matrix/matrix.h"

// Random inputs and room for the output, on the host and on a device.
typedef struct Workbench Workbench;

// Holds matrices of up to `elements` numbers.
Workbench *workbench_create(Device *device, size_t elements, bool quick, Error *error);
void workbench_destroy(Workbench *bench); // NULL is allowed
// The host's memory, and a GPU's, that a workbench and its largest trial need for each element.
enum { WORKBENCH_BYTES_AN_ELEMENT = 56 };

typedef struct {
    const char *name;
    MatrixOp op;  // on 4-byte elements
    bool fourier; // on doubles, in place of `op`
} TrialKernel;

typedef struct {
    double bytes;            // that the kernel must read and write
    double seconds;          // with the matrices already on the device
    double transfer_seconds; // from the host's memory and back; NaN on processors
} TrialTimes;

bool workbench_try(Workbench *bench, const TrialKernel *kernel, size_t rows, size_t columns,
                   TrialTimes *times, Error *error);
