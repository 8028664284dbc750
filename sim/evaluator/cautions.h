// What users are told of a solver's cautions (see kernels/solver.h), and how a result stores them.
#pragma once

#include <cJSON.h>
#include <stdint.h>

// Takes one caution out of the set, and returns its warning. NULL where none is left.
const char *cautions_take(uint32_t *cautions);

// A result's `info` lists them by name, where there are any.
void cautions_write(uint32_t cautions, cJSON *info);
uint32_t cautions_read(const cJSON *info);
