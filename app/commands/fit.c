#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "sim/evaluator/accuracy.h"
#include "sim/result/output.h"
#include "sim/result/scene_load.h"
#include "sim/text/phrase.h"

typedef enum { WRITES_VALUES, WRITES_SCENE, WRITES_RESULT } Writes;

static Writes what_goes_to(const char *path) {
    const char *ending = output_ending(path);
    return g_ascii_strcasecmp(ending, ".csv") == 0    ? WRITES_VALUES
           : g_ascii_strcasecmp(ending, ".json") == 0 ? WRITES_SCENE
                                                      : WRITES_RESULT;
}

static bool check_outputs(const Scene *scene, Words paths, Error *error) {
    const char *data_file = scene_keyword(scene, "data.file");
    for (size_t i = 0; i < paths.count; i++) {
        const char *const *path = &paths.text[i];
        if (data_file && output_same_place(*path, data_file))
            return error_set(error, STATUS_BAD_INPUT, "%s holds the data, so it cannot be an output too",
                             *path);
        if (!(what_goes_to(*path) == WRITES_RESULT ? export_check(scene, path, 1, error)
                                                   : output_check(*path, error)))
            return false;
    }
    return true;
}

// An error that is not known is left empty.
static char *table_of_values(const Fit *fit) {
    GString *table = g_string_new("parameter,value,stderr\n");
    Estimated rows[MOST_ESTIMATED];
    for (const Estimated *row = rows, *end = rows + fit_table(fit, rows); row < end; row++)
        g_string_append_printf(table, "%s,%s,%s\n", row->name, number_phrase(row->value).text,
                               isnan(row->standard_error) ? "" : number_phrase(row->standard_error).text);
    return g_string_free(table, FALSE);
}

typedef struct {
    const Fit *fit;
    Result *result; // of the fitted scene; NULL where no output needs it, or where it was not computed
} Fitted;

static bool write_output(const void *content, const char *path, const Cancel *cancel, Error *error) {
    const Fitted *fitted = content;
    if (output_is_standard(path)) // which has the values already
        return true;
    if (what_goes_to(path) == WRITES_RESULT)
        return fitted->result ? export_result(fitted->result, path, cancel, error)
                              : (print_message(phrase("%s is not written", path).text), true);
    g_autofree char *text =
        what_goes_to(path) == WRITES_SCENE ? scene_to_json(fitted->fit->scene) : table_of_values(fitted->fit);
    return text ? output_write_file(path, text, strlen(text), error) : error_out_of_memory(error);
}

static bool needs_result(Words paths) {
    for (size_t i = 0; i < paths.count; i++)
        if (what_goes_to(paths.text[i]) == WRITES_RESULT)
            return true;
    return false;
}

// The values and the scene are written whatever becomes of the map.
static bool hand_over(const Arguments *arguments, Runner *runner, const Fit *fit, Error *error) {
    g_autofree char *table = table_of_values(fit);
    fputs(table, stdout);
    fflush(stdout);
    for (int i = 0; i < fit->warnings.count; i++)
        print_warning(fit->warnings.text[i]);

    Words paths = arguments_all(arguments, &output_option);
    Fitted fitted = {fit, NULL};
    Error failure;
    bool complete = !fit->interrupted ||
                    error_set(error, STATUS_INTERRUPTED, "interrupted; the values are the best so far");
    if (complete && needs_result(paths))
        complete = (fitted.result = compute_at_terminal(arguments, runner, fit->scene, NULL, error)) != NULL;
    if (fitted.result)
        result_set_covariance(fitted.result, fit->covariance);
    if (!outputs_write(paths, write_output, &fitted, complete ? catch_interrupts() : NULL, &failure))
        keep_failure(&failure, &complete, error);
    double error_estimate = fitted.result ? fitted.result->error_estimate : fit->error_estimate;
    result_free(fitted.result);
    return complete && check_accuracy(fit->scene->plan, error_estimate, "the fit is written", error);
}

static bool fit_loaded_scene(const Arguments *arguments, const Scene *scene, Error *error) {
    if (!fit_check(scene, error) || !check_outputs(scene, arguments_all(arguments, &output_option), error))
        return false;
    catch_interrupts();
    Runner *runner = runner_for_plan(arguments, scene->plan, error);
    if (!runner)
        return false;
    Fit *fit = fit_at_terminal(arguments, runner, scene, error);
    bool done = fit && hand_over(arguments, runner, fit, error);
    fit_free(fit);
    runner_destroy(runner);
    return done;
}

static bool run_fit(const Arguments *arguments, Error *error) {
    const Scene *scene = scene_load(arguments_operands(arguments).text[0], arguments_edits(arguments), error);
    if (!scene)
        return false;
    print_scene_warnings(scene);
    bool done = fit_loaded_scene(arguments, scene, error);
    scene_release(scene);
    return done;
}

const Command fit_command = {
    .name = "fit",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Fit a scene's free parameters to its measured data",
    .details =
        "The values and their errors go to the standard output as CSV. An output ends in .csv for the same,\n"
        ".json for the fitted scene, .npz for its map with the data, the residual and the covariance, or\n"
        ".png, .svg or .pdf for a figure. Ctrl-C ends the fit with the best values so far.",
    .options = (const Option *const[]){&output_option, &set_option, &device_option, &threads_option,
                                       &quiet_option, NULL},
    .run = run_fit,
};
