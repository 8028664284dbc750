#include "sim/scene/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/solver.h"
#include "kernels/sweep.h"
#include "sim/scene/added_parameters.h"
#include "sim/scene/edit.h"
#include "sim/scene/finish_model.h"
#include "sim/scene/formulas.h"
#include "sim/scene/ranges.h"
#include "sim/scene/read_model.h"
#include "sim/scene/read_noise.h"

static SceneDocument *document_of(const Scene *scene) {
    return (SceneDocument *)scene;
}

// Comes first, since a newer scene may have keys that this version does not know.
static bool check_version(const Node *root, Error *error) {
    Node node = node_member(root, "version");
    const AllowedRange newer = {key_at("version")->range.maximum, HUGE_VAL, .above_minimum = true};
    double version;
    Error ignored;
    return !node_read_number(&node, newer, &version, &ignored) ||
           node_fail(&node, error, "is %g, but this qfringe reads scenes up to version %g; upgrade qfringe",
                     version, newer.minimum);
}

static SceneDocument *document_create(cJSON *json, Error *error) {
    cJSON *resolved = key_resolve(&scene_key, &(Node){.json = json}, error);
    if (!resolved)
        return NULL;
    SceneDocument *document = calloc(1, sizeof *document);
    Plan *plan = plan_create();
    if (!document || !plan) {
        free(document), free(plan), cJSON_Delete(resolved);
        return error_out_of_memory(error), NULL;
    }
    document->references = 1;
    document->root.json = resolved;
    document->scene.plan = document->plan = plan;
    document->scene.warnings = (const char *const *)document->warnings.text;
    const char *title = resolved_text(&document->root, "title"),
               *notes = resolved_text(&document->root, "notes");
    document->scene.title = title ? title : "";
    document->scene.notes = notes ? notes : "";
    document->scene.units = resolved_keyword(&document->root, "units");
    document->plan->energy_scale = document->scene.units == UNITS_GHZ ? TWO_PI : 1;
    return document;
}

static SceneDocument *document_with_data(cJSON *json, const SceneDocument *before, Edits edits,
                                         Error *error) {
    SceneData data = {0};
    bool has_data = check_version(&(Node){.json = json}, error) &&
                    read_data(json, before ? &before->data : NULL, before ? before->root.json : NULL, edits,
                              &data, error);
    SceneDocument *document = has_data ? document_create(json, error) : NULL;
    if (!document)
        return scene_data_clear(&data), NULL;
    for (int i = 0; i < data.warnings.count; i++)
        warnings_add(&document->warnings, data.warnings.text[i]);
    document->data = data;
    document->scene.data = scene_data_map(&data);
    return document;
}

// The data's numbers are taken as they are, and so in the parameter's unit.
static void check_data_units(SceneDocument *document) {
    const Scene *scene = &document->scene;
    for (int a = 0; scene->data && a < scene->plan->axis_count; a++) {
        const ParameterInfo *parameter = &scene->parameter[scene->plan->axis[a].parameter];
        const char *measured = scene->data->grid.axis[a].unit,
                   *unit = unit_name(scene->units, parameter->kind);
        if (*measured && *unit && strcmp(measured, unit) != 0)
            document_warn(
                document,
                "the data's %s is in %s, but its numbers are taken as %s in %s; sweep a parameter of "
                "your own, and give %s as an expression of it",
                axis_key(a), measured, parameter->name, unit, parameter->name);
    }
}

bool document_refuse_setting(const SceneDocument *document, int parameter, int axis, Error *error) {
    const ParameterInfo *info = document->scene.parameter;
    const Axis *swept = &document->plan->axis[axis];
    const char *key = axis_key(axis);
    return error_set(error, STATUS_BAD_INPUT, "%s cannot be set, since sweep.%s varies %s; set %s instead",
                     info[parameter].name, key, info[swept->parameter].name,
                     swept->listed ? phrase("sweep.%s.values", key).text
                                   : phrase("sweep.%s.from and sweep.%s.to", key, key).text);
}

// An edit of a swept parameter would do nothing. Where it is allowed, it takes the probe along.
static bool check_edit(SceneDocument *document, const char *edit, bool may_set_swept, Error *error) {
    Phrase name = edit_parameter(edit);
    int parameter = scene_find_parameter(&document->scene, name.text);
    if (parameter < 0 || !document->given[parameter])
        return true;
    document->edited[parameter] = true;
    int axis = document_axis_of_pair(document, parameter);
    if (axis < 0)
        return true;
    int swept = document->plan->axis[axis].parameter;
    cJSON *coordinate = cJSON_GetArrayItem(json_find(document->root.json, "view.probe"), axis);
    if (!may_set_swept || (coordinate && (swept != parameter || document->formula[parameter])))
        return document_refuse_setting(document, parameter, axis, error);
    if (coordinate && axis <= AXIS_Y)
        cJSON_ReplaceItemInArray(json_find(document->root.json, "view.probe"), axis,
                                 cJSON_CreateNumber(document->plan->parameter[parameter]));
    return true;
}

