#include "app/window/state/thumbnails.h"

#include "render/controls/changes.h"
#include "sim/scene/gallery.h"

// Half of most scenes' points along x, so that their narrow resonances still fall on points.
// A multi-level model costs far more a point, and gets a quarter.
static const uint32_t MOST_POINTS[][2] = {[MODEL_QUBIT] = {257, 128}, [MODEL_LEVELS] = {121, 64}};

static const Scene *small_scene(size_t index) {
    GalleryScene entry = gallery_scene(index);
    Error error;
    const Scene *scene = scene_parse(entry.text, entry.size, entry.name, (Edits){0}, &error);
    if (!scene || scene->step_count) // a transform's picture depends on the grid
        return scene;
    const uint32_t *most = MOST_POINTS[scene->plan->model];
    g_autoptr(Changes) changes = changes_new();
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (scene->plan->axis[axis].points > most[axis])
            change_axis_points(changes, scene, axis, most[axis]);
    const Scene *small = changes_apply(changes, scene, &error);
    scene_release(scene);
    return small;
}

// True once nothing more will come for it.
static bool follow(Feed *feed, Thumbnail *thumbnail, Sources *sources, MapPainter *painter) {
    const Scene *scene = thumbnail->scene;
    if (!scene)
        return true;
    uint32_t frame = scene->plan->axis[AXIS_Z].points / 4;
    Source source = source_of_scene(sources, scene, NULL);
    feed_follow(feed, &source, &(MapRequest){scene, frame, PRIORITY_THUMBNAIL, true, false});
    if (feed->snapshot && feed->snapshot != thumbnail->layer.recipe.live) {
        Recipe recipe = {.quantity = QUANTITY_VALUE, .live = feed->snapshot};
        Error error;
        if (!layer_load(&thumbnail->layer, painter, &recipe,
                        picture_of_snapshot(recipe.live, recipe.quantity), &error))
            return true;
    }
    return feed_is_complete(feed, scene, frame) || feed_failure(feed, scene);
}

void thumbnails_follow(Thumbnails *thumbnails, Sources *sources, MapPainter *painter) {
    if (!thumbnails->item) {
        thumbnails->count = gallery_count();
        thumbnails->item = g_new0(Thumbnail, thumbnails->count);
        for (size_t i = 0; i < thumbnails->count; i++)
            thumbnails->item[i].scene = small_scene(i);
    }
    while (thumbnails->finished < thumbnails->count &&
           follow(&thumbnails->feed, &thumbnails->item[thumbnails->finished], sources, painter)) {
        feed_stop(&thumbnails->feed);
        thumbnails->finished++;
    }
}

void thumbnails_destroy(Thumbnails *thumbnails) {
    feed_stop(&thumbnails->feed);
    for (size_t i = 0; i < thumbnails->count; i++) {
        layer_clear(&thumbnails->item[i].layer);
        scene_release(thumbnails->item[i].scene);
    }
    g_free(thumbnails->item);
}
