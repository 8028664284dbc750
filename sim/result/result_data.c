#include "sim/result/result_data.h"

#include <glib.h>
#include <string.h>

#include "sim/result/result_file.h"
#include "sim/text/json.h"

static void read_text(const Archive *archive, const char *key, const char *member, char *text, size_t size) {
    const char *stored =
        cJSON_GetStringValue(json_find(archive->info, phrase("data.%s.%s", key, member).text));
    g_strlcpy(text, stored && strlen(stored) < size ? stored : "", size);
}

static bool read_numbers(const Archive *archive, const char *name, const Grid *grid, double *numbers,
                         Error *error) {
    Array array = array_on_grid(grid, numbers);
    return npz_read_into(archive->npz, name, &array, (Pause){0}, error);
}

static bool read_map(const Archive *archive, const Grid *grid, Measured *map, Error *error) {
    bool is_complex = npz_has(archive->npz, "data_imaginary");
    if (!grid_has_axis(grid, AXIS_X) || grid_has_axis(grid, AXIS_Z))
        return error_set(error, STATUS_BAD_INPUT, "%s is damaged: its data does not fit its scene",
                         archive->path);
    size_t rows = grid_has_axis(grid, AXIS_Y) ? grid->axis[AXIS_Y].points : 0;
    if (!read_numbers(archive, "data", grid, NULL, error) ||
        !measured_create(map, grid->axis[AXIS_X].points, rows, is_complex, error) ||
        !read_numbers(archive, is_complex ? "data_real" : "data", grid, map->real, error) ||
        (is_complex && !read_numbers(archive, "data_imaginary", grid, map->imaginary, error)))
        return false;
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(grid, a); a++) {
        GridAxis *axis = &map->grid.axis[a];
        memcpy(axis->at, grid->axis[a].at, axis->points * sizeof *axis->at);
        read_text(archive, axis_key(a), "name", axis->name, sizeof axis->name);
        read_text(archive, axis_key(a), "unit", axis->unit, sizeof axis->unit);
    }
    read_text(archive, "value", "name", map->name, sizeof map->name);
    read_text(archive, "value", "unit", map->unit, sizeof map->unit);
    return true;
}

const Scene *archive_scene_with_data(const Archive *archive, Error *error) {
    const Scene *alone = archive_scene(archive, error), *scene = NULL;
    if (!alone || !archive_keeps_data(archive))
        return alone;
    Grid grid = grid_of_scene(alone);
    Measured map = {0};
    if (grid_is_whole(&grid, error) && read_map(archive, &grid, &map, error))
        scene = scene_edit(alone, (Edits){.data = &(DataSource){.map = &map}}, error);
    measured_free(&map);
    grid_free(&grid);
    scene_release(alone);
    return scene;
}

bool archive_read_covariance(const Archive *archive, Result *result, Error *error) {
    size_t count = (size_t)result->scene->fit.free_count;
    if (!count || !npz_has(archive->npz, "covariance"))
        return true;
    result->covariance = g_new(double, (count * count));
    Array array = {NUMBER_FLOAT64, 2, {count, count}, result->covariance};
    return npz_read_into(archive->npz, "covariance", &array, (Pause){0}, error);
}
