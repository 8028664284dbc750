// The pictures of the probe's motion, for the window and for movies alike.
#pragma once

#include "render/controls/motion.h"
#include "render/figure/plot.h"

// For theme_series. Single trajectories count on from theirs.
enum { MEAN_COLOUR = 0, SINGLE_COLOUR = 1, SECOND_PROBE_COLOUR = 3, MASTER_COLOUR = 6, GREY_COLOUR = 7 };

// A model's colours belong to its levels, so its trajectories do without.
static inline int single_colour(const Motion *motion, int index) {
    return motion->level_count ? GREY_COLOUR : SINGLE_COLOUR + index;
}

static inline int mean_colour(const Motion *motion) {
    return motion->level_count ? MASTER_COLOUR : MEAN_COLOUR;
}

typedef struct {
    cairo_t *cr;
    Rect place;
    Style style;
    bool with_legend;
} PlotPaper;

// These draw what stands still. Of the plot that they return, only the area and the ranges may be used.
Plot draw_motion_levels(PlotPaper paper, const Motion *motion);
Plot draw_motion_history(PlotPaper paper, const Motion *motion);
Plot draw_motion_populations(PlotPaper paper, const Motion *motion);
// The master equation at two probes.
Plot draw_two_histories(PlotPaper paper, const Motion *motion, const Motion *second);

// Where the levels are at a moment. A qubit's discs have their populations as areas, up to a size of 1.
typedef struct {
    double x;
    int count;
    double energy[MAX_LEVELS], size[MAX_LEVELS];
} LevelMarks;

LevelMarks level_marks(const Motion *motion, double moment);
