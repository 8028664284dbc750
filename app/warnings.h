#pragma once

#include "sim/scene/scene.h"

// To standard error, one a line.
void print_warning(const char *text);
void print_scene_warnings(const Scene *scene);
