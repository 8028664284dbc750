// Rank 0's side of protocol.h: one thread that stands in for all the remote workers.
#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/cluster/protocol.h"
#include "sim/job/job.h"

// A tile's way there and back, with the naps at both ends.
static const double LATENCY_SECONDS = 2e-3;

typedef struct {
    Assignment assignment; // its job is NULL while the slot is free
    bool cancelled;
} DispatchSlot;

// A worker fills its slots in turn, and its notices come in that order.
typedef struct {
    Plan *plan; // the last that it was sent
    unsigned ordered;
} Remote;

struct Dispatcher {
    Runner *runner;
    Inbox inbox;
    Remote *remotes; // in the order of the runner's workers, after the local ones
    int remote_count;
    DispatchSlot *slots;
    int slots_in_use;
    pthread_t thread;
    bool started;
};

Dispatcher *dispatcher_open(Runner *runner, Error *error) {
    const RunnerOptions *options = &runner->options;
    summon_ranks(
        &(Summons){.purpose = SUMMON_TO_WORK, .threads = options->threads, .polite = options->polite},
        options->devices);
    Inbox inbox;
    if (!ranks_agree(true, error) || !inbox_create(&inbox, 0, home_info(runner->home)->gpu, error))
        return NULL;
    ranks_set_busy(true);
    for (int rank = 1; rank < rank_count(); rank++) {
        Message message = message_wait(rank);
        g_autofree Greeting *greetings = message.bytes;
        for (size_t i = 0; i < message.size / sizeof *greetings; i++) {
            greetings[i].info.route = route_name(greetings[i].route);
            runner_add_worker(runner, &greetings[i].info, SLOT_BYTES, LATENCY_SECONDS);
        }
    }
    Dispatcher *dispatcher = g_new(Dispatcher, 1);
    *dispatcher = (Dispatcher){.runner = runner,
                               .inbox = inbox,
                               .remotes = g_new0(Remote, inbox.slots / SLOTS_PER_WORKER),
                               .remote_count = inbox.slots / SLOTS_PER_WORKER,
                               .slots = g_new0(DispatchSlot, inbox.slots)};
    return dispatcher;
}

static char *slot_memory(const Segment *segment, int slot) {
    return (char *)segment_memory(segment) + (size_t)slot * SLOT_BYTES;
}

static void instruct(int rank, const RankCommand *instruction, const Plan *plan) {
    size_t size = sizeof *instruction + (plan ? plan->bytes : 0);
    RankCommand *message = g_malloc(size);
    *message = *instruction;
    if (plan)
        memcpy(message + 1, plan, plan->bytes);
    message_send(rank, message, size);
}

static int rank_of(const Dispatcher *dispatcher, const Assignment *assignment) {
    return runner_worker(dispatcher->runner, assignment->worker)->rank;
}

static void order_tile(Dispatcher *dispatcher, int slot, const Assignment *assignment) {
    const Plan *plan = assignment->job->plan;
    RankCommand instruction = {plan ? ORDER_MAP_TILE : ORDER_MATRIX_TILE, slot, assignment->tile,
                               assignment_ask(assignment, slot_memory(dispatcher->inbox.in_host, slot))};
    if (!plan && instruction.question_bytes == 0) { // the job has ended meanwhile
        assignment_fail(assignment, &(Error){.status = STATUS_INTERRUPTED});
        return;
    }
    segment_serve(dispatcher->inbox.in_host);
    Remote *remote = &dispatcher->remotes[slot / SLOTS_PER_WORKER];
    bool new_plan = plan && !plan_equal(plan, remote->plan);
    if (new_plan) {
        g_free(remote->plan);
        remote->plan = g_memdup2(plan, plan->bytes);
    }
    remote->ordered++;
    dispatcher->slots[slot] = (DispatchSlot){*assignment, false};
    dispatcher->slots_in_use++;
    instruct(rank_of(dispatcher, assignment), &instruction, new_plan ? plan : NULL);
}

