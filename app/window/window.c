#include "app/window/window.h"

#include <SDL.h>
#include <math.h>

#include "app/window/log.h"
#include "app/window/panels/keys.h"
#include "app/window/state/files.h"
#include "kernels/clock.h"
#include "render/figure/png_file.h"

// After a change, the next frame is put off for this long at most, so that it can carry the new picture too.
// Input is taken meanwhile.
static const double PICTURE_GRACE_SECONDS = 0.015;
// Queued input comes before drawing, but not for longer than this.
static const double LONGEST_UNDRAWN_SECONDS = 0.03;

static void wake(void *context) {
    Window *window = context;
    if (!atomic_exchange(&window->wake_is_queued, true))
        SDL_PushEvent(&(SDL_Event){.type = window->wake_event});
}

static bool start(Window *window, const WindowOptions *options, Error *error) {
    Session *session = &window->session;
    if (!display_open(&window->display, &options->display, error) ||
        !(window->triangles = triangles_create(error)) || !(session->painter = map_painter_create(error)))
        return false;
    window->wake_event = SDL_RegisterEvents(1);
    RunnerOptions runner = options->runner;
    runner.display_gpu = map_painter_gpu(session->painter);
    runner.polite = true;
    runner.on_change = session->wake = wake;
    runner.context = session->wake_context = window;
    return sources_open(&session->sources, &runner, error);
}

static void stop(Window *window) {
    sources_close(&window->session.sources);
    map_painter_destroy(window->session.painter);
    triangles_destroy(window->triangles);
    display_close(&window->display);
    g_free(window->title);
    g_free(window);
}

// Runs the panels once: they act on the input, and say what to draw.
static void lay_out(Window *window) {
    desk_lay_out(&window->desk, display_size(&window->display), window->triangles);
}

Window *window_open(const WindowOptions *options, GPtrArray *documents, unsigned first, Error *error) {
    Window *window = g_new0(Window, 1);
    if (!start(window, options, error)) {
        g_ptr_array_unref(documents);
        stop(window);
        return NULL;
    }
    window->log = options->log;
    session_init(&window->session, documents, first);
    desk_init(&window->desk, &window->session);
    window->desk.presenting = options->presenting;
    if (options->has_theme)
        window->desk.theme[false] = window->desk.theme[true] = options->theme;
    return window;
}

void window_close(Window *window) {
    SDL_HideWindow(window->display.window);
    desk_destroy(&window->desk);
    session_destroy(&window->session);
    stop(window);
}

static void take_drop(Window *window, char *path) {
    if (session_open(&window->session, path))
        window->desk.dialog = DIALOG_NONE;
    SDL_free(path);
}

// ImGui's own key repeat goes by frames, which come here only with input, so it gets the system's as presses.
static void pass_to_widgets(Window *window, const SDL_Event *event) {
    double density = display_size(&window->display).density;
    if (event->type == SDL_KEYDOWN && event->key.repeat) {
        gui_take_event(&(SDL_Event){.key = {.type = SDL_KEYUP, .keysym = event->key.keysym}}, density);
        lay_out(window);
    }
    gui_take_event(event, density);
}

// True for input that the panels must see before any more comes.
static bool take_event(Window *window, const SDL_Event *event) {
    if (!window->ignores_pointer)
        pass_to_widgets(window, event);
    if (event->type == SDL_MOUSEBUTTONDOWN || (event->type == SDL_KEYDOWN && !event->key.repeat))
        document_end_gesture(window->session.document);
    switch (event->type) {
    case SDL_KEYDOWN: keys_press(&window->desk, event); return true;
    case SDL_KEYUP:
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: return true;
    case SDL_DROPFILE: take_drop(window, event->drop.file); return true;
    case SDL_DROPTEXT: SDL_free(event->drop.file); return false;
    case SDL_QUIT: window->interrupted = true; return true;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_CLOSE) {
            SDL_FlushEvent(SDL_QUIT); // which follows, and otherwise stands for a signal
            desk_ask_to_quit(&window->desk);
        }
        return false;
    default:
        if (event->type == window->wake_event)
            window->wake_is_queued = false;
        return false;
    }
}

static void take_events(Window *window, double wait) {
    SDL_Event event;
    bool more = isfinite(wait) ? SDL_WaitEventTimeout(&event, (int)ceil(1000 * wait)) : SDL_WaitEvent(&event);
    window->woke_at = clock_seconds();
    while (more && !take_event(window, &event))
        more = SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) > 0;
}

