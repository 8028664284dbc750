#include "sim/job/snapshot.h"

#include <glib.h>

typedef struct {
    Snapshot snapshot;
    atomic_int references;
    Values *values;
    char *warning;
} OwnedSnapshot;

Values *values_create(Home *home, const Grid *frame_grid, uint32_t first_frame, uint32_t frames) {
    Values *values = g_new(Values, 1);
    *values = (Values){.references = 1,
                       .home = home,
                       .first_frame = first_frame,
                       .frames = frames,
                       .field.grid = grid_copy(frame_grid)};
    return values;
}

void values_release(Values *values) {
    if (!values || atomic_fetch_sub(&values->references, 1) > 1)
        return;
    home_free(values->home, values->field.values);
    home_free(values->home, values->field.errors);
    grid_free(&values->field.grid);
    g_free(values->worker_of_point);
    g_free(values);
}

static bool process_frames(OwnedSnapshot *owned, Device *device, Steps steps, Error *error) {
    const Values *values = owned->values;
    const Field *raw = &values->field;
    Field *processed = &owned->snapshot.processed;
    if (!process_grid(steps, &raw->grid, &processed->grid, error))
        return false;
    size_t before = grid_frame_points(&raw->grid), after = grid_frame_points(&processed->grid);
    processed->values = device_allocate(device, values->frames * after * sizeof(double), error);
    if (!processed->values)
        return false;
    for (size_t frame = 0; frame < values->frames; frame++) {
        const char *warning = NULL;
        if (!processor_run(home_processor(values->home), steps, &raw->grid, raw->values + frame * before,
                           processed->values + frame * after, &warning, error))
            return false;
        if (values->complete && !owned->warning) // a coarse pass looks like lines that are too narrow
            owned->snapshot.warning = owned->warning = g_strdup(warning);
    }
    return extent_find(device, processed->values, values->frames * after, &owned->snapshot.processed_extent,
                       error);
}

const Snapshot *snapshot_create(Values *values, const Scene *scene, Error *error) {
    atomic_fetch_add(&values->references, 1);
    OwnedSnapshot *owned = g_new(OwnedSnapshot, 1);
    *owned = (OwnedSnapshot){.references = 1, .values = values};
    owned->snapshot = (Snapshot){
        .scene = scene_retain(scene),
        .frame = values->first_frame,
        .gpu = home_info(values->home)->gpu,
        .raw = values->field,
        .raw_extent = values->summary.values,
        .error_extent = values->field.errors ? values->summary.errors : (Extent){0},
        .worker_of_point = values->worker_of_point,
        .trajectories = values->field.errors ? values->summary.fewest_trajectories : 0,
        .complete = values->complete,
        .error_estimate = values->error_estimate,
        .cautions = values->cautions,
    };
    if (!scene || scene->step_count == 0)
        return &owned->snapshot;
    bool done =
        process_frames(owned, home_enter(values->home), (Steps){scene->step, scene->step_count}, error);
    home_leave(values->home);
    if (done)
        return &owned->snapshot;
    snapshot_release(&owned->snapshot);
    return NULL;
}

const Snapshot *snapshot_retain(const Snapshot *snapshot) {
    if (snapshot)
        atomic_fetch_add(&((OwnedSnapshot *)snapshot)->references, 1);
    return snapshot;
}

void snapshot_release(const Snapshot *snapshot) {
    OwnedSnapshot *owned = (OwnedSnapshot *)snapshot;
    if (!owned || atomic_fetch_sub(&owned->references, 1) > 1)
        return;
    home_free(owned->values->home, snapshot->processed.values);
    grid_free(&owned->snapshot.processed.grid);
    scene_release(snapshot->scene);
    values_release(owned->values);
    g_free(owned->warning);
    g_free(owned);
}

bool snapshot_read(const Snapshot *snapshot, const double *from, size_t count, size_t stride, double *to,
                   Error *error) {
    return home_read(((const OwnedSnapshot *)snapshot)->values->home, from, count, stride, to, error);
}
