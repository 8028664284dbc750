// What the commands tell the user on the standard error, a line each.
#pragma once

#include "sim/scene/scene.h"

void print_message(const char *text);
void print_warning(const char *text);
void print_scene_warnings(const Scene *scene);
void print_cautions(uint32_t cautions);

// For work that goes on after a failure. Main prints the error that a command ends with, so the newest is
// kept in `error`, and the one that it replaces is printed now.
void keep_failure(const Error *failure, bool *none_so_far, Error *error);