static void follow_desk(Window *window) {
    SDL_Window *frame = window->display.window;
    if (window->full_screen != window->desk.presenting) {
        window->full_screen = window->desk.presenting;
        display_fill_screen(&window->display, window->full_screen);
    }
    const Document *document = window->session.document;
    g_autofree char *title = g_strconcat(document->name, document->modified ? " *" : "", " – qfringe", NULL);
    if (g_strcmp0(title, window->title) != 0) {
        SDL_SetWindowTitle(frame, title);
        g_free(window->title);
        window->title = g_steal_pointer(&title);
    }
}

static void draw(Window *window) {
    const Ui *ui = &window->desk.ui;
    triangles_begin(window->triangles, (int)ui->screen.width, (int)ui->screen.height, ui->colour->stage);
    gui_render(window->triangles);
}

// For how many seconds more the next frame should be put off; 0 to let queued input in; negative to draw now.
static double reason_to_wait(const Window *window) {
    const Maps *maps = &window->session.maps;
    double now = clock_seconds(), grace = window->changed_at + PICTURE_GRACE_SECONDS - now;
    if (grace > 0 && maps->slot[SLOT_MAIN].now.version == window->drawn_version && !maps_have_answered(maps))
        return grace;
    bool input_is_queued =
        SDL_HasEvents(SDL_KEYDOWN, SDL_TEXTINPUT) || SDL_HasEvents(SDL_MOUSEBUTTONDOWN, SDL_MOUSEBUTTONUP);
    return input_is_queued && now < window->drawn_at + LONGEST_UNDRAWN_SECONDS ? 0 : -1;
}

static double update(Window *window) {
    if (session_is_behind(&window->session) && window->changed_at == 0)
        window->changed_at = clock_seconds();
    return session_update(&window->session);
}

bool window_step(Window *window, double longest) {
    Session *session = &window->session;
    take_events(window, fmin(window->wait, longest));
    if (session_is_behind(session))
        update(window); // after a key, since the panels draw what the maps were last asked for
    lay_out(window);
    double wait = update(window);
    // ImGui needs two more passes to settle after a click: to open a menu, or to give a field the keyboard.
    lay_out(window);
    lay_out(window);
    follow_desk(window);
    if ((window->wait = reason_to_wait(window)) >= 0)
        return false;

    draw(window);
    SDL_GL_SwapWindow(window->display.window);
    window->drawn_at = clock_seconds();
    window->changed_at = 0;
    window->drawn_version = session->maps.slot[SLOT_MAIN].now.version;
    window->wait = session_is_behind(session) ? 0 : fmin(wait, window->desk.ui.wait);
    if (window->log)
        log_frame(window->log, &window->desk);
    return true;
}

// A signal leaves nobody to ask, so unsaved changes go to the user's cache.
static bool report_interruption(Session *session, Error *error) {
    Document *unsaved = session_unsaved(session);
    if (!unsaved)
        return error_set(error, STATUS_INTERRUPTED, "interrupted");
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "qfringe", NULL);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F-%H%M%S");
    g_mkdir_with_parents(folder, 0700);
    for (unsigned number = 1; unsaved; unsaved = session_unsaved(session), number++) {
        g_autofree char *stem = document_stem(unsaved);
        g_autofree char *path = g_strdup_printf("%s/%s-%s-%u.json", folder, stem, time, number);
        if (!document_save(unsaved, path, error))
            return error_prefix(error, "interrupted, and the unsaved changes are lost");
    }
    return error_set(error, STATUS_INTERRUPTED, "interrupted; the unsaved changes are in %s", folder);
}

bool window_run(Window *window, Error *error) {
    while (!window->desk.quits && !window->interrupted)
        window_step(window, INFINITY);
    return !window->interrupted || report_interruption(&window->session, error);
}

bool window_screenshot(Window *window, const char *path, Error *error) {
    Session *session = &window->session;
    window->ignores_pointer = true; // it may happen to lie on the map
    while (!window_step(window, INFINITY) || window->wait == 0 || !desk_is_settled(&window->desk))
        if (window->interrupted || window->desk.quits)
            return error_set(error, STATUS_INTERRUPTED, "interrupted");
    if (maps_problem(&session->maps)) {
        *error = *maps_problem(&session->maps);
        return false;
    }
    Rect screen = window->desk.ui.screen;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)screen.width, (int)screen.height);
    bool saved = cairo_image_surface_get_data(image) || error_set(error, STATUS_FAILED, "out of memory");
    if (saved) {
        draw(window);
        display_read(cairo_image_surface_get_data(image), (int)screen.width, (int)screen.height);
        cairo_surface_mark_dirty(image);
        saved = png_file_write(image, path, 96 * window->desk.ui.scale, session_scene(session), NULL, error);
    }
    cairo_surface_destroy(image);
    return saved;
}
