#include <glib.h>
#include <stdio.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/running.h"
#include "sim/result/scene_load.h"
#include "sim/scene/keys.h"

static const Option schema_option = {"schema", 0, NULL, "print the JSON Schema of scenes, for an editor"};

static bool check_scene(const char *source, Edits edits, Error *error) {
    const Scene *scene = scene_load(source, edits, error);
    if (!scene)
        return false;
    print_scene_warnings(scene);
    g_autofree char *json = scene_to_json(scene);
    fputs(json, stdout);
    scene_release(scene);
    return true;
}

static bool run_check(const Arguments *arguments, Error *error) {
    if (!check_device_options(arguments, error))
        return false;
    Words sources = arguments_operands(arguments);
    if (arguments_last(arguments, &schema_option)) {
        if (sources.count)
            return error_set(error, STATUS_BAD_INPUT, "check --schema takes no SCENE");
        g_autofree char *schema = scene_schema();
        fputs(schema, stdout);
        return true;
    }
    if (!sources.count)
        return error_set(error, STATUS_BAD_INPUT, "check needs SCENE...; see qfringe check --help");

    bool all_good = true;
    for (size_t i = 0; i < sources.count; i++) {
        Error fault;
        if (!check_scene(sources.text[i], arguments_edits(arguments), &fault))
            keep_failure(&fault, &all_good, error);
    }
    return all_good;
}

const Command check_command = {
    .name = "check",
    .operands = "SCENE...",
    .most_operands = INT_MAX,
    .summary = "Validate scenes, and print them with their defaults filled in",
    .details =
        "A SCENE is a file (a scene, or a result or figure that qfringe wrote), a name from\n"
        "`qfringe scenes`, or - for standard input. What is printed is a scene that gives the same values.",
    .options = (const Option *const[]){&set_option, &schema_option, &device_option, &threads_option,
                                       &quiet_option, NULL},
    .run = run_check,
};
