#include "sim/scene/gallery.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/assets.h"
#include "sim/text/ascii.h"
#include "sim/text/json.h"
#include "sim/text/names.h"

enum { MOST_SCENES = 64 };

static struct {
    size_t count;
    GalleryScene scene[MOST_SCENES];
    char name[MOST_SCENES][64];
    const char *short_name[MOST_SCENES + 1];
} gallery;

static void list_scenes(void) {
    static const char folder[] = "scenes/", ending[] = ".json";
    for (const Asset *asset = assets; asset < assets + asset_count && gallery.count < MOST_SCENES; asset++) {
        if (!starts_with(asset->path, folder) || !strstr(asset->path, ending))
            continue;
        const char *file = asset->path + strlen(folder);
        size_t i = gallery.count++;
        snprintf(gallery.name[i], sizeof gallery.name[i], "%.*s", (int)(strlen(file) - strlen(ending)), file);
        gallery.scene[i] = (GalleryScene){gallery.name[i], asset->data, asset->size};
        gallery.short_name[i] = gallery_short_name(&gallery.scene[i]);
    }
}

size_t gallery_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_scenes);
    return gallery.count;
}

GalleryScene gallery_scene(size_t index) {
    return index < gallery_count() ? gallery.scene[index] : (GalleryScene){0};
}

const char *gallery_short_name(const GalleryScene *scene) {
    return scene->name + strspn(scene->name, "0123456789-");
}

int gallery_find(const char *name) {
    for (size_t i = 0; i < gallery_count(); i++) {
        GalleryScene scene = gallery_scene(i);
        if (equal_any_case(name, scene.name) || equal_any_case(name, gallery_short_name(&scene)) ||
            path_index(name) == strtol(scene.name, NULL, 10))
            return (int)i;
    }
    return -1;
}

Phrase gallery_refusal(const char *name) {
    const char *nearest = gallery_count() ? nearest_name(gallery.short_name, name) : NULL;
    return phrase("no such scene in the gallery; %s",
                  nearest ? phrase("did you mean \"%s\"?", nearest).text : "qfringe scenes lists them");
}
