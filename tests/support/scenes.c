#include "tests/support/scenes.h"

#include <glib.h>
#include <string.h>

#include "tests/support/check.h"

static const Scene *parse(const char *json, Edits edits, Error *error) {
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    return scene_parse(text, strlen(text), "test.json", edits, error);
}

const Scene *read_edited_scene(const char *json, Edits edits) {
    Error error;
    const Scene *scene = parse(json, edits, &error);
    assert_succeeds(scene, &error);
    return scene;
}

const Scene *read_scene(const char *json) {
    return read_edited_scene(json, (Edits){0});
}

void assert_refused(const char *json, Edits edits, const char *parts) {
    Error error = {0};
    if (parse(json, edits, &error))
        fail_msg("%.200s was accepted", json);
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_true(g_str_has_prefix(error.message, "test.json"));
    char **wanted = g_strsplit(parts, "|", -1);
    for (char **part = wanted; *part; part++)
        if (!strstr(error.message, *part))
            fail_msg("%.200s gave \"%s\", without \"%s\"", json, error.message, *part);
    g_strfreev(wanted);
}

void assert_same_plan(const Scene *a, const Scene *b) {
    assert_int_equal(a->plan->bytes, b->plan->bytes);
    assert_memory_equal(a->plan, b->plan, a->plan->bytes);
}
