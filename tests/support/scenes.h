// Scenes for tests. The JSON is written with ' for ", and a scene or an edit that is refused fails the test.
#pragma once

#include "sim/scene/scene.h"

#define EDITS(...)                                                                                           \
    ((Edits){.text = (const char *[]){__VA_ARGS__}, .count = COUNT_OF(((const char *[]){__VA_ARGS__}))})

const Scene *read_scene(const char *json);
const Scene *read_edited_scene(const char *json, Edits edits);
// Fails unless the scene is refused as bad input, with a message that holds each of the parts between the |.
void assert_refused(const char *json, Edits edits, const char *parts);
// Compares the plans bit for bit.
void assert_same_plan(const Scene *a, const Scene *b);
