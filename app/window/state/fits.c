#include "app/window/state/fits.h"

#include <math.h>
#include <string.h>

#include "kernels/clock.h"

static const double WATCH_SECONDS = 0.25;
// A map of the best values so far takes processors from the fit, so it may have a fifth of the time.
static const double REST_FOR_A_MAP = 4;
enum { MOST_KEPT_FITS = 20 };

// Whether two scenes differ in nothing that a fit depends on.
static bool same_problem(const Scene *a, const Scene *b) {
    bool same = a->data == b->data && plan_equal(a->plan, b->plan) && scene_same_steps(a, b) &&
                a->fit.background == b->fit.background && a->fit.loss == b->fit.loss &&
                a->fit.free_count == b->fit.free_count;
    for (int i = 0; same && i < a->fit.free_count; i++) {
        const FreeParameter *first = &a->fit.free[i], *second = &b->fit.free[i];
        same = first->parameter == second->parameter && first->least == second->least &&
               first->greatest == second->greatest && first->logarithmic == second->logarithmic;
    }
    return same;
}

void running_fit_clear(RunningFit *running) {
    fit_task_release(running->task);
    scene_release(running->start);
    scene_release(running->shown);
    *running = (RunningFit){0};
}

void session_start_fit(Session *session) {
    const Scene *scene = session_scene(session);
    Error error;
    if (scene->data && scene->fit.free_count == 0) {
        session_say(session, "Under Fit, tick the parameters that the fit should vary");
        return;
    }
    if (!fit_check(scene, &error)) {
        session_complain(session, &error);
        return;
    }
    const Document *other = session->fitting.document;
    session_stop_fit(session);
    session_say(session, other ? "One fit runs at a time, so that of %s has stopped" : "%s",
                other ? other->name : "");
    document_end_gesture(session->document);
    session->playback.knob_plays = false;
    session->playback.slow_trajectories = 0;
    session->quantity = QUANTITY_MODEL;
    Runner *runner = source_of_scene(&session->sources, scene, NULL).runner;
    session->fitting = (RunningFit){.task = fit_task_start(runner, scene),
                                    .document = session->document,
                                    .start = scene_retain(scene),
                                    .shown = scene_retain(scene)};
}

// They go into the scene as it is now, since the user may have moved the probe or changed the colours.
static bool show_values(RunningFit *running, const double *value, Error *error) {
    const Scene *scene = scene_with_free_values(running->document->scene, value, error);
    if (!scene)
        return false;
    document_supersede(running->document, running->start, scene);
    scene_release(running->shown);
    running->shown = scene;
    running->shown_at = clock_seconds();
    return true;
}

static void show_progress(RunningFit *running) {
    FitProgress progress = fit_task_progress(running->task);
    Error unheard; // the next values may do
    if (progress.improvements > running->shown_improvements)
        show_values(running, progress.value, &unheard);
    running->shown_improvements = progress.improvements;
}

void session_stop_fit(Session *session) {
    RunningFit *running = &session->fitting;
    if (!running->task)
        return;
    if (same_problem(running->document->scene, running->shown))
        show_progress(running);
    session_say(session, running->shown_improvements
                             ? "Stopped. These are the best values so far, with no errors"
                             : "Stopped before any values were found");
    running_fit_clear(running);
}

static void conclude(Session *session, Fit *fit) {
    RunningFit *running = &session->fitting;
    GPtrArray *fits = running->document->fits;
    Error error;
    if (!show_values(running, fit->value, &error)) {
        session_complain(session, &error);
        fit_free(fit);
        return;
    }
    scene_release(fit->scene);
    fit->scene = scene_retain(running->shown);
    if (fits->len == MOST_KEPT_FITS)
        g_ptr_array_remove_index(fits, 0);
    g_ptr_array_add(fits, fit);
    if (running->document != session->document)
        session_say(session, "The fit of %s has finished", running->document->name);
}

static bool has_time_for_a_map(const Session *session) {
    const Job *job = session->maps.live.job;
    JobProgress map = job ? job_progress(job) : (JobProgress){.state = JOB_FINISHED};
    return map.state != JOB_RUNNING && clock_seconds() - session->fitting.shown_at >
                                           fmax(WATCH_SECONDS, (1 + REST_FOR_A_MAP) * map.seconds_elapsed);
}

double session_follow_fit(Session *session) {
    RunningFit *running = &session->fitting;
    if (!running->task)
        return INFINITY;
    if (!same_problem(running->document->scene, running->shown)) {
        session_say(session, "The scene has changed, so the fit has stopped");
        running_fit_clear(running);
        return 0;
    }
    Fit *fit = NULL;
    Error error;
    JobState state = fit_task_collect(running->task, &fit, &error);
    if (state == JOB_RUNNING) {
        if (has_time_for_a_map(session))
            show_progress(running);
        return WATCH_SECONDS;
    }
    if (state == JOB_FINISHED)
        conclude(session, fit);
    else
        session_complain(session, &error);
    running_fit_clear(running);
    return 0;
}

const Fit *document_present_fit(const Document *document) {
    for (guint i = document->fits->len; i-- > 0;) {
        const Fit *fit = document->fits->pdata[i];
        if (same_problem(fit->scene, document->scene))
            return fit;
    }
    return NULL;
}

char *describe_fit(const Fit *fit) {
    const Scene *scene = fit->scene;
    GString *text = g_string_new(NULL);
    const char *relaxes = scene_keyword(scene, "bath.basis"),
               *dephases = scene_keyword(scene, "bath.dephasing_basis");
    if (scene->plan->model == MODEL_QUBIT)
        g_string_append_printf(text, strcmp(relaxes, dephases) == 0 ? "%s bath, " : "%s bath, %s dephasing, ",
                               relaxes, dephases);
    if (scene_keyword(scene, "bath.spectra.0.spectrum"))
        g_string_append(text, "spectral bath, ");
    NoiseSource source;
    if (scene_noise_source(scene, 0, &source))
        g_string_append(text, "slow noise, ");
    g_string_append_printf(text, "%d free", fit->count);
    return g_string_free(text, FALSE);
}
