#include "sim/scene/keys.h"

#include <string.h>

#include "sim/scene/parameters.h"
#include "sim/text/ascii.h"

enum { MAX_MEMBERS = 64 }; // of an object's key

const Key *key_member(const Key *key, const char *name) {
    for (; key; key = key->otherwise) {
        if (key->with_model && key_member(key->with_model, name))
            return key_member(key->with_model, name);
        if (key->type == KEY_LIST && path_index(name) >= 0)
            return key->item;
        for (const Key *member = key->members; member && member->name; member++) {
            if (key->type == KEY_OBJECT && equal_any_case(member->name, name))
                return member;
            if (key->type == KEY_TAGGED && key_member(member, name))
                return key_member(member, name);
        }
    }
    return NULL;
}

const Key *key_at(const char *path) {
    Path parts;
    const Key *key = path_split(path, &parts) ? &scene_key : NULL;
    for (const char *const *part = parts.part; key && *part; part++)
        key = key_member(key, *part);
    return key;
}

Phrase key_search(const char *name) {
    int parameter = built_in_parameter(name);
    if (parameter >= 0)
        return phrase("parameters.%s", built_in_parameters[parameter].name);
    const Key *found = key_member(&scene_key, name);
    if (found && !found->yields_name)
        return phrase("%s", found->name);
    for (const Key *section = scene_key.members; section->name; section++)
        if (section->type == KEY_OBJECT && !section->yields_name && strlen(name) > 1 &&
            (found = key_member(section, name)) && !found->yields_name)
            return phrase("%s.%s", section->name, found->name);
    return (Phrase){""};
}

static Phrase list_phrase(const Key *key) {
    Phrase count = key->fewest == key->most ? phrase("%d", key->most)
                   : key->fewest            ? phrase("%d to %d", key->fewest, key->most)
                                            : phrase("at most %d", key->most);
    if (key->item->type == KEY_KEYWORD)
        return phrase("a list [...] of %s names, each %s", count.text, key_phrase(key->item).text);
    return phrase("a list [...] of %s %s", count.text,
                  key->item->members            ? "objects"
                  : key->item->item             ? "lists"
                  : key->item->type == KEY_TEXT ? "names"
                                                : "numbers");
}

static Phrase form_phrase(const Key *key) {
    switch (key->type) {
    case KEY_TEXT: return phrase("text");
    case KEY_FLAG: return phrase("true or false");
    case KEY_NUMBER: return range_phrase(key->range);
    case KEY_QUANTITY: return phrase("a number, or text with a unit");
    case KEY_LENGTH: return phrase("pixels, or a length such as \"86 mm\"");
    case KEY_LIST: return list_phrase(key);
    case KEY_KEYWORD:
        if (key->in_brief)
            return phrase("%s", key->in_brief);
        return phrase("%s%s", key->keywords[1] ? "one of " : "", names_phrase(key->keywords).text);
    default: return phrase("an object {...}");
    }
}

// An object that is only one of a key's forms has no other place to name its keys.
static Phrase other_forms_phrase(const Key *other) {
    Phrase form = form_phrase(other);
    for (const Key *member = other->type == KEY_OBJECT ? other->members : NULL; member && member->name;
         member++)
        phrase_add(&form, "%s %s",
                   member == other->members                          ? " with"
                   : member[1].name                                  ? ","
                   : other->has_one_member || member[-1].replaced_by ? " or"
                                                                     : " and",
                   member->name);
    return other->otherwise ? phrase("%s, or %s", form.text, other_forms_phrase(other->otherwise).text)
                            : form;
}

Phrase key_phrase(const Key *key) {
    Phrase form = form_phrase(key);
    return key->otherwise ? phrase("%s, or %s", form.text, other_forms_phrase(key->otherwise).text) : form;
}

static cJSON *refuse(const Key *key, const Node *node, Error *error) {
    node_refuse(node, error, "%s", key_phrase(key).text);
    return NULL;
}

// A number stands for its digits, so that "initial": 1 means the state "1".
static int find_keyword(const char *const *keywords, const cJSON *json) {
    if (cJSON_IsNumber(json))
        return name_index(keywords, number_phrase(json->valuedouble).text);
    const char *word = cJSON_GetStringValue(json);
    return word ? name_index(keywords, trimmed_phrase(word, strlen(word)).text) : -1;
}

static cJSON *resolve_keyword(const Key *key, const Node *node, Error *error) {
    int index = find_keyword(key->keywords, node->json);
    if (index >= 0)
        return cJSON_CreateString(key->keywords[index]);
    node_refuse_name(node, key->keywords, key_phrase(key).text, error);
    return NULL;
}

static cJSON *resolve_flag(const Key *key, const Node *node, Error *error) {
    static const char *const truths[] = {"false", "true", NULL};
    int truth = cJSON_IsBool(node->json) ? cJSON_IsTrue(node->json) : find_keyword(truths, node->json);
    return truth >= 0 ? cJSON_CreateBool(truth) : refuse(key, node, error);
}

