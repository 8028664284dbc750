#include "sim/scene/row.h"

#include <stdlib.h>

#include "kernels/model/model.h"
#include "sim/scene/document.h"
#include "sim/scene/edit.h"

// No bath affects the modes, but it stays, since x may be one of its parameters.
static const char *const leaving[] = {
    "data=null",         "fit=null",          "process=null",         "sweep.z=null",
    "sweep.y=null",      "view.panels=null",  "measure.mode=floquet", "measure.quantity=null",
    "measure.skip=null", "view.y_label=null", "solver.method=master", "bath.approximation=null"};
static const char *const of_other_values[] = {"view.value_label=null", "view.range=null", "view.scale=null"};

static bool check_row(const Scene *scene, Error *error) {
    const Plan *plan = scene->plan;
    if (plan->model == MODEL_LEVELS && model_follows(plan_model(plan)) & FOLLOWS_TIME)
        return error_set(error, STATUS_BAD_INPUT,
                         "the model uses t, so it is not periodic and has no quasienergies; write a periodic "
                         "drive with theta, as in cos(theta)");
    return plan->axis_count > 0 ||
           error_set(error, STATUS_BAD_INPUT,
                     "a spectrum runs along sweep.x, and the scene has no axis; add one, such as "
                     "{\"parameter\": \"epsilon\", \"from\": -2, \"to\": 2}");
}

static bool shows_mode_values(const Scene *scene) {
    return scene->plan->mode == MODE_FLOQUET && scene->plan->quantity == FLOQUET_OBSERVABLE &&
           scene->step_count == 0;
}

static bool styles_the_figure(const char *edit) {
    static const char *const paths[] = {"view.x_label", "view.y_label", "view.value_label", "view.range",
                                        "view.scale"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (edit_touches(edit, paths[i]))
            return true;
    return false;
}

static Phrase fixing(const Scene *scene, int axis, double value) {
    return phrase("parameters.%s=%s", scene->parameter[scene->plan->axis[axis].parameter].name,
                  number_phrase(value).text);
}

// z comes from `parameters` where `frame` is NULL. The map's labels and range go, but those from the
// user's edits are meant for the spectrum.
static const Scene *row_of(const Scene *scene, const uint32_t *frame, Edits users, Error *error) {
    if (!check_row(scene, error))
        return NULL;
    const char **text =
        malloc((COUNT_OF(leaving) + COUNT_OF(of_other_values) + 2 + users.count) * sizeof *text);
    if (!text)
        return error_out_of_memory(error), NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(leaving); i++)
        text[count++] = leaving[i];
    for (size_t i = 0; !shows_mode_values(scene) && i < COUNT_OF(of_other_values); i++)
        text[count++] = of_other_values[i];
    for (size_t i = 0; i < users.count; i++)
        if (styles_the_figure(users.text[i]))
            text[count++] = users.text[i];
    Phrase y, z;
    if (scene->view.probe_count > AXIS_Y) {
        y = fixing(scene, AXIS_Y, scene->view.probe[AXIS_Y]);
        text[count++] = y.text;
    }
    if (frame && scene->plan->axis_count > AXIS_Z) {
        z = fixing(scene, AXIS_Z, axis_value(scene->plan, AXIS_Z, *frame));
        text[count++] = z.text;
    }
    const Scene *row = scene_edit(scene, (Edits){.text = text, .count = count}, error);
    if (!row && scene->view.probe_count > AXIS_Y)
        error_prefix(error, "at view.probe");
    free(text);
    return row;
}

const Scene *scene_row_at_probe(const Scene *scene, uint32_t frame, Error *error) {
    return row_of(scene, &frame, (Edits){0}, error);
}

// The scene was read with leave to set any swept parameter, but x stays swept.
static bool check_x_is_free(const Scene *scene, Error *error) {
    const SceneDocument *document = (const SceneDocument *)scene;
    for (int p = 0; p < scene->parameter_count; p++)
        if (document->edited[p] && document_axis_of_pair(document, p) == AXIS_X)
            return document_refuse_setting(document, p, AXIS_X, error);
    return true;
}

const Scene *scene_for_spectrum(const Scene *scene, Edits edits, Error *error) {
    return check_x_is_free(scene, error) ? row_of(scene, NULL, edits, error) : NULL;
}
