// A segment over plain messages: the owner carries out each transfer when it next serves.
#include <glib.h>

#include "sim/cluster/mpi/requests.h"
#include "sim/cluster/mpi/transport.h"

enum { TAG_TRANSFER, TAG_PUT, TAG_GOT };

typedef struct {
    Segment segment;
    MPI_Comm ranks;
    Transfer transfers[MOST_IN_FLIGHT];
    MPI_Request requests[2 * MOST_IN_FLIGHT]; // for each, its description and its bytes
} MessageSegment;

static bool start(Segment *segment, const Transfer *wanted, Error *error) {
    (void)error;
    MessageSegment *own = (MessageSegment *)segment;
    Transfer *transfer = &own->transfers[segment->in_flight];
    MPI_Request *requests = &own->requests[2 * segment->in_flight];
    *transfer = *wanted;
    int count = (int)transfer->bytes;
    MPI_Isend(transfer, sizeof *transfer, MPI_BYTE, transfer->rank, TAG_TRANSFER, own->ranks, &requests[0]);
    // A synchronous send ends only once the owner is taking the bytes in, and it does nothing else meanwhile.
    if (transfer->put)
        MPI_Issend(transfer->local, count, MPI_BYTE, transfer->rank, TAG_PUT, own->ranks, &requests[1]);
    else
        MPI_Irecv(transfer->local, count, MPI_BYTE, transfer->rank, TAG_GOT, own->ranks, &requests[1]);
    return true;
}

// The bytes move only while both sides call MPI, so this wait is eager.
static bool finish(Segment *segment, Error *error) {
    (void)error;
    requests_wait(((MessageSegment *)segment)->requests, 2 * segment->in_flight,
                  segment_serving(segment, true));
    return true;
}

static void serve(Segment *segment) {
    MPI_Comm ranks = ((MessageSegment *)segment)->ranks;
    for (;;) {
        int waiting;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_TRANSFER, ranks, &waiting, &status);
        if (!waiting)
            return;
        Transfer transfer;
        int origin = status.MPI_SOURCE;
        MPI_Recv(&transfer, sizeof transfer, MPI_BYTE, origin, TAG_TRANSFER, ranks, MPI_STATUS_IGNORE);
        char *part = segment->memory + transfer.offset;
        if (transfer.put)
            MPI_Recv(part, (int)transfer.bytes, MPI_BYTE, origin, TAG_PUT, ranks, MPI_STATUS_IGNORE);
        else
            MPI_Send(part, (int)transfer.bytes, MPI_BYTE, origin, TAG_GOT, ranks);
    }
}

static void destroy(Segment *segment) {
    MPI_Comm_free(&((MessageSegment *)segment)->ranks);
    g_free(segment->memory);
}

Segment *message_segment_create(size_t bytes) {
    static const Transport transport = {ROUTE_MESSAGES, start, finish, serve, destroy};
    MessageSegment *own = g_new(MessageSegment, 1);
    *own = (MessageSegment){.segment = {.transport = &transport, .memory = g_malloc(bytes)}};
    MPI_Comm_dup(MPI_COMM_WORLD, &own->ranks);
    return &own->segment;
}
