// Reads a scene's file again: at once, or in the background if the scene has a data file.
#pragma once

#include "sim/job/runner.h"

typedef struct Reload Reload;

// The preset's texts must outlast the runner.
Reload *reload_start(Runner *runner, const char *path, Edits preset);
bool reload_is_running(const Reload *reload);
// Of one that has ended: the scene, to be released, or NULL and the reason.
const Scene *reload_scene(const Reload *reload, Error *error);
// Never waits. NULL is allowed.
void reload_release(Reload *reload);
