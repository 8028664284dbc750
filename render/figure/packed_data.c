#include "render/figure/packed_data.h"

#include <glib.h>
#include <math.h>

// It has the same layout for every processor that qfringe runs on, and for WebAssembly.
typedef struct {
    double mean[2], reach[2]; // of the real and the imaginary parts; a value is mean + reach · deviation
    char name[128], unit[16], axis_unit[2][16];
    float deviation[]; // the real parts, then any imaginary ones
} PackedData;

static void pack_part(PackedData *packed, int part, const double *values, size_t points) {
    size_t present = 0;
    double mean = 0, reach = 0;
    for (size_t i = 0; i < points; i++)
        if (!isnan(values[i]))
            mean += (values[i] - mean) / (double)++present;
    for (size_t i = 0; i < points; i++)
        reach = fmax(reach, fabs(values[i] - mean));
    for (size_t i = 0; i < points; i++)
        packed->deviation[part * points + i] = (float)((values[i] - mean) / (reach > 0 ? reach : 1));
    packed->mean[part] = mean;
    packed->reach[part] = reach;
}

void *data_pack(const Measured *data, size_t *size) {
    const size_t points = measured_points(data);
    *size = sizeof(PackedData) + (data->imaginary ? 2 : 1) * points * sizeof(float);
    PackedData *packed = (void *)g_new(char, *size);
    *packed = (PackedData){0};
    g_strlcpy(packed->name, data->name, sizeof packed->name);
    g_strlcpy(packed->unit, data->unit, sizeof packed->unit);
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        g_strlcpy(packed->axis_unit[a], data->grid.axis[a].unit, sizeof packed->axis_unit[a]);
    pack_part(packed, 0, data->real, points);
    if (data->imaginary)
        pack_part(packed, 1, data->imaginary, points);
    return packed;
}

static bool unpack(const Plan *plan, const PackedData *packed, size_t size, Measured *data, Error *error) {
    const size_t columns = plan->axis[AXIS_X].points, points = columns * plan->axis[AXIS_Y].points;
    const size_t parts = size < sizeof *packed ? 0 : (size - sizeof *packed) / sizeof(float) / points;
    if (parts < 1 || parts > 2)
        return error_set(error, STATUS_BAD_INPUT, "the measured data in this page is damaged");
    if (!measured_create(data, columns, plan->axis_count > 1 ? points / columns : 0, parts == 2, error))
        return false;
    g_strlcpy(data->name, packed->name, sizeof data->name);
    g_strlcpy(data->unit, packed->unit, sizeof data->unit);
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&data->grid, a); a++) {
        GridAxis *axis = &data->grid.axis[a];
        g_strlcpy(axis->unit, packed->axis_unit[a], sizeof axis->unit);
        for (uint32_t i = 0; i < axis->points; i++)
            axis->at[i] = axis_value(plan, a, i);
    }
    for (size_t part = 0; part < parts; part++)
        for (size_t i = 0; i < points; i++)
            (part ? data->imaginary : data->real)[i] =
                packed->mean[part] + packed->reach[part] * (double)packed->deviation[part * points + i];
    return true;
}

const Scene *scene_with_packed_data(const Scene *scene, const void *bytes, size_t size, Error *error) {
    Measured data = {0};
    const Scene *joined = unpack(scene->plan, bytes, size, &data, error)
                              ? scene_edit(scene, (Edits){.data = &(DataSource){.map = &data}}, error)
                              : NULL;
    measured_free(&data);
    return joined;
}