static bool read_stages(SceneDocument *document, const Scene *unedited, Edits edits, Error *error) {
    document->may_vary = edits.may_vary;
    if (!read_parameters(document, error) || !read_sweep(document, error) || !read_sigmas(document, error) ||
        !read_formulas(document, error) || !read_drawn_formulas(document, error))
        return false;
    for (size_t i = 0; i < edits.count; i++)
        if (!check_edit(document, edits.text[i], edits.may_set_swept, error))
            return false;
    bool has_model = json_find(document->root.json, "model");
    if (!read_solver(document, error) || !(has_model ? read_model : read_qubit)(document, error) ||
        !check_unused_parameters(document, unedited && edits.may_set_swept, error) ||
        !check_ranges(&document->scene, document->plan, error) || !read_noise(document, error) ||
        !finish_model(document->plan, error) || !read_steps(document, error))
        return false;
    check_data_units(document);
    if (!has_model)
        check_dephasing(document);
    if (unedited && edits.count && !follow_edits(document, document_of(unedited), edits, error))
        return false;
    if (!read_view(document, error) || !read_controls(document, error) || !read_fit(document, error))
        return false;
    read_questions(document);
    write_parameters(document);

    return plan_check_limits(document->plan, error);
}

// Takes the JSON. `unedited` is the scene that it gives with no edits, or NULL.
static const Scene *scene_of_json(cJSON *json, const Scene *unedited, Edits edits, Error *error) {
    if (cJSON_IsObject(json) && !json_find(json, "parameters"))
        json_set(json, "parameters", cJSON_CreateObject());
    bool edited = true;
    for (size_t i = 0; edited && cJSON_IsObject(json) && i < edits.count; i++)
        edited = edit_apply(json, edits.text[i], error);
    if (edited && unedited)
        drop_unused_inputs(json, unedited, edits);
    SceneDocument *document = edited ? document_with_data(json, document_of(unedited), edits, error) : NULL;
    cJSON_Delete(json);
    if (!document || read_stages(document, unedited, edits, error))
        return (Scene *)document;
    scene_release(&document->scene);
    return NULL;
}

const Scene *scene_parse(const char *text, size_t size, const char *name, Edits edits, Error *error) {
    cJSON *json = json_parse(text, size, error);
    if (!json)
        return error_prefix(error, "%s", name), NULL;
    Error own_fault; // which the edits may mend
    const Scene *unedited = edits.count ? scene_of_json(cJSON_Duplicate(json, true), NULL,
                                                        (Edits){.data = edits.data}, &own_fault)
                                        : NULL;
    const Scene *scene = scene_of_json(json, unedited, edits, error);
    if (!scene) {
        bool edits_at_fault = unedited || (edits.count && strcmp(own_fault.message, error->message) != 0);
        error_prefix(error, "%s%s", name, edits_at_fault ? " with --set" : "");
    }
    scene_release(unedited);
    return scene;
}

const Scene *scene_edit(const Scene *scene, Edits edits, Error *error) {
    return scene_of_json(cJSON_Duplicate(document_of(scene)->root.json, true), scene, edits, error);
}

const Scene *scene_at_point(const Scene *scene, const Setting *settings, int count, Error *error) {
    cJSON *json = cJSON_Duplicate(document_of(scene)->root.json, true);
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++) // a default may lose its effect, which needs no warning
        if (!document_of(scene)->given[p])
            cJSON_DeleteItemFromObject(json_find(json, "parameters"), scene->parameter[p].name);
    for (int i = 0; i < count; i++)
        edit_set_parameter(json_find(json, "parameters"), scene->parameter[settings[i].parameter].name,
                           cJSON_CreateNumber(settings[i].value));
    if (scene->plan->axis_count) { // the labels go with the axes that they name
        cJSON_DeleteItemFromObject(json_find(json, "view"), "x_label");
        cJSON_DeleteItemFromObject(json_find(json, "view"), "y_label");
    }
    cJSON_DeleteItemFromObject(json, "data");
    cJSON_DeleteItemFromObject(json, "sweep");
    cJSON_DeleteItemFromObject(json, "process");
    cJSON_DeleteItemFromObject(json, "fit");
    drop_unused_inputs(json, scene, (Edits){0});
    return scene_of_json(json, NULL, (Edits){0}, error);
}

const Scene *scene_retain(const Scene *scene) {
    if (scene)
        atomic_fetch_add(&document_of(scene)->references, 1);
    return scene;
}

