// What a stage tells the host of a point.
#pragma once

#include "kernels/math/team.h"
#include "kernels/model/batch.h"

LANEWISE void report_error_estimate(const Batch *batch, double estimate) {
    report_raise_double(&batch->report->error_estimate, estimate);
}

// Stops the point. `term` is one of the form's, where the fault has one. Returns false.
LANEWISE_CALLED bool report_fault(const Batch *batch, uint32_t point, FaultKind kind, int term, double time) {
    StageReport *report = batch->report;
    batch->evolutions[point].active = false;
    if (report_raise(&report->faulty, 1)) {
        report->fault = kind;
        report->fault_term = batch->form->effect[term].source;
        report->fault_point = point;
        report->fault_time = time;
    }
    return false;
}
