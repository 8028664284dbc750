// The input is a scene, then edits, each after a form feed. Whatever is accepted must read back bit for bit.
#include <glib.h>
#include <string.h>

#include "sim/scene/probe.h"
#include "sim/scene/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const Scene *scene) {
    Error error;
    g_autofree char *json = scene_to_json(scene);
    const Scene *again = scene_parse(json, strlen(json), "resolved", (Edits){0}, &error);
    if (!again)
        g_error("%s\n%s", error.message, json);
    g_autofree char *json_again = scene_to_json(again);
    g_assert_cmpstr(json, ==, json_again);
    g_assert_cmpmem(scene->plan, scene->plan->bytes, again->plan, again->plan->bytes);
    scene_release(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data, *feed = memchr(text, '\f', size);
    size_t scene_size = feed ? (size_t)(feed - text) : size;
    g_autofree char *rest = feed ? g_strndup(feed + 1, size - scene_size - 1) : g_strdup("");
    g_auto(GStrv) edits = g_strsplit(rest, "\f", -1);
    Error error;
    const Scene *scene = scene_parse(
        text, scene_size, "input",
        (Edits){.text = (const char *const *)edits, .count = g_strv_length(edits), .may_set_swept = size % 2},
        &error);
    if (!scene) {
        g_assert_true(error.status == STATUS_BAD_INPUT && !strchr(error.message, '\n'));
        return 0;
    }
    check_round_trip(scene);
    scene_release(scene_at_probe(scene, 0, &error));
    scene_release(scene);
    return 0;
}
