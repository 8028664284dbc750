// Sweeps, traces, spectra and fits, and the results that hold them.
#include <stdlib.h>
#include <string.h>

#include "kernels/traits.h"
#include "sim/evaluator/accuracy.h"
#include "sim/evaluator/spectrum.h"
#include "sim/fit/agreement.h"
#include "sim/library/library.h"
#include "sim/process/process.h"
#include "sim/scene/probe.h"
#include "sim/scene/row.h"

struct qf_result {
    qf_scene *scene;
    Field raw, processed; // of a sweep
    Agreement agreement;  // of a sweep with data
    Fit *fit;             // that gave the scene, or NULL
    qf_fitted fitted[MOST_ESTIMATED];
    Trace trace;
    Spectrum spectrum;
    Contents contents;
    qf_array array[MAX_NAMED_ARRAYS];
    char *info;
};

// Takes over the scene's reference.
static qf_result *result_of_scene(const Scene *scene, Error *error) {
    qf_scene *handed = scene_hand_out(scene, error);
    qf_result *result = handed ? calloc(1, sizeof *result) : NULL;
    if (result) {
        result->scene = handed;
    } else if (handed) {
        qf_scene_free(handed);
        error_out_of_memory(error);
    }
    return result;
}

static bool list_contents(qf_result *result, Contents contents, Error *error) {
    result->contents = contents;
    for (size_t i = 0; i < contents.count; i++) {
        const NamedArray *array = &result->contents.array[i];
        result->array[i] = (qf_array){array->name, array->data, array->rank, array->shape};
    }
    return (result->info = cJSON_PrintUnformatted(contents.info)) || error_out_of_memory(error);
}

static qf_status hand_over(qf_result *made, bool succeeded, Call *call, qf_result **result, qf_error *error) {
    bool has_values = result && (succeeded || call->error.status == STATUS_INACCURATE ||
                                 (call->error.status == STATUS_INTERRUPTED && made && made->fit));
    if (!has_values)
        qf_result_free(made);
    if (result)
        *result = has_values ? made : NULL;
    return call_end(call, succeeded, error);
}

typedef struct {
    qf_evaluator *owner;
    Evaluator *evaluator;
    qf_result *result;
    Cost cost;
} Sweep;

static bool make_room(double **numbers, const Grid *grid, Error *error) {
    size_t points = grid_points(grid);
    return (*numbers = host_allocate(points * sizeof(double), error)) ||
           error_set(
               error, STATUS_BAD_INPUT,
               "the result of %zu points needs more than the memory at hand; lower sweep.x.points, or the "
               "points of another axis",
               points);
}

static bool lay_out_fields(qf_result *result, Error *error) {
    const Scene *scene = result->scene->scene;
    Field *raw = &result->raw, *processed = &result->processed;
    raw->grid = grid_of_scene(scene);
    return grid_is_whole(&raw->grid, error) && make_room(&raw->values, &raw->grid, error) &&
           (!plan_samples(scene->plan) || make_room(&raw->errors, &raw->grid, error)) &&
           (!scene->step_count ||
            (process_grid((Steps){scene->step, scene->step_count}, &raw->grid, &processed->grid, error) &&
             make_room(&processed->values, &processed->grid, error)));
}

// Each frame goes through the device's memory.
static bool process_frames(const Sweep *sweep, const Cancel *cancel, Error *error) {
    const Scene *scene = sweep->result->scene->scene;
    const Field *raw = &sweep->result->raw, *processed = &sweep->result->processed;
    size_t before = grid_frame_points(&raw->grid), after = grid_frame_points(&processed->grid);
    Device *device = sweep->evaluator->device;
    double *in = device_allocate(device, before * sizeof *in, error);
    double *out = in ? device_allocate(device, after * sizeof *out, error) : NULL;
    Processor *processor = processor_create(device);
    bool done = out != NULL, warned = false;
    for (uint32_t frame = 0; done && frame < raw->grid.axis[AXIS_Z].points; frame++) {
        const char *warning = NULL;
        done = cancel_check(cancel, error) &&
               device_copy(device, in, raw->values + frame * before, before * sizeof *in, error) &&
               processor_run(processor, (Steps){scene->step, scene->step_count}, &raw->grid, in, out,
                             &warning, error) &&
               device_copy(device, processed->values + frame * after, out, after * sizeof *out, error);
        if (warning && !warned)
            warnings_add(&sweep->owner->warnings, warning);
        warned |= warning != NULL;
    }
    processor_destroy(processor);
    device_free(device, in);
    device_free(device, out);
    return done;
}

