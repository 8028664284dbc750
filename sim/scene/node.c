#include "sim/scene/node.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/scene/quantity.h"

Node node_member(const Node *object, const char *path) {
    return (Node){.json = json_find(object->json, path), .parent = object, .name = path};
}

Node node_item(const Node *list, int index) {
    return (Node){.json = cJSON_GetArrayItem(list->json, index), .parent = list, .index = index};
}

Phrase node_path(const Node *node) {
    if (!node->parent)
        return phrase("the scene");
    Phrase above = node->parent->parent ? node_path(node->parent) : (Phrase){""};
    if (!node->name)
        return phrase("%s[%d]", above.text, node->index);
    return phrase("%s%s%s", above.text, *above.text ? "." : "", node->name);
}

bool node_fail(const Node *node, Error *error, const char *format, ...) {
    char problem[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return error_set(error, STATUS_BAD_INPUT, "%s %s", node_path(node).text, problem);
}

bool node_refuse(const Node *node, Error *error, const char *format, ...) {
    char allowed[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(allowed, sizeof allowed, format, arguments);
    va_end(arguments);
    return node_fail(node, error, "is %s, but must be %s",
                     node->json ? json_phrase(node->json).text : "missing", allowed);
}

Phrase range_phrase(AllowedRange range) {
    const char *noun = range.whole ? "a whole number" : "a number";
    Phrase low = number_phrase(range.minimum), high = number_phrase(range.maximum);
    if (isinf(range.minimum))
        return phrase("%s", noun);
    if (range.minimum == range.maximum)
        return low;
    if (isinf(range.maximum))
        return phrase(range.above_minimum ? "%s above %s" : "%s of at least %s", noun, low.text);
    return phrase("%s from %s%s to %s%s", noun, range.above_minimum ? "above " : "", low.text,
                  range.below_maximum ? "below " : "", high.text);
}

bool range_holds(AllowedRange range, double value) {
    return isfinite(value) && (range.above_minimum ? value > range.minimum : value >= range.minimum) &&
           (range.below_maximum ? value < range.maximum : value <= range.maximum) &&
           (!range.whole || value == floor(value));
}

static Phrase suggestion(const char *name) {
    return name ? phrase(" (did you mean \"%s\"?)", name) : (Phrase){""};
}

bool node_refuse_name(const Node *node, const char *const *names, const char *allowed, Error *error) {
    const char *found = cJSON_GetStringValue(node->json);
    return node_refuse(node, error, "%s%s",
                       allowed ? allowed : phrase("one of %s", names_phrase(names).text).text,
                       suggestion(found ? nearest_name(names, found) : NULL).text);
}

bool node_refuse_key(const Node *node, const char *const *names, const char *elsewhere, Error *error) {

    Phrase quoted = quoted_phrase(node->name);
    Phrase printable = phrase("%.*s", (int)strlen(quoted.text) - 2, quoted.text + 1);
    Node shown = {.parent = node->parent, .name = *printable.text ? printable.text : quoted.text};
    return node_fail(&shown, error, "is an unknown key%s; the keys there are %s",
                     suggestion(*elsewhere ? elsewhere : nearest_name(names, node->name)).text,
                     names_phrase(names).text);
}

bool node_read_number(const Node *node, AllowedRange range, double *value, Error *error) {
    const char *text = cJSON_GetStringValue(node->json);
    double number = cJSON_GetNumberValue(node->json); // NaN for any other type
    if ((text && !number_parse(text, &number)) || !range_holds(range, number))
        return node_refuse(node, error, "%s", range_phrase(range).text);
    *value = number + 0.0; // -0 becomes 0, so that equal scenes have equal bits
    return true;
}

bool node_read_quantity(const Node *node, Units units, Kind kind, AllowedRange range, double *value,
                        Error *error) {
    cJSON *json = node->json;
    double number = cJSON_GetNumberValue(json);
    Error allowed;
    if (cJSON_IsString(json) && !quantity_parse(json->valuestring, units, kind, &number, &allowed))
        return node_refuse(node, error, "%s", allowed.message);
    if (!range_holds(range, number))
        return node_refuse(node, error, "%s", range_phrase(range).text);
    cJSON_free(json->valuestring);
    json->valuestring = NULL;
    json->type = cJSON_Number;
    json->valuedouble = *value = number + 0.0;
    return true;
}
