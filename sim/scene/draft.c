#include "sim/scene/draft.h"

#include <string.h>

double resolved_number(const Node *node, const char *path) {
    const cJSON *json = json_find(node->json, path);
    return json ? json->valuedouble : 0;
}

const char *resolved_text(const Node *node, const char *path) {
    return cJSON_GetStringValue(json_find(node->json, path));
}

int resolved_keyword(const Node *node, const char *path) {
    Node member = *path ? node_member(node, path) : *node;
    const char *word = cJSON_GetStringValue(member.json);
    return word ? name_index(key_at(node_path(&member).text)->keywords, word) : -1;
}

void draft_set_payload(Draft *draft, const void *payload, size_t bytes) {
    Plan *plan = g_realloc(draft->plan, sizeof *plan + bytes);
    plan->bytes = sizeof *plan + bytes;
    memcpy(plan + 1, payload, bytes);
    draft->scene.plan = draft->plan = plan;
}

void draft_warn(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(draft->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

Extent draft_extent(const Draft *draft, int parameter) {
    int a = scene_axis_of(&draft->scene, parameter);
    if (a < 0)
        return (Extent){draft->plan->parameter[parameter], draft->plan->parameter[parameter]};
    const Axis *axis = &draft->plan->axis[a];
    double last = axis_value(axis, axis->points - 1);
    return (Extent){fmin(axis->from, last), fmax(axis->from, last)};
}
