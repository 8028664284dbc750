// Scenes and the gallery.
#include <stdlib.h>

#include "sim/library/library.h"
#include "sim/scene/gallery.h"

qf_scene *scene_hand_out(const Scene *scene, Error *error) {
    if (!scene)
        return NULL;
    qf_scene *handed = malloc(sizeof *handed);
    char *json = scene_to_json(scene);
    if (handed && json) {
        *handed = (qf_scene){scene, json};
        return handed;
    }
    free(handed), free(json), scene_release(scene);
    return error_out_of_memory(error), NULL;
}

qf_scene *qf_scene_parse(const char *json, size_t size, const char *name, const char *const *edits,
                         unsigned flags, qf_error *error) {
    Call call = call_begin();
    Edits listed = {.text = edits, .may_set_swept = flags & QF_MAY_SET_SWEPT};
    while (edits && edits[listed.count])
        listed.count++;
    qf_scene *scene = NULL;
    if (flags & ~(unsigned)QF_MAY_SET_SWEPT)
        error_set(&call.error, STATUS_BAD_INPUT, "the flags %#x are unknown to this libqfringe; upgrade it",
                  flags);
    else if (check_given(json, "json", &call.error))
        scene =
            scene_hand_out(scene_parse(json, size, name ? name : "scene", listed, &call.error), &call.error);
    call_end(&call, scene, error);
    return scene;
}

void qf_scene_free(qf_scene *scene) {
    if (!scene)
        return;
    scene_release(scene->scene);
    free(scene->json);
    free(scene);
}

const char *qf_scene_json(const qf_scene *scene) {
    return scene->json;
}

const char *qf_scene_warning(const qf_scene *scene, size_t index) {
    const char *const *warning = scene->scene->warnings;
    for (; *warning && index > 0; index--)
        warning++;
    return *warning;
}

const char *qf_gallery_name(size_t index) {
    return gallery_scene(index).name;
}

const char *qf_gallery_json(const char *name, qf_error *error) {
    Call call = call_begin();
    int index = name ? gallery_find(name) : -1;
    if (index < 0 && check_given(name, "name", &call.error))
        error_set(&call.error, STATUS_BAD_INPUT, "%s", gallery_refusal(name).text);
    return call_end(&call, index >= 0, error) == QF_OK ? gallery_scene((size_t)index).text : NULL;
}
