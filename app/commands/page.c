#include <glib.h>
#include <limits.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "sim/evaluator/accuracy.h"
#include "sim/result/scene_load.h"
#include "sim/scene/gallery.h"

typedef struct {
    size_t count;
    const char **name;
    const Scene **scene;
    Result **result;
} Lesson;

static bool load_scenes(const Arguments *arguments, Lesson *lesson, Error *error) {
    Words named = arguments_operands(arguments);
    Edits edits = arguments_edits(arguments);
    for (size_t i = 0; i < lesson->count; i++) {
        GalleryScene built_in = gallery_scene(i);
        lesson->name[i] = named.count ? named.text[i] : built_in.name;
        lesson->scene[i] = named.count
                               ? scene_load(named.text[i], edits, error)
                               : scene_parse(built_in.text, built_in.size, built_in.name, edits, error);
        if (!lesson->scene[i])
            return false;
        print_scene_warnings(lesson->scene[i]);
    }
    return true;
}

static bool check_paths(Words paths, const Lesson *lesson, Error *error) {
    if (paths.count == 0)
        return error_set(error, STATUS_BAD_INPUT, "page needs -o FILE, such as -o lesson.html");
    for (size_t i = 0; i < paths.count; i++) {
        if (!export_is_page(paths.text[i]))
            return error_set(error, STATUS_BAD_INPUT, "cannot write \"%s\": a page's name must end in .html",
                             paths.text[i]);
        if (!export_check_panels(lesson->scene, lesson->count, paths.text[i], error))
            return false;
    }
    return true;
}

static bool compute_pictures(const Arguments *arguments, Lesson *lesson, Error *error) {
    for (size_t i = 0; i < lesson->count; i++) {
        Runner *runner = runner_for_plan(arguments, lesson->scene[i]->plan, error);
        if (!runner)
            return false;
        lesson->result[i] = compute_at_terminal(arguments, runner, lesson->scene[i], NULL, error);
        runner_destroy(runner);
        if (!lesson->result[i])
            return error_prefix(error, "%s", lesson->name[i]);
        print_cautions(lesson->result[i]->cautions);
    }
    return true;
}

static bool write_lesson(const void *content, const char *path, const Cancel *cancel, Error *error) {
    const Lesson *lesson = content;
    return export_panels((const Result *const *)lesson->result, lesson->count, path, cancel, error);
}

static bool check_pictures(const Lesson *lesson, Error *error) {
    for (size_t i = 0; i < lesson->count; i++)
        if (!check_accuracy(lesson->scene[i]->plan, lesson->result[i]->error_estimate, "the values are drawn",
                            error))
            return error_prefix(error, "%s", lesson->name[i]);
    return true;
}

static bool run_page(const Arguments *arguments, Error *error) {
    size_t named = arguments_operands(arguments).count, count = named ? named : gallery_count();
    Lesson lesson = {count, g_new0(const char *, count), g_new0(const Scene *, count),
                     g_new0(Result *, count)};
    Words paths = arguments_all(arguments, &output_option);
    bool done = load_scenes(arguments, &lesson, error) && check_paths(paths, &lesson, error);
    const Cancel *cancel = catch_interrupts();
    done = done && compute_pictures(arguments, &lesson, error) &&
           outputs_write(paths, write_lesson, &lesson, cancel, error) && check_pictures(&lesson, error);
    for (size_t i = 0; i < count; i++) {
        result_free(lesson.result[i]);
        scene_release(lesson.scene[i]);
    }
    g_free(lesson.name);
    g_free(lesson.scene);
    g_free(lesson.result);
    return done;
}

const Command page_command = {
    .name = "page",
    .operands = "[SCENE]...",
    .most_operands = INT_MAX,
    .summary = "Write scenes as one live HTML file, for any browser",
    .details = "With no SCENE it takes the whole gallery. The file holds the solver, and needs no server:\n"
               "  qfringe page 3 4 12 1 -o lesson.html",
    .options = (const Option *const[]){&output_option, &set_option, &device_option, &threads_option,
                                       &quiet_option, NULL},
    .run = run_page,
};
