// Opens what may take seconds in the background: a scene with a data file, or a measured file, which may then
// wait while the user chooses what to take from it.
#pragma once

#include "app/window/state/document.h"
#include "app/window/state/measurement.h"

typedef struct SceneOpening SceneOpening;

// All zero is an idle one.
typedef struct {
    Job *job;
    SceneOpening *scene;  // the job's, or else `coming` is
    Measurement *coming;  // only its path and choices may be read meanwhile
    Measurement *waiting; // the last that was read for the user to judge, or NULL
    Document *replaced;   // whose data it is to become, or NULL for a new document
    bool asks;            // the user has the last word, even where the file is clear
} Opening;

// Takes the measurement over, in place of any that is being read.
void opening_read(Opening *opening, Runner *runner, Measurement *measurement);
// True when a reading has just become `waiting`.
bool opening_follow(Opening *opening);
// Returns the document at once if it needs no data file. Otherwise it leaves `scene` set, and no error.
Document *opening_start_scene(Opening *opening, Runner *runner, const char *path, Error *error);
// True when that has ended, with the document, or with NULL and the reason.
bool opening_follow_scene(Opening *opening, Document **document, Error *error);
void opening_stop(Opening *opening);
