#include <stdlib.h>
#include <string.h>

#include "kernels/family.h"

bool trace_compute(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                   Error *error) {
    *trace = (Trace){0};
    if (plan_family(plan)->trace(plan, request, trace, cancel, error))
        return true;
    trace_free(trace);
    return false;
}

bool trace_allocate(Trace *trace, uint32_t samples, const char *const *names, int columns, Error *error) {
    double *numbers = calloc((size_t)samples * (size_t)columns, sizeof *numbers);
    if (!numbers)
        return error_set(error, STATUS_FAILED, "out of memory for a trace of %u samples", samples);
    trace->samples = samples;
    trace->columns = columns;
    trace->column[0] = numbers;
    for (int c = 0; c < columns; c++) {
        trace->name[c] = names[c];
        trace->column[c] = numbers + (size_t)c * samples;
    }
    return true;
}

void trace_free(Trace *trace) {
    free(trace->column[0]);
    *trace = (Trace){0};
}

const double *trace_column(const Trace *trace, const char *name) {
    for (int c = 0; c < trace->columns; c++)
        if (strcmp(trace->name[c], name) == 0)
            return trace->column[c];
    return NULL;
}
