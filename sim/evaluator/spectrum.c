#include "sim/evaluator/spectrum.h"

#include <stdlib.h>

const char *const spectrum_array_names[SPECTRUM_ARRAYS] = {"quasienergies", "values", "overlaps"};

bool spectrum_compute(Spectrum *spectrum, Device *device, const Cancel *cancel, Error *error) {
    spectrum->grid = grid_of_scene(spectrum->scene);
    Plan *quiet = plan_copy(spectrum->scene->plan);
    if (!quiet)
        return error_out_of_memory(error);
    quiet->section[SECTION_SLOW_NOISE] = (Section){0};
    bool computed = grid_is_whole(&spectrum->grid, error) &&
                    branches_compute(device, quiet, &spectrum->branches, cancel, error);
    free(quiet);
    return computed;
}

void spectrum_clear(Spectrum *spectrum) {
    branches_free(&spectrum->branches);
    grid_free(&spectrum->grid);
    scene_release(spectrum->scene);
    *spectrum = (Spectrum){0};
}

Contents contents_of_spectrum(const Spectrum *spectrum) {
    const Branches *branches = &spectrum->branches;
    Contents contents = contents_create(branches->error_estimate, 0);
    double *const arrays[SPECTRUM_ARRAYS] = {branches->quasienergy, branches->value, branches->overlap};
    for (int i = 0; i < SPECTRUM_ARRAYS; i++)
        contents.array[contents.count++] =
            (NamedArray){spectrum_array_names[i], arrays[i], 2, {branches->points, (size_t)branches->count}};
    contents_add_axes(&contents, &spectrum->grid, &shown_names);
    cJSON_AddNumberToObject(contents.info, "branches", branches->count);
    return contents;
}
