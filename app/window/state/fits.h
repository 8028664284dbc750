// A session's fits: the one that runs, whose best values the scene follows, and those that have finished.
#pragma once

#include "app/window/state/session.h"

// Of the present scene. The whole fit is one step to undo.
void session_start_fit(Session *session);
// Leaves the best values so far in the scene.
void session_stop_fit(Session *session);
// Returns the seconds after which it must be called again, or infinity.
double session_follow_fit(Session *session);
void running_fit_clear(RunningFit *running);

static inline bool session_is_fitting(const Session *session) {
    return session->fitting.task && session->fitting.document == session->document;
}

// The document's fit that its scene is the outcome of, or NULL.
const Fit *document_present_fit(const Document *document);
// Such as "static bath, slow noise, 6 free". For g_free.
char *describe_fit(const Fit *fit);
