// Writes a scene's figure or data in the background, computing it first where that is needed.
#pragma once

#include "sim/job/runner.h"

typedef struct ExportTask ExportTask;

// `finished` is the complete snapshot of all the scene's values, or NULL.
ExportTask *export_task_start(Runner *runner, const Scene *scene, const Snapshot *finished, const char *path,
                              Error *error);
// Cancels it if it is still running.
void export_task_release(ExportTask *task);

const char *export_task_path(const ExportTask *task);
// Of the computing, from 0 to 1.
double export_task_done(const ExportTask *task);
// Sets the error where it has failed.
JobState export_task_state(const ExportTask *task, Error *error);
