// The Bloch sphere, as strokes for whoever can draw them: the window or a movie.
#pragma once

#include "render/controls/motion_plots.h"

// Radians.
#define USUAL_TURN (-0.45)
#define USUAL_TILT 0.3

// Colours are those of theme_series. Widths and sizes are in the pen's own unit, a thin line.
typedef struct {
    void (*line)(void *context, const double from[2], const double to[2], int colour, double opacity,
                 double width);
    void (*dot)(void *context, const double at[2], int colour, double radius);
    void (*label)(void *context, const double at[2], const char *text);
    void *context;
    double centre[2], radius, label_gap;
    double turn, tilt;
    bool turning; // in the frame that turns with the drive
} SpherePen;

// The great circles and the axes, with no outline.
void sphere_draw_globe(const SpherePen *pen);
// The master equation's state, with its trail.
void sphere_draw_master(const SpherePen *pen, const Motion *motion, double moment, int colour);
// The first trajectory's, if there is one.
void sphere_draw_trajectory(const SpherePen *pen, const Motion *motion, double moment);
