#include "kernels/cpu/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/c_locale.h"

typedef struct {
    Pool *pool;
    pthread_t handle;
    int index;
} Helper;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, helper_left;
    bool closing;
    int seats;   // helpers that may still join the present loop
    int working; // helpers inside it

    RangeWork work;
    void *context;
    size_t count, grain;
    atomic_size_t next;

    int helper_count;
    Helper helpers[];
};

static void take_ranges(Pool *pool, int thread) {
    for (size_t first; (first = atomic_fetch_add(&pool->next, pool->grain)) < pool->count;) {
        size_t end = pool->count - first < pool->grain ? pool->count : first + pool->grain;
        pool->work(pool->context, first, end, thread);
    }
}

static void *help(void *argument) {
    Helper *helper = argument;
    Pool *pool = helper->pool;
    c_locale_enter(); // for the numbers in messages
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->seats == 0) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        pool->seats--;
        pool->working++;
        pthread_mutex_unlock(&pool->lock);
        take_ranges(pool, helper->index);
        pthread_mutex_lock(&pool->lock);
        pool->seats = 0;
        if (--pool->working == 0)
            pthread_cond_signal(&pool->helper_left);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(int threads, Error *error) {
    Pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(Helper));
    if (!pool) {
        error_set(error, STATUS_FAILED, "out of memory for %d threads", threads);
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    for (; pool->helper_count < threads - 1; pool->helper_count++) {
        Helper *helper = &pool->helpers[pool->helper_count];
        *helper = (Helper){.pool = pool, .index = pool->helper_count + 1};
        int problem = pthread_create(&helper->handle, NULL, help, helper);
        if (problem) {
            error_set(error, STATUS_FAILED, "cannot start %d threads: %s", threads, strerror(problem));
            pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i].handle, NULL);
    pthread_cond_destroy(&pool->helper_left);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_for(Pool *pool, size_t count, size_t grain, RangeWork work, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->count = count;
    pool->grain = grain ? grain : 1;
    atomic_store(&pool->next, 0);
    if (count > pool->grain) {
        pool->seats = pool->helper_count;
        pthread_cond_broadcast(&pool->work_posted);
    }
    pthread_mutex_unlock(&pool->lock);

    take_ranges(pool, 0);

    // A helper that has not woken yet is not waited for.
    pthread_mutex_lock(&pool->lock);
    pool->seats = 0;
    while (pool->working > 0)
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
