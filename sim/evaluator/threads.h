// Threads that report failure through Error, and waits that are timed by the monotonic clock.
#pragma once

#include <pthread.h>

#include "kernels/error.h"

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, Error *error);

void condition_init(pthread_cond_t *condition);
// Waits for a signal, or for the seconds, which may be infinite.
void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);
