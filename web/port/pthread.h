// An instance in a browser has one thread, so nothing needs a lock and no other thread can be started.
#pragma once

#include <errno.h>
#include <sys/types.h>
#include <time.h>

// Macros, since some versions of the C library define these names themselves.
#define pthread_t int
#define pthread_once_t int
#define pthread_mutex_t int
#define pthread_cond_t int
#define PTHREAD_ONCE_INIT 0
#define PTHREAD_MUTEX_INITIALIZER 0

static inline int succeed_alone(const void *unused) {
    (void)unused;
    return 0;
}

#define pthread_once(done, run) (*(done) ? (void)0 : (*(done) = 1, (run)()))
#define pthread_create(thread, attributes, run, argument) ((void)(run), ENOSYS)
#define pthread_join(thread, result) succeed_alone(result)
#define pthread_mutex_init(lock, attributes) succeed_alone(lock)
#define pthread_mutex_lock succeed_alone
#define pthread_mutex_trylock succeed_alone
#define pthread_mutex_unlock succeed_alone
#define pthread_mutex_destroy succeed_alone
#define pthread_cond_init(condition, attributes) succeed_alone(condition)
#define pthread_cond_wait(condition, lock) succeed_alone(condition)
#define pthread_cond_signal succeed_alone
#define pthread_cond_broadcast succeed_alone
#define pthread_cond_destroy succeed_alone
