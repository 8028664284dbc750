// The plain methods on processors.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/plain/work.h"

typedef void BaselineRange(const BaselineWork *work, uint32_t first, uint32_t end);
typedef int MultiplyAdds(double *sink); // returns the number of lanes
BaselineRange LANES_ALL(baseline_range);
MultiplyAdds LANES_ALL(multiply_adds);
