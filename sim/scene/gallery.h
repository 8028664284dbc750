// The scenes of scenes/, compiled into the program, in the order of their numbers.
#pragma once

#include <stddef.h>

#include "sim/text/phrase.h"

typedef struct {
    const char *name; // such as "01-fringes"
    const char *text; // for scene_parse
    size_t size;
} GalleryScene;

size_t gallery_count(void);
GalleryScene gallery_scene(size_t index); // all zero past the last
// The index of "01-fringes", "fringes" or "1" in any letter case, or -1.
int gallery_find(const char *name);
// Says that a name is not there, and what it may mean.
Phrase gallery_refusal(const char *name);
// The name without its number, such as "fringes".
const char *gallery_short_name(const GalleryScene *scene);
