// Looks up what the user typed in a list of names, which ends with NULL.
#pragma once

// The index of a name in any letter case, or -1.
int name_index(const char *const *names, const char *name);
// What a misspelt name most likely means, or NULL.
const char *nearest_name(const char *const *names, const char *name);
