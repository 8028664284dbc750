// The parameters that a scene adds for its expressions: a model's, or those of other parameters.
#pragma once

#include "sim/scene/document.h"

// Before `parameters` is read: adds them, from the names there and on the axes.
bool add_parameters(SceneDocument *document, Error *error);
// The resolved scene keeps the unit of such a parameter, since that is all that gives its kind.
bool read_added_parameter(const SceneDocument *document, const Node *node, int parameter, double *value,
                          Error *error);
cJSON *write_added_parameter(const SceneDocument *document, int parameter);
// Once every expression is read: finds the parameters that have an effect, and refuses or warns of the rest.
// A trace leaves the axes behind, so for one, an edit may have left an axis idle.
bool check_unused_parameters(SceneDocument *document, bool axes_may_idle, Error *error);
