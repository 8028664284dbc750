#include "sim/job/niceness.h"

#include <sys/resource.h>
#include <unistd.h>

enum { POLITE_NICENESS = 10 };

// On Linux each thread has a niceness of its own.
void thread_give_way(void) {
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + POLITE_NICENESS);
}
