// Each of the slider's values is solved once, and shown on the way there and on the way back.
#include <math.h>

#include "render/controls/changes.h"
#include "render/figure/export.h"
#include "render/figure/labels.h"
#include "render/figure/numeral.h"
#include "render/movies/movies.h"
#include "sim/evaluator/accuracy.h"
#include "sim/scene/probe.h"

enum { USUAL_FRAMES = 60 };

// A swept parameter's slider moves the probe, so the figure gets the cuts through it.
static void move_probe(Changes *changes, const Scene *scene, int axis, double value) {
    double at[2] = {probe_coordinate(scene, AXIS_X), probe_coordinate(scene, AXIS_Y)};
    at[axis] = value;
    change_probe(changes, scene, at);
    const Panel moving = scene->plan->axis_count == 1 ? PANEL_TRACE
                         : axis == AXIS_X             ? PANEL_CUT_Y
                                                      : PANEL_CUT_X;
    change_panels(changes, scene, 0, PANEL_BIT(moving));
}

static double value_of_step(const SliderMovie *movie, uint32_t step, uint32_t count) {
    return knob_value_at(&movie->knob, (double)step / (count - 1));
}

static const Scene *scene_at_value(const SliderMovie *movie, double value, Error *error) {
    const Scene *scene = movie->request.scene;
    const Plan *plan = scene->plan;
    const Knob *knob = &movie->knob;
    g_autoptr(Changes) changes = changes_new();
    if (plan->axis_count > AXIS_Z) {
        changes_add(changes, "sweep.z=null");
        changes_add(changes, "%s=%.17g", scene->parameter[plan->axis[AXIS_Z].parameter].name,
                    axis_value(plan, AXIS_Z, movie->z_frame));
    }
    if (knob->axis == AXIS_X || knob->axis == AXIS_Y)
        move_probe(changes, scene, knob->axis, value);
    else
        changes_add(changes, "%s=%.17g", knob->path, value);
    return changes_apply(changes, scene, error);
}

static char *caption_at_value(const Scene *scene, const Knob *knob, double value) {
    const int parameter = scene_find_parameter(scene, knob->path);
    return parameter >= 0 ? label_of_parameter_value(scene, parameter, value)
                          : g_strdup_printf("%s = %s", knob->label, numeral_of(value, 6).text);
}

typedef struct {
    const ComputeRequest *whole;
    uint32_t finished, count;
} Tally;

static bool pass_progress_on(void *context, JobProgress progress) {
    const Tally *tally = context;
    progress.done = (tally->finished + progress.done) / tally->count;
    return tally->whole->on_progress && tally->whole->on_progress(tally->whole->context, progress);
}

// Neighbours that differ only in their view share a result, which `results` owns.
static bool solve_all(const SliderMovie *movie, SheetStep *steps, uint32_t count, GPtrArray *results,
                      Error *error) {
    Tally tally = {&movie->request, 0, count};
    ComputeRequest request = movie->request;
    request.on_progress = pass_progress_on;
    request.context = &tally;
    for (SheetStep *step = steps; step < steps + count; step++, tally.finished++) {
        request.scene = step->scene;
        if (step == steps || !plan_equal(step->scene->plan, step[-1].scene->plan) ||
            !scene_same_steps(step->scene, step[-1].scene))
            g_ptr_array_add(results, compute_result(movie->runner, &request, error));
        if (!(step->result = results->pdata[results->len - 1]))
            return error_prefix(error, "at %s = %g", movie->knob.path,
                                value_of_step(movie, tally.finished, count));
        pass_progress_on(&tally, (JobProgress){.done = 1});
    }
    return true;
}

static void free_result(void *result) {
    result_free(result);
}

bool slider_movie_write(const SliderMovie *movie, const char *path, Error *error) {
    const Scene *scene = movie->request.scene;
    const FigureFormat *format = export_movie_format(scene, path, error);
    const uint32_t count = (movie->frames ? movie->frames : USUAL_FRAMES) / 2 + 1;
    SheetStep *steps = g_new0(SheetStep, count);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(free_result),
                         captions = g_ptr_array_new_with_free_func(g_free);
    bool going = format != NULL;
    for (uint32_t i = 0; going && i < count; i++) {
        SheetStep *step = &steps[i];
        const double value = value_of_step(movie, i, count);
        g_ptr_array_add(captions, caption_at_value(scene, &movie->knob, value));
        step->caption = movie->knob.axis == AXIS_X || movie->knob.axis == AXIS_Y ? NULL : captions->pdata[i];
        step->scene = scene_at_value(movie, value, error);
        going =
            (step->scene && sheet_check(&step->scene, 1, (FigureFormat){.medium = format->medium}, error)) ||
            error_prefix(error, "at %s = %g", movie->knob.path, value);
    }
    going = going && solve_all(movie, steps, count, results, error) &&
            sheet_write_to_and_fro(scene, steps, count, *format, path, movie->request.cancel, error);
    for (uint32_t i = 0; going && i < count; i++)
        going = check_accuracy(steps[i].scene->plan, steps[i].result->error_estimate, "the movie is written",
                               error);
    for (uint32_t i = 0; i < count; i++)
        scene_release(steps[i].scene);
    g_free(steps);
    return going;
}
