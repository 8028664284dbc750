#include "sim/result/spectrum_file.h"

#include <stdlib.h>

#include "kernels/model/model.h"
#include "sim/result/archive.h"

bool spectrum_write(const Spectrum *spectrum, const char *path, Error *error) {
    Contents contents = contents_of_spectrum(spectrum);
    return archive_write(path, &contents, spectrum->scene, (Pause){0}, error);
}

static bool read_array(const Archive *archive, int which, const Branches *branches, Error *error) {
    double *const data[SPECTRUM_ARRAYS] = {branches->quasienergy, branches->value, branches->overlap};
    Array array = {.type = NUMBER_FLOAT64,
                   .rank = 2,
                   .shape = {branches->points, (size_t)branches->count},
                   .data = data[which]};
    return npz_read_into(archive->npz, spectrum_array_names[which], &array, (Pause){0}, error);
}

// A shape is checked before any room is made, so that a small damaged file cannot ask for gigabytes.
static bool read_branches(const Archive *archive, Spectrum *spectrum, Error *error) {
    const Plan *plan = spectrum->scene->plan;
    if (plan->mode != MODE_FLOQUET || plan->axis_count != 1)
        return error_set(error, STATUS_BAD_INPUT, "%s is damaged: its scene is not that of a spectrum",
                         archive->path);
    Branches *branches = &spectrum->branches;
    const Branches shape = {.points = plan->axis[AXIS_X].points, .count = plan_model(plan)->levels};
    if (!read_array(archive, 0, &shape, error) ||
        !branches_create(branches, shape.points, shape.count, error))
        return false;
    branches->error_estimate = archive_error_estimate(archive);
    for (int i = 0; i < SPECTRUM_ARRAYS; i++)
        if (!read_array(archive, i, branches, error))
            return false;
    spectrum->grid = grid_of_scene(spectrum->scene);
    return grid_is_whole(&spectrum->grid, error) &&
           archive_check_axis(archive, axis_key(AXIS_X), &spectrum->grid.axis[AXIS_X], error);
}

bool spectrum_read(const char *path, Spectrum *spectrum, Error *error) {
    Archive archive;
    if (!archive_open(path, &archive, error))
        return false;
    spectrum->scene = archive_scene(&archive, error);
    bool read = spectrum->scene && read_branches(&archive, spectrum, error);
    archive_close(&archive);
    return read;
}
