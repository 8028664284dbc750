#include "web/engine/work.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "sim/evaluator/evaluator.h"
#include "sim/job/passes.h"
#include "web/engine/calls.h"

// A worker cannot be interrupted, so a tile's time is the longest that a slider waits for one.
static const double FIRST_PASS_SECONDS = 0.003, TILE_SECONDS = 0.012;
enum { MOST_POINTS = 1 << 23 }; // of a frame; their tallies take 270 MB

// It goes to a solver with the plan after it, and comes back with the cells after it.
typedef struct {
    uint32_t job;
    Tile tile;
    Outcome outcome;
} Parcel;

MapWork work;

static void reply_parcel(const Exchange *exchange, const Parcel *parcel, const void *content, size_t size) {
    char *bytes = g_new(char, sizeof *parcel + size);
    memcpy(bytes, parcel, sizeof *parcel);
    memcpy(bytes + sizeof *parcel, content, size);
    reply_bytes(exchange->reply, "parcel", bytes, sizeof *parcel + size);
    g_free(bytes);
}

static Speed *present_speed(void) {
    Speed *speed = &work.speed[plan_family_number(work.plan)];
    if (speed->rate == 0)
        *speed = speed_guess(device_info(work.device));
    return speed;
}

bool work_start(const Plan *plan, uint32_t frame, Error *error) {
    Tile whole = piece_of_frames(plan, frame, 1);
    if (plan_equal(plan, work.plan) && whole.row0 == work.whole.row0)
        return true;
    if (whole.count > MOST_POINTS)
        return error_set(error, STATUS_BAD_INPUT, "a page computes maps of up to %d points, and this has %u",
                         MOST_POINTS, whole.count);
    if (!work.device && !(work.device = device_open_processors(1, error)))
        return false;
    g_free(work.plan);
    work.plan = g_memdup2(plan, plan->bytes);
    work.cells = (Cells){g_realloc_n(work.cells.cells, whole.count, plan_cell_bytes(plan)),
                         memset(g_renew(uint8_t, work.cells.known, whole.count), 0, whole.count),
                         whole.columns,
                         whole.count / whole.columns,
                         whole.row0,
                         plan_samples(plan),
                         plan->observable_norm};
    ledger_free(&work.ledger);
    work.ledger = (Ledger){.cost = plan_cost(plan)};
    work.whole = whole;
    work.first_pass = passes_refine(whole, work.ledger.cost, FIRST_PASS_SECONDS * present_speed()->rate,
                                    &work.ledger.waiting);
    work.sketch = work.ledger.cost.sharing_points ? SKETCH_WAITING : SKETCH_NONE;
    work.finest_step = work.first_pass.row_step;
    work.error_estimate = 0;
    work.cautions = 0;
    work.job++;
    return true;
}

static bool holds_first_pass(const Tiles *tiles) {
    for (const Tile *tile = tiles->tile; tile < tiles->tile + tiles->count; tile++)
        if (tile->x0 == 0 && tile->row0 == work.whole.row0 && tile->first_trajectory == 0)
            return true;
    return false;
}

double work_done(void) {
    const Ledger *ledger = &work.ledger;
    if (ledger->cost.sharing_points ? work.sketch != SKETCH_NONE
                                    : holds_first_pass(&ledger->waiting) || holds_first_pass(&ledger->lent))
        return -1;
    return ledger_is_settled(ledger)
               ? 1
               : fmin(1 - ledger_open_samples(ledger) / tile_samples(&work.whole), 0.999);
}

static TileLimits limits(void) {
    const DeviceInfo *device = device_info(work.device);
    return tile_limits(work.plan, work.ledger.cost, device, usual_tile_bytes(device));
}

// The exact values write over a sketch, so none is lent until it is back.
bool call_lend(const Exchange *exchange, Error *error) {
    (void)error;
    if (!work.plan || work.sketch == SKETCH_LENT || work.ledger.waiting.count == 0)
        return true;
    Parcel parcel = {.job = work.job, .tile = work.first_pass};
    g_autofree Plan *plan = g_memdup2(work.plan, work.plan->bytes);
    if (work.sketch == SKETCH_WAITING) {
        work.sketch = SKETCH_LENT;
        plan->point_by_point = true;
    } else {
        parcel.tile = ledger_lend(&work.ledger, TILE_SECONDS * present_speed()->rate, limits());
    }
    reply_parcel(exchange, &parcel, plan, plan->bytes);
    cJSON_AddNumberToObject(exchange->reply, "job", work.job);
    return true;
}

bool call_solve(const Exchange *exchange, Error *error) {
    static Evaluator evaluator;
    Parcel parcel = *(const Parcel *)exchange->bytes;
    const Plan *plan = (const Plan *)(exchange->bytes + sizeof parcel);
    if (!evaluator.device && !(evaluator.device = device_open_processors(1, error)))
        return false;
    void *cells = evaluator_scratch(&evaluator, parcel.tile.count * plan_cell_bytes(plan), error);
    if (!cells || !evaluator_load(&evaluator, plan, error) ||
        !evaluator_run_tile(&evaluator, &parcel.tile, cells, &parcel.outcome, NULL, error))
        return false;
    reply_parcel(exchange, &parcel, cells, parcel.outcome.bytes);
    return true;
}

bool call_merge(const Exchange *exchange, Error *error) {
    const Parcel *parcel = (const Parcel *)exchange->bytes;
    if (parcel->job != work.job)
        return true;
    const Tile *tile = &parcel->tile;
    if (!cells_merge(work.device, &work.cells, tile, parcel + 1, error))
        return false;
    if (work.sketch == SKETCH_LENT) {
        work.sketch = SKETCH_NONE;
    } else {
        ledger_settle(&work.ledger, tile);
        speed_measure(present_speed(), device_info(work.device), tile_work(tile, work.ledger.cost),
                      parcel->outcome.seconds, tile->count >= limits().breadth);
        work.finest_step = MIN(work.finest_step, pass_step(tile, &work.whole));
        work.error_estimate = fmax(work.error_estimate, parcel->outcome.error_estimate);
        work.cautions |= parcel->outcome.cautions;
    }
    cJSON_AddNumberToObject(exchange->reply, "done", work_done());
    return true;
}
