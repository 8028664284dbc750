// The work of a job that is not merged yet: pieces that wait, and the tiles cut from them that workers hold.
// With the merged cells, this is all that a checkpoint needs.
#pragma once

#include "sim/evaluator/tiling.h"

typedef struct {
    Tile *tile;
    size_t count, capacity;
} Tiles;

void tiles_append(Tiles *tiles, Tile tile);
void tiles_free(Tiles *tiles);

typedef struct {
    Cost cost;
    Tiles waiting; // in the order in which they should be done
    Tiles lent;
} Ledger;

double ledger_waiting_work(const Ledger *ledger);
// Of the waiting pieces and the lent tiles.
double ledger_open_samples(const Ledger *ledger);
bool ledger_is_settled(const Ledger *ledger);

// These two need a waiting piece. The first is the work of the smallest tile that the second would cut.
double ledger_smallest_work(const Ledger *ledger, TileLimits limits);
// Cuts about this much work from the first piece.
Tile ledger_lend(Ledger *ledger, double work, TileLimits limits);
void ledger_settle(Ledger *ledger, const Tile *tile);
void ledger_free(Ledger *ledger);
