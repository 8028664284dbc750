#include "sim/result/memory.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The number that follows `key` in a file, or UINT64_MAX.
static uint64_t number_in_file(const char *path, const char *key, uint64_t unit) {
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    if (!found)
        return UINT64_MAX;
    char *end;
    uint64_t number = g_ascii_strtoull(found + strlen(key), &end, 10);
    return end > found + strlen(key) ? number * unit : UINT64_MAX;
}

// A batch system or a container may set a limit on this process's group, or on any group above it.
static uint64_t control_group_limit(void) {
    uint64_t limit = number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1);
    g_autofree char *groups = NULL;
    char *group =
        g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? strstr(groups, "0::/") : NULL;
    if (!group)
        return limit;
    group += strlen("0::");
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = 0;
        g_autofree char *path = g_strconcat("/sys/fs/cgroup", group, "/memory.max", NULL);
        uint64_t own = number_in_file(path, "", 1);
        limit = MIN(limit, own);
    }
    return limit;
}

uint64_t memory_at_hand(void) {
    uint64_t available = number_in_file("/proc/meminfo", "MemAvailable:", 1024),
             limit = control_group_limit();
    return MIN(available, limit);
}

void *memory_allocate(size_t bytes) {
    enum { SMALL_BYTES = 1 << 20 }; // asking what is at hand costs more than filling these
    return bytes <= SMALL_BYTES || bytes <= memory_at_hand() ? malloc(MAX(bytes, 1)) : NULL;
}

int scratch_file_open(void) {
    // /tmp is often held in memory, and /var/tmp is not.
    bool on_disk = !g_getenv("TMPDIR") && access("/var/tmp", W_OK) == 0;
    g_autofree char *path = g_build_filename(on_disk ? "/var/tmp" : g_get_tmp_dir(), "qfringe-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0)
        unlink(path);
    return file;
}
