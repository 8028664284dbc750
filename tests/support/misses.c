#include "tests/support/misses.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/check.h"
#include "tests/support/plain_map.h"

static SolvedPlan solve_scene(Device *device, const Scene *scene) {
    Plan *plan = plan_copy(scene->plan);
    SolvedPlan solution = solve_plan(device, plan);
    free(plan);
    return solution;
}

Attempt attempt_scene(Device *device, cJSON *json) {
    Error error;
    char *text = cJSON_PrintUnformatted(json);
    Attempt attempt = {.json = json, .scene = scene_parse(text, strlen(text), "scene", (Edits){0}, &error)};
    cJSON_free(text);
    if (!attempt.scene)
        return attempt;
    attempt.solution = solve_scene(device, attempt.scene);

    g_autofree char *tighter =
        g_strdup_printf("solver.tolerance=%g", fmax(attempt.scene->plan->tolerance / 100, 1e-9));
    const char *edits[] = {tighter, "solver.precision=double"};
    const Scene *tight = scene_edit(attempt.scene, (Edits){.text = edits, .count = COUNT_OF(edits)}, &error);
    if (!tight)
        return attempt;
    SolvedPlan guide = solve_scene(device, tight);
    attempt.guide_error = guide.error_estimate;
    for (uint32_t i = 0; i < guide.count && !isnan(attempt.error); i++) {
        double distance = fabs(attempt.solution.values[i] - guide.values[i]);
        if (!(distance <= attempt.error))
            attempt.error = distance, attempt.worst = i;
    }
    solution_free(&guide);
    scene_release(tight);
    return attempt;
}

void attempt_free(Attempt *attempt) {
    cJSON_Delete(attempt->json);
    scene_release(attempt->scene);
    solution_free(&attempt->solution);
}

// The part of a value's error that is certain, or NaN where the right value cannot be had. Only an error that
// comes near a bound is worth the two finest integrations, whose difference is the judge's own doubt.
static double certain_error(const Attempt *attempt, uint32_t point, double *right) {
    const double ROUNDING = 1e-13;
    const Plan *plan = attempt->scene->plan;
    Tile tile = tile_of_plan(plan);
    MapPoint at = tile_point(&tile, point);
    double value = attempt->solution.values[point];
    if (!isfinite(value))
        return INFINITY;
    *right = plain_map_value(plan, at, 1e-13);
    if (fabs(value - *right) < fmin(plan->tolerance, attempt->solution.error_estimate) / 2)
        return fabs(value - *right);
    double coarser = plain_map_value(plan, at, 1e-15);
    *right = plain_map_value(plan, at, 3e-17);
    double error = fabs(value - *right) - 2 * fabs(*right - coarser) - ROUNDING;
    return error < 0 ? 0 : error;
}

static void keep_if_worse(Record *record, double ratio, const char *report) {
    if (ratio <= record->ratio)
        return;
    g_free(record->report);
    *record = (Record){ratio, g_strdup(report)};
}

void judge_attempt(const Attempt *attempt, uint32_t other, const char *origin, Findings *findings) {
    findings->scenes++;
    if (!attempt->scene) {
        findings->refused++;
        return;
    }
    const SolvedPlan *solution = &attempt->solution;
    uint32_t points[] = {attempt->worst, other % (uint32_t)solution->count}, worst = points[0];
    double error = 0, right = solution->values[worst];
    for (int i = 0; i < (points[0] == points[1] ? 1 : 2); i++) {
        double right_here = NAN, error_here = certain_error(attempt, points[i], &right_here);
        ++*(isnan(error_here) ? &findings->unknown : &findings->judged);
        if (error_here > error)
            error = error_here, right = right_here, worst = points[i];
    }

    double tolerance = attempt->scene->plan->tolerance, estimate = solution->error_estimate;
    bool silent = !(estimate > tolerance);
    findings->inaccurate += !silent;
    findings->misses += silent && error > tolerance;
    findings->understated += !(error <= estimate);
    char *scene = cJSON_PrintUnformatted(attempt->json);
    g_autofree char *report = g_strdup_printf(
        "{\"origin\": \"%s\", \"estimate\": %.3g, \"error\": %.3g, \"got\": %.10g, \"places\": [%u], "
        "\"values\": [%.10g], \"scene\": %s}",
        origin, estimate, error, solution->values[worst], worst, right, scene);
    cJSON_free(scene);
    keep_if_worse(&findings->over_tolerance, silent ? error / tolerance : 0, report);
    keep_if_worse(&findings->over_estimate, error == 0 && estimate == 0 ? 0 : error / estimate, report);
}

void report_findings(Findings *findings, const char *title, bool always) {
    Record *records[] = {&findings->over_tolerance, &findings->over_estimate};
    printf("%s: %d misses and %d understated in %d scenes; the worst error is %.3g of the tolerance and %.3g "
           "of the "
           "estimate; %d inaccurate, %d refused; %d points judged, %d could not be\n",
           title, findings->misses, findings->understated, findings->scenes, records[0]->ratio,
           records[1]->ratio, findings->inaccurate, findings->refused, findings->judged, findings->unknown);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        if (records[i]->report && (always || !(records[i]->ratio <= 1)))
            printf("%s\n", records[i]->report);
        g_clear_pointer(&records[i]->report, g_free);
    }
    fflush(stdout);
}

void add_findings(Findings *total, const Findings *more) {
    total->scenes += more->scenes;
    total->refused += more->refused;
    total->inaccurate += more->inaccurate;
    total->judged += more->judged;
    total->unknown += more->unknown;
    total->misses += more->misses;
    total->understated += more->understated;
    total->over_tolerance.ratio = fmax(total->over_tolerance.ratio, more->over_tolerance.ratio);
    total->over_estimate.ratio = fmax(total->over_estimate.ratio, more->over_estimate.ratio);
}
