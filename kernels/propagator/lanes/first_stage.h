// STAGE_FIRST_GUESS, for one of a launch's points.
#pragma once

#include "kernels/propagator/lanes/work.h"

LANEWISE void guess_stage(const Launch *launch, uint32_t entry) {
    const int stage =
        first_stage(&launch->problem, launch_timetable(launch, entry), launch_point(launch, entry));
    LaunchReport *report = launch->report;
    launch->stages[launch->points[entry]] = (uint8_t)stage;
    report_bits(&report->wanted, (uint64_t)1 << stage);
    if (stage == STAGE_REFUSED && report_raise(&report->faulty, 1))
        report->fault = FAULT_STEPS, report->fault_point = launch->points[entry];
}
