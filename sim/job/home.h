// The device on which frames live, shared by all of the runner's threads.
#pragma once

#include "sim/process/process.h"

typedef struct Home Home;

Home *home_open(int gpu, int threads, Error *error);
void home_close(Home *home); // NULL is allowed
const DeviceInfo *home_info(const Home *home);

// Between these two calls the device and the processor are the caller's alone.
Device *home_enter(Home *home);
void home_leave(Home *home);
Processor *home_processor(Home *home);

// These go through a queue of their own, so they never wait for a merge or a `process` step.
void home_free(Home *home, void *memory);
bool home_read(Home *home, const double *from, size_t count, size_t stride, double *to, Error *error);
