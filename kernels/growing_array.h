// Memory that grows at its end. Once it has failed to, it stays as it is and `failed` is set.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "kernels/portable.h"

typedef struct {
    char *data; // for free()
    size_t bytes, room;
    bool failed;
} GrowingArray;

// Returns the new bytes, which are zero, or NULL.
static inline void *array_grow(GrowingArray *array, size_t bytes) {
    if (!array->failed && (!array->data || array->bytes + bytes > array->room)) {
        size_t room = array->bytes * 2 + bytes + 256;
        char *larger = (char *)realloc(array->data, room);
        array->failed = !larger;
        if (larger)
            array->data = larger, array->room = room;
    }
    if (array->failed)
        return NULL;
    array->bytes += bytes;
    return memset(array->data + array->bytes - bytes, 0, bytes);
}

// Even an empty one then has an address. NULL where it has failed.
static inline void *array_start(GrowingArray *array) {
    return array_grow(array, 0) ? array->data : NULL;
}

// Returns the item's index.
static inline int32_t array_append(GrowingArray *array, const void *item, size_t bytes) {
    void *place = array_grow(array, bytes);
    if (place)
        memcpy(place, item, bytes);
    return place ? (int32_t)(array->bytes / bytes - 1) : 0;
}
