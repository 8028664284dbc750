// The plain methods on a GPU.
#pragma once

#include "kernels/device.h"
#include "kernels/plain/work.h"

BEGIN_C

bool baseline_on_gpu(Device *device, BaselineWork *work, Error *error);
bool multiply_adds_on_gpu(Device *device, double *threads, Error *error);

END_C
