// What rank 0 and the other ranks say to each other.
//
// Each remote worker has a few inbox slots in rank 0's segments. Rank 0 orders a tile for a free slot; the
// worker computes it, puts it there, waits, and sends a notice; rank 0 merges it and frees the slot.
#pragma once

#include "sim/cluster/cluster.h"
#include "sim/cluster/mpi/segment.h"
#include "sim/job/order.h"

// With two slots, a worker has its next tile in hand before it finishes the last.
enum { SLOTS_PER_WORKER = 2, SLOT_BYTES = (MATRIX_QUESTION_BYTES + 4095) / 4096 * 4096 };

// To idle ranks.
typedef struct {
    enum { SUMMON_TO_LEAVE, SUMMON_TO_WORK, SUMMON_TO_TIME } purpose;
    Status status; // to leave with
    int threads;
    bool polite, quick;
    char devices[]; // as after --device
} Summons;

// Sends it to all the other ranks. `devices` may be NULL.
void summon_ranks(const Summons *summons, const char *devices);
// Says whether they are at work for a runner.
void ranks_set_busy(bool busy);

typedef struct {
    Segment *in_host, *in_gpu;
    int first_slot; // of this rank's workers
    int slots;      // of all ranks
} Inbox;

// Both are collective. `gpu` is where rank 0's frames live, or where another rank's first worker computes.
bool inbox_create(Inbox *inbox, int remote_workers, int gpu, Error *error);
void inbox_destroy(Inbox *inbox);

// A rank's answer to SUMMON_TO_WORK is one of these for each of its workers.
typedef struct {
    WorkerInfo info; // its route is not set
    Route route;
} Greeting;

// To ranks at work.
typedef struct {
    enum { ORDER_MAP_TILE, ORDER_MATRIX_TILE, ORDER_CANCEL, ORDER_STOP } what;
    int slot;
    Tile tile;
    size_t question_bytes; // waiting in the slot of the host's segment
    // A Plan follows where it differs from this worker's last.
} RankCommand;

typedef struct {
    int slot;
    bool in_gpu; // which segment has the output
    Outcome outcome;
    // An Error follows where the tile failed.
} Notice;

// Rank 0's part, as Ranks describes it.
Dispatcher *dispatcher_open(Runner *runner, Error *error);
bool dispatcher_start(Dispatcher *dispatcher, Error *error);
void dispatcher_close(Dispatcher *dispatcher);

// The other ranks' parts, which return when rank 0 is done with them.
void remote_work(const Summons *summons);
void remote_time_transfers(const Summons *summons);
