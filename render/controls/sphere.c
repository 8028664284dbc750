#include "render/controls/sphere.h"

#include <math.h>

enum { CIRCLE_STEPS = 128 };

// Returns the depth, which is positive on the near side.
static double project(const SpherePen *pen, BlochVector v, double at[2]) {
    double near = v.x * cos(pen->turn) - v.y * sin(pen->turn);
    at[0] = pen->centre[0] + pen->radius * (v.x * sin(pen->turn) + v.y * cos(pen->turn));
    at[1] = pen->centre[1] - pen->radius * (v.z * cos(pen->tilt) - near * sin(pen->tilt));
    return near * cos(pen->tilt) + v.z * sin(pen->tilt);
}

// What lies behind the centre is fainter.
static void draw_piece(const SpherePen *pen, BlochVector from, BlochVector to, int colour, double opacity,
                       double width) {
    double start[2], end[2];
    const double depth = project(pen, from, start);
    project(pen, to, end);
    pen->line(pen->context, start, end, colour, depth < 0 ? 0.4 * opacity : opacity, width);
}

static BlochVector on_great_circle(int normal, int step) {
    double c = cos(TWO_PI * step / CIRCLE_STEPS), s = sin(TWO_PI * step / CIRCLE_STEPS);
    return normal == 0   ? (BlochVector){0, c, s}
           : normal == 1 ? (BlochVector){c, 0, s}
                         : (BlochVector){c, s, 0};
}

void sphere_draw_globe(const SpherePen *pen) {
    static const struct {
        const char *name;
        BlochVector at;
    } poles[] = {{"|0⟩", {0, 0, 1}}, {"|1⟩", {0, 0, -1}}, {"x", {1, 0, 0}}, {"y", {0, 1, 0}}};
    for (int normal = 0; normal < 3; normal++)
        for (int step = 0; step < CIRCLE_STEPS; step++)
            draw_piece(pen, on_great_circle(normal, step), on_great_circle(normal, step + 1), GREY_COLOUR,
                       normal == 2 ? 0.9 : 0.55, 1);
    const double beyond = 1 + pen->label_gap / pen->radius;
    for (size_t i = 0; i < COUNT_OF(poles); i++) {
        BlochVector pole = poles[i].at;
        double at[2];
        draw_piece(pen, pole, (BlochVector){0, 0, 0}, GREY_COLOUR, 0.9, 1);
        project(pen, (BlochVector){beyond * pole.x, beyond * pole.y, beyond * pole.z}, at);
        pen->label(pen->context, at, poles[i].name);
    }
}

static void draw_state(const SpherePen *pen, BlochVector state, int colour) {
    double tip[2];
    project(pen, state, tip);
    pen->line(pen->context, pen->centre, tip, colour, 1, 2);
    pen->dot(pen->context, tip, colour, 4);
}

// The trail goes through the trace's own samples, which follow the precession.
void sphere_draw_master(const SpherePen *pen, const Motion *motion, double moment, int colour) {
    const double steps = motion->master.samples - 1, length = motion_trail_samples(motion);
    const BlochVector now = motion_state(motion, &motion->master, pen->turning, moment);
    BlochVector later = now;
    for (uint32_t ago = 0; ago < length && ago <= moment * steps; ago++) {
        BlochVector earlier =
            motion_state(motion, &motion->master, pen->turning, (floor(moment * steps) - ago) / steps);
        draw_piece(pen, earlier, later, colour, 0.7 * (1 - ago / length), 1.1);
        later = earlier;
    }
    draw_state(pen, now, colour);
}

void sphere_draw_trajectory(const SpherePen *pen, const Motion *motion, double moment) {
    if (motion_has_trajectories(motion))
        draw_state(pen, motion_state(motion, &motion->single[0], pen->turning, moment), SINGLE_COLOUR);
}
