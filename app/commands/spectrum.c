#include "sim/evaluator/spectrum.h"

#include <stdio.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "kernels/clock.h"
#include "render/figure/export.h"
#include "sim/evaluator/accuracy.h"
#include "sim/result/scene_load.h"
#include "sim/scene/row.h"

// The values that the row has along the scene's other axes, such as " at amplitude = 3".
static Phrase place_of_row(const Scene *scene, const Scene *row) {
    Phrase place = {""};
    for (int a = AXIS_Y; a < scene->plan->axis_count; a++) {
        const char *name = scene->parameter[scene->plan->axis[a].parameter].name;
        const int parameter = scene_find_parameter(row, name);
        if (parameter >= 0 && !scene_formula(row, parameter))
            phrase_add(&place, "%s %s = %.6g", *place.text ? "," : " at", name,
                       row->plan->parameter[parameter]);
    }
    return place;
}

static const Scene *load_row(const Arguments *arguments, Phrase *place, Error *error) {
    const char *source = arguments_operands(arguments).text[0];
    Edits edits = arguments_edits(arguments);
    edits.may_set_swept = true;
    const Scene *scene = scene_load(source, edits, error);
    if (!scene)
        return NULL;
    print_scene_warnings(scene);
    const Scene *row = outputs_spare_data(output_paths(arguments), scene, error)
                           ? scene_for_spectrum(scene, edits, error)
                           : NULL;
    if (row)
        *place = place_of_row(scene, row);
    else
        error_prefix(error, "%s", source);
    scene_release(scene);
    return row;
}

static bool compute(const Arguments *arguments, Spectrum *spectrum, const char *place, const Cancel *cancel,
                    Error *error) {
    DeviceChoice choice;
    Device *device =
        choose_at_terminal(arguments, NULL, &choice, error) ? devices_open(&choice, 0, error) : NULL;
    if (!device)
        return false;
    const double start = clock_seconds();
    const bool computed = spectrum_compute(spectrum, device, cancel, error);
    const Branches *branches = &spectrum->branches;
    if (computed && !arguments_last(arguments, &quiet_option))
        fprintf(stderr, "%d branches of %u %s%s in %s, error estimate %.2g\n  %s\n", branches->count,
                branches->points, branches->points == 1 ? "point" : "points", place,
                duration_phrase(clock_seconds() - start).text, branches->error_estimate,
                device_describe(device_info(device)).text);
    device_close(device);
    return computed;
}

static bool write_spectrum(const void *spectrum, const char *path, const Cancel *cancel, Error *error) {
    return export_spectrum(spectrum, path, cancel, error);
}

static bool run_spectrum(const Arguments *arguments, Error *error) {
    const Words outputs = output_paths(arguments);
    Phrase place;
    Spectrum spectrum = {.scene = load_row(arguments, &place, error)};
    const Cancel *cancel = catch_interrupts();
    const bool done = spectrum.scene &&
                      export_check_spectrum(spectrum.scene, outputs.text, outputs.count, error) &&
                      compute(arguments, &spectrum, place.text, cancel, error) &&
                      outputs_write(outputs, write_spectrum, &spectrum, cancel, error) &&
                      check_accuracy(spectrum.scene->plan, spectrum.branches.error_estimate,
                                     "the branches are written", error);
    spectrum_clear(&spectrum);
    return done;
}

const Command spectrum_command = {
    .name = "spectrum",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Follow every Floquet mode of a scene along its x axis",
    .details =
        "The other swept parameters come from --set, else from view.probe, else from `parameters`. The\n"
        "columns are the axis, branch, quasienergy and value (the observable's mean over a period), as CSV\n"
        "on standard output without -o. No bath or slow noise affects the modes. A spectrum runs on the\n"
        "first device that --device names.",
    .options = (const Option *const[]){&output_option, &set_option, &device_option, &threads_option,
                                       &quiet_option, NULL},
    .run = run_spectrum,
};
