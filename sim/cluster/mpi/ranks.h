// Ranks and the messages between them. One thread at a time may call these, and no wait here spins for long.
// All ranks run the same program on the same kind of machine, so structures travel as bytes.
#pragma once

#include "sim/evaluator/devices.h"

void ranks_start(void);
void ranks_stop(void);
int rank_own(void);
int rank_count(void);
// Equal for ranks that share a host.
int rank_host(void);
Placement rank_placement(void);

typedef struct {
    int from;
    size_t size;
    void *bytes; // for g_free
} Message;

enum { ANY_RANK = -1 };

// Returns at once, and frees `bytes` with g_free once they are sent. Messages to one rank keep their order.
void message_send(int rank, void *bytes, size_t size);
// False where none has come.
bool message_poll(int from, Message *message);
Message message_wait(int from);

// How long to sleep between polls when nothing has happened for this long.
double nap_seconds(double idle_seconds);

// What a rank does while it waits for the others.
typedef struct {
    void (*serve)(void *context); // may be NULL
    void *context;
    bool eager; // poll without sleeping, for a timing
} Waiting;

// These two are collective. The first returns every rank's `size` bytes in order, for g_free.
void *ranks_gather(const void *own, size_t size, Waiting waiting);
// True where all ranks succeeded. Otherwise all get the first failure's error, with its rank named.
bool ranks_agree(bool succeeded, Error *error);
// Puts "rank N on HOST" before the message.
void error_name_rank(Error *error);
