#include <glib.h>
#include <math.h>
#include <sched.h>

#include "kernels/clock.h"
#include "sim/cluster/mpi/requests.h"

typedef struct Sending {
    struct Sending *next;
    MPI_Request request;
    void *bytes;
} Sending;

// MPI is one for each process, and so is this.
static struct {
    int rank, count, host;
    Placement placement;
    Sending *sending;
} world = {.count = 1};

static int share_of_cores(MPI_Comm host, int neighbours) {
    cpu_set_t own, both;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        memset(&own, 0xff, sizeof own);
    g_autofree cpu_set_t *all = g_new(cpu_set_t, neighbours);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, host);
    int sharers = 0;
    for (int i = 0; i < neighbours; i++) {
        CPU_AND(&both, &own, &all[i]);
        sharers += CPU_COUNT(&both) > 0;
    }
    return MAX(1, processor_count() / MAX(1, sharers));
}

void ranks_start(void) {
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.count);
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world.rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &world.placement.place);
    MPI_Comm_size(host, &world.placement.neighbours);
    MPI_Allreduce(&world.rank, &world.host, 1, MPI_INT, MPI_MIN, host);
    world.placement.cores = share_of_cores(host, world.placement.neighbours);
    world.placement.in_cluster = true;
    MPI_Comm_free(&host);
}

static void free_sent(void) {
    for (Sending **place = &world.sending; *place;) {
        Sending *sending = *place;
        int sent;
        MPI_Test(&sending->request, &sent, MPI_STATUS_IGNORE);
        if (!sent) {
            place = &sending->next;
            continue;
        }
        *place = sending->next;
        g_free(sending->bytes);
        g_free(sending);
    }
}

void ranks_stop(void) {
    while (world.sending)
        free_sent();
    MPI_Finalize();
}

int rank_own(void) {
    return world.rank;
}

int rank_count(void) {
    return world.count;
}

int rank_host(void) {
    return world.host;
}

Placement rank_placement(void) {
    return world.placement;
}

void message_send(int rank, void *bytes, size_t size) {
    Sending *sending = g_new(Sending, 1);
    *sending = (Sending){.next = world.sending, .bytes = bytes};
    world.sending = sending;
    MPI_Isend(bytes, (int)size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &sending->request);
    free_sent();
}

bool message_poll(int from, Message *message) {
    free_sent();
    int waiting = 0, size;
    MPI_Status status;
    // Open MPI looks at its queue first and fetches new messages after, so one probe can miss what has come.
    for (int probe = 0; probe < 2 && !waiting; probe++)
        MPI_Iprobe(from == ANY_RANK ? MPI_ANY_SOURCE : from, 0, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    *message = (Message){status.MPI_SOURCE, (size_t)size, g_malloc((size_t)size)};
    MPI_Recv(message->bytes, size, MPI_BYTE, message->from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return true;
}

double nap_seconds(double idle_seconds) {
    return idle_seconds > 5 ? 0.01 : CLAMP(idle_seconds / 4, 2e-5, 1.5e-3);
}

static void nap(double idle_since) {
    g_usleep((gulong)(1e6 * nap_seconds(clock_seconds() - idle_since)));
}

Message message_wait(int from) {
    Message message;
    for (double since = clock_seconds(); !message_poll(from, &message);)
        nap(since);
    return message;
}

void requests_wait(MPI_Request *requests, int count, Waiting waiting) {
    for (double since = clock_seconds();;) {
        int done;
        if (waiting.serve)
            waiting.serve(waiting.context);
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
        if (done)
            return;
        if (waiting.eager)
            sched_yield();
        else
            nap(since);
    }
}

void *ranks_gather(const void *own, size_t size, Waiting waiting) {
    void *all = g_malloc_n((size_t)world.count, size);
    MPI_Request request;
    MPI_Iallgather(own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD, &request);
    requests_wait(&request, 1, waiting);
    return all;
}

void error_name_rank(Error *error) {
    error_prefix(error, "rank %d on %s", world.rank, g_get_host_name());
}

bool ranks_agree(bool succeeded, Error *error) {
    g_autofree bool *all = ranks_gather(&succeeded, sizeof succeeded, (Waiting){0});
    for (int rank = 0; rank < world.count; rank++) {
        if (all[rank])
            continue;
        if (rank == world.rank)
            error_name_rank(error);
        MPI_Bcast(error, sizeof *error, MPI_BYTE, rank, MPI_COMM_WORLD);
        return false;
    }
    return true;
}
