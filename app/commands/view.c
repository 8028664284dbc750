#include "app/commands/commands.h"

#include <limits.h>

#if HAVE_WINDOW

#include <errno.h>
#include <string.h>

#include "app/messages.h"
#include "app/running.h"
#include "app/window/state/files.h"
#include "app/window/window.h"
#include "sim/result/output.h"
#include "sim/scene/gallery.h"

#endif

static const Option present_option = {"present", 0, NULL, "start in presenter mode"};
static const Option theme_option = {"theme", 0, "THEME",
                                    "light or dark (default: dark, and light to present)"};
static const Option size_option = {"size", 0, "WxH", "the window's size, such as 1280x800"};
static const Option screenshot_option = {"screenshot", 0, "FILE",
                                         "wait for the finished map, save the window as a PNG and exit"};
static const Option log_option = {"log", 0, "FILE", "add a line of JSON for each frame, for scripts"};

#if HAVE_WINDOW

static bool read_size(const char *text, DisplayOptions *display, Error *error) {
    enum { LARGEST = 16384 };
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 2);
    gint64 width, height;
    if (!sides[0] || !sides[1] ||
        !g_ascii_string_to_signed(sides[0], 10, SMALLEST_WIDTH, LARGEST, &width, NULL) ||
        !g_ascii_string_to_signed(sides[1], 10, SMALLEST_HEIGHT, LARGEST, &height, NULL))
        return error_set(error, STATUS_BAD_INPUT, "--size is \"%s\", but must be from %dx%d to %dx%d", text,
                         SMALLEST_WIDTH, SMALLEST_HEIGHT, LARGEST, LARGEST);
    display->width = (int)width;
    display->height = (int)height;
    return true;
}

static bool read_options(const Arguments *arguments, WindowOptions *options, Error *error) {
    const char *size = arguments_last(arguments, &size_option),
               *theme = arguments_last(arguments, &theme_option);
    const char *screenshot = arguments_last(arguments, &screenshot_option);
    *options =
        (WindowOptions){.display = {.may_be_unseen = screenshot, .paced_by_screen = !screenshot},
                        .presenting = arguments_last(arguments, &present_option),
                        .has_theme = theme,
                        .theme = theme && g_ascii_strcasecmp(theme, "dark") == 0 ? THEME_DARK : THEME_LIGHT};
    if (theme && options->theme == THEME_LIGHT && g_ascii_strcasecmp(theme, "light") != 0)
        return error_set(error, STATUS_BAD_INPUT, "--theme is \"%s\", but must be light or dark", theme);
    if (screenshot && !g_regex_match_simple("\\.png$", screenshot, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return error_set(error, STATUS_BAD_INPUT, "--screenshot is \"%s\", but must end with .png",
                         screenshot);
    return (!size || read_size(size, &options->display, error)) &&
           (!screenshot || output_check(screenshot, error)) &&
           runner_options_read(arguments, &options->runner, error);
}

static bool add_document(GPtrArray *documents, Document *document) {
    if (document)
        g_ptr_array_add(documents, document);
    return document != NULL;
}

// A measured file that is unclear is left for the window to ask about, unless nobody will be there to answer.
static bool open_named(const Arguments *arguments, const char *name, GPtrArray *documents,
                       const char **unclear, Error *error) {
    Edits edits = arguments_edits(arguments);
    if (!file_is_measurement(name))
        return add_document(documents, document_open(name, edits, error));
    Measurement *measurement = measurement_create(name);
    bool opened = measurement_read(measurement) &&
                  add_document(documents, document_of_measurement(measurement, edits, &measurement->problem));
    for (int i = 0; i < measurement->reading.notices.count; i++)
        print_message(measurement->reading.notices.text[i]);
    if (!measurement->is_read && measurement_has_choices(measurement) &&
        arguments_operands(arguments).count == 1 && !arguments_last(arguments, &screenshot_option))
        *unclear = name;
    *error = measurement->problem;
    measurement_free(measurement);
    return opened || *unclear;
}

// Several scenes are a lecture of their own. One or none is followed or surrounded by the gallery.
static bool open_documents(const Arguments *arguments, GPtrArray *documents, unsigned *first,
                           const char **unclear, Error *error) {
    Words named = arguments_operands(arguments);
    Edits edits = arguments_edits(arguments);
    for (size_t i = 0; i < named.count; i++)
        if (!open_named(arguments, named.text[i], documents, unclear, error))
            return false;
    if (named.count > 1)
        return true;
    const Document *own = documents->len ? documents->pdata[0] : NULL;
    for (size_t i = 0; i < gallery_count(); i++) {
        GalleryScene entry = gallery_scene(i);
        if (own && !own->path && strcmp(own->name, entry.name) == 0) {
            g_ptr_array_add(documents, g_ptr_array_steal_index(documents, 0));
            *first = (unsigned)i;
        } else if (!add_document(documents,
                                 document_of_gallery(i, named.count || i ? (Edits){0} : edits, error))) {
            return false;
        }
    }
    return true;
}

static bool show(const Arguments *arguments, const WindowOptions *options, Error *error) {
    g_autoptr(GPtrArray) documents = documents_new();
    unsigned first = 0;
    const char *unclear = NULL;
    if (!open_documents(arguments, documents, &first, &unclear, error))
        return false;
    Window *window = window_open(options, g_steal_pointer(&documents), first, error);
    if (!window)
        return false;
    if (unclear)
        session_open(&window->session, unclear);
    const char *screenshot = arguments_last(arguments, &screenshot_option);
    bool succeeded = screenshot ? window_screenshot(window, screenshot, error) : window_run(window, error);
    window_close(window);
    return succeeded;
}

static bool view(const Arguments *arguments, Error *error) {
    WindowOptions options;
    if (!read_options(arguments, &options, error))
        return false;
    const char *log = arguments_last(arguments, &log_option);
    if (log && !(options.log = fopen(log, "ae")))
        return error_set(error, STATUS_BAD_INPUT, "cannot write to %s: %s", log, g_strerror(errno));
    bool succeeded = show(arguments, &options, error);
    if (options.log)
        fclose(options.log);
    return succeeded;
}

#else

static bool view(const Arguments *arguments, Error *error) {
    (void)arguments;
    return error_set(error, STATUS_FAILED,
                     "this build has no window (it was configured with QFRINGE_WINDOW=OFF); "
                     "`qfringe run SCENE -o map.png` draws a figure");
}

#endif

const Command view_command = {
    .name = "view",
    .operands = "[SCENE]...",
    .most_operands = INT_MAX,
    .summary = "Explore scenes in a window, or present them",
    .details =
        "PageUp and PageDown turn between the scenes named, or through the gallery. F1 lists the keys.\n"
        "A measured file in place of a scene opens beside a first theory, ready to be fitted.",
    .options = (const Option *const[]){&set_option, &device_option, &threads_option, &present_option,
                                       &theme_option, &size_option, &screenshot_option, &log_option, NULL},
    .run = view,
};
