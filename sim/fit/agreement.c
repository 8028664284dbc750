#include "sim/fit/agreement.h"

#include <stdlib.h>

bool scene_meets_data(const Scene *scene) {
    for (int i = 0; i < scene->step_count; i++)
        if (!step_keeps_axes(scene->step[i].op))
            return false;
    return scene->data != NULL;
}

bool agreement_find(const Scene *scene, const double *shown, Agreement *agreement, Error *error) {
    size_t points = measured_points(scene->data);
    bool meets = scene_meets_data(scene);
    *agreement = (Agreement){.data = malloc((meets ? 3 : 1) * points * sizeof(double))};
    if (!agreement->data)
        return error_out_of_memory(error);
    measured_project(scene->data, agreement->data);
    if (!meets)
        return true;
    agreement->model = agreement->data + points;
    agreement->residual = agreement->model + points;
    return linear_terms_solve(scene->data, &scene->fit, shown, &agreement->terms, agreement->model,
                              agreement->residual, error);
}

void agreement_free(Agreement *agreement) {
    free(agreement->data);
    *agreement = (Agreement){0};
}

static void describe(cJSON *info, const char *key, const char *name, const char *unit) {
    cJSON *described = cJSON_AddObjectToObject(info, key);
    cJSON_AddStringToObject(described, "name", name);
    cJSON_AddStringToObject(described, "unit", unit);
}

void contents_add_data(Contents *contents, const Scene *scene, const Agreement *agreement,
                       double *covariance) {
    const Measured *data = scene->data;
    const NamedArray arrays[] = {{.name = "data", .data = agreement->data},
                                 {.name = "data_real", .data = data->imaginary ? data->real : NULL},
                                 {.name = "data_imaginary", .data = data->imaginary},
                                 {.name = "model", .data = agreement->model},
                                 {.name = "residual", .data = agreement->residual}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (arrays[i].data)
            contents_add_on_grid(contents, arrays[i].name, arrays[i].data, &data->grid);
    cJSON *info = cJSON_AddObjectToObject(contents->info, "data");
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&data->grid, a); a++)
        describe(info, axis_key(a), data->grid.axis[a].name, data->grid.axis[a].unit);
    describe(info, "value", data->name, data->unit);
    if (!covariance)
        return;
    size_t count = (size_t)scene->fit.free_count;
    contents->array[contents->count++] = (NamedArray){"covariance", covariance, 2, {count, count}};
}
