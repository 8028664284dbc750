// How much work one launch may hold. A launch cannot be cancelled, and a desktop's watchdog ends a long one.
// Nothing here needs a GPU or reads a clock.
#pragma once

#include "kernels/portable.h"

BEGIN_C

typedef struct {
    int cores;
    int double_slowness; // 2 on an H100, and 32 or 64 on a desktop card
    double surprise;     // how many times longer than foreseen launches have been taking; at least 1
} LaunchClock;

// What each thread of a launch does, at the dearest point.
typedef struct {
    double operations;
    bool in_double;
    double most_running; // threads at a time, where memory limits them; otherwise 0
} ThreadWork;

// As many as take about a tenth of a second, but enough to fill the GPU if that takes under a second.
double launch_threads(const LaunchClock *clock, ThreadWork work);
// How many times one thread may do the work in a launch, from 1 to `most`.
uint32_t launch_repeats(const LaunchClock *clock, ThreadWork work, uint32_t most);
// Whether one thread alone takes too long. This depends on the model of GPU, and on no measurement.
bool launch_is_too_long(const LaunchClock *clock, ThreadWork work);

// The time that the work's operations alone suggest.
double launch_foreseen_seconds(const LaunchClock *clock, ThreadWork work, double threads);
// Corrects the sizes of later launches.
void launch_measured(LaunchClock *clock, double foreseen_seconds, double seconds);

END_C
