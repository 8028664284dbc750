#include "sim/job/ledger.h"

#include <glib.h>

static void insert(Tiles *tiles, size_t at, Tile tile) {
    if (tiles->count == tiles->capacity) {
        tiles->capacity = 2 * tiles->capacity + 8;
        tiles->tile = g_renew(Tile, tiles->tile, tiles->capacity);
    }
    memmove(tiles->tile + at + 1, tiles->tile + at, (tiles->count++ - at) * sizeof tile);
    tiles->tile[at] = tile;
}

static void take_out(Tiles *tiles, size_t at) {
    memmove(tiles->tile + at, tiles->tile + at + 1, (--tiles->count - at) * sizeof(Tile));
}

void tiles_append(Tiles *tiles, Tile tile) {
    insert(tiles, tiles->count, tile);
}

void tiles_free(Tiles *tiles) {
    g_free(tiles->tile);
    *tiles = (Tiles){0};
}

static double total_work(const Tiles *tiles, Cost cost) {
    double work = 0;
    for (size_t i = 0; i < tiles->count; i++)
        work += tile_work(&tiles->tile[i], cost);
    return work;
}

double ledger_waiting_work(const Ledger *ledger) {
    return total_work(&ledger->waiting, ledger->cost);
}

double ledger_open_samples(const Ledger *ledger) {
    const Cost one_each = {.per_trajectory = 1};
    return total_work(&ledger->waiting, one_each) + total_work(&ledger->lent, one_each);
}

bool ledger_is_settled(const Ledger *ledger) {
    return ledger->waiting.count + ledger->lent.count == 0;
}

double ledger_smallest_work(const Ledger *ledger, TileLimits limits) {
    Tile tile = tile_cut(ledger->waiting.tile[0], ledger->cost, 0, limits);
    return tile_work(&tile, ledger->cost);
}

Tile ledger_lend(Ledger *ledger, double work, TileLimits limits) {
    Tile tile = tile_cut(ledger->waiting.tile[0], ledger->cost, work, limits),
         *later_points = &ledger->waiting.tile[0];
    Tile later_trajectories = tile;
    later_trajectories.first_trajectory += tile.trajectories;
    later_trajectories.trajectories = later_points->trajectories - tile.trajectories;
    later_points->first += tile.count;
    later_points->count -= tile.count;
    if (later_points->count == 0)
        take_out(&ledger->waiting, 0);
    if (later_trajectories.trajectories > 0)
        insert(&ledger->waiting, 0, later_trajectories);
    tiles_append(&ledger->lent, tile);
    return tile;
}

void ledger_settle(Ledger *ledger, const Tile *tile) {
    for (size_t i = 0; i < ledger->lent.count; i++) {
        if (memcmp(&ledger->lent.tile[i], tile, sizeof *tile) == 0) {
            take_out(&ledger->lent, i);
            return;
        }
    }
}

void ledger_free(Ledger *ledger) {
    tiles_free(&ledger->waiting);
    tiles_free(&ledger->lent);
}
