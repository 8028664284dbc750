// The tables of keys and parameters as a JSON Schema. It describes a scene's plain spelling, for editors.

#include <string.h>

#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/quantity.h"

static cJSON *schema_of(const Key *key);

static void add_types(cJSON *schema, const char *type, const char *other) {
    cJSON_AddItemToObject(schema, "type",
                          other ? cJSON_CreateStringArray((const char *[]){type, other}, 2)
                                : cJSON_CreateString(type));
}

static void add_range(cJSON *schema, AllowedRange range) {
    if (isfinite(range.minimum))
        cJSON_AddNumberToObject(schema, range.above_minimum ? "exclusiveMinimum" : "minimum", range.minimum);
    if (isfinite(range.maximum))
        cJSON_AddNumberToObject(schema, range.below_maximum ? "exclusiveMaximum" : "maximum", range.maximum);
}

static void add_quantity(cJSON *schema) {
    add_types(schema, "number", "string");
    cJSON_AddStringToObject(schema, "pattern", "^\\s*[-+−]?\\.?[0-9]");
}

static cJSON *add_properties(cJSON *schema) {
    add_types(schema, "object", NULL);
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return cJSON_AddObjectToObject(schema, "properties");
}

static void add_parameters(cJSON *schema) {
    cJSON *properties = add_properties(schema), *added = cJSON_CreateObject();
    add_types(added, "number", "string");
    json_set(schema, "additionalProperties", added);
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++) {
        const ParameterInfo *info = &built_in_parameters[p];
        cJSON *property = cJSON_AddObjectToObject(properties, info->name);
        cJSON_AddStringToObject(property, "description",
                                phrase("%s (%s)", info->help, kind_name(info->kind)).text);
        if (!parameter_is_alternative(p))
            cJSON_AddNumberToObject(property, "default", info->fallback);
        add_types(property, "number", "string");
        add_range(property, parameter_range(info));
    }
}

// With the key that replaces it, a member is not allowed.
static void add_replacement(cJSON *schema, const Key *member) {
    if (!json_find(schema, "if")) {
        cJSON_AddItemToObject(cJSON_AddObjectToObject(schema, "if"), "required",
                              cJSON_CreateStringArray(&member->replaced_by, 1));
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(schema, "then"), "properties");
    }
    cJSON_AddFalseToObject(json_find(schema, "then.properties"), member->name);
}

static void add_members(cJSON *schema, const Key *key) {
    cJSON *properties = add_properties(schema), *required = cJSON_AddArrayToObject(schema, "required");
    for (const Key *member = key->members; member->name; member++) {
        cJSON_AddItemToObject(properties, member->name, schema_of(member));
        if (member->required && !member->replaced_by)
            cJSON_AddItemToArray(required, cJSON_CreateString(member->name));
        if (member->replaced_by)
            add_replacement(schema, member);
    }
    if (key->has_one_member) {
        cJSON_AddNumberToObject(schema, "minProperties", 1);
        cJSON_AddNumberToObject(schema, "maxProperties", 1);
    }
    if (!required->child)
        cJSON_DeleteItemFromObject(schema, "required");
}

static void add_tagged(cJSON *schema, const Key *key) {
    cJSON *forms = cJSON_AddArrayToObject(schema, "anyOf");
    for (const Key *form = key->members; form->name; form++)
        cJSON_AddItemToArray(forms, schema_of(form));
}

static void add_parameter_names(cJSON *schema, const char *keyword) {
    cJSON *names = cJSON_AddArrayToObject(schema, keyword);
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        cJSON_AddItemToArray(names, cJSON_CreateString(built_in_parameters[p].name));
}

static void add_keywords(cJSON *schema, const char *const *keywords) {
    for (cJSON *list = cJSON_AddArrayToObject(schema, "enum"); *keywords; keywords++)
        cJSON_AddItemToArray(list, cJSON_CreateString(*keywords));
}

