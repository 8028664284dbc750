// The files that a command is asked to write.
#pragma once

#include "app/command.h"

// Each -o, or else the standard output.
Words output_paths(const Arguments *arguments);
// Whether a path is among them, however it is spelt.
bool outputs_include(Words outputs, const char *path);
