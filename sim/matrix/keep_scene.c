// The scene and the result for an operation's output, so that `render` can draw it.
#include <math.h>
#include <string.h>

#include "sim/matrix/numbers.h"
#include "sim/matrix/operation.h"
#include "sim/result/result_file.h"
#include "sim/text/json.h"

static char *edit_with_step(const Scene *scene, const char *op, Error *error) {
    g_autofree char *text = scene_to_json(scene);
    cJSON *json = json_parse(text, strlen(text), error), *step = cJSON_CreateObject();
    if (json && !cJSON_IsArray(json_find(json, "process")))
        json_set(json, "process", cJSON_CreateArray());
    cJSON_AddStringToObject(step, "op", op);
    cJSON_AddItemToArray(json_find(json, "process"), step);
    g_autofree char *list = json_print(json_find(json, "process"));
    cJSON_Delete(json);
    return g_strconcat("process=", list, NULL);
}

// Drops what the view says of values or axes that the operation has changed.
static const Scene *derive_scene(const Scene *scene, const NamedMatrixOp *operation, Error *error) {
    g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func(g_free);
    ProcessStep step;
    if (operation_step(operation, &step)) {
        g_ptr_array_add(edits, edit_with_step(scene, operation->name, error));
        g_ptr_array_add(edits, g_strdup("view.guides=null"));
    } else {
        g_ptr_array_add(
            edits,
            g_strdup_printf("notes=The values come from `qfringe matrix %s` on a result of this scene. "
                            "Running the scene gives that result again, not these values.",
                            operation->name));
    }
    g_ptr_array_add(edits, g_strdup("view.panels=null"));
    if (scene_find_parameter(scene, "data") < 0)
        g_ptr_array_add(edits, g_strdup("data=null"));
    if (operation->label) {
        g_ptr_array_add(edits, g_strconcat("view.value_label=", operation->label, NULL));
        g_ptr_array_add(edits, g_strdup("view.range=null"));
        g_ptr_array_add(edits, g_strdup(operation->fourier ? "view.scale=log" : "view.scale=linear"));
        g_ptr_array_add(edits, g_strdup(operation->op == MATRIX_SUBTRACT ? "view.colormap=diverging"
                                                                         : "view.colormap=null"));
    }
    return scene_edit(scene, (Edits){.text = (const char *const *)edits->pdata, .count = edits->len}, error);
}

static void fill(Field *field, const Array *array) {
    for (size_t i = 0, count = array_count(array); i < count; i++)
        field->values[i] = (double)array_get(array, i);
}

// It owns nothing.
static Dataset raw_of(const Dataset *input) {
    const Field *raw = &input->result->raw;
    return (Dataset){.name = input->name, .array = array_on_grid(&raw->grid, raw->values), .grid = raw->grid};
}

// A processed result also holds its unprocessed values. A new step leaves them as they are, and an
// element-wise operation is done to them too.
static bool fill_raw(const Executor *executor, const NamedMatrixOp *operation, double scalar,
                     const Dataset *inputs, Field *field, Error *error) {
    ProcessStep step;
    Dataset raws[2] = {raw_of(inputs)}, output;
    if (operation_step(operation, &step)) {
        fill(field, &raws[0].array);
        if (field->errors && inputs->result->raw.errors)
            memcpy(field->errors, inputs->result->raw.errors, grid_points(&field->grid) * sizeof(double));
        return true;
    }
    if (matrix_input_count(operation->op) == 2)
        raws[1] = raw_of(&inputs[1]);
    bool done = operation_run(executor, operation, scalar, raws, &output, error);
    if (done)
        fill(field, &output.array);
    dataset_clear(&output);
    return done;
}

// The input whose scene can describe the output, or NULL.
static const Result *leading_result(const NamedMatrixOp *operation, const Dataset *inputs) {
    const Result *first = inputs[0].result;
    ProcessStep step;
    if (matrix_input_count(operation->op) == 1)
        return first && (!operation_step(operation, &step) ||
                         (dataset_has_axes(inputs) && first->scene->step_count < MAX_PROCESS_STEPS))
                   ? first
                   : NULL;
    const Result *second = inputs[1].result, *leader = first || dataset_has_axes(inputs) ? first : second;
    bool raws_match = first && second && grids_match(&first->raw.grid, &second->raw.grid);
    return leader && (!leader->processed.values || raws_match) ? leader : NULL;
}

bool operation_keep_scene(const Executor *executor, const NamedMatrixOp *operation, double scalar,
                          const Dataset *inputs, Dataset *output, Error *error) {
    const Result *leader = leading_result(operation, inputs);
    if (!leader)
        return true;
    const Scene *scene = derive_scene(leader->scene, operation, error);
    Result *result = scene ? result_create(scene, error) : NULL;
    scene_release(scene);
    if (!result)
        return false;
    ProcessStep step;
    result_inherit(result, leader);
    if (!operation_step(operation, &step)) {
        result->derived = true;
        result->error_estimate = (double)NAN;
        result->raw.errors = NULL;
    }
    fill(result->processed.values ? &result->processed : &result->raw, &output->array);
    if (result->processed.values && !fill_raw(executor, operation, scalar, inputs, &result->raw, error)) {
        result_free(result);
        return false;
    }
    output->result = result;
    return true;
}
