#include "app/window/state/stored.h"

#include <pthread.h>
#include <string.h>

#include "app/window/state/recipe.h"
#include "sim/job/snapshot.h"
#include "sim/result/archive.h"
#include "sim/result/reprocess.h"
#include "sim/result/result_file.h"

struct Stored {
    char *path;
    const Scene *scene, *thinned;
    bool derived; // as in a Result
    pthread_mutex_t reading;
    Result *result; // once a snapshot has needed it
};

static uint32_t thinning(const Plan *plan, int axis) {
    enum { MOST_ON_A_SIDE = MOST_POINTS_ALONG_AN_AXIS / 2 }; // of a square map, whose texture takes 200 MB
    uint64_t points = (uint64_t)plan->axis[AXIS_X].points * plan->axis[AXIS_Y].points;
    uint32_t most = points > MOST_ON_A_SIDE * MOST_ON_A_SIDE ? MOST_ON_A_SIDE : MOST_POINTS_ALONG_AN_AXIS;
    return (plan->axis[axis].points + most - 1) / most;
}

void stored_thin(const Scene *scene, Changes *changes) {
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (thinning(scene->plan, axis) > 1)
            change_axis_stride(changes, scene, axis, thinning(scene->plan, axis));
}

Stored *stored_open(const char *path) {
    Error not_a_result;
    Archive archive;
    if (!archive_open(path, &archive, &not_a_result))
        return NULL;
    const Scene *scene =
        archive_kind(&archive) != ARCHIVE_SWEEP ? NULL : archive_scene(&archive, &not_a_result);
    bool derived = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(archive.info, "derived"));
    archive_close(&archive);
    if (!scene)
        return NULL;
    g_autoptr(Changes) changes = changes_new();
    stored_thin(scene, changes);
    Stored *stored = g_atomic_rc_box_new0(Stored);
    stored->path = g_strdup(path);
    stored->scene = scene;
    stored->derived = derived;
    stored->thinned = changes_apply(changes, scene, &not_a_result);
    pthread_mutex_init(&stored->reading, NULL);
    return stored;
}

Stored *stored_retain(Stored *stored) {
    return stored ? g_atomic_rc_box_acquire(stored) : NULL;
}

static void clear(void *last) {
    Stored *stored = last;
    result_free(stored->result);
    pthread_mutex_destroy(&stored->reading);
    scene_release(stored->thinned);
    scene_release(stored->scene);
    g_free(stored->path);
}

void stored_release(Stored *stored) {
    if (stored)
        g_atomic_rc_box_release_full(stored, clear);
}

bool stored_holds(const Stored *stored, const Scene *scene) {
    return stored && plan_equal(stored->scene->plan, scene->plan);
}

bool stored_shows(const Stored *stored, const Scene *scene) {
    return stored_holds(stored, scene) ||
           (stored && stored->thinned && plan_equal(stored->thinned->plan, scene->plan));
}

void stored_relabel(const Stored *stored, const Scene *before, const Scene *after, Changes *changes) {
    if (!stored_holds(stored, before) || !stored->derived)
        return;
    if (!stored_holds(stored, after)) {
        changes_add(changes, "view.value_label=null");
        changes_add(changes, "view.colormap=null");
        changes_add(changes, "notes=null");
    } else if (!after->view.value_label) {
        changes_add(changes, "view.value_label=Derived value");
    }
}

Result *stored_result(const Stored *stored, const Scene *scene, const Cancel *cancel, Error *error) {
    Result *result = result_read(stored->path, cancel, error);
    g_autofree char *warning = NULL; // the status line has given it
    if (result &&
        (stored_holds(stored, result->scene) ||
         error_set(error, STATUS_FAILED, "%s has changed since it was opened", stored->path)) &&
        result_adopt_scene(&result, scene, &warning, cancel, error))
        return result;
    result_free(result);
    return NULL;
}

// Copies the points of one of the result's arrays that lie on `values`' grid.
static double *copy_frame(const Result *result, const double *array, const Values *values, Device *device,
                          Extent *extent, Error *error) {
    const GridAxis *all = result->raw.grid.axis, *kept = values->field.grid.axis;
    size_t step[2], count = grid_frame_points(&values->field.grid);
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        step[axis] = kept[axis].points < all[axis].points ? thinning(result->scene->plan, axis) : 1;
    double *copy = device_allocate(device, count * sizeof *copy, error);
    array += values->first_frame * grid_frame_points(&result->raw.grid);
    bool copied = copy != NULL;
    for (size_t row = 0, width = kept[AXIS_X].points; copied && row < kept[AXIS_Y].points; row++)
        copied = numbers_read(device, array + row * step[AXIS_Y] * all[AXIS_X].points, width, step[AXIS_X],
                              copy + row * width, error);
    if (copied && extent_find(device, copy, count, extent, error))
        return copy;
    device_free(device, copy);
    return NULL;
}

static bool copy_raw(const Result *result, Values *values, Error *error) {
    Field *field = &values->field;
    CellSummary *summary = &values->summary;
    summary->fewest_trajectories = result->scene->plan->trajectories;
    values->complete = true;
    values->error_estimate = result->error_estimate;
    values->cautions = result->cautions;
    Device *device = home_enter(values->home);
    bool copied =
        (field->values = copy_frame(result, result->raw.values, values, device, &summary->values, error)) &&
        (!result->raw.errors ||
         (field->errors = copy_frame(result, result->raw.errors, values, device, &summary->errors, error)));
    home_leave(values->home);
    return copied;
}

// A file's processed values need not follow from its raw ones: `qfringe matrix` may have multiplied both.
static bool copy_processed(const Result *result, Home *home, Snapshot *unshared, Error *error) {
    size_t count = grid_frame_points(&result->processed.grid);
    double *values = unshared->processed.values;
    memcpy(values, result->processed.values + unshared->frame * count, count * sizeof *values);
    bool found = extent_find(home_enter(home), values, count, &unshared->processed_extent, error);
    home_leave(home);
    return found;
}

const Snapshot *stored_snapshot(Stored *stored, Home *home, const Scene *scene, uint32_t frame,
                                const Cancel *cancel, Error *error) {
    pthread_mutex_lock(&stored->reading);
    if (!stored->result)
        stored->result = stored_result(stored, stored->scene, cancel, error);
    const Result *result = stored->result;
    pthread_mutex_unlock(&stored->reading);
    Grid grid;
    if (!result || !cancel_check(cancel, error) || !quantity_grid(scene, QUANTITY_RAW, &grid, error))
        return NULL;
    Values *values = values_create(home, &grid, frame, 1);
    grid_free(&grid);
    const Snapshot *snapshot = copy_raw(result, values, error) ? snapshot_create(values, scene, error) : NULL;
    values_release(values);
    if (snapshot && scene->step_count && stored_holds(stored, scene) &&
        scene_same_steps(scene, stored->scene) && !copy_processed(result, home, (Snapshot *)snapshot, error))
        g_clear_pointer(&snapshot, snapshot_release);
    result_rest_frames(result, frame, 1);
    return snapshot;
}
