// Memory on each rank that the others write and read one-sidedly.
//
// Segments in the host's memory use an MPI window, or plain messages where no window can be made. Those in
// GPUs' memory use CUDA IPC, and reach only ranks on the same host. The environment variable
// QFRINGE_TRANSPORT names the best route to try: ipc (the default), window or messages.
#pragma once

#include "sim/cluster/mpi/ranks.h"

typedef struct Segment Segment;

typedef enum { ROUTE_IPC, ROUTE_WINDOW, ROUTE_MESSAGES, ROUTE_NONE } Route;
const char *route_name(Route route);

// These three are collective, and each rank gives the size of its own part, which may be 0.
// A rank that gives HOST_MEMORY for its GPU, or fails to share it, takes no part in a GPU segment.
Segment *segment_create_in_host(size_t bytes, Error *error);
Segment *segment_create_in_gpus(size_t bytes, int gpu);
void segment_destroy(Segment *segment);

// This rank's part.
void *segment_memory(const Segment *segment);
Route segment_route(const Segment *segment, int rank);

// Both start a transfer, after waiting for earlier ones if too many are in flight. The local side is in the
// same kind of memory as the segment, and is in use until segment_wait.
bool segment_put(Segment *segment, int rank, size_t offset, const void *from, size_t bytes, Error *error);
bool segment_get(Segment *segment, int rank, size_t offset, void *to, size_t bytes, Error *error);
// On return this rank's transfers have arrived.
bool segment_wait(Segment *segment, Error *error);

// Lets others' transfers to this rank go on, and makes its own reads and writes of its part agree with them.
void segment_serve(Segment *segment);
// For a collective call that others may join only once this rank has served them.
Waiting segment_serving(Segment *segment, bool eager);
