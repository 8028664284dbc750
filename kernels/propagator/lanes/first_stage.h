// STAGE_FIRST_GUESS, for one of a launch's points.
#pragma once

#include "kernels/propagator/lanes/work.h"

LANEWISE void guess_stage(const Launch *launch, uint32_t entry) {
    int stage = first_stage(&launch->problem, launch_timetable(launch, entry), launch_point(launch, entry));
    if (launch->given && stage != STAGE_REFUSED)
        stage += STAGE_GIVEN - stage_level(stage);
    LaunchReport *report = launch->report;
    launch->stages[launch->points[entry]] = (uint8_t)stage;
    report_bits(&report->wanted, (uint64_t)1 << stage);
    if (stage == STAGE_REFUSED && report_raise(&report->faulty, 1))
        report->fault = FAULT_STEPS, report->fault_point = launch->points[entry];
}