static bool compute_sweep(void *context, Progress *progress, Error *error) {
    const Sweep *sweep = context;
    const qf_result *result = sweep->result;
    if ((progress->of_many_plans = result->fit != NULL)) // it is the last of the fit's maps
        progress->done = 1;
    Solution solution = {.values = result->raw.values, .errors = result->raw.errors};
    bool solved = evaluator_solve(sweep->evaluator, result->scene->scene->plan, sweep->cost, &solution,
                                  progress, error);
    note_findings(sweep->owner, solution.error_estimate, solution.cautions);
    return solved && (!result->processed.values || process_frames(sweep, &progress->cancel, error));
}

static bool list_sweep(const Sweep *sweep, Error *error) {
    qf_result *result = sweep->result;
    const Scene *scene = result->scene->scene;
    const double *shown = result->processed.values ? result->processed.values : result->raw.values;
    if (scene->data && !agreement_find(scene, shown, &result->agreement, error))
        return false;
    Contents contents =
        contents_of_sweep(&result->raw, &result->processed, device_info(sweep->evaluator->device)->name,
                          sweep->owner->error_estimate, sweep->owner->cautions);
    if (scene->data)
        contents_add_data(&contents, scene, &result->agreement, result->fit ? result->fit->covariance : NULL);
    return list_contents(result, contents, error);
}

static bool run(qf_evaluator *owner, qf_result *result, Call *call) {
    const Scene *scene = result->scene->scene;
    Error *error = &call->error;
    pass_on_warnings(owner, scene);
    Sweep sweep = {owner, evaluator_for(owner, scene->plan, error), result, plan_cost(scene->plan)};
    return sweep.evaluator && lay_out_fields(result, error) &&
           work_watched(owner, evaluator_is_quick(sweep.evaluator, scene->plan, sweep.cost), compute_sweep,
                        &sweep, call) &&
           list_sweep(&sweep, error) &&
           check_accuracy(scene->plan, owner->error_estimate, "the values are computed", error);
}

qf_status qf_run(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error) {
    Call call = call_begin();
    qf_result *made = NULL;
    bool done =
        begin_computing(evaluator, scene, &call.error) && check_given(result, "result", &call.error) &&
        (made = result_of_scene(scene_retain(scene->scene), &call.error)) && run(evaluator, made, &call);
    return hand_over(made, done, &call, result, error);
}

// Takes over the fit.
static qf_result *result_of_fit(Fit *fit, Error *error) {
    qf_result *result = result_of_scene(scene_retain(fit->scene), error);
    if (!result)
        return fit_free(fit), NULL;
    result->fit = fit;
    Estimated rows[MOST_ESTIMATED];
    for (int i = 0, count = fit_table(fit, rows); i < count; i++)
        result->fitted[i] = (qf_fitted){rows[i].name, rows[i].value, rows[i].standard_error};
    return result;
}

qf_status qf_fit(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error) {
    Call call = call_begin();
    Fit *fit = NULL;
    bool done = begin_computing(evaluator, scene, &call.error) &&
                check_given(result, "result", &call.error) &&
                fit_on_evaluator(evaluator, scene->scene, &fit, &call);
    qf_result *made = fit ? result_of_fit(fit, &call.error) : NULL;
    if ((done = done && made)) {
        warnings_clear(&evaluator->warnings); // the fitted scene's run gives them again
        for (int i = 0; i < fit->warnings.count; i++)
            warnings_add(&evaluator->warnings, fit->warnings.text[i]);
        done = run(evaluator, made, &call);
    }
    return hand_over(made, done, &call, result, error);
}

typedef struct {
    qf_result *result;
    uint32_t samples;
} Tracing;

static void note_progress(void *progress, double done) {
    ((Progress *)progress)->done = done;
}

static bool compute_trace(void *context, Progress *progress, Error *error) {
    const Tracing *tracing = context;
    const Plan *plan = tracing->result->scene->scene->plan;
    TraceRequest request = {.samples = tracing->samples,
                            .trajectories = plan->trajectories,
                            .on_progress = note_progress,
                            .context = progress};
    return trace_compute(plan, &request, &tracing->result->trace, &progress->cancel, error);
}

