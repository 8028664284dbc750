#include "kernels/model/kept_equations.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT = 8 };

struct KeptEquations {
    atomic_int references;
    Plan *plan; // with only what the equations depend on
    Equations *equations;
};

// Nobody waits for the lock, since a child of fork() could wait for ever. They write their own equations.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static KeptEquations *recent[MOST_KEPT];
static size_t written;

static bool serves(const KeptEquations *kept, const Plan *plan) {
    size_t bytes = plan->section[SECTION_MODEL].bytes;
    return kept && kept->plan->method == plan->method && kept->plan->energy_scale == plan->energy_scale &&
           kept->plan->section[SECTION_MODEL].bytes == bytes &&
           memcmp(plan_section(kept->plan, SECTION_MODEL), plan_section(plan, SECTION_MODEL), bytes) == 0;
}

static KeptEquations *find(const Plan *plan) {
    if (pthread_mutex_trylock(&lock) != 0)
        return NULL;
    KeptEquations *found = NULL;
    for (int i = 0; !found && i < MOST_KEPT; i++)
        if (serves(recent[i], plan))
            (found = recent[i])->references++;
    pthread_mutex_unlock(&lock);
    return found;
}

static void keep(KeptEquations *kept) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    KeptEquations **oldest = &recent[written++ % MOST_KEPT];
    equations_release(*oldest);
    (*oldest = kept)->references++;
    pthread_mutex_unlock(&lock);
}

static bool write_equations(KeptEquations *kept, const Plan *plan, Error *error) {
    size_t bytes = plan->section[SECTION_MODEL].bytes;
    void *model = (kept->plan = plan_create()) ? plan_add_section(&kept->plan, SECTION_MODEL, bytes) : NULL;
    if (!model)
        return error_out_of_memory(error);
    memcpy(model, plan_section(plan, SECTION_MODEL), bytes);
    kept->plan->model = plan->model;
    kept->plan->method = plan->method;
    kept->plan->energy_scale = plan->energy_scale;
    return (kept->equations = equations_create(kept->plan, error)) != NULL;
}

KeptEquations *equations_retain(const Plan *plan, const Equations **equations, Error *error) {
    KeptEquations *kept = find(plan);
    if (!kept) {
        if (!(kept = calloc(1, sizeof *kept)))
            return error_out_of_memory(error), NULL;
        kept->references = 1;
        if (!write_equations(kept, plan, error))
            return equations_release(kept), NULL;
        keep(kept);
    }
    *equations = kept->equations;
    return kept;
}

void equations_release(KeptEquations *kept) {
    if (!kept || atomic_fetch_sub(&kept->references, 1) > 1)
        return;
    equations_destroy(kept->equations);
    free(kept->plan);
    free(kept);
}
