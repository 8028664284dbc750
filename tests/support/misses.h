// Measures a scene's true error against its tolerance and its error estimate. A much tighter solve guides the
// search to the worst point, and the plain period map judges that point.
#pragma once

#include <cJSON.h>

#include "kernels/device.h"
#include "sim/scene/scene.h"
#include "tests/support/solving.h"

// A scene solved as it is written, beside the guide.
typedef struct {
    cJSON *json;
    const Scene *scene; // NULL where it is refused, and then the rest is zero
    SolvedPlan solution;
    uint32_t worst;            // the point furthest from the guide
    double error, guide_error; // that distance, and the guide's own estimate
} Attempt;

// Takes the JSON.
Attempt attempt_scene(Device *device, cJSON *json);
void attempt_free(Attempt *attempt);

typedef struct {
    double ratio;
    char *report; // a line of JSON
} Record;

typedef struct {
    int scenes, refused, inaccurate;      // the last have an estimate above the tolerance
    int judged, unknown;                  // points
    int misses;                           // scenes outside the tolerance, with an estimate within it
    int understated;                      // scenes whose error is above their estimate, misses included
    Record over_tolerance, over_estimate; // the largest errors; the first leaves out inaccurate scenes
} Findings;

// Judges the worst point and one other. `origin` says in the report where the scene came from.
void judge_attempt(const Attempt *attempt, uint32_t other, const char *origin, Findings *findings);

// Prints a summary line, and the worst scenes if there is a fault or `always` holds. Frees the reports.
void report_findings(Findings *findings, const char *title, bool always);

// Adds the counts and the ratios, but not the reports.
void add_findings(Findings *total, const Findings *more);
