// The values in a result file, which stand in for a solve for as long as the scene's plan is the file's.
#pragma once

#include "render/controls/changes.h"
#include "sim/job/home.h"
#include "sim/job/runner.h"
#include "sim/result/result.h"

// Threads share it by counted references. These calls take NULL for one that holds nothing.
typedef struct Stored Stored;
// NULL unless the file is a result. It reads no values yet.
Stored *stored_open(const char *path);
Stored *stored_retain(Stored *stored);
void stored_release(Stored *stored);

bool stored_holds(const Stored *stored, const Scene *scene);
// Whether it holds the scene as that is, or as stored_thin leaves it.
bool stored_shows(const Stored *stored, const Scene *scene);

// Leaves every second point, or every third and so on, of a scene that is too large for a texture.
void stored_thin(const Scene *scene, Changes *changes);

// Derived values, such as a difference, are not the scene's observable. So what describes them must go when
// an edit starts a solve, and the observable's label must not come while they stay.
void stored_relabel(const Stored *stored, const Scene *before, const Scene *after, Changes *changes);

// These two read the file, so they are for a task. The scene is one that it holds, or shows.
Result *stored_result(const Stored *stored, const Scene *scene, const Cancel *cancel, Error *error);
// `home` is in the host's memory.
const Snapshot *stored_snapshot(Stored *stored, Home *home, const Scene *scene, uint32_t frame,
                                const Cancel *cancel, Error *error);
