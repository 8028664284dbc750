#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/cuda/model_compiler.h"

// A file holds this, the key and the image.
typedef struct {
    uint64_t key_size, image_size, image_hash;
} Header;

uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return hash;
}

static bool find_path(const char *key, char path[PATH_MAX]) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache && cache[0] == '/';
    return (named || (home && home[0] == '/')) &&
           snprintf(path, PATH_MAX, "%s%s/qfringe/%016llx.kernel", named ? cache : home,
                    named ? "" : "/.cache", (unsigned long long)hash_bytes(1, key, strlen(key))) < PATH_MAX;
}

static bool read_entry(FILE *file, const char *key, GpuImage *image) {
    Header header;
    struct stat status;
    size_t key_size = strlen(key);
    if (fstat(fileno(file), &status) != 0 || fread(&header, sizeof header, 1, file) != 1 ||
        header.key_size != key_size || header.image_size > (uint64_t)status.st_size)
        return false;
    char *bytes = malloc(key_size + header.image_size);
    if (!bytes || fread(bytes, key_size + header.image_size, 1, file) != 1 ||
        memcmp(bytes, key, key_size) != 0 ||
        hash_bytes(1, bytes + key_size, header.image_size) != header.image_hash) {
        free(bytes);
        return false;
    }
    *image = (GpuImage){memmove(bytes, bytes + key_size, header.image_size), header.image_size, true};
    return true;
}

bool image_cache_load(const char *key, GpuImage *image) {
    char path[PATH_MAX];
    FILE *file = find_path(key, path) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool found = read_entry(file, key, image);
    fclose(file);
    return found;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

// Ranks may store the same image at once, so each renames a whole file into place.
void image_cache_store(const char *key, const GpuImage *image) {
    char path[PATH_MAX], draft[PATH_MAX + 8];
    if (!find_path(key, path))
        return;
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return;
    Header header = {strlen(key), image->size, hash_bytes(1, image->bytes, image->size)};
    bool written = write(descriptor, &header, sizeof header) == sizeof header &&
                   write(descriptor, key, header.key_size) == (ssize_t)header.key_size &&
                   write(descriptor, image->bytes, image->size) == (ssize_t)image->size;
    if (close(descriptor) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}
