// A segment in GPUs' memory: each rank maps the parts of the others on its host, and copies GPU to GPU.
#include <glib.h>

#include "kernels/ipc.h"
#include "sim/cluster/mpi/transport.h"

typedef struct {
    Segment segment;
    Device *device; // NULL on a rank that takes no part
    char **part_of_rank;
} IpcSegment;

typedef struct {
    int host;
    size_t bytes;
    IpcHandle handle;
} Offer;

static bool start(Segment *segment, const Transfer *transfer, Error *error) {
    IpcSegment *own = (IpcSegment *)segment;
    char *remote = own->part_of_rank[transfer->rank] + transfer->offset;
    return transfer->put ? ipc_start_copy(own->device, remote, transfer->local, transfer->bytes, error)
                         : ipc_start_copy(own->device, transfer->local, remote, transfer->bytes, error);
}

static bool finish(Segment *segment, Error *error) {
    return device_wait(((IpcSegment *)segment)->device, error);
}

static void destroy(Segment *segment) {
    IpcSegment *own = (IpcSegment *)segment;
    for (int rank = 0; rank < rank_count(); rank++)
        if (own->part_of_rank[rank])
            ipc_unmap(own->device, own->part_of_rank[rank]);
    g_free(ranks_gather(&(char){0}, 1, (Waiting){0}));
    if (segment->memory)
        ipc_free(own->device, segment->memory);
    device_close(own->device);
    g_free(own->part_of_rank);
}

Segment *ipc_segment_create(size_t bytes, int gpu) {
    static const Transport transport = {ROUTE_IPC, start, finish, NULL, destroy};
    Error ignored; // what fails here is reached through the host's memory instead
    IpcSegment *own = g_new(IpcSegment, 1);
    *own = (IpcSegment){.segment = {.transport = &transport, .bytes_of_rank = g_new0(size_t, rank_count())},
                        .device = gpu == HOST_MEMORY ? NULL : device_open_gpu(gpu, &ignored),
                        .part_of_rank = g_new0(char *, rank_count())};
    Offer offer = {.host = rank_host()};
    if (own->device && bytes &&
        (own->segment.memory = ipc_allocate(own->device, bytes, &offer.handle, &ignored)))
        offer.bytes = bytes;
    g_autofree Offer *offers = ranks_gather(&offer, sizeof offer, (Waiting){0});
    for (int rank = 0; own->device && rank < rank_count(); rank++) {
        if (rank == rank_own() || offers[rank].host != offer.host || offers[rank].bytes == 0)
            continue;
        own->part_of_rank[rank] = ipc_map(own->device, &offers[rank].handle, &ignored);
        own->segment.bytes_of_rank[rank] = own->part_of_rank[rank] ? offers[rank].bytes : 0;
    }
    return &own->segment;
}
