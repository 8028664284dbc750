#include "sim/job/passes.h"

#include <math.h>

enum { FEWEST_TRAJECTORIES = 16, ROUND_GROWTH = 4 };

static uint32_t count_along(uint32_t size, uint32_t first, uint32_t step) {
    return size > first ? (size - first + step - 1) / step : 0;
}

static Tile lattice(Tile whole, uint32_t x0, uint32_t y0, uint32_t x_step, uint32_t y_step) {
    Tile piece = whole;
    piece.x0 = x0;
    piece.row0 += y0;
    piece.x_step = x_step;
    piece.row_step = y_step;
    piece.columns = count_along(whole.columns, x0, x_step);
    piece.count = piece.columns * count_along(whole.count / whole.columns, y0, y_step);
    return piece;
}

static void add(Tiles *pieces, Tile piece) {
    if (piece.count > 0)
        tiles_append(pieces, piece);
}

// A round that would leave less than itself to do takes the rest too.
static uint32_t round_end(double wanted, uint32_t trajectories) {
    return 2 * wanted < trajectories ? (uint32_t)wanted : trajectories;
}

static Tile coarsest_lattice(Tile dense, Cost cost, double work) {
    // The master equation solves a vector of 16 points in the time of one.
    uint32_t fewest_points = dense.trajectories > 1 ? 4 : 16;
    Tile coarsest = dense;
    for (uint32_t step = 2; coarsest.count > fewest_points && tile_work(&coarsest, cost) > work; step *= 2)
        coarsest = lattice(dense, 0, 0, step, step);
    return coarsest;
}

static Tile refine_by_rows(Tile whole, Cost cost, double first_work, Tiles *pieces) {
    Tile sketch = coarsest_lattice(whole, (Cost){.per_point = cost.point_by_point}, first_work);
    add(pieces, lattice(whole, 0, 0, 1, sketch.row_step));
    for (uint32_t step = sketch.row_step; step > 1; step /= 2)
        add(pieces, lattice(whole, 0, step / 2, 1, step));
    return sketch;
}

Tile passes_refine(Tile whole, Cost cost, double first_work, Tiles *pieces) {
    if (cost.sharing_points > 0)
        return refine_by_rows(whole, cost, first_work, pieces);

    // The first round's trajectories cost as much as setting their point up, which every round repeats.
    Tile round = whole;
    if (whole.trajectories > 1)
        round.trajectories = round_end(
            FEWEST_TRAJECTORIES * ceil(cost.per_point / cost.per_trajectory / FEWEST_TRAJECTORIES + 1e-9),
            whole.trajectories);

    Tile coarsest = coarsest_lattice(round, cost, first_work);
    add(pieces, coarsest);
    for (uint32_t step = coarsest.x_step; step > 1; step /= 2) {
        add(pieces, lattice(round, step / 2, 0, step, step));
        add(pieces, lattice(round, 0, step / 2, step / 2, step));
    }

    for (uint32_t done = round.trajectories; done < whole.trajectories; done += round.trajectories) {
        round.first_trajectory = done;
        round.trajectories = round_end((double)done * ROUND_GROWTH, whole.trajectories) - done;
        add(pieces, round);
    }
    return coarsest;
}

uint32_t pass_step(const Tile *tile, const Tile *whole) {
    bool between_others = tile->x0 != 0 || tile->row0 != whole->row0;
    return between_others ? tile->row_step / 2 : tile->row_step;
}
