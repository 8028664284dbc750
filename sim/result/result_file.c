#include "sim/result/result_file.h"

#include <glib.h>

#include "sim/evaluator/cautions.h"
#include "sim/result/result_data.h"

static const FieldNames *names_of_raw(const Scene *scene) {
    return scene->step_count ? &raw_names : &shown_names;
}

Array array_on_grid(const Grid *grid, double *data) {
    Array array = {.type = NUMBER_FLOAT64, .data = data};
    for (int a = MAX_AXES - 1; a >= 0; a--)
        if (grid_has_axis(grid, a))
            array.shape[array.rank++] = grid->axis[a].points;
    return array;
}

Array array_on_axis(const GridAxis *axis, double *data) {
    return (Array){.type = NUMBER_FLOAT64, .rank = 1, .shape = {axis->points}, .data = data};
}

typedef struct {
    const Result *result;
    const Cancel *cancel;
} Transfer;

static bool pause_transfer(const void *context, Error *error) {
    const Transfer *transfer = context;
    result_rest_frames(transfer->result, 0, transfer->result->raw.grid.axis[AXIS_Z].points);
    return cancel_check(transfer->cancel, error);
}

bool result_write(const Result *result, const char *path, const Cancel *cancel, Error *error) {
    Agreement agreement = {0};
    if (result->scene->data &&
        !agreement_find(result->scene, result_shown(result)->values, &agreement, error))
        return agreement_free(&agreement), false;
    Contents contents = contents_of_sweep(&result->raw, &result->processed, result->devices,
                                          result->error_estimate, result->cautions);
    if (result->derived)
        cJSON_AddTrueToObject(contents.info, "derived");
    Transfer transfer = {result, cancel};
    if (result->scene->data)
        contents_add_data(&contents, result->scene, &agreement, result->covariance);
    bool written = archive_write(path, &contents, result->scene, (Pause){pause_transfer, &transfer}, error);
    agreement_free(&agreement);
    return written;
}

static bool read_field(const Archive *archive, Field *field, const FieldNames *names, Pause pause,
                       Error *error) {
    for (int a = 0; a < MAX_AXES; a++)
        if (grid_has_axis(&field->grid, a) &&
            !archive_check_axis(archive, names->axis[a], &field->grid.axis[a], error))
            return false;
    if (!npz_has(archive->npz, names->errors))
        field->errors = NULL;
    Array values = array_on_grid(&field->grid, field->values),
          errors = array_on_grid(&field->grid, field->errors);
    return npz_read_into(archive->npz, names->values, &values, pause, error) &&
           (!field->errors || npz_read_into(archive->npz, names->errors, &errors, pause, error));
}

static char *read_devices(const cJSON *info) {
    GString *names = g_string_new(NULL);
    const cJSON *device;
    cJSON_ArrayForEach(device, cJSON_GetObjectItemCaseSensitive(info, "devices")) {
        if (cJSON_IsString(device))
            g_string_append_printf(names, "%s%s", names->len ? "\n" : "", device->valuestring);
    }
    return g_string_free(names, FALSE);
}

// Before any room is made, so that a small damaged file cannot ask for gigabytes.
static bool check_shape(const Archive *archive, const Scene *scene, Error *error) {
    Grid grid = grid_of_scene(scene);
    Array shape = array_on_grid(&grid, NULL);
    grid_free(&grid);
    return npz_read_into(archive->npz, names_of_raw(scene)->values, &shape, (Pause){0}, error);
}

static Result *read_archive(const Archive *archive, const Cancel *cancel, Error *error) {
    if (archive_kind(archive) != ARCHIVE_SWEEP) {
        error_set(error, STATUS_BAD_INPUT, "%s holds a %s, not a map or a curve", archive->path,
                  archive_kind(archive) == ARCHIVE_TRACE ? "trace" : "spectrum");
        return NULL;
    }
    const Scene *scene = archive_scene_with_data(archive, error);
    Result *result = scene && check_shape(archive, scene, error) ? result_create(scene, error) : NULL;
    scene_release(scene);
    if (!result)
        return NULL;
    result->devices = read_devices(archive->info);
    result->error_estimate = archive_error_estimate(archive);
    result->cautions = cautions_read(archive->info);
    result->derived = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(archive->info, "derived"));
    Transfer transfer = {result, cancel};
    Pause pause = {pause_transfer, &transfer};
    if (archive_read_covariance(archive, result, error) &&
        read_field(archive, &result->raw, names_of_raw(result->scene), pause, error) &&
        (!result->processed.values || read_field(archive, &result->processed, &shown_names, pause, error)))
        return result;
    result_free(result);
    return NULL;
}

Result *result_read(const char *path, const Cancel *cancel, Error *error) {
    Archive archive;
    if (!archive_open(path, &archive, error))
        return NULL;
    Result *result = read_archive(&archive, cancel, error);
    archive_close(&archive);
    return result;
}
