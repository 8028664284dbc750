#include "app/window/state/derivation.h"

#include <glib.h>

#include "app/window/state/comparison.h"
#include "sim/evaluator/devices.h"
#include "sim/fit/linear_terms.h"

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
    double rms;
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
        derivation->device = device_open(gpu, 1, error);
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
    Picture map = picture_of_snapshot(derivation->recipe.live, QUANTITY_VALUE);
    const char *warning;
    return process_grid(fourier_steps(), map.grid, &derivation->grid, error) &&
           prepare(derivation, map.gpu, grid_frame_points(map.grid), error) &&
           processor_run(derivation->processor, fourier_steps(), map.grid, map.values, derivation->memory,
                         &warning, error);
}

// Stored values are in the host's memory, and go to the GPU that has the other map.
static bool compare(Derivation *derivation, Error *error) {
    const Recipe *recipe = &derivation->recipe;
    Picture live = picture_of_snapshot(recipe->live, QUANTITY_VALUE),
            reference = picture_of_snapshot(recipe->reference, QUANTITY_VALUE);
    Picture *visitor = live.gpu == reference.gpu ? NULL : live.gpu == HOST_MEMORY ? &live : &reference;
    derivation->grid = grid_copy(live.grid);
    size_t count = grid_frame_points(live.grid), stride = (count + 7) / 8 * 8; // keeps the alignment
    if (!prepare(derivation, MAX(live.gpu, reference.gpu), (visitor ? 3 : 2) * stride, error))
        return false;
    double *out = derivation->memory, *spare = out + stride, *copy = spare + stride;
    if (visitor) {
        if (!device_copy(derivation->device, copy, visitor->values, count * sizeof *copy, error))
            return false;
        visitor->values = copy;
    }
    return compare_maps(derivation->device, recipe->quantity, recipe->threshold, count, live.values,
                        reference.values, out, spare, error);
}

// In the host's memory, where the data is.
static bool meet_data(Derivation *derivation, Error *error) {
    const Recipe *recipe = &derivation->recipe;
    const Scene *scene = recipe->measured;
    size_t count = measured_points(scene->data);
    derivation->grid = grid_of_scene(scene);
    if (!prepare(derivation, HOST_MEMORY, 2 * count, error))
        return false;
    double *out = derivation->memory, *theory = out + count;
    if (recipe->quantity == QUANTITY_DATA)
        return measured_project(scene->data, out), true;
    bool is_model = recipe->quantity == QUANTITY_MODEL;
    LinearTerms terms = {0};
    bool met = snapshot_read(recipe->live, picture_of_snapshot(recipe->live, QUANTITY_VALUE).values, count, 1,
                             theory, error) &&
               linear_terms_solve(scene->data, &scene->fit, theory, &terms, is_model ? out : NULL,
                                  is_model ? NULL : out, error);
    derivation->rms = terms.rms;
    return met;
}

static bool derive(void *context, const Cancel *cancel, Error *error) {
    (void)cancel; // it takes a moment only
    Derivation *derivation = context;
    grid_free(&derivation->grid);
    derivation->grid = (Grid){0};
    MapQuantity quantity = derivation->recipe.quantity;
    return (quantity == QUANTITY_FOURIER    ? transform
            : quantity_needs_data(quantity) ? meet_data
                                            : compare)(derivation, error) &&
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
    const Recipe *recipe = &derivation->recipe;
    const double *errors = quantity_keeps_errors(recipe->quantity)
                               ? picture_of_snapshot(recipe->live, QUANTITY_VALUE).errors
                               : NULL;
    if (finished)
        *picture =
            (Picture){&derivation->grid,  derivation->memory, errors, device_info(derivation->device)->gpu,
                      derivation->extent, derivation->rms};
    else
        *error = *job_error(derivation->job);
    g_clear_pointer(&derivation->job, job_release);
    recipe_assign(&derivation->recipe, NULL);
    return finished;
}
