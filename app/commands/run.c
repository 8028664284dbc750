#include <string.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "sim/evaluator/accuracy.h"
#include "sim/result/scene_load.h"

static const Option checkpoint_option = {"checkpoint", 0, "FILE",
                                         "save the progress here, and resume from it if it exists"};

static bool check_checkpoint_path(const char *checkpoint, Words paths, Error *error) {
    if (!checkpoint)
        return true;
    if (!*checkpoint || strcmp(checkpoint, "-") == 0)
        return error_set(error, STATUS_BAD_INPUT, "--checkpoint needs the name of a file");
    return !outputs_include(paths, checkpoint) ||
           error_set(error, STATUS_BAD_INPUT, "%s cannot be both the checkpoint and an output", checkpoint);
}

static bool write_result(const void *result, const char *path, const Cancel *cancel, Error *error) {
    return export_result(result, path, cancel, error);
}

static bool run_scene(const Arguments *arguments, const Scene *scene, Error *error) {
    Words paths = output_paths(arguments);
    const char *checkpoint = arguments_last(arguments, &checkpoint_option);
    if (!export_check(scene, paths.text, paths.count, error) ||
        !check_checkpoint_path(checkpoint, paths, error))
        return false;
    const Cancel *cancel = catch_interrupts();
    Runner *runner = runner_for_plan(arguments, scene->plan, error);
    if (!runner)
        return false;
    Result *result = compute_at_terminal(arguments, runner, scene, checkpoint, error);
    runner_destroy(runner);
    if (result) {
        print_cautions(result->cautions);
        outputs_warn_of_frames(paths, &result_shown(result)->grid);
    }
    bool done = result && outputs_write(paths, write_result, result, cancel, error) &&
                check_accuracy(scene->plan, result->error_estimate, "the values are written", error);
    result_free(result);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    const Scene *scene = scene_load(arguments_operands(arguments).text[0], arguments_edits(arguments), error);
    if (!scene)
        return false;
    print_scene_warnings(scene);
    bool done = run_scene(arguments, scene, error);
    scene_release(scene);
    return done;
}

const Command run_command = {
    .name = "run",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Compute a scene, with no display",
    .details =
        "SCENE is a file, a gallery name, or - for the standard input. An output ends in .npz, .csv, .txt,\n"
        ".png, .svg, .pdf, .html, .mp4 or .gif; with none, CSV goes to the standard output.\n"
        "Under mpirun the work is spread over all ranks.",
    .options = (const Option *const[]){&output_option, &set_option, &device_option, &threads_option,
                                       &checkpoint_option, &quiet_option, NULL},
    .run = run,
};
