#include "sim/measured/shared_library.h"

#include <dlfcn.h>
#include <string.h>

bool shared_library_load(const char *soname, const char *const *names, void *pointers, Error *error) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL), *symbol = library;
    for (size_t i = 0; symbol && names[i]; i++) {
        symbol = dlsym(library, names[i]);
        memcpy((void **)pointers + i, &symbol, sizeof symbol);
    }
    return symbol ||
           error_set(error, STATUS_FAILED, "reading it needs the library %s, so install that (%.300s)",
                     soname, dlerror());
}
