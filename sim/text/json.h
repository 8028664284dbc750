// JSON as people save it, to cJSON's trees and back.
#pragma once

#include <cJSON.h>

#include "kernels/error.h"
#include "sim/text/phrase.h"

enum { MAX_SCENE_BYTES = 16 << 20, MAX_NESTING = 64 };

// Takes UTF-8 or UTF-16, comments and trailing commas. Bad syntax is refused with its line and column.
cJSON *json_parse(const char *bytes, size_t size, Error *error);
// Indented text whose numbers read back exactly. For free(), or NULL where memory runs out.
char *json_print(const cJSON *json);

// A value or a piece of the user's text as JSON spells it, cut short where it is long.
Phrase json_phrase(const cJSON *json);
Phrase quoted_phrase(const char *text);

// The parts of a path such as "sweep.x.from" or "process[0].x". They point into it, so it is not for copying.
typedef struct {
    int count;
    const char *part[MAX_NESTING + 1]; // ends with NULL
    Phrase spelling;
} Path;

// False where it is too long or too deep to be one of a scene's.
bool path_split(const char *text, Path *path);
// The position in a list that a part of a path names, or -1.
int path_index(const char *part);
// What lies at a path, in any letter case. NULL where it is absent or null.
cJSON *json_find(const cJSON *json, const char *path);
// Gives an object this member, in place of any of that name in any letter case.
void json_set(cJSON *object, const char *name, cJSON *value);
