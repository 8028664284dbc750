// The stages of reading a scene that has a `model`.
#pragma once

#include "sim/scene/draft.h"

// Before `parameters` is read: adds the model's own, from the names there and on the axes.
bool add_model_parameters(Draft *draft, Error *error);
// The resolved scene keeps the unit of such a parameter, since that is all that gives its kind.
bool read_added_parameter(const Draft *draft, const Node *node, int parameter, double *value, Error *error);
cJSON *write_added_parameter(const Draft *draft, int parameter);
// In place of read_qubit: `model`, `initial` and the observable, as the plan's payload.
bool read_model(Draft *draft, Error *error);
// After it: refuses or warns of parameters that no expression uses.
bool check_model_parameters(Draft *draft, Error *error);
