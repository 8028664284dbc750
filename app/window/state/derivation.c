#include "app/window/state/derivation.h"

#include <glib.h>

#include "app/window/state/feed.h"
#include "kernels/matrix/matrix.h"

struct Derivation {
    Runner *runner;
    Job *job;
    // The task's own while the job runs.
    Recipe recipe;
    Device *device;
    Processor *processor;
    double *memory;
    size_t room; // in doubles
    Grid grid;
    Extent extent;
};

Derivation *derivation_create(Runner *runner) {
    Derivation *derivation = g_new0(Derivation, 1);
    derivation->runner = runner;
    return derivation;
}

static void leave_device(Derivation *derivation) {
    if (!derivation->device)
        return;
    if (derivation->memory)
        device_free(derivation->device, derivation->memory);
    processor_destroy(derivation->processor);
    device_close(derivation->device);
    derivation->device = NULL;
    derivation->memory = NULL;
    derivation->room = 0;
}

void derivation_destroy(Derivation *derivation) {
    while (derivation->job && job_wait(derivation->job, 1) == JOB_RUNNING)
        continue;
    job_release(derivation->job);
    leave_device(derivation);
    recipe_assign(&derivation->recipe, NULL);
    grid_free(&derivation->grid);
    g_free(derivation);
}

static bool prepare(Derivation *derivation, int gpu, size_t room, Error *error) {
    if (derivation->device && device_info(derivation->device)->gpu != gpu)
        leave_device(derivation);
    if (!derivation->device) {
        derivation->device =
            gpu == HOST_MEMORY ? device_open_processors(1, error) : device_open_gpu(gpu, error);
        if (!derivation->device)
            return false;
        derivation->processor = processor_create(derivation->device);
    }
    if (derivation->room < room) {
        if (derivation->memory)
            device_free(derivation->device, derivation->memory);
        derivation->memory = device_allocate(derivation->device, room * sizeof(double), error);
        derivation->room = derivation->memory ? room : 0;
    }
    return derivation->memory != NULL;
}

static bool transform(Derivation *derivation, Error *error) {
    Picture raw = picture_of_snapshot(derivation->recipe.live, QUANTITY_RAW);
    const char *warning;
    return process_grid(fourier_steps(), raw.grid, &derivation->grid, error) &&
           prepare(derivation, raw.gpu, grid_frame_points(raw.grid), error) &&
           processor_run(derivation->processor, fourier_steps(), raw.grid, raw.values, derivation->memory,
                         &warning, error);
}

static bool apply(const Derivation *derivation, MatrixOp op, double scalar, const double *a, const double *b,
                  double *out, Error *error) {
    MatrixWork work = {op, ELEMENT_DOUBLE, 1, grid_frame_points(&derivation->grid), scalar};
    return matrix_apply(derivation->device, &work, a, b, out, error);
}

static bool compare(Derivation *derivation, Error *error) {
    const Recipe *recipe = &derivation->recipe;
    Picture picture = picture_of_snapshot(recipe->live, QUANTITY_VALUE);
    const double *live = picture.values,
                 *held = picture_of_snapshot(recipe->reference, QUANTITY_VALUE).values;
    derivation->grid = grid_copy(picture.grid);
    size_t count = grid_frame_points(picture.grid), stride = (count + 7) / 8 * 8; // keeps the alignment
    if (!prepare(derivation, picture.gpu, 2 * stride, error))
        return false;
    double *out = derivation->memory, *spare = out + stride;
    if (recipe->quantity != QUANTITY_MASKED) {
        MatrixOp op = recipe->quantity == QUANTITY_TIMES_HELD ? MATRIX_MULTIPLY : MATRIX_SUBTRACT;
        return apply(derivation, op, 0, live, held, out, error);
    }
    return apply(derivation, MATRIX_MASK, recipe->threshold[0], live, NULL, out, error) &&
           apply(derivation, MATRIX_MASK, recipe->threshold[1], held, NULL, spare, error) &&
           apply(derivation, MATRIX_OR, 0, out, spare, out, error) &&
           apply(derivation, MATRIX_MULTIPLY, 0, live, out, out, error);
}

static bool derive(void *context, const Cancel *cancel, Error *error) {
    (void)cancel; // it takes a moment only
    Derivation *derivation = context;
    grid_free(&derivation->grid);
    derivation->grid = (Grid){0};
    return (derivation->recipe.quantity == QUANTITY_FOURIER ? transform : compare)(derivation, error) &&
           extent_find(derivation->device, derivation->memory, grid_frame_points(&derivation->grid),
                       &derivation->extent, error);
}

bool derivation_is_busy(const Derivation *derivation) {
    return derivation->job != NULL;
}

void derivation_start(Derivation *derivation, const Recipe *recipe) {
    recipe_assign(&derivation->recipe, recipe);
    derivation->job = runner_post_task(derivation->runner, derive, derivation, NULL, PRIORITY_LIVE);
}

bool derivation_has_ended(const Derivation *derivation) {
    return derivation->job && job_progress(derivation->job).state != JOB_RUNNING;
}

bool derivation_finish(Derivation *derivation, Picture *picture, Error *error) {
    bool finished = job_progress(derivation->job).state == JOB_FINISHED;
    if (finished)
        *picture = (Picture){&derivation->grid, derivation->memory, NULL, derivation->recipe.live->gpu,
                             derivation->extent};
    else
        *error = *job_error(derivation->job);
    g_clear_pointer(&derivation->job, job_release);
    recipe_assign(&derivation->recipe, NULL);
    return finished;
}
