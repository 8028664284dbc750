// The Bloch sphere at the probe, which the pointer can turn.
#include <math.h>

#include "app/window/panels/chart.h"
#include "render/controls/sphere.h"

typedef struct {
    Ui *ui;
    double unit; // a thin line's width, which grows with a large sphere
} Brush;

static void brush_line(void *context, const double from[2], const double to[2], int colour, double opacity,
                       double width) {
    const Brush *brush = context;
    ui_segment((ScreenPoint){from[0], from[1]}, (ScreenPoint){to[0], to[1]},
               faded(series_colour(brush->ui, colour), opacity), width * brush->unit);
}

static void brush_dot(void *context, const double at[2], int colour, double radius) {
    const Brush *brush = context;
    gui_disc((ScreenPoint){at[0], at[1]}, radius * brush->unit, series_colour(brush->ui, colour));
}

static void brush_label(void *context, const double at[2], const char *text) {
    const Brush *brush = context;
    Ui *ui = brush->ui;
    const double half = px(ui, 16);
    ui_text(ui, brush->unit > ui->scale ? FONT_TITLE : FONT_SMALL,
            (Rect){at[0] - half, at[1] - half, 2 * half, 2 * half}, ALIGN_CENTRE, ui->colour->muted, text);
}

// The second probe is shown at the same time, or at its end.
static void draw_sphere(Desk *desk, const Motion *motion, ScreenPoint centre, double radius) {
    Ui *ui = &desk->ui;
    const Sphere *sphere = &desk->sphere;
    const Motion *second = probe_motion(&desk->session->second_probe.probe);
    const double moment = desk->session->playback.moment;
    Brush brush = {ui, fmax(ui->scale, radius / 130)};
    const SpherePen pen = {brush_line,
                           brush_dot,
                           brush_label,
                           &brush,
                           {centre.x, centre.y},
                           radius,
                           fmax(px(ui, 11), 0.07 * radius),
                           sphere->turn,
                           sphere->tilt,
                           sphere->turning};
    gui_disc(centre, radius, faded(ui->colour->accent, 0.07));
    gui_ring(centre, radius, ui->colour->faint, brush.unit);
    sphere_draw_globe(&pen);
    if (second && second->level_count == 0)
        sphere_draw_master(&pen, second, fmin(moment * motion_duration(motion) / motion_duration(second), 1),
                           SECOND_PROBE_COLOUR);
    else
        sphere_draw_trajectory(&pen, motion, moment);
    sphere_draw_master(&pen, motion, moment, MASTER_COLOUR);
}

static void frame_switch(Ui *ui, Sphere *sphere, Rect row) {
    const char *label = sphere->turning ? "Rotating frame" : "Lab frame";
    Rect place = cut_right(&row, fmin(ui_text_width(ui, FONT_SMALL, label) + px(ui, 12), row.width));
    if (toggle_chip(ui, "rotating frame", place, label, sphere->turning,
                    "Switch between the laboratory frame and the frame that rotates with the drive"))
        sphere->turning = !sphere->turning;
    if (row.width > ui_text_width(ui, FONT_SMALL, "Bloch sphere") + px(ui, 12))
        caption(ui, &row, "Bloch sphere", NULL, 0);
}

void bloch_panel(Desk *desk, const Motion *motion, Rect place) {
    offer_pane(desk, PANE_SPHERE, place);
    Ui *ui = &desk->ui;
    Sphere *sphere = &desk->sphere;
    frame_switch(ui, sphere, cut_top(&place, px(ui, 20)));
    const double half = fmin(place.width, place.height) / 2, radius = half - fmax(px(ui, 18), 0.1 * half);
    if (radius < 1)
        return;
    Touch touch =
        ui_target(ui, "sphere", place,
                  "Drag to turn it. One trajectory stays on the surface, and the master equation's state, "
                  "the mean of many, sinks inside");
    ScreenPoint pointer = gui_pointer();
    if ((touch.held || touch.released) && !touch.pressed) {
        sphere->turn += (pointer.x - sphere->last.x) / radius;
        sphere->tilt += (pointer.y - sphere->last.y) / radius;
        sphere->tilt = CLAMP(sphere->tilt, -PI / 2, PI / 2);
    }
    sphere->last = pointer;
    draw_sphere(desk, motion, middle_of(place), radius);
}
