// The other ranks of an MPI job, as the rest of the program sees them.
// With no launcher there are none, and MPI is never started.
#pragma once

#include "sim/evaluator/devices.h"
#include "sim/job/runner.h"

// For main. On rank 0 this returns true at once. Other ranks serve it until its cluster_leave, and then
// return false with the status that it gave.
bool cluster_join(Status *status);
void cluster_leave(Status status);
// Fails where a launcher has started several copies that are not joined, each of which would do the whole
// job.
bool cluster_check_launch(Error *error);

// For RunnerOptions.
extern const Ranks cluster_ranks;

enum { RING = -1 };

typedef struct {
    const char *route; // such as "CUDA IPC"
    int from, to;      // the rank that acts and the one whose segment it uses, or RING for both
    size_t bytes;
    double put_seconds, get_seconds; // for one transfer
} TransferTime;

// Times put and get between all pairs of idle ranks and round a ring, and checks the bytes: in the host's
// memory, then in GPUs' where `devices` chooses them. The rows are for g_free.
bool cluster_time_transfers(const char *devices, bool quick, TransferTime **rows, size_t *count,
                            Error *error);