// Under the runner's lock, which it lets go of while it sends. Gives each worker at most one tile.
static bool order_tiles(Dispatcher *dispatcher, bool *again) {
    Runner *runner = dispatcher->runner;
    bool ordered = false;
    *again = false;
    for (int i = 0; i < dispatcher->remote_count; i++) {
        int slot = i * SLOTS_PER_WORKER + (int)(dispatcher->remotes[i].ordered % SLOTS_PER_WORKER);
        Assignment assignment;
        if (dispatcher->slots[slot].assignment.job ||
            !assignment_take(runner, runner->choice.count + i, &assignment, again))
            continue;
        pthread_mutex_unlock(&runner->lock);
        order_tile(dispatcher, slot, &assignment);
        pthread_mutex_lock(&runner->lock);
        ordered = true;
    }
    return ordered;
}

static void pass_on_cancels(Dispatcher *dispatcher) {
    for (int i = 0; i < dispatcher->inbox.slots; i++) {
        DispatchSlot *slot = &dispatcher->slots[i];
        if (!slot->assignment.job || slot->cancelled || !cancel_raised(&slot->assignment.job->cancel))
            continue;
        slot->cancelled = true;
        instruct(rank_of(dispatcher, &slot->assignment), &(RankCommand){.what = ORDER_CANCEL, .slot = i},
                 NULL);
    }
}

// A notice for a job that has been cancelled is dropped when it is delivered.
static bool take_notice(Dispatcher *dispatcher) {
    const Inbox *inbox = &dispatcher->inbox;
    Message message;
    bool arrived = message_poll(ANY_RANK, &message);
    segment_serve(inbox->in_host);
    if (!arrived)
        return false;
    g_autofree Notice *notice = message.bytes;
    Assignment *assignment = &dispatcher->slots[notice->slot].assignment;
    if (message.size > sizeof *notice)
        assignment_fail(assignment, (const Error *)(notice + 1));
    else
        assignment_deliver(assignment, &notice->outcome,
                           slot_memory(notice->in_gpu ? inbox->in_gpu : inbox->in_host, notice->slot),
                           notice->in_gpu ? home_info(dispatcher->runner->home)->gpu : HOST_MEMORY);
    assignment->job = NULL;
    dispatcher->slots_in_use--;
    return true;
}

static void *dispatch(void *argument) {
    Dispatcher *dispatcher = argument;
    Runner *runner = dispatcher->runner;
    double active_at = clock_seconds();
    for (bool closed = false; !closed;) {
        pass_on_cancels(dispatcher);
        bool again, noticed = take_notice(dispatcher);
        pthread_mutex_lock(&runner->lock);
        closed = runner->closing && dispatcher->slots_in_use == 0;
        if (order_tiles(dispatcher, &again) || noticed || closed)
            active_at = clock_seconds();
        else if (dispatcher->slots_in_use > 0)
            condition_wait(&runner->work_changed, &runner->lock, nap_seconds(clock_seconds() - active_at));
        else
            condition_wait(&runner->work_changed, &runner->lock, again ? ASK_AGAIN_SECONDS : HUGE_VAL);
        pthread_mutex_unlock(&runner->lock);
    }
    return NULL;
}

bool dispatcher_start(Dispatcher *dispatcher, Error *error) {
    dispatcher->started = thread_start(&dispatcher->thread, dispatch, dispatcher, error);
    return dispatcher->started;
}

void dispatcher_close(Dispatcher *dispatcher) {
    if (dispatcher->started)
        pthread_join(dispatcher->thread, NULL);
    for (int rank = 1; rank < rank_count(); rank++)
        instruct(rank, &(RankCommand){.what = ORDER_STOP}, NULL);
    inbox_destroy(&dispatcher->inbox);
    ranks_set_busy(false);
    for (int i = 0; i < dispatcher->remote_count; i++)
        g_free(dispatcher->remotes[i].plan);
    g_free(dispatcher->remotes);
    g_free(dispatcher->slots);
    g_free(dispatcher);
}
