#include "sim/scene/probe.h"

#include <stdlib.h>

#include "kernels/model/model.h"
#include "sim/scene/edit.h"

double probe_coordinate(const Scene *scene, int swept) {
    const Axis *axis = &scene->plan->axis[swept];
    return swept < scene->view.probe_count ? scene->view.probe[swept]
                                           : axis_value(scene->plan, swept, axis->points / 2);
}

// Sets the first `probed` axes, and z unless `frame` is NULL.
static const Scene *fix_axes(const Scene *scene, int probed, const uint32_t *frame, Error *error) {
    Setting settings[MAX_AXES];
    int count = 0;
    for (int a = 0; a < scene->plan->axis_count; a++) {
        const Axis *axis = &scene->plan->axis[a];
        if (a == AXIS_Z ? frame != NULL : a < probed)
            settings[count++] = (Setting){axis->parameter, a == AXIS_Z ? axis_value(scene->plan, a, *frame)
                                                                       : probe_coordinate(scene, a)};
    }
    const Scene *point = scene_at_point(scene, settings, count, error);
    if (!point && scene->view.probe_count)
        error_prefix(error, "at view.probe");
    return point;
}

const Scene *scene_at_probe(const Scene *scene, uint32_t frame, Error *error) {
    return fix_axes(scene, scene->view.probe_count, &frame, error);
}

const Scene *scene_at_drawn_probe(const Scene *scene, uint32_t frame, Error *error) {
    return fix_axes(scene, AXIS_Z, &frame, error);
}

// A map's labels have gone with its axes, but those from edits are meant for the trace. Leaving a mode that
// has no duration holds that to the limits.
static const Scene *suit_to_trace(const Scene *point, Edits edits, Error *error) {
    const Plan *plan = point->plan;
    if (plan_has_spectra(plan) && plan_model(plan)->levels > MAX_SPARSE_LEVELS)
        return error_set(error, STATUS_BAD_INPUT,
                         "a trace with bath.spectra follows Redfield's equation, which takes at most %d "
                         "levels, and the model has %d; set bath.spectra to null, write the bath as "
                         "model.jumps, or keep fewer levels",
                         MAX_SPARSE_LEVELS, plan_model(plan)->levels),
               NULL;
    const char **again = malloc((edits.count + 2) * sizeof *again);
    if (!again)
        return error_out_of_memory(error), NULL;
    size_t count = 0;
    for (size_t i = 0; i < edits.count; i++)
        if (edit_touches(edits.text[i], "view.x_label") || edit_touches(edits.text[i], "view.y_label"))
            again[count++] = edits.text[i];
    if (plan->mode == MODE_STEADY || plan->mode == MODE_FLOQUET)
        again[count++] = "measure.mode=final";
    if (plan->mode == MODE_FLOQUET)
        again[count++] = "measure.quantity=null";
    else if (plan->approximation == APPROXIMATION_SECULAR)
        again[count++] = "bath.approximation=null";
    const Scene *suited = scene_edit(point, (Edits){.text = again, .count = count}, error);
    free(again);
    return suited;
}

const Scene *scene_for_trace(const Scene *scene, Edits edits, Error *error) {
    const Scene *point = fix_axes(scene, scene->view.probe_count, NULL, error);
    const Scene *suited = point ? suit_to_trace(point, edits, error) : NULL;
    scene_release(point);
    return suited;
}
