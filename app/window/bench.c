// The window's sections of `qfringe bench`: the real window, moved by scripted input.
#include <GL/glew.h>
#include <SDL.h>
#include <math.h>
#include <unistd.h>

#include "app/bench/bench.h"
#include "app/running.h"
#include "app/window/state/files.h"
#include "app/window/window.h"
#include "kernels/clock.h"
#include "sim/assets.h"

static const char *const SLIDER = "delta";
// Moves that wait for the whole map stop after this long, on a slow device.
static const double COMPLETE_SECONDS = 12;

typedef struct {
    const char *asset;
    const char *edit[4];
} Subject;

#define FRINGES "scenes/01-fringes.json"
static const Subject FULL = {FRINGES, {NULL}}, WIDE = {"assets/bench/wide.json", {NULL}};
static const Subject ENDLESS = {FRINGES, {"solver.trajectories=1000000000"}};
static const Subject PROBED = {FRINGES, {"view.probe=[1, 4]"}};
static const Subject SMALL = {
    FRINGES, {"sweep.x.points=64", "sweep.y.points=48", "solver.trajectories=8", "view.probe=[1, 4]"}};

static Document *open_subject(const Subject *subject, Error *error) {
    Edits edits = {.text = subject->edit};
    while (edits.count < COUNT_OF(subject->edit) && subject->edit[edits.count])
        edits.count++;
    const Asset *asset = asset_find(subject->asset);
    return document_of_text("bench", asset->data, asset->size, edits, error);
}

// The subjects end with NULL, and are the window's pages.
static bool in_window(const Bench *bench, bool large, const Subject *const *subjects,
                      bool (*measure)(const Bench *, Window *, Error *), Error *error) {
    WindowOptions options = {
        .display = {large ? 1920 : SMALLEST_WIDTH, large ? 1080 : SMALLEST_HEIGHT, .may_be_unseen = true}};
    if (!runner_options_read(bench->arguments, &options.runner, error))
        return false;
    g_autoptr(GPtrArray) documents = documents_new();
    for (; *subjects; subjects++) {
        Document *document = open_subject(*subjects, error);
        if (!document)
            return false;
        g_ptr_array_add(documents, document);
    }
    Window *window = window_open(&options, g_steal_pointer(&documents), 0, error);
    if (!window && arguments_operands(bench->arguments).count == 0) { // a cluster's node may have no OpenGL
        report_table(bench->report, "Window: not measured", (const char *const[]){"reason", NULL});
        report_text(bench->report, error->message);
        return true;
    }
    if (!window)
        return false;
    bool measured = measure(bench, window, error);
    window_close(window);
    return measured;
}

// Steps until a frame that shows the goal has left the GPU. Raises *longest to the longest time without
// input.
static bool step_until(Window *window, bool (*goal)(const Maps *), double *longest, Error *error) {
    const Maps *maps = &window->session.maps;
    for (bool first = true;; first = false) { // the session may have changed with no event
        bool drew = window_step(window, first ? 0 : 1);
        if (drew)
            glFinish();
        *longest = fmax(*longest, clock_seconds() - window->woke_at);
        if (window->interrupted || window->desk.quits)
            return error_set(error, STATUS_INTERRUPTED, "interrupted");
        if (maps_problem(maps))
            return *error = *maps_problem(maps), false;
        if (drew && !SDL_HasEvents(SDL_MOUSEMOTION, SDL_MOUSEBUTTONUP) &&
            !session_is_behind(&window->session) && goal(maps))
            return true;
    }
}

// Goes to and fro over the lower half of the slider.
static void send_to_slider(const Window *window, uint32_t type, int move) {
    const Rect *track = ui_find_mark(&window->desk.ui, SLIDER);
    double density = display_size(&window->display).density;
    int x = (int)((track->x + track->width * (0.075 + 0.0225 * abs(move % 40 - 20))) / density);
    int y = (int)(middle_of(*track).y / density);
    SDL_Event event = {.motion = {.type = type, .x = x, .y = y}};
    if (type != SDL_MOUSEMOTION)
        event.button = (SDL_MouseButtonEvent){
            .type = type, .button = SDL_BUTTON_LEFT, .state = type == SDL_MOUSEBUTTONDOWN, .x = x, .y = y};
    SDL_PushEvent(&event);
}

static bool press(Window *window, uint32_t type, Error *error) {
    double ignored = 0;
    if (!step_until(window, maps_have_answered, &ignored, error))
        return false;
    send_to_slider(window, type, 0);
    return step_until(window, maps_have_answered, &ignored, error);
}

static bool move_slider(Window *window, int move, bool (*goal)(const Maps *), double *longest, Error *error) {
    double before = session_scene(&window->session)->plan->parameter[PARAMETER_DELTA];
    send_to_slider(window, SDL_MOUSEMOTION, move);
    return step_until(window, goal, longest, error) &&
           (session_scene(&window->session)->plan->parameter[PARAMETER_DELTA] != before ||
            error_set(error, STATUS_FAILED, "the scripted pointer lost the slider; leave the mouse alone"));
}

