// Small pictures of the gallery's scenes, computed one at a time while the gallery is open.
#pragma once

#include "app/window/state/feed.h"
#include "app/window/state/layer.h"

typedef struct {
    const Scene *scene; // with few points; NULL if it cannot be read
    Layer layer;
} Thumbnail;

// All zero is one that has not started.
typedef struct {
    Thumbnail *item; // in the gallery's order
    size_t count, finished;
    Feed feed;
} Thumbnails;

void thumbnails_follow(Thumbnails *thumbnails, Sources *sources, MapPainter *painter);
void thumbnails_destroy(Thumbnails *thumbnails);
