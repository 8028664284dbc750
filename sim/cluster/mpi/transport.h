// The inside of a Segment, and the three ways of moving its bytes.
#pragma once

#include "sim/cluster/mpi/segment.h"

enum { MOST_IN_FLIGHT = 8 };

typedef struct {
    bool put;
    int rank;
    size_t offset, bytes;
    void *local;
} Transfer;

typedef struct {
    Route route;
    bool (*start)(Segment *segment, const Transfer *transfer, Error *error);
    bool (*wait)(Segment *segment, Error *error);
    void (*serve)(Segment *segment); // may be NULL
    void (*destroy)(Segment *segment);
} Transport;

// The first member of each transport's own structure.
struct Segment {
    const Transport *transport;
    char *memory;
    size_t *bytes_of_rank; // that this rank can reach; for g_free
    int in_flight;
};

// All are collective. The first returns NULL on all ranks where MPI cannot make a window.
Segment *window_segment_create(size_t bytes);
Segment *message_segment_create(size_t bytes);
Segment *ipc_segment_create(size_t bytes, int gpu);
