#include "kernels/cuda/launch_size.h"

#include <math.h>

// docs/running.md states these. The last is for GPUs with fast doubles, which drive no display.
static const double USUAL_SECONDS = 0.1, LONGEST_SECONDS = 1, LONGEST_SECONDS_IN_A_SERVER = 5;
// A multiprocessor does an operation in single precision for a block of threads in about this time.
static const double OPERATION_SECONDS = 1e-9;
enum {
    BLOCK_THREADS = 128,
    FILLING_BLOCKS = 4, // on a multiprocessor, to hide each other's waits
    LATENCY = 3,        // operations' times that a thread waits for a result
    FAST_DOUBLES = 4,
};

static double block_seconds(const LaunchClock *clock, ThreadWork work) {
    return work.operations * OPERATION_SECONDS * (work.in_double ? clock->double_slowness : 1);
}

static double thread_seconds(const LaunchClock *clock, ThreadWork work) {
    return fmax(block_seconds(clock, work), work.operations * OPERATION_SECONDS * LATENCY);
}

// A wave of threads is a block for each multiprocessor, or all that memory lets run.
typedef struct {
    double threads, seconds;
} Wave;

static Wave wave_of(const LaunchClock *clock, ThreadWork work) {
    double threads = (double)clock->cores * BLOCK_THREADS;
    if (work.most_running > 0 && work.most_running < threads)
        return (Wave){work.most_running, thread_seconds(clock, work)};
    return (Wave){threads, block_seconds(clock, work)};
}

double launch_threads(const LaunchClock *clock, ThreadWork work) {
    Wave wave = wave_of(clock, work);
    double seconds = wave.seconds * clock->surprise;
    double waves = fmax(USUAL_SECONDS / seconds, fmin(LONGEST_SECONDS / seconds, FILLING_BLOCKS));
    return wave.threads * fmax(floor(waves), 1);
}

uint32_t launch_repeats(const LaunchClock *clock, ThreadWork work, uint32_t most) {
    return (uint32_t)fmax(fmin(USUAL_SECONDS / (thread_seconds(clock, work) * clock->surprise), most), 1);
}

bool launch_is_too_long(const LaunchClock *clock, ThreadWork work) {
    return thread_seconds(clock, work) >
           (clock->double_slowness > FAST_DOUBLES ? LONGEST_SECONDS : LONGEST_SECONDS_IN_A_SERVER);
}

double launch_foreseen_seconds(const LaunchClock *clock, ThreadWork work, double threads) {
    Wave wave = wave_of(clock, work);
    return fmax(thread_seconds(clock, work), wave.seconds * threads / wave.threads);
}

// A short launch is mostly overhead, and may have held only cheap points, so it is trusted little by little.
void launch_measured(LaunchClock *clock, double foreseen_seconds, double seconds) {
    double seen = seconds > USUAL_SECONDS / 4 ? seconds / foreseen_seconds : 1;
    clock->surprise = fmax(fmax(seen, clock->surprise / 2), 1);
}
