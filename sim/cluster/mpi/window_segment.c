// A segment as an MPI one-sided window, which every rank holds open for its whole life.
#include <glib.h>

#include "sim/cluster/mpi/requests.h"
#include "sim/cluster/mpi/transport.h"

typedef struct {
    Segment segment;
    MPI_Win window;
} WindowSegment;

static MPI_Win *window_of(Segment *segment) {
    return &((WindowSegment *)segment)->window;
}

static bool check(int status, Error *error) {
    if (status == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(status, text, &(int){0});
    return error_set(error, STATUS_FAILED, "an MPI window failed (%s); try QFRINGE_TRANSPORT=messages", text);
}

static bool start(Segment *segment, const Transfer *transfer, Error *error) {
    int count = (int)transfer->bytes, rank = transfer->rank;
    MPI_Aint offset = (MPI_Aint)transfer->offset;
    MPI_Win window = *window_of(segment);
    return check(transfer->put
                     ? MPI_Put(transfer->local, count, MPI_BYTE, rank, offset, count, MPI_BYTE, window)
                     : MPI_Get(transfer->local, count, MPI_BYTE, rank, offset, count, MPI_BYTE, window),
                 error);
}

static bool finish(Segment *segment, Error *error) {
    return check(MPI_Win_flush_all(*window_of(segment)), error);
}

static void serve(Segment *segment) {
    MPI_Win_sync(*window_of(segment));
}

static void destroy(Segment *segment) {
    MPI_Win_unlock_all(*window_of(segment));
    MPI_Win_free(window_of(segment));
}

Segment *window_segment_create(size_t bytes) {
    static const Transport transport = {ROUTE_WINDOW, start, finish, serve, destroy};
    WindowSegment own = {.segment.transport = &transport};
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    // On one host a shared window makes a put a plain copy, several times faster than Open MPI's default.
    bool one_host = rank_placement().neighbours == rank_count();
    int status = (one_host ? MPI_Win_allocate_shared : MPI_Win_allocate)(
        (MPI_Aint)bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own.segment.memory, &own.window);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    // Freeing is collective, so a window that only some ranks have is left alone.
    if (!ranks_agree(status == MPI_SUCCESS, &(Error){0}))
        return NULL;
    MPI_Win_set_errhandler(own.window, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, own.window);
    return g_memdup2(&own, sizeof own);
}
