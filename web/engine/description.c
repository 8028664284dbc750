// The exhibit, as the page's controls and axes need it.
#include <math.h>

#include "render/controls/knob.h"
#include "render/controls/motion.h"
#include "render/figure/equations.h"
#include "sim/scene/probe.h"
#include "web/engine/exchange.h"
#include "web/engine/exhibit.h"
#include "web/engine/guides.h"
#include "web/engine/layers.h"
#include "web/engine/work.h"

static void reply_equations(cJSON *lines, const Scene *scene) {
    g_autofree char *text = equations_of_scene(scene);
    for (char *rest = text; rest;)
        reply_label(lines, NULL, strsep(&rest, "\n"));
}

static void describe_knob(cJSON *list, const Knob *knob, const char *group) {
    cJSON *item = reply_add(list, NULL, cJSON_CreateObject());
    KnobText text = knob_text(knob);
    reply_text(item, "path", knob->path);
    reply_text(item, "group", group);
    reply_text(item, "label", knob->label);
    reply_text(item, "help", knob->help);
    reply_text(item, "shown", text.shown);
    reply_text(item, "precise", text.precise);
    cJSON_AddNumberToObject(item, "fraction", range_fraction(knob->range, knob->value));
    if (knob->axis == AXIS_Z)
        cJSON_AddNumberToObject(item, "steps", exhibit.scene->plan->axis[AXIS_Z].points - 1);
}

static void describe_knobs(cJSON *list, const Scene *scene) {
    static Knobs knobs;
    list_knobs(scene, exhibit.original, exhibit.frame, &knobs);
    if (scene->plan->axis_count > AXIS_Z) {
        Knob frames =
            knob_of_parameter(scene, exhibit.original, scene->plan->axis[AXIS_Z].parameter, exhibit.frame);
        describe_knob(list, &frames, "frames");
    }
    for (int i = 0; i < knobs.count; i++)
        if (knobs.knob[i].axis != AXIS_Z)
            describe_knob(list, &knobs.knob[i], i < knobs.controls || !knobs.controls ? "first" : "other");
}

static void describe_questions(cJSON *list, const Scene *scene) {
    for (int i = 0; i < scene->question_count; i++) {
        cJSON *item = reply_add(list, NULL, cJSON_CreateObject());
        reply_label(item, "question", scene->question[i].question);
        reply_label(item, "answer", scene->question[i].answer);
    }
}

static void describe_texts(cJSON *reply, const Scene *scene) {
    describe_questions(cJSON_AddArrayToObject(reply, "questions"), scene);
    reply_label(reply, "title", scene->title);
    reply_equations(cJSON_AddArrayToObject(reply, "equations"), scene);
    cJSON *warnings = cJSON_AddArrayToObject(reply, "warnings"),
          *edits = cJSON_AddArrayToObject(reply, "edits");
    for (const char *const *warning = scene->warnings; *warning; warning++)
        reply_text(warnings, NULL, *warning);
    for (guint i = 0; i < exhibit.edits->len; i++)
        reply_text(edits, NULL, exhibit.edits->pdata[i]);
    cJSON *methods = cJSON_AddArrayToObject(reply, "methods");
    for (const char *const *method = scene_keywords(scene, "solver.method"); *method; method++)
        reply_text(methods, NULL, *method);
    reply_text(reply, "method", scene_keyword(scene, "solver.method"));
}

static void describe_probe(cJSON *probe, const Scene *scene) {
    reply_add(probe, "at", cJSON_CreateDoubleArray(scene->view.probe, scene->view.probe_count));
    Error why_not;
    const Scene *point = scene_at_probe(scene, exhibit.frame, &why_not);
    g_autofree char *json = point ? scene_to_json(point) : NULL;
    reply_text(probe, "scene", json);
    reply_text(probe, "problem", point ? "" : why_not.message);
    scene_release(point);
}

static bool describe_layer(cJSON *reply, const Scene *scene, Error *error) {
    const char *const *keywords = scene_keywords(scene, "view.panels");
    cJSON *names = cJSON_AddObjectToObject(reply, "layers");
    for (Panel panel = 0; keywords[panel]; panel++)
        if (layer_name(scene, panel))
            reply_text(names, keywords[panel], layer_name(scene, panel));
    reply_text(reply, "layer", keywords[exhibit.panel]);

    Grid grid = {0}, swept = grid_of_scene(scene);
    bool possible = layer_grid(scene, exhibit.panel, &grid, error);
    if (possible) {
        reply_layer_axes(reply, scene, exhibit.panel, &grid);
        reply_guides(cJSON_AddArrayToObject(reply, "guides"), scene, &grid, exhibit.frame);
        bool probes = same_axes(&grid, &swept);
        cJSON_AddBoolToObject(reply, "probes", probes);
        cJSON_AddBoolToObject(reply, "recomputes",
                              probes && grid_frame_points(&grid) == grid_frame_points(&swept) &&
                                  !scene_keyword(scene, "data.file")); // which fixes the axes
    }
    grid_free(&grid);
    grid_free(&swept);
    return possible;
}

bool exhibit_describe(cJSON *reply, Error *error) {
    const Scene *scene = exhibit.scene;
    describe_texts(reply, scene);
    describe_knobs(cJSON_AddArrayToObject(reply, "knobs"), scene);
    if (scene_has_probe(scene))
        describe_probe(cJSON_AddObjectToObject(reply, "probe"), scene);
    cJSON_AddNumberToObject(reply, "job", work.job);
    cJSON_AddNumberToObject(reply, "frame", exhibit.frame);
    cJSON_AddNumberToObject(reply, "frames", scene->plan->axis[AXIS_Z].points);
    return describe_layer(reply, scene, error);
}
