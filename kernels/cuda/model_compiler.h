// Compiles a model's source with NVRTC, which is loaded on first use, and keeps the result on disk.
// None of this needs a GPU.
#pragma once

#include "kernels/model/source.h"

BEGIN_C

typedef struct {
    char *bytes; // machine code, or PTX for a GPU newer than the compiler; for free()
    size_t size;
    bool was_cached;
} GpuImage;

// Fills an image for each of `count` sources, compiling side by side. `capability` is 90 for sm_90, and
// `driver_major` the newest CUDA that the driver runs.
bool model_compile(char *const *sources, int count, int capability, int driver_major, GpuImage *images,
                   Error *error);

// Fails as that would if it had to compile.
bool model_find_compiler(int driver_major, Error *error);

// The cache is $XDG_CACHE_HOME/qfringe, or else ~/.cache/qfringe. It is only ever a help: a file that is
// missing, damaged or cannot be written is no error. `key` is compared in full.
bool image_cache_load(const char *key, GpuImage *image);
void image_cache_store(const char *key, const GpuImage *image);

// FNV-1a, continued from `hash`.
uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size);

END_C
