#include "kernels/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    Error cause = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return error_set(error, cause.status, "%s: %s", context, cause.message);
}

bool cancel_check(const Cancel *cancel, Error *error) {
    return !cancel_raised(cancel) || error_set(error, STATUS_INTERRUPTED, "interrupted");
}
