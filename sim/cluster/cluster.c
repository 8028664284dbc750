// Joining and leaving, and what an idle rank does.
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

#include "sim/cluster/launcher.h"
#include "sim/cluster/protocol.h"

static atomic_bool ranks_are_busy;

void summon_ranks(const Summons *summons, const char *devices) {
    devices = devices ? devices : "auto";
    size_t text_bytes = strlen(devices) + 1;
    for (int rank = 1; rank < rank_count(); rank++) {
        Summons *copy = g_malloc0(sizeof *copy + text_bytes);
        *copy = *summons;
        memcpy(copy->devices, devices, text_bytes);
        message_send(rank, copy, sizeof *copy + text_bytes);
    }
}

void ranks_set_busy(bool busy) {
    ranks_are_busy = busy;
}

static bool ranks_are_idle(void) {
    return rank_count() > 1 && !ranks_are_busy;
}

const Ranks cluster_ranks = {ranks_are_idle, rank_placement, dispatcher_open, dispatcher_start,
                             dispatcher_close};

static Status serve_rank_0(void) {
    // A launcher passes signals to every rank and ends the job when one dies, so only rank 0 acts on them.
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    for (;;) {
        g_autofree Summons *summons = message_wait(0).bytes;
        switch (summons->purpose) {
        case SUMMON_TO_LEAVE: return summons->status;
        case SUMMON_TO_WORK: remote_work(summons); break;
        case SUMMON_TO_TIME: remote_time_transfers(summons); break;
        }
    }
}

bool cluster_join(Status *status) {
    if (launcher_rank() < 0)
        return true;
    ranks_start();
    if (rank_own() == 0)
        return true;
    *status = serve_rank_0();
    ranks_stop();
    return false;
}

void cluster_leave(Status status) {
    if (launcher_rank() < 0)
        return;
    summon_ranks(&(Summons){.purpose = SUMMON_TO_LEAVE, .status = status}, NULL);
    ranks_stop();
}

bool cluster_check_launch(Error *error) {
    int copies = launcher_copies();
    if (copies <= 1 || rank_count() > 1)
        return true;
    return error_set(
        error, STATUS_BAD_INPUT,
        "%d tasks were started but not joined by MPI, so each would do the whole job and write the "
        "same files; %s",
        copies,
        launcher_rank() < 0 ? "use srun --mpi=pmix, or mpirun. " LAUNCHER_SEPARATE_JOBS
                            : "use srun --mpi=pmix, or the mpirun of the MPI that qfringe was built with");
}

bool inbox_create(Inbox *inbox, int remote_workers, int gpu, Error *error) {
    *inbox = (Inbox){0};
    g_autofree int *workers = ranks_gather(&remote_workers, sizeof remote_workers, (Waiting){0});
    for (int rank = 0; rank < rank_count(); rank++) {
        if (rank == rank_own())
            inbox->first_slot = inbox->slots;
        inbox->slots += SLOTS_PER_WORKER * workers[rank];
    }
    size_t bytes = rank_own() == 0 ? (size_t)inbox->slots * SLOT_BYTES : 0;
    if (!(inbox->in_host = segment_create_in_host(bytes, error)))
        return false;
    inbox->in_gpu = segment_create_in_gpus(bytes, gpu);
    return true;
}

void inbox_destroy(Inbox *inbox) {
    segment_destroy(inbox->in_gpu);
    segment_destroy(inbox->in_host);
}
