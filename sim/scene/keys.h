// The one table of a scene's keys. It drives the reader, --set, the resolved scene, the schema and the
// manual.
#pragma once

#include "sim/scene/node.h"

typedef enum {
    KEY_TEXT,
    KEY_KEYWORD,
    KEY_FLAG,
    KEY_NUMBER,
    KEY_QUANTITY,   // a number or text with a unit; its kind depends on other keys, so it is converted later
    KEY_LENGTH,     // on paper or in pixels
    KEY_PARAMETERS, // an object whose keys are in the table of parameters
    KEY_OBJECT,
    KEY_TAGGED, // one of the objects in `members`: the one whose name is the value of its first key
    KEY_LIST,
} KeyType;

typedef struct Key {
    const char *name;
    KeyType type;
    bool required;
    bool yields_name; // at the top level: a parameter may have this name too, as before there was such a key
    bool has_one_member;    // KEY_OBJECT: exactly one of them is given
    bool may_be_expression; // KEY_QUANTITY
    const char *help;
    const char *fallback;         // as JSON; with NULL, an absent key stays absent
    AllowedRange range;           // KEY_NUMBER
    const char *const *keywords;  // KEY_KEYWORD, in the order of their enum; ends with NULL
    const char *in_brief;         // how a message puts the keywords, where they are too many to list
    const struct Key *members;    // KEY_OBJECT and KEY_TAGGED; ends with a key that has no name
    const struct Key *item;       // KEY_LIST
    int fewest, most;             // KEY_LIST
    const char *replaced_by;      // a key beside this one that stands in its place
    const struct Key *otherwise;  // another form of the value: a list or an object
    const struct Key *with_model; // what stands for this key in a scene that has a `model`
} Key;

#define LARGEST_ENTRY 1e50 // of an operator, in size

extern const Key scene_key;

// The member of an object's key in any letter case, and the key at a dotted path. NULL where there is none.
const Key *key_member(const Key *key, const char *name);
const Key *key_at(const char *path);
// The path of a key or parameter of this name anywhere in a scene, or "". A key that yields its name is
// passed over, with its members.
Phrase key_search(const char *name);
// What the key allows, such as "a whole number from 1 to 64".
Phrase key_phrase(const Key *key);

// Checks a value against its key and returns its one spelling: keys and keywords as in the table and in its
// order, numbers out of their quotes, defaults filled in.
cJSON *key_resolve(const Key *key, const Node *node, Error *error);

// The JSON Schema of a scene, as json_print gives it.
char *scene_schema(void);
