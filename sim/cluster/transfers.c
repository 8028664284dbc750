// Times segments' transfers. Every rank runs the same steps, and rank 0 keeps the rows.
#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/cluster/protocol.h"

enum { FEWEST_BYTES = 32 << 10, MOST_BYTES = 8 << 20, BYTES_PER_TIMING = 64 << 20, MOST_REPEATS = 128 };

typedef struct {
    Segment *segment;
    Device *device; // whose memory it is in; NULL on a rank that takes no part
    void *source, *copy;
    uint32_t *words; // in the host's memory
    bool quick;
    uint32_t trial; // gives each trial bytes of its own
    GArray *rows;
    bool failed;
    Error error;
} Timing;

// The ranks that this one acts on and is acted on by in a trial, each -1 for none.
typedef struct {
    int target, origin;
} Role;

static uint32_t word_of(const Timing *timing, int rank, size_t index) {
    return (uint32_t)index * 2654435761u + timing->trial * 40503u + (uint32_t)rank;
}

static bool fill(Timing *timing, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        timing->words[i] = word_of(timing, rank_own(), i);
    return device_copy(timing->device, timing->source, timing->words, bytes, &timing->error);
}

static bool check(Timing *timing, const void *memory, size_t bytes, int author) {
    if (!device_copy(timing->device, timing->words, memory, bytes, &timing->error))
        return false;
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        if (timing->words[i] != word_of(timing, author, i))
            return error_set(&timing->error, STATUS_FAILED, "%zu bytes from rank %d arrived wrong", bytes,
                             author);
    return true;
}

static bool repeat(Timing *timing, bool put, int target, size_t bytes, size_t repeats) {
    for (size_t i = 0; i < repeats; i++)
        if (!(put ? segment_put(timing->segment, target, 0, timing->source, bytes, &timing->error)
                  : segment_get(timing->segment, target, 0, timing->copy, bytes, &timing->error)))
            return false;
    return segment_wait(timing->segment, &timing->error);
}

// Also a barrier.
static double slowest(Timing *timing, Role role, double seconds) {
    Waiting serving = segment_serving(timing->segment, role.origin >= 0 || role.target >= 0);
    g_autofree double *all = ranks_gather(&seconds, sizeof seconds, serving);
    segment_serve(timing->segment);
    for (int rank = 0; rank < rank_count(); rank++)
        seconds = fmax(seconds, all[rank]);
    return seconds;
}

static double time_one_way(Timing *timing, Role role, bool put, size_t bytes) {
    size_t repeats = timing->quick ? 1 : MIN(MOST_REPEATS, BYTES_PER_TIMING / bytes);
    double seconds = 0;
    for (int round = 0; round < 2; round++) { // the first warms up
        double start = clock_seconds();
        if (role.target >= 0 && !timing->failed)
            timing->failed = !repeat(timing, put, role.target, bytes, round ? repeats : 1);
        seconds = slowest(timing, role, role.target >= 0 ? clock_seconds() - start : 0);
    }
    return seconds / (double)repeats;
}

static void time_sizes(Timing *timing, Role role, TransferTime row) {
    for (row.bytes = FEWEST_BYTES; row.bytes <= MOST_BYTES; row.bytes *= timing->quick ? 256 : 4) {
        timing->trial++;
        if (role.target >= 0 && !timing->failed)
            timing->failed = !fill(timing, row.bytes);
        row.put_seconds = time_one_way(timing, role, true, row.bytes);
        row.get_seconds = time_one_way(timing, role, false, row.bytes);
        if (role.origin >= 0 && !timing->failed)
            timing->failed = !check(timing, segment_memory(timing->segment), row.bytes, role.origin);
        if (role.target >= 0 && !timing->failed)
            timing->failed = !check(timing, timing->copy, row.bytes, rank_own());
        slowest(timing, role, 0);
        g_array_append_val(timing->rows, row);
    }
}

static void time_pairs_and_ring(Timing *timing) {
    int own = rank_own(), count = rank_count();
    g_autofree Route *from_here = g_new(Route, count);
    for (int rank = 0; rank < count; rank++)
        from_here[rank] = segment_route(timing->segment, rank);
    g_autofree Route *routes = ranks_gather(from_here, (size_t)count * sizeof(Route), (Waiting){0});

    bool ring_is_whole = true;
    for (int from = 0; from < count; from++) {
        ring_is_whole = ring_is_whole && routes[from * count + (from + 1) % count] != ROUTE_NONE;
        for (int to = 0; to < count; to++)
            if (from != to && routes[from * count + to] != ROUTE_NONE)
                time_sizes(
                    timing, (Role){own == from ? to : -1, own == to ? from : -1},
                    (TransferTime){.route = route_name(routes[from * count + to]), .from = from, .to = to});
    }
    if (ring_is_whole)
        time_sizes(timing, (Role){(own + 1) % count, (own + count - 1) % count},
                   (TransferTime){.route = route_name(routes[1]), .from = RING, .to = RING});
}

// Closes the device and destroys the segment.
static void time_segment(Timing *timing, Segment *segment, Device *device) {
    timing->segment = segment;
    timing->device = device;
    timing->source = timing->copy = NULL;
    if (device && !timing->failed)
        timing->failed = !(timing->source = device_allocate(device, MOST_BYTES, &timing->error)) ||
                         !(timing->copy = device_allocate(device, MOST_BYTES, &timing->error));
    time_pairs_and_ring(timing);
    device_free(device, timing->source);
    device_free(device, timing->copy);
    device_close(device);
    segment_destroy(segment);
}

static bool time_transfers(const char *devices, bool quick, GArray *rows, Error *error) {
    DeviceChoice choice = {0};
    Device *processors = NULL, *gpu = NULL;
    bool ready = devices_choose(devices, 1, rank_placement(), &choice, error) &&
                 (processors = device_open_processors(1, error)) &&
                 (choice.gpu[0] == HOST_MEMORY || (gpu = devices_open(&choice, 0, error)));
    Segment *in_host = ranks_agree(ready, error) ? segment_create_in_host(MOST_BYTES, error) : NULL;
    if (!in_host) {
        device_close(processors);
        device_close(gpu);
        return false;
    }
    Timing timing = {.words = g_malloc(MOST_BYTES), .quick = quick, .rows = rows};
    time_segment(&timing, in_host, processors);
    time_segment(&timing, segment_create_in_gpus(MOST_BYTES, choice.gpu[0]), gpu);
    g_free(timing.words);
    *error = timing.error;
    return ranks_agree(!timing.failed, error);
}

void remote_time_transfers(const Summons *summons) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(TransferTime));
    time_transfers(summons->devices, summons->quick, rows, &(Error){0});
}

bool cluster_time_transfers(const char *devices, bool quick, TransferTime **rows, size_t *count,
                            Error *error) {
    summon_ranks(&(Summons){.purpose = SUMMON_TO_TIME, .quick = quick}, devices);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(TransferTime));
    bool done = time_transfers(devices, quick, found, error);
    *rows = done ? g_array_steal(found, count) : NULL;
    return done;
}
