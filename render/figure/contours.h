// The guides of a scene whose ε, A or ω is an expression of what is swept, so that they may be curves.
#pragma once

#include "render/figure/plot.h"
#include "sim/scene/scene.h"

typedef enum { GUIDE_RESONANCES, GUIDE_EDGE } Guide;

bool guide_is_derived(const Scene *scene, Guide guide);

// Adds the guide to the path, already in dashes. It adds nothing where the plot's axes do not fix it.
void add_derived_guide(cairo_t *cr, const Plot *plot, const Scene *scene, const Grid *grid, uint32_t frame,
                       Guide guide);
