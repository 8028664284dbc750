// The files of assets/ and scenes/, compiled into the program, in the order of their paths.
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; // such as "scenes/01-fringes.json"
    const char *data; // followed by a zero byte
    size_t size;
} Asset;

extern const Asset assets[];
extern const size_t asset_count;

// NULL where there is none.
const Asset *asset_find(const char *path);
