#include "app/window/state/watch.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

struct Watch {
    int events, stop;
    char *name;
    void (*on_change)(void *context);
    void *context;
    pthread_t thread;
};

static bool events_name_the_file(const Watch *watch) {
    alignas(struct inotify_event) char buffer[4096];
    ssize_t size = read(watch->events, buffer, sizeof buffer);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
        if (event->mask & IN_Q_OVERFLOW || (event->len && strcmp(event->name, watch->name) == 0))
            return true;
        at += (ssize_t)(sizeof *event + event->len);
    }
    return false;
}

static void *listen_for_changes(void *context) {
    const Watch *watch = context;
    for (;;) {
        struct pollfd sources[] = {{watch->events, POLLIN, 0}, {watch->stop, POLLIN, 0}};
        if ((poll(sources, 2, -1) < 0 && errno != EINTR) || sources[1].revents)
            return NULL;
        if (sources[0].revents && events_name_the_file(watch))
            watch->on_change(watch->context);
    }
}

static void free_watch(Watch *watch) {
    if (watch->events >= 0)
        close(watch->events);
    if (watch->stop >= 0)
        close(watch->stop);
    g_free(watch->name);
    g_free(watch);
}

Watch *watch_start(const char *path, void (*on_change)(void *context), void *context) {
    char *target = realpath(path, NULL);
    if (!target)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(target);
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.events = inotify_init1(IN_CLOEXEC),
                     .stop = eventfd(0, EFD_CLOEXEC),
                     .name = g_path_get_basename(target),
                     .on_change = on_change,
                     .context = context};
    free(target);
    if (watch->stop >= 0 && inotify_add_watch(watch->events, folder, IN_CLOSE_WRITE | IN_MOVED_TO) >= 0 &&
        pthread_create(&watch->thread, NULL, listen_for_changes, watch) == 0)
        return watch;
    free_watch(watch);
    return NULL;
}

void watch_stop(Watch *watch) {
    if (!watch)
        return;
    eventfd_write(watch->stop, 1);
    pthread_join(watch->thread, NULL);
    free_watch(watch);
}
