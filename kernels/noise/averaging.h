// The two ways to the means of some cuts: equal panels, which a GPU takes for a whole map at once, and panels
// that are halved where they need it, which serve any plan.
#pragma once

#include "kernels/noise/strategy.h"

typedef struct {
    const Strategy *strategy;
    Device *device;
    const Cancel *cancel;
    uint32_t count;      // of the cuts, which rise and make up whole groups
    const uint32_t *cut; // their numbers
    bool *settled;       // whether each has its means
    uint32_t unsettled;  // how many have not
    double *values; // of their points: in the device's memory for lattices, and in the host's for halving
    InnerReport inner;
    double error; // the largest of any sum so far
} Averaging;

typedef struct Lattices Lattices;

// Both arguments must outlive them.
Lattices *lattices_create(Device *device, const Strategy *strategy, Error *error);
void lattices_destroy(Lattices *lattices);
// Settles each cut on the first lattice that is fine enough for all its points, if there is one.
bool average_on_lattices(Lattices *lattices, Averaging *averaging, Error *error);

// Settles what is left of the group that has the cuts [first, end) of the list.
bool average_by_halving(Averaging *averaging, uint32_t first, uint32_t end, Error *error);

// Whether a panel is good enough. `density` is the largest of any point's Gaussian on it, and `unit` that of
// panel_unit. Half the budget goes by the Gaussian's mass and half by width, and slivers may have a little
// more.
static inline bool panel_suffices(const Quadrature *rule, double error, double unit, double density,
                                  double width) {
    const double sliver = 1.0 / 4096;
    return error * density <= rule->budget * unit * (0.45 * density + 0.225 / rule->reach + sliver / width);
}

static inline double largest_density(double low, double high) {
    return gaussian(low > 0 ? low : high < 0 ? high : 0);
}

// For oscillations that no affordable number of nodes can follow. The estimate then says so.
enum { MOST_PANELS_A_POINT = 1 << 15 };
