// The Bloch sphere at the probe, which the pointer can turn.
#include <math.h>

#include "app/window/panels/chart.h"

enum { CIRCLE_STEPS = 64, TRAIL_STEPS = 96 };
static const double TRAIL_PERIODS = 1;

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Ui *ui;
    ScreenPoint centre;
    double radius, turn, tilt;
} Camera;

// `depth` is positive on the near side.
static ScreenPoint project(const Camera *camera, Vector v, double *depth) {
    double near = v.x * cos(camera->turn) - v.y * sin(camera->turn);
    double right = v.x * sin(camera->turn) + v.y * cos(camera->turn);
    double up = v.z * cos(camera->tilt) - near * sin(camera->tilt);
    *depth = near * cos(camera->tilt) + v.z * sin(camera->tilt);
    return (ScreenPoint){camera->centre.x + camera->radius * right, camera->centre.y - camera->radius * up};
}

static ScreenPoint place_of(const Camera *camera, Vector v) {
    double depth;
    return project(camera, v, &depth);
}

// What lies behind the centre is fainter.
static void draw_piece(const Camera *camera, Vector from, Vector to, Rgba colour, double thickness) {
    double depth;
    ScreenPoint start = project(camera, from, &depth);
    ui_segment(start, place_of(camera, to), faded(colour, depth < 0 ? 0.4 : 1),
               thickness * camera->ui->scale);
}

static Vector on_great_circle(int normal, int step) {
    double c = cos(TWO_PI * step / CIRCLE_STEPS), s = sin(TWO_PI * step / CIRCLE_STEPS);
    return normal == 0 ? (Vector){0, c, s} : normal == 1 ? (Vector){c, 0, s} : (Vector){c, s, 0};
}

static void draw_globe(const Camera *camera) {
    static const struct {
        const char *name;
        Vector at;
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
        Vector at = poles[i].at;
        draw_piece(camera, at, (Vector){0, 0, 0}, ui->colour->faint, 1);
        ScreenPoint label = place_of(camera, (Vector){beyond * at.x, beyond * at.y, beyond * at.z});
        ui_text(ui, FONT_SMALL, (Rect){label.x - half, label.y - half, 2 * half, 2 * half}, ALIGN_CENTRE,
                ui->colour->muted, poles[i].name);
    }
}

static Vector state_at(const Trace *trace, double moment) {
    return (Vector){trace_value(trace, "sx", moment), trace_value(trace, "sy", moment),
                    trace_value(trace, "sz", moment)};
}

static void draw_state(const Camera *camera, const Trace *trace, double moment, double trail, Rgba colour) {
    Ui *ui = camera->ui;
    double start = fmax(moment - trail, 0), step = (moment - start) / TRAIL_STEPS;
    for (int i = 0; i < TRAIL_STEPS && step > 0; i++)
        draw_piece(camera, state_at(trace, start + i * step), state_at(trace, start + (i + 1) * step),
                   faded(colour, 0.8 * (i + 1) / TRAIL_STEPS), 1.3);
    ScreenPoint tip = place_of(camera, state_at(trace, moment));
    ui_segment(camera->centre, tip, colour, 2 * ui->scale);
    gui_disc(tip, 4 * ui->scale, colour);
}

void bloch_panel(Desk *desk, const Motion *motion, Rect place) {
    Ui *ui = &desk->ui;
    Sphere *sphere = &desk->sphere;
    caption(ui, &place, "Bloch sphere", NULL, 0);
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
    double duration = motion_duration(motion), moment = desk->session->playback.moment;
    double trail = duration > 0 ? TRAIL_PERIODS * motion_period(motion) / duration : 0;
    if (motion_has_trajectories(motion))
        draw_state(&camera, &motion->single[0], moment, 0, series_colour(ui, SINGLE_COLOUR));
    draw_state(&camera, &motion->master, moment, trail, series_colour(ui, MASTER_COLOUR));
}
