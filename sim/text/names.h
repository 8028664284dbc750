// Looks up what the user typed in a list of names, which ends with NULL.
#pragma once

#include <stdbool.h>

#include "sim/text/phrase.h"

// The index of a name in any letter case, or -1.
int name_index(const char *const *names, const char *name);
// What a misspelt name most likely means, or NULL.
const char *nearest_name(const char *const *names, const char *name);
// Whether a name is there in just this letter case.
bool names_hold(const char *const *names, const char *name);
// With commas between them.
Phrase names_phrase(const char *const *names);
