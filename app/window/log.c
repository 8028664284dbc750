#include "app/window/log.h"

#include <cjson/cJSON.h>

#include "app/window/state/fits.h"

static void add_numbers(cJSON *object, const char *name, const double *numbers, int count) {
    cJSON_AddItemToObject(object, name, cJSON_CreateDoubleArray(numbers, count));
}

static void add_layer(cJSON *frame, const char *name, const Layer *layer) {
    if (layer_is_empty(layer))
        return;
    cJSON *map = cJSON_AddObjectToObject(frame, name);
    const Snapshot *live = layer->recipe.live;
    g_autofree char *label =
        quantity_label(layer->recipe.measured ? layer->recipe.measured : live->scene, layer->recipe.quantity);
    cJSON_AddStringToObject(map, "label", label);
    cJSON_AddStringToObject(map, "path", layer->texture.by_interop ? "interop" : "upload");
    cJSON_AddNumberToObject(map, "trajectories", live ? live->trajectories : 0);
    cJSON_AddNumberToObject(map, "rms", layer->rms);
    add_numbers(map, "points", (double[]){layer->texture.width, layer->texture.height}, 2);
    add_numbers(map, "extent", (double[]){layer->bounds.low, layer->bounds.high}, 2);
}

static void add_state(cJSON *frame, const Desk *desk) {
    static const char *const dialogs[] = {"",       "gallery", "keys",   "open", "save",
                                          "export", "replace", "reload", "quit", "columns"};
    const Session *session = desk->session;
    g_autofree char *scene = scene_to_json(session_scene(session));
    cJSON_AddStringToObject(frame, "name", session->document->name);
    cJSON_AddRawToObject(frame, "scene", g_strdelimit(scene, "\n", ' '));
    cJSON_AddBoolToObject(frame, "modified", session->document->modified);
    cJSON_AddBoolToObject(frame, "settled", desk_is_settled(desk));
    cJSON_AddBoolToObject(frame, "stored", session->maps.live.reading != NULL);
    cJSON_AddBoolToObject(frame, "presenting", desk->presenting);
    cJSON_AddNumberToObject(frame, "frame", session->frame);
    cJSON_AddNumberToObject(frame, "moment", session->playback.moment);
    cJSON_AddNumberToObject(frame, "exports", session->exports->len);
    cJSON_AddStringToObject(frame, "dialog", dialogs[desk->dialog]);
    cJSON_AddStringToObject(frame, "message", desk_message(desk, NULL));
    cJSON_AddStringToObject(frame, "readout", desk->readout);
    cJSON_AddStringToObject(frame, "probe_readout", desk->probe_readout);
    const Bounds *coloured = &desk->map[SLOT_MAIN].range.bounds;
    add_numbers(frame, "coloured_extent", (double[]){coloured->low, coloured->high}, 2);
    add_numbers(frame, "size", (double[]){desk->ui.screen.width, desk->ui.screen.height}, 2);
}

static void add_fit(cJSON *frame, const Session *session) {
    cJSON_AddBoolToObject(frame, "reading", session_is_reading(session));
    cJSON_AddBoolToObject(frame, "fitting", session_is_fitting(session));
    const Fit *fit = document_present_fit(session->document);
    if (!fit)
        return;
    cJSON *table = cJSON_AddObjectToObject(frame, "fit");
    Estimated rows[MOST_ESTIMATED];
    for (const Estimated *row = rows, *end = rows + fit_table(fit, rows); row < end; row++)
        add_numbers(table, row->name, (double[]){row->value, row->standard_error}, 2);
}

void log_frame(FILE *log, const Desk *desk) {
    cJSON *frame = cJSON_CreateObject();
    add_state(frame, desk);
    const Slot *slot = desk->session->maps.slot;
    add_layer(frame, "map", &slot[SLOT_MAIN].now);
    add_layer(frame, "old_map", &slot[SLOT_MAIN].before);
    add_layer(frame, "side_map", &slot[SLOT_SIDE].now);
    add_layer(frame, "data_map", &slot[SLOT_DATA].now);
    add_layer(frame, "residual_map", &slot[SLOT_RESIDUAL].now);
    add_fit(frame, desk->session);
    cJSON *targets = cJSON_AddObjectToObject(frame, "targets");
    for (guint i = 0; i < desk->ui.marks->len; i++) {
        const Mark *mark = &g_array_index(desk->ui.marks, Mark, i);
        Rect place = mark->place;
        add_numbers(targets, mark->name, (double[]){place.x, place.y, place.width, place.height}, 4);
    }
    char *line = cJSON_PrintUnformatted(frame);
    fprintf(log, "%s\n", line);
    fflush(log);
    cJSON_free(line);
    cJSON_Delete(frame);
}