typedef struct {
    const char *name[MAX_MEMBERS + 1];
} MemberNames;

static MemberNames member_names(const Key *key) {
    MemberNames names = {{NULL}};
    for (int i = 0; i < MAX_MEMBERS && key->members[i].name; i++)
        names.name[i] = key->members[i].name;
    return names;
}

static bool check_names(const Key *key, const Node *object, Error *error) {
    MemberNames members = member_names(key);
    const char *const *names = members.name;
    for (cJSON *json = object->json->child; json; json = json->next) {
        Node member = {.json = json, .parent = object, .name = json->string};
        if (name_index(names, json->string) < 0)
            return node_refuse_key(&member, names, key_search(json->string).text, error);
        if (cJSON_GetObjectItem(object->json, json->string) != json)
            return node_fail(&member, error, "is given twice; keep one");
    }
    return true;
}

static bool in_model_scene(const Node *node) {
    return node->parent ? in_model_scene(node->parent) : json_find(node->json, "model") != NULL;
}

static bool resolve_member(const Key *key, const Node *object, cJSON *resolved, Error *error) {
    const char *name = key->name;
    key = key->with_model && in_model_scene(object) ? key->with_model : key;
    Node member = node_member(object, name);
    if (key->replaced_by && json_find(object->json, key->replaced_by))
        return !member.json ||
               node_fail(&member, error, "cannot go with %s, which stands in its place; keep one",
                         key->replaced_by);
    if (!member.json && key->required && key->replaced_by)
        return node_refuse(&member, error, "%s, unless %s is given", key_phrase(key).text, key->replaced_by);
    if (!member.json && !key->fallback)
        return !key->required || node_refuse(&member, error, "%s", key_phrase(key).text);
    cJSON *fallback = member.json ? NULL : (member.json = cJSON_Parse(key->fallback));
    cJSON *value = key_resolve(key, &member, error);
    cJSON_Delete(fallback);
    return value && cJSON_AddItemToObject(resolved, name, value);
}

static cJSON *resolve_object(const Key *key, const Node *object, Error *error) {
    if (!check_names(key, object, error))
        return NULL;
    cJSON *resolved = cJSON_CreateObject();
    for (const Key *member = key->members; member->name; member++)
        if (!resolve_member(member, object, resolved, error))
            return cJSON_Delete(resolved), NULL;
    if (!key->has_one_member || cJSON_GetArraySize(resolved) == 1)
        return resolved;
    node_fail(object, error, "must have exactly one of the keys %s",
              names_phrase(member_names(key).name).text);
    return cJSON_Delete(resolved), NULL;
}

static cJSON *resolve_tagged(const Key *key, const Node *object, Error *error) {
    MemberNames members = member_names(key);
    const char *const *tags = members.name;
    Node tag = node_member(object, key->members->members->name);
    int index = find_keyword(tags, tag.json);
    if (index < 0)
        return node_refuse_name(&tag, tags, NULL, error), NULL;
    return resolve_object(&key->members[index], object, error);
}

static cJSON *resolve_list(const Key *key, const Node *list, Error *error) {
    int count = cJSON_GetArraySize(list->json);
    if (count < key->fewest || count > key->most)
        return node_fail(list, error, "has %d item%s, but must be %s", count, count == 1 ? "" : "s",
                         list_phrase(key).text),
               NULL;
    cJSON *resolved = cJSON_CreateArray();
    FOR_EACH_ITEM(item, list) {
        cJSON *value = key_resolve(key->item, &item, error);
        if (!value)
            return cJSON_Delete(resolved), NULL;
        cJSON_AddItemToArray(resolved, value);
    }
    return resolved;
}

static bool has_form(const Key *key, const cJSON *json) {
    switch (key->type) {
    case KEY_TEXT: return cJSON_IsString(json);
    case KEY_QUANTITY:
    case KEY_LENGTH: return cJSON_IsString(json) || cJSON_IsNumber(json);
    case KEY_LIST: return cJSON_IsArray(json);
    case KEY_PARAMETERS:
    case KEY_OBJECT:
    case KEY_TAGGED: return cJSON_IsObject(json);
    default: return !cJSON_IsArray(json) && !cJSON_IsObject(json);
    }
}

cJSON *key_resolve(const Key *key, const Node *node, Error *error) {
    const Key *form = key;
    while (form->otherwise && !has_form(form, node->json))
        form = form->otherwise;
    if (!has_form(form, node->json))
        return refuse(key, node, error);
    double number;
    switch (form->type) {
    case KEY_KEYWORD: return resolve_keyword(form, node, error);
    case KEY_FLAG: return resolve_flag(form, node, error);
    case KEY_NUMBER:
        return node_read_number(node, form->range, &number, error) ? cJSON_CreateNumber(number) : NULL;
    case KEY_OBJECT: return resolve_object(form, node, error);
    case KEY_TAGGED: return resolve_tagged(form, node, error);
    case KEY_LIST: return resolve_list(form, node, error);
    default: return cJSON_Duplicate(node->json, true);
    }
}
