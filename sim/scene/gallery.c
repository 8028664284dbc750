#include "sim/scene/gallery.h"

#include <glib.h>
#include <string.h>

#include "sim/assets.h"
#include "sim/scene/json.h"

static const char folder[] = "scenes/", ending[] = ".json";

// Assets are in the order of their paths, so the gallery's lie together.
static size_t first_asset(void) {
    size_t first = 0;
    while (first < asset_count && !g_str_has_prefix(assets[first].path, folder))
        first++;
    return first;
}

size_t gallery_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < asset_count; i++)
        count += g_str_has_prefix(assets[i].path, folder);
    return count;
}

GalleryScene gallery_scene(size_t index) {
    const Asset *asset = &assets[first_asset() + index];
    const char *file = asset->path + strlen(folder);
    GalleryScene scene = {.text = asset->data, .size = asset->size};
    g_snprintf(scene.name, sizeof scene.name, "%.*s", (int)(strlen(file) - strlen(ending)), file);
    return scene;
}

const char *gallery_short_name(const GalleryScene *scene) {
    return scene->name + strspn(scene->name, "0123456789-");
}

int gallery_find(const char *name) {
    for (size_t i = 0; i < gallery_count(); i++) {
        GalleryScene scene = gallery_scene(i);
        if (g_ascii_strcasecmp(name, scene.name) == 0 ||
            g_ascii_strcasecmp(name, gallery_short_name(&scene)) == 0 ||
            path_index(name) == strtol(scene.name, NULL, 10))
            return (int)i;
    }
    return -1;
}
