// The order in which a map's work is done. Every piece is a part of the final work, so none is wasted.
#pragma once

#include "sim/job/ledger.h"

// Splits a dense piece into a coarse lattice of about `first_work`, then the lattices that halve its step,
// then rounds of more and more trajectories. Returns the coarse lattice.
//
// Where a row's points share work, the pieces are whole rows instead, ever closer together. The coarse
// lattice is then not one of them: it is a sketch, to be solved point by point before they start.
Tile passes_refine(Tile whole, Cost cost, double first_work, Tiles *pieces);

// The spacing of the points that are known once the pass of this tile of `whole` is done.
uint32_t pass_step(const Tile *tile, const Tile *whole);
