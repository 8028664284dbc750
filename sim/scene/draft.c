#include "sim/scene/draft.h"

#include <stdarg.h>
#include <stdio.h>

#include "kernels/sweep.h"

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

void *draft_add_section(Draft *draft, SectionName name, size_t bytes, Error *error) {
    void *section = plan_add_section(&draft->plan, name, bytes);
    draft->scene.plan = draft->plan;
    if (!section)
        error_out_of_memory(error);
    return section;
}

void draft_warn(Draft *draft, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    warnings_add(&draft->warnings, warning.message);
}

int draft_axis_of_pair(const Draft *draft, int parameter) {
    int axis = scene_axis_of(&draft->scene, parameter);
    return axis >= 0 ? axis : scene_axis_of(&draft->scene, parameter_partner(parameter));
}

Extent draft_extent(const Draft *draft, int parameter) {
    Extremes extremes = parameter_extremes(draft->plan, parameter);
    return (Extent){extremes.least, extremes.greatest};
}
