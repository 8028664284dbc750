// A fit in the background.
#pragma once

#include "app/window/state/source.h"
#include "sim/fit/fit.h"

typedef struct FitTask FitTask;

FitTask *fit_task_start(Runner *runner, const Scene *scene);
// Cancels it if it is still running. NULL is allowed.
void fit_task_release(FitTask *task);

FitProgress fit_task_progress(FitTask *task);
// Once it has finished, hands its fit over. Sets the error where it has failed.
JobState fit_task_collect(FitTask *task, Fit **fit, Error *error);
