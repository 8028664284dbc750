#include "sim/job/home.h"

#include <glib.h>
#include <pthread.h>

#include "kernels/frame/extent.h"
#include "sim/evaluator/devices.h"

struct Home {
    pthread_mutex_t lock, side_lock;
    Device *device, *side;
    Processor *processor;
};

Home *home_open(int gpu, int threads, Error *error) {
    Home *home = g_new0(Home, 1);
    pthread_mutex_init(&home->lock, NULL);
    pthread_mutex_init(&home->side_lock, NULL);
    home->device = device_open(gpu, threads, error);
    home->side = home->device ? device_open(gpu, 1, error) : NULL;
    if (home->side)
        return home;
    home_close(home);
    return NULL;
}

void home_close(Home *home) {
    if (!home)
        return;
    if (home->processor)
        processor_destroy(home->processor);
    device_close(home->side);
    device_close(home->device);
    pthread_mutex_destroy(&home->side_lock);
    pthread_mutex_destroy(&home->lock);
    g_free(home);
}

const DeviceInfo *home_info(const Home *home) {
    return device_info(home->device);
}

Device *home_enter(Home *home) {
    pthread_mutex_lock(&home->lock);
    return home->device;
}

void home_leave(Home *home) {
    pthread_mutex_unlock(&home->lock);
}

Processor *home_processor(Home *home) {
    if (!home->processor)
        home->processor = processor_create(home->device);
    return home->processor;
}

void home_free(Home *home, void *memory) {
    if (!memory)
        return;
    pthread_mutex_lock(&home->side_lock);
    device_free(home->side, memory);
    pthread_mutex_unlock(&home->side_lock);
}

bool home_read(Home *home, const double *from, size_t count, size_t stride, double *to, Error *error) {
    // In pieces, so that a whole frame on its way to a file does not hold up the window's read-out.
    const size_t piece = 1 << 19;
    bool done = true;
    for (size_t at = 0; done && at < count; at += piece) {
        pthread_mutex_lock(&home->side_lock);
        done = numbers_read(home->side, from + at * stride, MIN(piece, count - at), stride, to + at, error);
        pthread_mutex_unlock(&home->side_lock);
    }
    return done;
}
