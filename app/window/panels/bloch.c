// The Bloch sphere at the probe, which the pointer can turn.
#include <math.h>

#include "app/window/panels/chart.h"

enum { CIRCLE_STEPS = 64 };

typedef struct {
    Ui *ui;
    ScreenPoint centre;
    double radius, turn, tilt;
} Camera;

// `depth` is positive on the near side.
static ScreenPoint project(const Camera *camera, BlochVector v, double *depth) {
    double near = v.x * cos(camera->turn) - v.y * sin(camera->turn);
    double right = v.x * sin(camera->turn) + v.y * cos(camera->turn);
    double up = v.z * cos(camera->tilt) - near * sin(camera->tilt);
    *depth = near * cos(camera->tilt) + v.z * sin(camera->tilt);
    return (ScreenPoint){camera->centre.x + camera->radius * right, camera->centre.y - camera->radius * up};
}

static ScreenPoint place_of(const Camera *camera, BlochVector v) {
    double depth;
    return project(camera, v, &depth);
}

// What lies behind the centre is fainter.
static void draw_piece(const Camera *camera, BlochVector from, BlochVector to, Rgba colour,
                       double thickness) {
    double depth;
    ScreenPoint start = project(camera, from, &depth);
    ui_segment(start, place_of(camera, to), faded(colour, depth < 0 ? 0.4 : 1),
               thickness * camera->ui->scale);
}

static BlochVector on_great_circle(int normal, int step) {
    double c = cos(TWO_PI * step / CIRCLE_STEPS), s = sin(TWO_PI * step / CIRCLE_STEPS);
    return normal == 0   ? (BlochVector){0, c, s}
           : normal == 1 ? (BlochVector){c, 0, s}
                         : (BlochVector){c, s, 0};
}

static void draw_globe(const Camera *camera) {
    static const struct {
        const char *name;
        BlochVector at;
    } poles[] = {{"|0⟩", {0, 0, 1}}, {"|1⟩", {0, 0, -1}}, {"x", {1, 0, 0}}, {"y", {0, 1, 0}}};
    Ui *ui = camera->ui;
    gui_disc(camera->centre, camera->radius, faded(ui->colour->accent, 0.07));
    gui_ring(camera->centre, camera->radius, ui->colour->faint, ui->scale);
    for (int normal = 0; normal < 3; normal++)
        for (int step = 0; step < CIRCLE_STEPS; step++)
            draw_piece(camera, on_great_circle(normal, step), on_great_circle(normal, step + 1),
                       faded(ui->colour->faint, normal == 2 ? 1 : 0.6), 1);
    double beyond = 1 + px(ui, 11) / camera->radius, half = px(ui, 16);
    for (size_t i = 0; i < COUNT_OF(poles); i++) {
        BlochVector at = poles[i].at;
        draw_piece(camera, at, (BlochVector){0, 0, 0}, ui->colour->faint, 1);
        ScreenPoint label = place_of(camera, (BlochVector){beyond * at.x, beyond * at.y, beyond * at.z});
        ui_text(ui, FONT_SMALL, (Rect){label.x - half, label.y - half, 2 * half, 2 * half}, ALIGN_CENTRE,
                ui->colour->muted, poles[i].name);
    }
}

// Through the trace's own samples, which follow the precession.
static void draw_trail(const Camera *camera, const Motion *motion, bool turning, double moment, Rgba colour) {
    const double steps = motion->master.samples - 1, length = motion_trail_samples(motion);
    BlochVector later = motion_state(motion, &motion->master, turning, moment);
    for (uint32_t ago = 0; ago < length && ago <= moment * steps; ago++) {
        BlochVector earlier =
            motion_state(motion, &motion->master, turning, (floor(moment * steps) - ago) / steps);
        draw_piece(camera, earlier, later, faded(colour, 0.7 * (1 - ago / length)), 1.1);
        later = earlier;
    }
}

static void draw_state(const Camera *camera, BlochVector state, Rgba colour) {
    ScreenPoint tip = place_of(camera, state);
    ui_segment(camera->centre, tip, colour, 2 * camera->ui->scale);
    gui_disc(tip, 4 * camera->ui->scale, colour);
}

static void frame_switch(Ui *ui, Sphere *sphere, Rect row) {
    const char *label = sphere->turning ? "Rotating frame" : "Lab frame";
    Rect place = cut_right(&row, fmin(ui_text_width(ui, FONT_SMALL, label) + px(ui, 12), row.width));
    if (toggle_chip(ui, "rotating frame", place, label, sphere->turning,
                    "Change between the laboratory's frame and the one that turns with the drive"))
        sphere->turning = !sphere->turning;
    if (row.width > ui_text_width(ui, FONT_SMALL, "Bloch sphere") + px(ui, 12))
        caption(ui, &row, "Bloch sphere", NULL, 0);
}

void bloch_panel(Desk *desk, const Motion *motion, Rect place) {
    Ui *ui = &desk->ui;
    Sphere *sphere = &desk->sphere;
    frame_switch(ui, sphere, cut_top(&place, px(ui, 20)));
    Camera camera = {ui, middle_of(place), fmin(place.width, place.height) / 2 - px(ui, 18), sphere->turn,
                     sphere->tilt};
    if (camera.radius < 1)
        return;
    Touch touch =
        ui_target(ui, "sphere", place,
                  "Drag to turn it. One trajectory stays on the surface, and the master equation's state, "
                  "the mean of many, sinks inside");
    ScreenPoint pointer = gui_pointer();
    if ((touch.held || touch.released) && !touch.pressed) {
        sphere->turn += (pointer.x - sphere->last.x) / camera.radius;
        sphere->tilt += (pointer.y - sphere->last.y) / camera.radius;
        sphere->tilt = CLAMP(sphere->tilt, -PI / 2, PI / 2);
    }
    sphere->last = pointer;
    draw_globe(&camera);
    double moment = desk->session->playback.moment;
    Rgba ink = series_colour(ui, MASTER_COLOUR);
    draw_trail(&camera, motion, sphere->turning, moment, ink);
    if (motion_has_trajectories(motion))
        draw_state(&camera, motion_state(motion, &motion->single[0], sphere->turning, moment),
                   series_colour(ui, SINGLE_COLOUR));
    draw_state(&camera, motion_state(motion, &motion->master, sphere->turning, moment), ink);
}
