// A model's operators and states, from their JSON. The table of keys has checked their types.
#pragma once

#include "kernels/model/operator.h"
#include "sim/scene/node.h"

// The levels that an operator is written for, within those allowed.
int operator_levels(const Node *node);

bool read_operator(const Node *node, int levels, Amplitude *matrix, Error *error);
// Rounding may leave it a little off, and that is evened out.
bool read_hermitian(const Node *node, int levels, Amplitude *matrix, Error *error);
// Both normalise it.
bool read_density(const Node *node, int levels, Amplitude *matrix, Error *error);
bool read_state(const Node *node, int levels, Amplitude *state, Error *error);
