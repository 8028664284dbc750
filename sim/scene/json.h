// JSON as people save it, to cJSON's trees and back.
#pragma once

#include <cJSON.h>

#include "kernels/error.h"
#include "sim/phrase.h"

enum { MAX_SCENE_BYTES = 16 << 20, MAX_NESTING = 64 };

// Takes UTF-8 or UTF-16, comments and trailing commas. Bad syntax is refused with its line and column.
cJSON *json_parse(const char *bytes, size_t size, Error *error);
// Indented text whose numbers read back exactly. For g_free.
char *json_print(const cJSON *json);

// A value or a piece of the user's text as JSON spells it, cut short where it is long.
Phrase json_phrase(const cJSON *json);
Phrase quoted_phrase(const char *text);

// The parts of a path such as "sweep.x.from" or "process[0].x". For g_strfreev.
char **path_split(const char *path);
// The position in a list that a part of a path names, or -1.
int path_index(const char *part);
// What lies at a path, in any letter case. NULL where it is absent or null.
cJSON *json_find(const cJSON *json, const char *path);
// Gives an object this member, in place of any of that name in any letter case.
void json_set(cJSON *object, const char *name, cJSON *value);
