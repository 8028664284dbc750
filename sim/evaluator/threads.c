#include "sim/evaluator/threads.h"

#include <math.h>
#include <string.h>

#include "kernels/clock.h"

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, Error *error) {
    int problem = pthread_create(thread, NULL, run, argument);
    return !problem || error_set(error, STATUS_FAILED, "cannot start a thread: %s", strerror(problem));
}

void condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds) {
    if (seconds > 1e9) {
        pthread_cond_wait(condition, lock);
        return;
    }
    double whole, part = modf(clock_seconds() + seconds, &whole);
    pthread_cond_timedwait(condition, lock, &(struct timespec){(time_t)whole, (long)(part * 1e9)});
}
