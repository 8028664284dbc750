#include "sim/scene/document.h"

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

void *document_add_section(SceneDocument *document, SectionName name, size_t bytes, Error *error) {
    void *section = plan_add_section(&document->plan, name, bytes);
    document->scene.plan = document->plan;
    if (!section)
        error_out_of_memory(error);
    return section;
}

void document_warn(SceneDocument *document, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    warnings_add(&document->warnings, warning.message);
}

int document_axis_of_pair(const SceneDocument *document, int parameter) {
    int axis = scene_axis_of(&document->scene, parameter);
    return axis >= 0 ? axis : scene_axis_of(&document->scene, parameter_partner(parameter));
}

ParameterExtent document_extent(const SceneDocument *document, int parameter) {
    Extremes extremes = parameter_extremes(document->plan, parameter);
    return (ParameterExtent){extremes.least, extremes.greatest};
}
