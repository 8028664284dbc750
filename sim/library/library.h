// The insides of what qfringe.h hands out, for this folder alone.
#pragma once

#include <sys/types.h>

#include "include/qfringe.h"
#include "kernels/c_locale.h"
#include "sim/evaluator/contents.h"
#include "sim/evaluator/devices.h"
#include "sim/evaluator/evaluator.h"
#include "sim/fit/fit.h"
#include "sim/scene/scene.h"
#include "sim/text/phrase.h"
#include "sim/text/warnings.h"

// Every public function that reads or writes text lies between call_begin and call_end.
typedef struct {
    locale_t callers_locale;
    Error error;
} Call;

Call call_begin(void);
qf_status call_end(Call *call, bool succeeded, qf_error *error);
// Refuses a null pointer.
bool check_given(const void *pointer, const char *name, Error *error);

struct qf_scene {
    const Scene *scene;
    char *json;
};

// Takes over the reference, even where it fails. NULL is passed on, with the error left alone.
qf_scene *scene_hand_out(const Scene *scene, Error *error);

// A scene with no sweep, read for one set of parameters that qf_solve was given.
typedef struct {
    const Scene *source, *point;
    uint64_t named; // a bit for each parameter
} PointScene;

void point_scene_forget(PointScene *kept);

enum { KEPT_POINT_SCENES = 16 }; // a fit may take turns with the scenes of several measurements
enum { ON_THE_CHOSEN_DEVICE, ON_THE_PROCESSORS, PLACES };

struct qf_evaluator {
    Phrase device; // as the caller named it
    int threads;
    pid_t process; // in which the choice was made
    DeviceChoice choice;
    Error skipped; // the GPUs that it passed over
    Fallback fallback;
    Evaluator on[PLACES]; // each is opened when it is first needed
    PointScene kept[KEPT_POINT_SCENES];
    size_t point_scenes_made;

    qf_progress on_progress;
    void *context;

    // Of the last call.
    double error_estimate;
    uint32_t cautions;
    Warnings warnings;
};

// Checks the arguments that every computing call has, and forgets the last call.
bool begin_computing(qf_evaluator *evaluator, const qf_scene *scene, Error *error);
void pass_on_warnings(qf_evaluator *evaluator, const Scene *scene);
void note_findings(qf_evaluator *evaluator, double error_estimate, uint32_t cautions);
// The one that should solve this plan.
Evaluator *evaluator_for(qf_evaluator *evaluator, const Plan *plan, Error *error);

typedef bool (*Work)(void *context, Progress *progress, Error *error);
// Unless the work is quick or nobody watches, it runs on another thread while this one reports its progress.
bool work_watched(const qf_evaluator *evaluator, bool quick, Work work, void *context, Call *call);

// Sets *fit even where it is cancelled, if there is a best so far.
bool fit_on_evaluator(qf_evaluator *owner, const Scene *scene, Fit **fit, Call *call);
