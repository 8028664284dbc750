#include "sim/result/reprocess.h"

#include <glib.h>
#include <string.h>

static bool run_here(Device *device, Steps steps, const Grid *grid, const double *values, double *processed,
                     char **first_warning, Error *error) {
    Processor *processor = processor_create(device);
    const char *warning = NULL;
    bool done = processor_run(processor, steps, grid, values, processed, &warning, error);
    if (first_warning && !*first_warning)
        *first_warning = g_strdup(warning);
    processor_destroy(processor);
    return done;
}

bool process_frame_here(Steps steps, const Grid *grid, const double *values, double *processed,
                        Error *error) {
    Device *device = device_open_processors(processor_count(), error);
    if (!device)
        return false;
    bool done = run_here(device, steps, grid, values, processed, NULL, error);
    device_close(device);
    return done;
}

static bool refill(Result *to, const Result *from, char **warning, const Cancel *cancel, Error *error) {
    Device *device = device_open_processors(processor_count(), error);
    if (!device)
        return false;
    result_inherit(to, from);
    Steps steps = {to->scene->step, to->scene->step_count};
    size_t points = grid_frame_points(&to->raw.grid),
           processed_points = grid_frame_points(&to->processed.grid);
    bool done = true;
    for (uint32_t frame = 0; done && frame < to->raw.grid.axis[AXIS_Z].points; frame++) {
        size_t first = frame * points;
        memcpy(to->raw.values + first, from->raw.values + first, points * sizeof(double));
        if (from->raw.errors && to->raw.errors)
            memcpy(to->raw.errors + first, from->raw.errors + first, points * sizeof(double));
        done = cancel_check(cancel, error) &&
               (!steps.count || run_here(device, steps, &to->raw.grid, to->raw.values + first,
                                         to->processed.values + frame * processed_points, warning, error));
        result_rest_frames(from, frame, 1);
        result_rest_frames(to, frame, 1);
    }
    device_close(device);
    return done;
}

bool result_adopt_scene(Result **result, const Scene *scene, char **warning, const Cancel *cancel,
                        Error *error) {
    Result *old = *result;
    *warning = NULL;
    if (scene_same_steps(old->scene, scene)) {
        const Scene *previous = old->scene;
        result_check_covariance(old, scene);
        old->scene = scene_retain(scene);
        scene_release(previous);
        return true;
    }
    Result *fresh = result_create(scene, error);
    bool done = fresh && refill(fresh, old, warning, cancel, error);
    *result = done ? fresh : old;
    result_free(done ? old : fresh);
    return done;
}
