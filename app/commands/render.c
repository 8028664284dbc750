#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "render/figure/plot.h"
#include "sim/result/archive.h"
#include "sim/result/output.h"
#include "sim/result/reprocess.h"
#include "sim/result/result_file.h"
#include "sim/result/scene_load.h"
#include "sim/result/spectrum_file.h"
#include "sim/text/names.h"

// The stored scene after --set, which may change how values are processed and drawn, but not the values.
static const Scene *restyle(const Scene *stored, const char *path, Edits edits, Error *error) {
    const Scene *scene = scene_edit(stored, edits, error);
    if (!scene) {
        error_prefix(error, "%s with --set", path);
        return NULL;
    }
    if (plan_equal(scene->plan, stored->plan)) {
        print_scene_warnings(scene);
        return scene;
    }
    scene_release(scene);
    error_set(
        error, STATUS_BAD_INPUT,
        "--set changes what is computed, and render only draws what is stored: it can set view, process, "
        "title and notes. To compute again, use qfringe run %s --set ...",
        path);
    return NULL;
}

static bool ends_in_any(const char *path, const char *const *endings) {
    return name_index(endings, output_ending(path)) >= 0;
}

// A scene, a figure or a table in place of a result is an easy slip, and the file is not damaged.
static bool advise(const char *path, Error *error) {
    if (ends_in_any(path, (const char *const[]){".npz", NULL}) || strcmp(path, "-") == 0)
        return false;
    Error as_scene;
    const Scene *scene = scene_load(path, (Edits){0}, &as_scene);
    if (scene)
        error_set(
            error, STATUS_BAD_INPUT,
            "%s holds a scene but no values, and render needs an .npz result; to compute and draw it, use "
            "qfringe run %s -o FILE",
            path, path);
    else if (access(path, R_OK) != 0)
        return false;
    else if (ends_in_any(path, (const char *const[]){".csv", ".tsv", ".txt", ".dat", ".npy", NULL}))
        error_set(error, STATUS_BAD_INPUT,
                  "%s holds numbers but no scene, and render needs an .npz result; to draw a measurement, "
                  "use qfringe data %s -o FILE",
                  path, path);
    else if (ends_in_any(
                 path, (const char *const[]){".json", ".png", ".svg", ".pdf", ".html", ".mp4", ".gif", NULL}))
        error_set(error, STATUS_BAD_INPUT, "render needs an .npz result, and %s", as_scene.message);
    scene_release(scene);
    return false;
}

static bool load_result(const char *path, Edits edits, Result **result, const Cancel *cancel, Error *error) {
    *result = result_read(path, cancel, error);
    if (!*result)
        return advise(path, error);
    print_cautions((*result)->cautions);
    const Scene *scene = restyle((*result)->scene, path, edits, error);
    g_autofree char *warning = NULL;
    bool loaded = scene && result_adopt_scene(result, scene, &warning, cancel, error);
    if (warning)
        print_warning(warning);
    scene_release(scene);
    return loaded;
}

static bool render_results(Words inputs, Edits edits, Words outputs, const Cancel *cancel, Error *error) {
    Result *results[MAX_PLOTS] = {0};
    const Scene *scenes[MAX_PLOTS];
    bool going = true;
    for (size_t i = 0; going && i < inputs.count; i++) {
        going = load_result(inputs.text[i], edits, &results[i], cancel, error);
        scenes[i] = going ? results[i]->scene : NULL;
    }
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_check_panels(scenes, inputs.count, outputs.text[i], error);
    for (size_t i = 0; going && i < inputs.count; i++)
        outputs_warn_of_frames(outputs, &result_shown(results[i])->grid);
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_panels((const Result *const *)results, inputs.count, outputs.text[i], cancel, error);
    for (size_t i = 0; i < inputs.count; i++)
        result_free(results[i]);
    return going;
}

static bool render_trace(const char *path, Edits edits, Words outputs, const Cancel *cancel, Error *error) {
    StoredTrace *stored = stored_trace_read(path, error);
    const Scene *scene = stored ? restyle(stored->scene, path, edits, error) : NULL;
    bool going = scene && export_check_trace(scene, outputs.text, outputs.count, error);
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_trace(scene, &stored->trace, outputs.text[i], cancel, error);
    scene_release(scene);
    stored_trace_free(stored);
    return going;
}

static bool render_spectrum(const char *path, Edits edits, Words outputs, const Cancel *cancel,
                            Error *error) {
    Spectrum stored = {0};
    bool going = spectrum_read(path, &stored, error);
    Spectrum styled = stored;
    styled.scene = going ? restyle(stored.scene, path, edits, error) : NULL;
    going = styled.scene && export_check_spectrum(styled.scene, outputs.text, outputs.count, error);
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_spectrum(&styled, outputs.text[i], cancel, error);
    scene_release(styled.scene);
    spectrum_clear(&stored);
    return going;
}

static bool render(const Arguments *arguments, Error *error) {
    Words inputs = arguments_operands(arguments), outputs = arguments_all(arguments, &output_option);
    if (outputs.count == 0)
        return error_set(error, STATUS_BAD_INPUT, "render needs -o FILE, such as -o figure.pdf");
    if (!check_device_options(arguments, error))
        return false;
    Edits edits = arguments_edits(arguments);
    ArchiveKind kind = inputs.count == 1 ? archive_kind_at(inputs.text[0]) : ARCHIVE_SWEEP;
    if (kind != ARCHIVE_SWEEP)
        return (kind == ARCHIVE_TRACE ? render_trace : render_spectrum)(inputs.text[0], edits, outputs,
                                                                        catch_interrupts(), error);
    return render_results(inputs, edits, outputs, catch_interrupts(), error);
}

const Command render_command = {
    .name = "render",
    .operands = "RESULT...",
    .fewest_operands = 1,
    .most_operands = MAX_PLOTS,
    .summary = "Draw stored results again; several become panels (a), (b)",
    .details =
        "A RESULT is an .npz file that qfringe wrote. --set may change view, process, title and notes:\n"
        "  qfringe render map.npz --set view.colormap=magma --set \"view.width=86 mm\" -o map.pdf",
    .options = (const Option *const[]){&output_option, &set_option, &device_option, &threads_option,
                                       &quiet_option, NULL},
    .run = render,
};