static bool trace(qf_evaluator *owner, qf_result *result, size_t samples, Call *call) {
    const Scene *point = result->scene->scene;
    if (samples < 2 || samples > MAX_TRACE_SAMPLES)
        return error_set(&call->error, STATUS_BAD_INPUT, "samples is %zu, but must be from 2 to %d", samples,
                         MAX_TRACE_SAMPLES);
    pass_on_warnings(owner, point);
    if (!work_watched(owner, false, compute_trace, &(Tracing){result, (uint32_t)samples}, call))
        return false;
    note_findings(owner, result->trace.error_estimate, result->trace.cautions);
    return list_contents(result, contents_of_trace(&result->trace), &call->error) &&
           check_trace_accuracy(point->plan, owner->error_estimate, "the trace is computed", &call->error);
}

qf_status qf_trace(qf_evaluator *evaluator, const qf_scene *scene, size_t samples, qf_result **result,
                   qf_error *error) {
    Call call = call_begin();
    qf_result *made = NULL;
    bool done =
        begin_computing(evaluator, scene, &call.error) && check_given(result, "result", &call.error) &&
        (made = result_of_scene(scene_for_trace(scene->scene, (Edits){0}, &call.error), &call.error)) &&
        trace(evaluator, made, samples, &call);
    return hand_over(made, done, &call, result, error);
}

static bool compute_spectrum(void *context, Progress *progress, Error *error) {
    const Sweep *sweep = context;
    return spectrum_compute(&sweep->result->spectrum, sweep->evaluator->device, &progress->cancel, error);
}

static bool find_spectrum(qf_evaluator *owner, const Scene *scene, qf_result *result, Call *call) {
    Spectrum *spectrum = &result->spectrum;
    spectrum->scene = scene_retain(result->scene->scene);
    const Plan *plan = spectrum->scene->plan;
    pass_on_warnings(owner, scene);
    Sweep sweep = {.evaluator = evaluator_for(owner, plan, &call->error), .result = result};
    if (!sweep.evaluator || !work_watched(owner, false, compute_spectrum, &sweep, call))
        return false;
    note_findings(owner, spectrum->branches.error_estimate, 0);
    return list_contents(result, contents_of_spectrum(spectrum), &call->error) &&
           check_accuracy(plan, owner->error_estimate, "the branches are computed", &call->error);
}

qf_status qf_spectrum(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error) {
    Call call = call_begin();
    qf_result *made = NULL;
    bool done =
        begin_computing(evaluator, scene, &call.error) && check_given(result, "result", &call.error) &&
        (made = result_of_scene(scene_for_spectrum(scene->scene, (Edits){0}, &call.error), &call.error)) &&
        find_spectrum(evaluator, scene->scene, made, &call);
    return hand_over(made, done, &call, result, error);
}

static void field_free(Field *field) {
    grid_free(&field->grid);
    free(field->values);
    free(field->errors);
}

void qf_result_free(qf_result *result) {
    if (!result)
        return;
    qf_scene_free(result->scene);
    field_free(&result->raw);
    field_free(&result->processed);
    agreement_free(&result->agreement);
    fit_free(result->fit);
    trace_free(&result->trace);
    spectrum_clear(&result->spectrum);
    cJSON_Delete(result->contents.info);
    cJSON_free(result->info);
    free(result);
}

const qf_array *qf_result_array(const qf_result *result, size_t index) {
    return index < result->contents.count ? &result->array[index] : NULL;
}

const qf_array *qf_result_find(const qf_result *result, const char *name) {
    for (size_t i = 0; i < result->contents.count; i++)
        if (strcmp(result->array[i].name, name) == 0)
            return &result->array[i];
    return NULL;
}

const qf_fitted *qf_result_fitted(const qf_result *result, size_t index) {
    return index < MOST_ESTIMATED && result->fitted[index].name ? &result->fitted[index] : NULL;
}

const qf_scene *qf_result_scene(const qf_result *result) {
    return result->scene;
}

const char *qf_result_info(const qf_result *result) {
    return result->info ? result->info : "{}";
}