void scene_release(const Scene *scene) {
    SceneDocument *document = document_of(scene);
    if (!document || atomic_fetch_sub(&document->references, 1) > 1)
        return;
    cJSON_Delete(document->root.json);
    scene_data_clear(&document->data);
    warnings_clear(&document->warnings);
    free(document->drawn);
    free(document->plan);
    free(document);
}

char *scene_to_json(const Scene *scene) {
    return json_print(document_of(scene)->root.json);
}

int scene_find_parameter(const Scene *scene, const char *name) {
    for (int p = BUILT_IN_PARAMETERS; p < scene->parameter_count; p++)
        if (strcmp(scene->parameter[p].name, name) == 0)
            return p;
    return built_in_parameter(name);
}

int scene_axis_of(const Scene *scene, int parameter) {
    for (int a = 0; a < scene->plan->axis_count; a++)
        if (scene->plan->axis[a].parameter == parameter)
            return a;
    return -1;
}

bool scene_only_sweeps(const Scene *scene, int parameter) {
    const SceneDocument *document = document_of(scene);
    int partner = parameter_partner(parameter);
    return scene_axis_of(scene, parameter) >= 0 &&
           (!document->given[parameter] || document->from_axis[parameter]) &&
           (partner < 0 || !document->given[partner]);
}

const char *scene_formula(const Scene *scene, int parameter) {
    return scene->plan->derived & parameter_bit(parameter) ? document_of(scene)->formula[parameter] : NULL;
}

bool scene_uses_parameter(const Scene *scene, int parameter) {
    return document_of(scene)->used[parameter];
}

uint64_t scene_inputs(const Scene *scene, uint64_t given) {
    const SceneDocument *document = document_of(scene);
    return with_their_inputs(document, document->read | sigma_parameters(document),
                             scene->plan->derived & ~given);
}

bool scene_noise_source(const Scene *scene, int index, NoiseSource *source) {
    const SceneDocument *document = document_of(scene);
    if (index >= 0 && index < document->noise_count)
        *source = document->noise[index];
    return index >= 0 && index < document->noise_count;
}

bool scene_number(const Scene *scene, const char *path, double *value) {
    int parameter = scene_find_parameter(scene, path);
    const cJSON *json = parameter < 0 ? json_find(document_of(scene)->root.json, path) : NULL;
    if (parameter < 0 && !cJSON_IsNumber(json))
        return false;
    *value = json ? json->valuedouble : scene->plan->parameter[parameter];
    return true;
}

const char *scene_keyword(const Scene *scene, const char *path) {
    const char *word = resolved_text(&document_of(scene)->root, path);
    return word || strcmp(path, "bath.dephasing_basis") != 0 ? word : scene_keyword(scene, "bath.basis");
}

const char *const *scene_keywords(const Scene *scene, const char *path) {
    const Key *key = key_at(path);
    if (key && key->with_model && key->with_model->in_brief && scene->plan->model == MODEL_LEVELS)
        return key == key_at("initial") ? document_of(scene)->level_names
                                        : document_of(scene)->population_names;
    return key ? (key->item ? key->item : key)->keywords : NULL;
}

static bool same_step(const ProcessStep *a, const ProcessStep *b) {
    bool same = a->op == b->op;
    for (int i = 0; i < 2; i++)
        same = same && a->given[i] == b->given[i] && a->value[i] == b->value[i] &&
               a->span[i][0] == b->span[i][0] && a->span[i][1] == b->span[i][1];
    return same;
}

bool scene_same_steps(const Scene *a, const Scene *b) {
    bool same = a->step_count == b->step_count;
    for (int i = 0; same && i < a->step_count; i++)
        same = same_step(&a->step[i], &b->step[i]);
    return same;
}

Grid grid_of_scene(const Scene *scene) {
    Grid grid = {0};
    for (int a = 0; a < MAX_AXES; a++) {
        const Axis *swept = &scene->plan->axis[a];
        GridAxis *axis = &grid.axis[a];
        axis->points = swept->points;
        if (a >= scene->plan->axis_count)
            continue;
        const ParameterInfo *parameter = &scene->parameter[swept->parameter];
        snprintf(axis->name, sizeof axis->name, "%s", parameter->name);
        snprintf(axis->unit, sizeof axis->unit, "%s", unit_name(scene->units, parameter->kind));
        const char *measured_unit = scene->data ? scene->data->grid.axis[a].unit : "";
        if (!*axis->unit && !strchr(measured_unit, '$')) // which would start a formula in a label
            snprintf(axis->unit, sizeof axis->unit, "%s", measured_unit);
        axis->logarithmic = swept->logarithmic;
        axis->listed = swept->listed;
        axis->at = malloc(axis->points * sizeof *axis->at);
        grid.lacks_memory |= !axis->at;
        if (axis->at)
            axis_values(scene->plan, a, axis->at);
    }
    return grid;
}
