// The one table of parameters. It drives the reader, --set, the sliders, the schema and the manual.
#pragma once

#include "sim/scene/node.h"

extern const ParameterInfo built_in_parameters[BUILT_IN_PARAMETERS];

// In any letter case; -1 where there is none.
int built_in_parameter(const char *name);
// The other way to give the same thing, such as t1 for relaxation; -1 where there is none.
int parameter_partner(int parameter);
// Whether this is the second of such a pair, which has no default.
bool parameter_is_alternative(int parameter);
AllowedRange parameter_range(const ParameterInfo *parameter);
