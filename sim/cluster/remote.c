// The other ranks' side of protocol.h: a thread for each device computes, and the main thread talks.
#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/cluster/protocol.h"
#include "sim/evaluator/threads.h"
#include "sim/job/niceness.h"

// A slot belongs to the main thread, except while it is queued.
typedef struct {
    enum { SLOT_FREE, SLOT_QUEUED, SLOT_DONE } state; // under the crew's lock
    Order order;
    Plan *plan;
    Cancel cancel;
    void *question, *in_host, *in_gpu; // the last is NULL for the processors
    Notice notice;
    bool failed;
    Error error;
} RemoteSlot;

typedef struct Crew Crew;

typedef struct {
    Crew *crew;
    Evaluator evaluator;
    Plan *plan; // the last that it was sent
    bool by_ipc;
    RemoteSlot slots[SLOTS_PER_WORKER]; // used in turn
    unsigned reported;
    pthread_t thread;
    bool started;
} Hand;

struct Crew {
    DeviceChoice choice;
    Hand hands[MAX_DEVICES];
    Inbox inbox;
    pthread_mutex_t lock;
    pthread_cond_t queued, done;
    bool closing;
};

static bool compute(Hand *hand, RemoteSlot *slot) {
    Notice *notice = &slot->notice;
    bool on_gpu = order_output_memory(&hand->evaluator, &slot->order) != HOST_MEMORY;
    notice->in_gpu = on_gpu && hand->by_ipc;
    if (!order_run(&hand->evaluator, &slot->order, on_gpu ? slot->in_gpu : slot->in_host, &notice->outcome,
                   &slot->cancel, &slot->error))
        return false;
    if (!on_gpu || hand->by_ipc)
        return true;
    double start = clock_seconds();
    bool copied =
        device_copy(hand->evaluator.device, slot->in_host, slot->in_gpu, notice->outcome.bytes, &slot->error);
    notice->outcome.seconds += clock_seconds() - start;
    return copied;
}

