// A place in a scene's JSON, and the checks whose messages name that place.
#pragma once

#include <math.h>

#include "sim/scene/scene.h"
#include "sim/text/json.h"
#include "sim/text/names.h"

// A node points to its parent, which must outlive it.
typedef struct Node {
    cJSON *json; // NULL where the value is absent
    const struct Node *parent;
    const char *name; // a key or a dotted path below the parent; NULL for the root and the items of a list
    int index;
} Node;

typedef struct {
    double minimum, maximum;
    bool above_minimum, below_maximum; // that end itself is not allowed
    bool whole;
} AllowedRange;

#define ANY_NUMBER                                                                                           \
    { -HUGE_VAL, HUGE_VAL, false, false, false }

Node node_member(const Node *object, const char *path);
Node node_item(const Node *list, int index);
#define FOR_EACH_ITEM(item, list)                                                                            \
    for (Node item = node_item(list, 0); (item).json; (item).json = (item).json->next, (item).index++)

// Such as "process[1].x".
Phrase node_path(const Node *node);
// Both return false. The messages are "PATH ..." and "PATH is VALUE, but must be ...".
bool node_fail(const Node *node, Error *error, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool node_refuse(const Node *node, Error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Never of a value that is not finite.
bool range_holds(AllowedRange range, double value);
// Such as "a whole number from 1 to 64".
Phrase range_phrase(AllowedRange range);

// Refuses the node's value as not one of the names, with the nearest. `allowed` may stand for their list.
bool node_refuse_name(const Node *node, const char *const *names, const char *allowed, Error *error);
// Refuses the node's own name as none of those allowed. `elsewhere` is the path of a key of that name, or "".
bool node_refuse_key(const Node *node, const char *const *names, const char *elsewhere, Error *error);

// A number, bare or in quotes.
bool node_read_number(const Node *node, AllowedRange range, double *value, Error *error);
// The same, or text with a unit. Leaves the plain number in the JSON.
bool node_read_quantity(const Node *node, Units units, Kind kind, AllowedRange range, double *value,
                        Error *error);
