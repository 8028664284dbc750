// The files that a command is asked to write.
#pragma once

#include "app/command.h"
#include "sim/scene/scene.h"

// Each -o, or else the standard output.
Words output_paths(const Arguments *arguments);
// Whether a path is among them, however it is spelt.
bool outputs_include(Words outputs, const char *path);
// Refuses a path that is the scene's data.file.
bool outputs_spare_data(Words outputs, const Scene *scene, Error *error);
// A stack of curves has the same columns in CSV as a map.
void outputs_warn_of_frames(Words outputs, const Grid *grid);

typedef bool (*OutputWriter)(const void *content, const char *path, const Cancel *cancel, Error *error);
// For what was costly to compute: one file that fails does not cost the others.
bool outputs_write(Words outputs, OutputWriter write, const void *content, const Cancel *cancel,
                   Error *error);