static cJSON *add_form(cJSON *schema, const Key *key) {
    switch (key->type) {
    case KEY_TEXT:
        add_types(schema, "string", NULL);
        if (key->name && strcmp(key->name, "parameter") == 0)
            add_parameter_names(schema, "examples"); // for completion, since a scene adds its own
        break;
    case KEY_FLAG: add_types(schema, "boolean", NULL); break;
    case KEY_KEYWORD: add_keywords(schema, key->keywords); break;
    case KEY_NUMBER:
        add_types(schema, key->range.whole ? "integer" : "number", NULL);
        add_range(schema, key->range);
        break;
    case KEY_QUANTITY:
    case KEY_LENGTH:
        key->may_be_expression ? add_types(schema, "number", "string") : add_quantity(schema);
        break;
    case KEY_PARAMETERS: add_parameters(schema); break;
    case KEY_OBJECT: add_members(schema, key); break;
    case KEY_TAGGED: add_tagged(schema, key); break;
    case KEY_LIST:
        add_types(schema, "array", NULL);
        cJSON_AddNumberToObject(schema, "minItems", key->fewest);
        cJSON_AddNumberToObject(schema, "maxItems", key->most);
        cJSON_AddItemToObject(schema, "items", schema_of(key->item));
        break;
    }
    return schema;
}

static cJSON *schema_of(const Key *key) {
    cJSON *schema = cJSON_CreateObject();
    if (key == &scene_key)
        cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    if (key->help)
        cJSON_AddStringToObject(schema, "description", key->help);
    if (key->fallback)
        cJSON_AddItemToObject(schema, "default", cJSON_Parse(key->fallback));
    const Key *with_model = key->with_model && key->with_model->otherwise ? key->with_model : NULL;
    if (!key->otherwise && !with_model)
        return add_form(schema, key);
    cJSON *forms = cJSON_AddArrayToObject(schema, "anyOf");
    for (const Key *form = key; form; form = form->otherwise)
        cJSON_AddItemToArray(forms, add_form(cJSON_CreateObject(), form));
    if (with_model)
        cJSON_AddItemToArray(forms, schema_of(with_model));
    return schema;
}

// Only a scene that may hold an expression may add parameters: one with a model, a spectrum, an observable
// that is an object, or a parameter in text.
static void restrict_parameters(cJSON *schema) {
    cJSON_AddItemToObject(
        schema, "if",
        cJSON_Parse(
            "{\"anyOf\": [{\"required\": [\"model\"]},"
            "{\"required\": [\"bath\"], \"properties\": {\"bath\": {\"required\": [\"spectra\"]}}},"
            "{\"required\": [\"measure\"], \"properties\": {\"measure\": {\"required\": [\"observable\"],"
            "\"properties\": {\"observable\": {\"type\": \"object\"}}}}}]}"));
    cJSON *properties = cJSON_AddObjectToObject(cJSON_AddObjectToObject(schema, "else"), "properties");
    cJSON *parameters = cJSON_AddObjectToObject(properties, "parameters");
    cJSON_AddItemToObject(parameters, "if",
                          cJSON_Parse("{\"additionalProperties\": {\"type\": \"number\"}}"));
    add_parameter_names(cJSON_AddObjectToObject(cJSON_AddObjectToObject(parameters, "then"), "propertyNames"),
                        "enum");
}

// Only the data can stand in for an axis's values or its ends.
static void require_axis_values(cJSON *schema) {
    cJSON_AddItemToObject(schema, "anyOf",
                          cJSON_Parse("[{\"required\": [\"data\"]}, {\"properties\": {\"sweep\": "
                                      "{\"additionalProperties\": {\"anyOf\": [{\"required\": [\"values\"]}, "
                                      "{\"required\": [\"from\", \"to\"]}]}}}}]"));
}

char *scene_schema(void) {
    cJSON *schema = schema_of(&scene_key);
    restrict_parameters(schema);
    require_axis_values(schema);
    char *text = json_print(schema);
    cJSON_Delete(schema);
    return text;
}
