// Threads that share out a range of indices.
#pragma once

#include "kernels/device.h"

typedef struct Pool Pool;

// Does indices [first, end). `thread` is below the pool's size, and no two running calls share it.
typedef void (*RangeWork)(void *context, size_t first, size_t end, int thread);

// The caller of pool_for counts as one of the threads.
Pool *pool_create(int threads, Error *error);
void pool_destroy(Pool *pool);
// Covers [0, count) with ranges that start at multiples of `grain`, and returns when all are done.
void pool_for(Pool *pool, size_t count, size_t grain, RangeWork work, void *context);

// The pool of a Device that is the processors.
Pool *device_pool(Device *device);
