#include "kernels/cuda/library.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_CUDA = 12, NEWEST_CUDA = 13, FLAGS = RTLD_LAZY | RTLD_LOCAL };

typedef struct {
    const char *file, *variable;
    int behind;             // its version is this much below its toolkit's
    const char *companions; // that it opens by name, and so finds only on the loader's path or already open
} Library;

static const Library libraries[] = {
    [LIBRARY_NVRTC] = {"libnvrtc.so", "QFRINGE_NVRTC", 0, "libnvrtc-builtins*.so.*"},
    [LIBRARY_CUFFT] = {"libcufft.so", "QFRINGE_CUFFT", 1, NULL},
};

static const char *setting(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static void *search(const Library *library, int newest) {
    const char *home = setting("CUDA_HOME");
    const char *const folders[][2] = {
        {home, "/lib64/"}, {home, "/lib/"}, {"", ""}, {"/usr/local/cuda", "/lib64/"}};
    void *handle = NULL;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (int cuda = newest; !handle && folders[i][0] && cuda >= OLDEST_CUDA; cuda--) {
            char path[PATH_MAX];
            if (snprintf(path, sizeof path, "%s%s%s.%d", folders[i][0], folders[i][1], library->file,
                         cuda - library->behind) < PATH_MAX)
                handle = dlopen(path, FLAGS);
        }
    return handle;
}

static void open_companions(const Library *library, void *handle) {
    struct link_map *loaded;
    char folder[PATH_MAX], pattern[2 * PATH_MAX + NAME_MAX], *end = pattern;
    if (!library->companions || dlinfo(handle, RTLD_DI_LINKMAP, &loaded) || !realpath(loaded->l_name, folder))
        return;
    for (const char *c = folder, *last = strrchr(folder, '/'); c <= last; *end++ = *c++)
        if (strchr("*?[\\", *c))
            *end++ = '\\';
    snprintf(end, NAME_MAX, "%s", library->companions);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        dlopen(found.gl_pathv[i], FLAGS);
    globfree(&found);
}

void *cuda_library_open(CudaLibrary which, int driver_major, Error *error) {
    const Library *library = &libraries[which];
    const char *chosen = setting(library->variable);
    int newest = driver_major < NEWEST_CUDA ? driver_major : NEWEST_CUDA;
    void *handle = chosen ? dlopen(chosen, FLAGS) : search(library, newest);
    if (handle)
        open_companions(library, handle);
    else if (chosen)
        error_set(error, STATUS_FAILED, "%s cannot be loaded (%.300s)", chosen, dlerror());
    else
        error_set(error, STATUS_FAILED, "no %s is found that a driver for CUDA %d can use", library->file,
                  driver_major);
    return handle;
}
