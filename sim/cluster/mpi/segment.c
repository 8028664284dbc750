#include <glib.h>

#include "sim/cluster/mpi/transport.h"

const char *route_name(Route route) {
    static const char *const names[] = {"CUDA IPC", "MPI window", "MPI messages", "no route"};
    return names[route];
}

// Rank 0's setting counts, since a launcher need not pass it to other hosts. ROUTE_NONE for a wrong one.
static Route best_route_allowed(void) {
    static const char *const words[] = {"ipc", "window", "messages"};
    const char *setting = getenv("QFRINGE_TRANSPORT");
    Route route = ROUTE_IPC;
    while (setting && *setting && route < ROUTE_NONE && g_ascii_strcasecmp(setting, words[route]) != 0)
        route++;
    g_autofree Route *all = ranks_gather(&route, sizeof route, (Waiting){0});
    return all[0];
}

Segment *segment_create_in_host(size_t bytes, Error *error) {
    Route best = best_route_allowed();
    if (best == ROUTE_NONE) {
        error_set(error, STATUS_BAD_INPUT, "QFRINGE_TRANSPORT must be ipc, window or messages");
        return NULL;
    }
    Segment *segment = best <= ROUTE_WINDOW ? window_segment_create(bytes) : NULL;
    segment = segment ? segment : message_segment_create(bytes);
    segment->bytes_of_rank = ranks_gather(&bytes, sizeof bytes, (Waiting){0});
    return segment;
}

Segment *segment_create_in_gpus(size_t bytes, int gpu) {
    return ipc_segment_create(bytes, best_route_allowed() == ROUTE_IPC ? gpu : HOST_MEMORY);
}

void segment_destroy(Segment *segment) {
    g_free(ranks_gather(&(char){0}, 1, segment_serving(segment, false)));
    g_free(segment->bytes_of_rank);
    segment->transport->destroy(segment);
    g_free(segment);
}

void *segment_memory(const Segment *segment) {
    return segment->memory;
}

Route segment_route(const Segment *segment, int rank) {
    return segment->bytes_of_rank[rank] ? segment->transport->route : ROUTE_NONE;
}

static bool start(Segment *segment, const Transfer *transfer, Error *error) {
    size_t size = segment->bytes_of_rank[transfer->rank];
    if (transfer->offset > size || transfer->bytes > size - transfer->offset)
        return error_set(error, STATUS_FAILED, "a transfer lies outside the segment of rank %d",
                         transfer->rank);
    if ((segment->in_flight == MOST_IN_FLIGHT && !segment_wait(segment, error)) ||
        !segment->transport->start(segment, transfer, error))
        return false;
    segment->in_flight++;
    return true;
}

bool segment_put(Segment *segment, int rank, size_t offset, const void *from, size_t bytes, Error *error) {
    return start(segment, &(Transfer){true, rank, offset, bytes, (void *)from}, error);
}

bool segment_get(Segment *segment, int rank, size_t offset, void *to, size_t bytes, Error *error) {
    return start(segment, &(Transfer){false, rank, offset, bytes, to}, error);
}

bool segment_wait(Segment *segment, Error *error) {
    bool done = segment->in_flight == 0 || segment->transport->wait(segment, error);
    segment->in_flight = 0;
    return done;
}

void segment_serve(Segment *segment) {
    if (segment->transport->serve)
        segment->transport->serve(segment);
}

static void serve_while_waiting(void *segment) {
    segment_serve(segment);
}

Waiting segment_serving(Segment *segment, bool eager) {
    return (Waiting){serve_while_waiting, segment, eager};
}
