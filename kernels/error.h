// How a call says that it failed: it returns false or NULL and fills in an Error.
#pragma once

#include "kernels/portable.h"

BEGIN_C

// The values are the program's exit statuses.
typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_INACCURATE = 3,
    STATUS_INTERRUPTED = 130,
} Status;

typedef struct {
    Status status;
    char message[1024]; // for the user: the cause and what to change, with no full stop or newline at the end
} Error;

// Both return false, for `return error_set(...)`.
bool error_set(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
// Puts "CONTEXT: " before the message.
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_out_of_memory(Error *error) {
    error_set(error, STATUS_FAILED, "out of memory");
    return false;
}

// Any thread, or a signal handler, may raise it. Long loops poll it and fail with STATUS_INTERRUPTED.
typedef struct {
    int raised;
} Cancel;

static inline void cancel_raise(Cancel *cancel) {
    __atomic_store_n(&cancel->raised, 1, __ATOMIC_RELAXED);
}

// NULL is never raised.
static inline bool cancel_raised(const Cancel *cancel) {
    return cancel && __atomic_load_n(&cancel->raised, __ATOMIC_RELAXED);
}

// True while the work should go on.
bool cancel_check(const Cancel *cancel, Error *error);

END_C
