// Judges what two tries found, and writes each point's value or its next stage.
#pragma once

#include "kernels/propagator/lanes/modes.h"
#include "kernels/solver.h"

// Errors are for values of size 1, as `scale` gives it.
typedef struct {
    real value, scale;
    real difference; // between the tries
    real unsure;     // an error that they could both have missed
    real rounding;
    real unsettled; // an error that shorter steps would not mend
    real top;       // the population of the top level
    mask not_secular;
} Evidence;

LANEWISE Evidence no_evidence(const PointWork *work) {
    Evidence evidence = {
        splat(0),  splat((scalar)work->problem->norm), splat(0), splat(0), splat(0), splat(0), splat(0),
        no_lanes()};
    return evidence;
}

// The fine try's error over the difference. It is a fifteenth once both have reached their fourth order,
// which long steps have not. The harmonics of a drive with corners die away more slowly.
LANEWISE double error_over_difference(const PointWork *work, int lane) {
    if (LANE(work->step_angle, lane) > K(2.5) ||
        (work->problem->spectra && work->timetable[lane]->has_corners))
        return 1;
    return work->problem->spectra ? 0.5 : 0.25;
}

// At a corner the harmonics fall only as 1/k², and so many samples M fold a share of about angle/12M of them
// back on the low ones. Its sign depends on where the corner lies, so two tries may well agree.
LANEWISE double least_error(const PointWork *work, int lane) {
    if (!work->problem->spectra || !work->timetable[lane]->has_corners)
        return 0;
    return (double)LANE(work->step_angle, lane) / (6.0 * sample_count(work, TRY_FINE));
}

// The stage to go on to, or STAGE_SOLVED. Errors are in units of the tolerance.
LANEWISE int next_stage(const PointWork *work, int lane, double of_steps, double of_rounding) {
    const Problem *problem = work->problem;
    const int stage = work->launch->stage, level = stage_level(stage);
    if (of_steps + of_rounding <= 1)
        return STAGE_SOLVED;
    if (REAL_BITS == 32 && !is_last_precision(work) && (takes_no_steps(work) || !(of_rounding <= 0.5)))
        return stage + STAGE_IN_DOUBLE;
    const Timetable *timetable = work->timetable[lane];
    int first =
        first_level(problem, timetable,
                    motion_at_point(problem, timetable, launch_point(work->launch, work->entry[lane])));
    if (takes_no_steps(work))
        return STAGE_IN_DOUBLE + first;
    int most = most_level(problem, timetable, true),
        more = !(of_steps < 500) && isfinite(of_steps) && level < first + 2 ? 1
               : of_steps > 12                                              ? 2
                                                                            : 1;
    most = most < first + MOST_EXTRA_LEVELS ? most : first + MOST_EXTRA_LEVELS;
    if (level >= most || of_steps < of_rounding / 2)
        return STAGE_SOLVED;
    return stage + (level + more <= most ? more : 1);
}

LANEWISE uint64_t cautions_of(const PointWork *work, const Evidence *evidence, int lane, double value,
                              double estimate) {
    const Problem *problem = work->problem;
    double beyond = fmax(problem->lowest - value, value - problem->highest);
    bool top = (double)LANE(evidence->top, lane) > problem->top_limit;
    return (top ? CAUTION_TOP_LEVEL : 0) | (lane_is(evidence->not_secular, lane) ? CAUTION_NOT_SECULAR : 0) |
           (problem->route == ROUTE_MAP && problem->spectra && beyond > estimate ? CAUTION_UNPHYSICAL : 0);
}

// Only Redfield's equation may leave the range of the values. The estimate of `loss` is relative.
LANEWISE_CALLED void pass_verdict(const PointWork *work, const Evidence *evidence) {
    const Problem *problem = work->problem;
    const Launch *launch = work->launch;
    for (int lane = 0; TEAM(work).rank == 0 && lane < work->count; lane++) {
        const double scale = (double)LANE(evidence->scale, lane),
                     whole_range = 2 * fmax(scale, problem->tolerance);
        double value = (double)LANE(evidence->value, lane);
        double of_steps =
            scale * (error_over_difference(work, lane) * (double)LANE(evidence->difference, lane) +
                     least_error(work, lane) + (double)LANE(evidence->unsure, lane));
        double of_rounding =
            scale * (double)(LANE(evidence->rounding, lane) + LANE(evidence->unsettled, lane));
        of_steps = isfinite(value) && of_steps <= whole_range ? of_steps : whole_range;
        of_rounding = of_rounding <= whole_range ? of_rounding : whole_range;
        const uint32_t point = launch->points[work->entry[lane]];
        const int stage =
            next_stage(work, lane, of_steps / problem->tolerance, of_rounding / problem->tolerance);
        launch->stages[point] = (uint8_t)stage;
        if (stage != STAGE_SOLVED) {
            report_bits(&launch->report->wanted, (uint64_t)1 << stage);
            continue;
        }
        const double estimate = fmin(of_steps + of_rounding, whole_range);
        value = isfinite(value) ? value : 0;
        report_raise_double(&launch->report->error_estimate, estimate);
        report_bits(&launch->report->cautions, cautions_of(work, evidence, lane, value, estimate));
        if (problem->route != ROUTE_MAP || !problem->spectra)
            value = fmin(fmax(value, problem->lowest), problem->highest);
        if (!problem->every_mode)
            ((double *)launch->cells)[point] = value + 0.0;
    }
    work_wait(work);
}