static void *work(void *argument) {
    Hand *hand = argument;
    Crew *crew = hand->crew;
    pthread_mutex_lock(&crew->lock);
    for (unsigned computed = 0; !crew->closing;) {
        RemoteSlot *slot = &hand->slots[computed % SLOTS_PER_WORKER];
        if (slot->state != SLOT_QUEUED) {
            condition_wait(&crew->queued, &crew->lock, HUGE_VAL);
            continue;
        }
        pthread_mutex_unlock(&crew->lock);
        slot->failed = slot->failed || !compute(hand, slot);
        pthread_mutex_lock(&crew->lock);
        slot->state = SLOT_DONE;
        computed++;
        pthread_cond_signal(&crew->done);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static bool hand_open(Crew *crew, int index, Error *error) {
    Hand *hand = &crew->hands[index];
    hand->crew = crew;
    Device *device = hand->evaluator.device = devices_open(&crew->choice, index, error);
    for (int i = 0; device && i < SLOTS_PER_WORKER; i++) {
        RemoteSlot *slot = &hand->slots[i];
        slot->question = g_malloc(SLOT_BYTES);
        slot->in_host = aligned_alloc(64, SLOT_BYTES);
        if (!slot->in_host)
            return error_set(error, STATUS_FAILED, "out of memory");
        if (device_info(device)->gpu != HOST_MEMORY &&
            !(slot->in_gpu = device_allocate(device, SLOT_BYTES, error)))
            return false;
    }
    hand->started = device && thread_start(&hand->thread, work, hand, error);
    return hand->started;
}

static void hand_close(Hand *hand) {
    if (hand->started)
        pthread_join(hand->thread, NULL);
    for (int i = 0; i < SLOTS_PER_WORKER; i++) {
        RemoteSlot *slot = &hand->slots[i];
        device_free(hand->evaluator.device, slot->in_gpu);
        free(slot->in_host);
        g_free(slot->question);
        g_free(slot->plan);
    }
    evaluator_close(&hand->evaluator);
    g_free(hand->plan);
}

static void greet(Crew *crew) {
    Greeting *greetings = g_new0(Greeting, crew->choice.count);
    for (int i = 0; i < crew->choice.count; i++) {
        Hand *hand = &crew->hands[i];
        greetings[i].info = worker_info(hand->evaluator.device, rank_own());
        hand->by_ipc =
            crew->choice.gpu[i] != HOST_MEMORY && segment_route(crew->inbox.in_gpu, 0) == ROUTE_IPC;
        greetings[i].route = segment_route(hand->by_ipc ? crew->inbox.in_gpu : crew->inbox.in_host, 0);
    }
    message_send(0, greetings, (size_t)crew->choice.count * sizeof *greetings);
}

static void replace_plan(Plan **kept, const Plan *plan) {
    if (plan_equal(plan, *kept))
        return;
    g_free(*kept);
    *kept = g_memdup2(plan, plan->bytes);
}

static void follow(Crew *crew, const RankCommand *instruction, const Plan *new_plan) {
    int index = instruction->slot - crew->inbox.first_slot;
    Hand *hand = &crew->hands[index / SLOTS_PER_WORKER];
    RemoteSlot *slot = &hand->slots[index % SLOTS_PER_WORKER];
    if (instruction->what == ORDER_CANCEL) { // if the tile is done already, the slot's next order resets this
        cancel_raise(&slot->cancel);
        return;
    }
    if (new_plan)
        replace_plan(&hand->plan, new_plan);
    bool is_map = instruction->what == ORDER_MAP_TILE;
    if (is_map)
        replace_plan(&slot->plan, hand->plan);
    slot->order = (Order){is_map ? slot->plan : NULL, instruction->tile, slot->question};
    slot->notice = (Notice){.slot = instruction->slot};
    slot->cancel = (Cancel){0};
    Segment *segment = crew->inbox.in_host;
    slot->failed = !is_map && !(segment_get(segment, 0, (size_t)instruction->slot * SLOT_BYTES,
                                            slot->question, instruction->question_bytes, &slot->error) &&
                                segment_wait(segment, &slot->error));
    pthread_mutex_lock(&crew->lock);
    slot->state = SLOT_QUEUED;
    pthread_cond_broadcast(&crew->queued);
    pthread_mutex_unlock(&crew->lock);
}

static void report(Crew *crew, RemoteSlot *slot) {
    Notice *notice = &slot->notice;
    Segment *segment = notice->in_gpu ? crew->inbox.in_gpu : crew->inbox.in_host;
    double start = clock_seconds();
    bool sent =
        !slot->failed &&
        segment_put(segment, 0, (size_t)notice->slot * SLOT_BYTES,
                    notice->in_gpu ? slot->in_gpu : slot->in_host, notice->outcome.bytes, &slot->error) &&
        segment_wait(segment, &slot->error);
    // Sending one tile overlaps computing the next, so the slower of the two sets the pace.
    notice->outcome.seconds = fmax(notice->outcome.seconds, clock_seconds() - start);
    Notice *message = g_malloc(sizeof *notice + sizeof(Error));
    *message = *notice;
    if (!sent) {
        error_name_rank(&slot->error);
        memcpy(message + 1, &slot->error, sizeof(Error));
    }
    message_send(0, message, sizeof *notice + (sent ? 0 : sizeof(Error)));
}

// Waits for one for at most this long.
static RemoteSlot *take_done_slot(Crew *crew, double seconds) {
    RemoteSlot *done = NULL;
    pthread_mutex_lock(&crew->lock);
    for (int i = 0; !done && i < crew->choice.count; i++) {
        Hand *hand = &crew->hands[i];
        RemoteSlot *oldest = &hand->slots[hand->reported % SLOTS_PER_WORKER];
        if (oldest->state == SLOT_DONE) {
            oldest->state = SLOT_FREE;
            hand->reported++;
            done = oldest;
        }
    }
    if (!done)
        condition_wait(&crew->done, &crew->lock, seconds);
    pthread_mutex_unlock(&crew->lock);
    return done;
}

static void talk(Crew *crew) {
    for (double active_at = clock_seconds();;) {
        Message message;
        if (message_poll(0, &message)) {
            g_autofree RankCommand *instruction = message.bytes;
            if (instruction->what == ORDER_STOP)
                return;
            follow(crew, instruction, message.size > sizeof *instruction ? (Plan *)(instruction + 1) : NULL);
        } else {
            RemoteSlot *slot = take_done_slot(crew, nap_seconds(clock_seconds() - active_at));
            if (!slot)
                continue;
            report(crew, slot);
        }
        active_at = clock_seconds();
    }
}

void remote_work(const Summons *summons) {
    if (summons->polite)
        thread_give_way();
    g_autofree Crew *crew = g_new0(Crew, 1);
    pthread_mutex_init(&crew->lock, NULL);
    condition_init(&crew->queued);
    condition_init(&crew->done);

    Error error; // rank 0 gets it too, and tells the user
    bool ready = devices_choose(summons->devices, summons->threads, rank_placement(), &crew->choice, &error);
    for (int i = 0; ready && i < crew->choice.count; i++)
        ready = hand_open(crew, i, &error);
    if (ranks_agree(ready, &error) &&
        inbox_create(&crew->inbox, crew->choice.count, crew->choice.gpu[0], &error)) {
        greet(crew);
        talk(crew);
        inbox_destroy(&crew->inbox);
    }

    pthread_mutex_lock(&crew->lock);
    crew->closing = true;
    pthread_cond_broadcast(&crew->queued);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->choice.count; i++)
        hand_close(&crew->hands[i]);
    pthread_cond_destroy(&crew->done);
    pthread_cond_destroy(&crew->queued);
    pthread_mutex_destroy(&crew->lock);
}
