// How a plan's means over its first source are found. This depends on the plan alone.
#pragma once

#include "kernels/noise/inner_plan.h"
#include "kernels/noise/panel.h"
#include "kernels/solver.h"

// A cut is the value along the noisy parameter, with all others held. Points that differ only in that
// parameter lie on one cut, and share its nodes. So cuts are numbered as the plan's rows, or else as its
// points.
typedef struct {
    const Plan *plan;
    Quadrature rule;
    uint32_t points_a_cut;
    uint32_t cuts_a_group;      // neighbours in a row, which are always refined together
    int first_level, end_level; // of the lattices to try; the two are equal where none will do
    double lowest, length;      // a lattice covers the parameter from `lowest` on, for so many σ
    bool shares_maps;           // a lattice's nodes do, enough to make them several times cheaper
    double sigma;               // the least on the map
    Cost cost;
} Strategy;

bool strategy_choose(const Plan *plan, Strategy *strategy, Error *error);

// A lattice has equal panels, the same for all cuts. Each level has twice as many as the one before, and
// every second level is tried.
enum { LEVEL_STEP = 2, MOST_LEVELS = 8 };
uint32_t lattice_panels(const Strategy *strategy, int level);
// The nodes along x, and the cuts as rows.
Plan *lattice_plan(const Strategy *strategy, int level, Error *error);

// The widest that panels may be for their nodes to follow the Gaussian itself.
static inline double first_panel_width(const Quadrature *rule) {
    return rule->reach <= GUARANTEED_SIGMAS ? 2 * rule->reach : rule->reach;
}

static inline uint32_t panels_to_cover(double length, double widest) {
    return (uint32_t)ceil(length / widest - 1e-9);
}
