// Movies of what the window plays: the probe's motion, and a slider that goes to and fro. A path is that of
// an .mp4 or a .gif, or such as frame%03d.png.
#pragma once

#include <cairo.h>

#include "render/controls/knob.h"
#include "sim/job/compute.h"

typedef struct {
    const Scene *point; // with no axes
    uint32_t frames;    // or 0, for the window's pace
    bool turning;       // the sphere is in the frame that turns with the drive
} MotionMovie;

bool motion_movie_write(MotionMovie movie, const char *path, const Cancel *cancel, Error *error);
// Its middle frame, with so many pixels along the longer side. NULL on failure.
cairo_surface_t *motion_movie_image(MotionMovie movie, double side, const Cancel *cancel, Error *error);

typedef struct {
    Knob knob;
    uint32_t frames;  // there and back, or 0 for the usual number
    uint32_t z_frame; // of a stack, unless the slider is its own
    Runner *runner;
    // Gives the scene, the priority and the Cancel, and hears of the whole movie's progress.
    ComputeRequest request;
} SliderMovie;

bool slider_movie_write(const SliderMovie *movie, const char *path, Error *error);