static bool time_moves(const Bench *bench, Window *window, const char *scene, bool complete, Error *error) {
    enum { MOVES = 200, QUICK_MOVES = 3 };
    double milliseconds[MOVES], longest = 0, start = clock_seconds();
    size_t moves = 0;
    if (!press(window, SDL_MOUSEBUTTONDOWN, error))
        return false;
    while (moves < (bench->quick ? QUICK_MOVES : MOVES) &&
           !(complete && moves && clock_seconds() > start + COMPLETE_SECONDS)) {
        double moved_at = clock_seconds();
        if (!move_slider(window, (int)moves + 1, complete ? maps_are_complete : maps_have_answered, &longest,
                         error))
            return false;
        milliseconds[moves++] = 1000 * (clock_seconds() - moved_at);
    }
    const MapTexture *texture = &window->session.maps.slot[SLOT_MAIN].now.texture;
    g_autofree char *points = g_strdup_printf("%ux%u", texture->width, texture->height);
    report_text(bench->report, scene);
    report_text(bench->report, points);
    report_text(bench->report, complete ? "complete" : "first picture");
    report_number(bench->report, (double)moves);
    report_number(bench->report, percentile(milliseconds, moves, 0.5));
    report_number(bench->report, percentile(milliseconds, moves, 0.95));
    report_number(bench->report, 1000 * longest);
    return press(window, SDL_MOUSEBUTTONUP, error);
}

// `numbers` has room for three maps, and the texture's values are left in the first.
static bool compare_texture(const Session *session, size_t count, double *numbers, Error *error) {
    const Snapshot *live = session->maps.live.snapshot, *reference = session->maps.reference.snapshot;
    const MapTexture *texture = &session->maps.slot[SLOT_MAIN].now.texture;
    double *shown = numbers, *solved = shown + count, *subtracted = solved + count;
    if (!snapshot_read(live, live->raw.values, count, 1, solved, error) ||
        (reference && !snapshot_read(reference, reference->raw.values, count, 1, subtracted, error)))
        return false;
    map_texture_read(session->painter, texture, 0, 0, texture->width, texture->height, shown);
    for (size_t i = 0; i < count; i++) {
        double wanted = solved[i] - (reference ? subtracted[i] : 0);
        if (!(shown[i] == wanted))
            return error_set(error, STATUS_FAILED,
                             "the texture holds %.17g at point %zu, and the solver %.17g", shown[i], i,
                             wanted);
    }
    return true;
}

// The checksum lets runs with different numbers of ranks be compared.
static bool check_texture(const Bench *bench, Window *window, const char *scene, Error *error) {
    double ignored = 0;
    if (!step_until(window, maps_are_complete, &ignored, error))
        return false;
    const Session *session = &window->session;
    const MapTexture *texture = &session->maps.slot[SLOT_MAIN].now.texture;
    size_t count = (size_t)texture->width * texture->height;
    double *numbers = g_new0(double, 3 * count);
    bool equal = compare_texture(session, count, numbers, error);
    g_autofree char *checksum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)numbers, count * sizeof *numbers);
    g_free(numbers);
    if (!equal)
        return false;
    checksum[16] = '\0';
    report_text(bench->report, scene);
    report_text(bench->report, runner_worker(session->sources.runner, 0)->device.name);
    report_number(bench->report, runner_worker_count(session->sources.runner));
    report_text(bench->report, texture->by_interop ? "interop" : "upload");
    report_number(bench->report, (double)count);
    report_text(bench->report, checksum);
    return true;
}

static bool measure_window(const Bench *bench, Window *window, Error *error) {
    Session *session = &window->session;
    report_table(bench->report, "Window: the texture read back equals the solver's values",
                 (const char *const[]){"scene", "device", "workers", "path", "points", "checksum", NULL});
    if (!check_texture(bench, window, "fringes", error))
        return false;
    session_show(session, QUANTITY_JUMPS_MINUS_MASTER);
    if (!check_texture(bench, window, "jumps - master", error))
        return false;
    session_turn_page(session, 1);
    if (!check_texture(bench, window, "wide", error))
        return false;
    g_autofree char *title = g_strdup_printf(
        "Window at %.0fx%.0f, drawn by %s: from a slider's move to the screen", window->desk.ui.screen.width,
        window->desk.ui.screen.height, glGetString(GL_RENDERER));
    report_table(bench->report, title,
                 (const char *const[]){"scene", "points", "until", "moves", "median ms", "95% ms",
                                       "longest step ms", NULL});
    if (!time_moves(bench, window, "wide", true, error) || !time_moves(bench, window, "wide", false, error))
        return false;
    session_turn_page(session, 1);
    if (!time_moves(bench, window, "endless", false, error))
        return false;
    session_turn_page(session, 1);
    return time_moves(bench, window, "probed", false, error);
}

static bool bench_window(const Bench *bench, Error *error) {
    const Subject *const subjects[] = {bench->quick ? &SMALL : &FULL, &WIDE, &ENDLESS, &PROBED, NULL};
    return in_window(bench, !bench->quick, subjects, measure_window, error);
}

static double resident_megabytes(void) {
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) || !strchr(pages, ' '))
        return NAN;
    return g_ascii_strtod(strchr(pages, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static bool measure_memory(const Bench *bench, Window *window, Error *error) {
    enum { ROWS = 5 };
    int changes = bench->quick ? 10 : 10000;
    report_table(bench->report, "Window: memory while a slider moves, with a probe pinned",
                 (const char *const[]){"changes", "resident MB", NULL});
    double ignored = 0;
    if (!press(window, SDL_MOUSEBUTTONDOWN, error))
        return false;
    for (int change = 1; change <= changes; change++) {
        document_end_gesture(window->session.document); // so that each is a step to undo
        if (!move_slider(window, change, maps_have_answered, &ignored, error))
            return false;
        if (change % (changes / ROWS) == 0) {
            report_number(bench->report, change);
            report_number(bench->report, resident_megabytes());
        }
    }
    return true;
}

static bool bench_memory(const Bench *bench, Error *error) {
    return in_window(bench, false, (const Subject *const[]){&SMALL, NULL}, measure_memory, error);
}

const BenchSection window_section = {"window", bench_window};
const BenchSection memory_section = {"memory", bench_memory};
