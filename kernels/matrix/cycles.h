// The clock that turns a kernel's time into cycles.
#pragma once

#include "kernels/device.h"

BEGIN_C

// Cycles a second: a GPU's rated peak, or one processor core's as measured now. NaN if unknown.
double device_clock_rate(Device *device);

END_C
