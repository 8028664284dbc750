// For the fuzzers of readers that take a path.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A path that holds the bytes until the next call.
static inline const char *input_file(const void *data, size_t size) {
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", 0);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    g_assert_true(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
    g_assert_true(pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}
