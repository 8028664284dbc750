#include <stdio.h>

#include "app/commands/commands.h"
#include "sim/scene/gallery.h"

static bool run_scenes(const Arguments *arguments, Error *error) {
    (void)arguments;
    for (size_t i = 0; i < gallery_count(); i++) {
        GalleryScene entry = gallery_scene(i);
        const Scene *scene = scene_parse(entry.text, entry.size, entry.name, (Edits){0}, error);
        if (!scene)
            return false;
        printf("%-22s %s\n", entry.name, scene->title);
        scene_release(scene);
    }
    return true;
}

const Command scenes_command = {
    .name = "scenes",
    .operands = "",
    .summary = "List the gallery",
    .details = "Any command takes one of these names as its SCENE, with or without the number.\n"
               "`qfringe check NAME > mine.json` makes a copy to edit.",
    .run = run_scenes,
};
