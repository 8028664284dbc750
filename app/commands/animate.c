#include <glib.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "render/movies/movies.h"
#include "sim/result/scene_load.h"
#include "sim/scene/probe.h"

enum { MOST_FRAMES = 10000 };

static const Option slider_option = {"slider", 0, "NAME",
                                     "sweep this slider back and forth, instead of showing the motion"};
static const Option frames_option = {
    "frames", 0, "N", "the number of frames (default: set by the duration, or 60 for a slider)"};
static const Option rotating_option = {"rotating", 0, NULL,
                                       "draw the sphere in the frame that rotates with the drive"};

static bool find_knob(const Scene *scene, const char *name, Knob *knob, Error *error) {
    Knobs knobs;
    list_knobs(scene, scene, 0, &knobs);
    const int parameter = scene_find_parameter(scene, name);
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < knobs.count; i++) {
        *knob = knobs.knob[i];
        if (parameter >= 0 ? scene_find_parameter(scene, knob->path) == parameter
                           : g_ascii_strcasecmp(knob->path, name) == 0)
            return true;
        g_string_append_printf(names, "%s%s", i ? ", " : "", knob->path);
    }
    if (parameter < 0 || scene_axis_of(scene, parameter) != AXIS_Z)
        return error_set(error, STATUS_BAD_INPUT, "--slider is \"%s\", but the scene's sliders are %s", name,
                         names->str);
    *knob = knob_of_parameter(scene, scene, parameter, 0);
    return true;
}

static bool play_slider(const Arguments *arguments, const Scene *scene, uint32_t frames, const char *path,
                        Error *error) {
    SliderMovie movie = {.frames = frames, .request = {.scene = scene, .cancel = catch_interrupts()}};
    if (!find_knob(scene, arguments_last(arguments, &slider_option), &movie.knob, error) ||
        !(movie.runner = runner_for_plan(arguments, scene->plan, error)))
        return false;
    bool written = slider_movie_at_terminal(arguments, movie, path, error);
    runner_destroy(movie.runner);
    return written;
}

static bool play_motion(const Arguments *arguments, const Scene *scene, Edits edits, uint32_t frames,
                        const char *path, Error *error) {
    MotionMovie movie = {scene_for_trace(scene, edits, error), frames,
                         arguments_last(arguments, &rotating_option)};
    bool written = movie.point && motion_movie_write(movie, path, catch_interrupts(), error);
    scene_release(movie.point);
    return written;
}

static bool animate(const Arguments *arguments, Error *error) {
    const Words outputs = arguments_all(arguments, &output_option);
    const bool has_slider = arguments_last(arguments, &slider_option);
    int64_t frames = 0;
    if (outputs.count == 0)
        return error_set(error, STATUS_BAD_INPUT, "animate needs -o FILE, such as -o motion.mp4");
    if (!arguments_integer(arguments, &frames_option, 2, MOST_FRAMES, &frames, error) ||
        !check_device_options(arguments, error))
        return false;
    Edits edits = arguments_edits(arguments);
    edits.may_set_swept = !has_slider;
    const Scene *scene = scene_load(arguments_operands(arguments).text[0], edits, error);
    if (!scene)
        return false;
    print_scene_warnings(scene);
    bool going = true;
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_movie_format(scene, outputs.text[i], error) != NULL;
    for (size_t i = 0; going && i < outputs.count; i++)
        going = has_slider ? play_slider(arguments, scene, (uint32_t)frames, outputs.text[i], error)
                           : play_motion(arguments, scene, edits, (uint32_t)frames, outputs.text[i], error);
    scene_release(scene);
    return going;
}

const Command animate_command = {
    .name = "animate",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Make a movie of one point's motion, or of a slider",
    .details = "The motion shows the energy levels, the trajectories and the Bloch sphere. Its swept "
               "parameters come\n"
               "from --set, else from view.probe, else from `parameters`. A slider travels as it does in the "
               "window.\n"
               "An output ends in .mp4 or .gif, or is a pattern such as frame%03d.png:\n"
               "  qfringe animate fringes --set epsilon=2 --set amplitude=3 -o motion.mp4\n"
               "  qfringe animate double-passage --slider delta -o gap.gif",
    .options =
        (const Option *const[]){&output_option, &set_option, &slider_option, &frames_option, &rotating_option,
                                &device_option, &threads_option, &quiet_option, NULL},
    .run = animate,
};
