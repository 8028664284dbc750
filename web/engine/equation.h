// A scene's Hamiltonian and expressions, written out for the student.
#pragma once

#include <cJSON.h>

#include "sim/scene/scene.h"

// Adds a label for each line.
void reply_equations(cJSON *lines, const Scene *scene);
