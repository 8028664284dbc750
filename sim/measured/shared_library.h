// Loads a library when a file needs it, so that the program starts as fast, and runs, without it.
#pragma once

#include "kernels/error.h"

// A list such as `#define SYMBOLS(X) X(nc_open) X(nc_close)` makes a structure of pointers with
// SYMBOL_POINTER, and their names with SYMBOL_NAME. A name that the library's header defines as another
// follows it.
#define SYMBOL_POINTER(name) __typeof__(name) *(name);
#define SYMBOL_TEXT(name) #name
#define SYMBOL_NAME(name) SYMBOL_TEXT(name),

// `names` ends with NULL. `soname` is that of the version whose header was compiled in.
bool shared_library_load(const char *soname, const char *const *names, void *pointers, Error *error);
