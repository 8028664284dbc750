// Applies --set, and the window's changes, to a scene's JSON before it is read.
#pragma once

#include "sim/scene/node.h"

bool edit_apply(cJSON *scene, const char *edit, Error *error);
// The name of the parameter that an edit sets, or "".
Phrase edit_parameter(const char *edit);
// Whether an edit sets what lies at a dotted path, a part of it, or something that holds it.
bool edit_touches(const char *edit, const char *path);
// Sets a member of `parameters` and takes away its partner.
void edit_set_parameter(cJSON *parameters, const char *name, cJSON *value);
