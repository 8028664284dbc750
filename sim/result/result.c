#include "sim/result/result.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/traits.h"
#include "sim/process/process.h"
#include "sim/result/memory.h"

enum { LONG_STACK_BYTES = 16 << 20 };

// One mapping holds the raw values, then their errors, then the processed values.
static size_t frame_bytes(const Result *result) {
    size_t raw_arrays = plan_samples(result->scene->plan) ? 2 : 1;
    size_t processed = result->scene->step_count ? grid_frame_points(&result->processed.grid) : 0;
    return (raw_arrays * grid_frame_points(&result->raw.grid) + processed) * sizeof(double);
}

static size_t total_bytes(const Result *result) {
    return frame_bytes(result) * result->raw.grid.axis[AXIS_Z].points;
}

// The disk's blocks are claimed now: a mapped page that finds none later would kill the process.
static void *map_scratch_file(size_t bytes) {
    int file = scratch_file_open();
    if (file < 0)
        return MAP_FAILED;
    void *memory = posix_fallocate(file, 0, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    return memory;
}

static bool make_room(Result *result, Error *error) {
    size_t bytes = total_bytes(result);
    uint64_t at_hand = memory_at_hand();
    void *memory = MAP_FAILED;
    if (bytes > LONG_STACK_BYTES && bytes > frame_bytes(result) && frame_bytes(result) <= at_hand)
        memory = map_scratch_file(bytes);
    result->backed_by_file = memory != MAP_FAILED;
    if (memory == MAP_FAILED && bytes <= at_hand)
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        g_autofree char *needed = g_format_size(bytes);
        return error_set(error, STATUS_BAD_INPUT,
                         "the result of %zu points needs %s, which is more than the memory at hand; lower "
                         "sweep.x.points, or the points of another axis",
                         grid_points(&result->raw.grid), needed);
    }
    size_t points = grid_points(&result->raw.grid);
    double *next = result->raw.values = memory;
    if (plan_samples(result->scene->plan))
        result->raw.errors = next += points;
    if (result->scene->step_count)
        result->processed.values = next + points;
    return true;
}

Result *result_create(const Scene *scene, Error *error) {
    Result *result = g_new(Result, 1);
    *result = (Result){.scene = scene_retain(scene), .raw.grid = grid_of_scene(scene)};
    Steps steps = {scene->step, scene->step_count};
    if ((!steps.count || process_grid(steps, &result->raw.grid, &result->processed.grid, error)) &&
        make_room(result, error))
        return result;
    result_free(result);
    return NULL;
}

void result_free(Result *result) {
    if (!result)
        return;
    if (result->raw.values)
        munmap(result->raw.values, total_bytes(result));
    grid_free(&result->raw.grid);
    grid_free(&result->processed.grid);
    scene_release(result->scene);
    g_free(result->devices);
    g_free(result->covariance);
    g_free(result);
}

void result_inherit(Result *result, const Result *from) {
    result->devices = g_strdup(from->devices);
    result->error_estimate = from->error_estimate;
    result->cautions = from->cautions;
    result->derived = from->derived;
    if (!from->raw.errors)
        result->raw.errors = NULL;
}

void result_set_covariance(Result *result, const double *covariance) {
    size_t count = (size_t)result->scene->fit.free_count;
    g_free(result->covariance);
    result->covariance = g_memdup2(covariance, count * count * sizeof *covariance);
}

void result_check_covariance(Result *result, const Scene *other) {
    const FitSettings *own = &result->scene->fit;
    bool holds = other->data == result->scene->data && other->fit.free_count == own->free_count &&
                 other->fit.background == own->background && other->fit.loss == own->loss;
    for (int i = 0; holds && i < own->free_count; i++)
        holds = other->fit.free[i].parameter == own->free[i].parameter;
    if (!holds)
        g_clear_pointer(&result->covariance, g_free);
}

// The file keeps what is dropped, so it is safe to drop whole pages that reach into other frames. Touching
// one page maps its neighbours too, so some of the frames before may have come back, and go as well.
static void drop_frames(const Result *result, double *values, const Grid *grid, uint32_t first,
                        uint32_t count) {
    if (!values)
        return;
    const size_t neighbourhood = 2 << 20;
    char *mapping = (char *)result->raw.values;
    size_t start = (size_t)((char *)(values + first * grid_frame_points(grid)) - mapping);
    size_t end = start + count * grid_frame_points(grid) * sizeof(double);
    start -= start % neighbourhood;
    madvise(mapping + start, end - start, MADV_DONTNEED);
}

void result_rest_frames(const Result *result, uint32_t first, uint32_t count) {
    if (!result->backed_by_file)
        return;
    drop_frames(result, result->raw.values, &result->raw.grid, first, count);
    drop_frames(result, result->raw.errors, &result->raw.grid, first, count);
    drop_frames(result, result->processed.values, &result->processed.grid, first, count);
}
