// The cluster in a build without MPI.
#include <stdio.h>

#include "sim/cluster/cluster.h"
#include "sim/cluster/launcher.h"

// Under a launcher every rank would do the whole job and write the same files.
bool cluster_join(Status *status) {
    *status = STATUS_DONE;
    if (launcher_rank() == 1)
        fputs("qfringe: this build has no MPI, so rank 0 works alone\n", stderr);
    return launcher_rank() <= 0;
}

void cluster_leave(Status status) {
    (void)status;
}

bool cluster_check_launch(Error *error) {
    return launcher_rank() >= 0 || launcher_copies() <= 1 ||
           error_set(
               error, STATUS_BAD_INPUT,
               "%d tasks were started but this build has no MPI, so each would do the whole job and write "
               "the same files; start one task, or build with MPI and use srun "
               "--mpi=pmix. " LAUNCHER_SEPARATE_JOBS,
               launcher_copies());
}

static bool never(void) {
    return false;
}

const Ranks cluster_ranks = {.are_idle = never};

bool cluster_time_transfers(const char *devices, bool quick, TransferTime **rows, size_t *count,
                            Error *error) {
    (void)devices, (void)quick, (void)rows, (void)count;
    return error_set(error, STATUS_FAILED, "this qfringe was built without MPI");
}
