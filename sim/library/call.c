// How public calls begin and end.
#include <stdio.h>

#include "sim/library/library.h"

_Static_assert(QF_FAILED == (int)STATUS_FAILED && QF_BAD_INPUT == (int)STATUS_BAD_INPUT &&
                   QF_INACCURATE == (int)STATUS_INACCURATE && QF_CANCELLED == (int)STATUS_INTERRUPTED,
               "a status is handed out as it is");

const char *qf_version(void) {
    return QFRINGE_VERSION;
}

Call call_begin(void) {
    return (Call){.callers_locale = c_locale_enter()};
}

qf_status call_end(Call *call, bool succeeded, qf_error *error) {
    uselocale(call->callers_locale);
    if (succeeded)
        return QF_OK;
    if (error) {
        error->status = (qf_status)call->error.status;
        snprintf(error->message, sizeof error->message, "%s", call->error.message);
    }
    return (qf_status)call->error.status;
}

bool check_given(const void *pointer, const char *name, Error *error) {
    return pointer || error_set(error, STATUS_BAD_INPUT, "%s may not be NULL", name);
}
