// A checkpoint with any bytes changed, and its sum made right again, is refused or has its work within the
// map. Each three bytes of the input give a place and a mask for it; a byte left over cuts the file short.
#include <glib.h>
#include <glib/gstdio.h>

#include "sim/job/checkpoint.h"
#include "sim/job/passes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { SUM_BYTES = 16 };

static void require(bool holds) {
    if (!holds)
        abort();
}

static const Scene *small_scene(void) {
    static const char text[] = "{\"sweep\": {\"x\": {\"parameter\": \"epsilon\", \"values\": [0, 2, 1]},"
                               "\"y\": {\"parameter\": \"amplitude\", \"values\": [0, 1]}},"
                               "\"solver\": {\"method\": \"jumps\", \"trajectories\": 100}}";
    static const Scene *scene;
    Error error;
    if (!scene)
        scene = scene_parse(text, sizeof text - 1, "the scene", (Edits){0}, &error);
    require(scene);
    return scene;
}

static void make_valid_file(char **bytes, size_t *size) {
    Checkpoint *checkpoint = checkpoint_create(small_scene());
    checkpoint->computed_by = g_strdup("a fuzzer");
    checkpoint->batch[0].cells = g_new0(Tally, 6);
    tiles_append(&checkpoint->batch[0].open, piece_of_frames(small_scene()->plan, 0, 1));
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    Error error;
    require(checkpoint_write(checkpoint, path, &error) && g_file_get_contents(path, bytes, size, NULL));
    g_unlink(path);
    checkpoint_free(checkpoint);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char *valid;
    static size_t valid_size;
    if (!valid)
        make_valid_file(&valid, &valid_size);
    size_t body = valid_size - SUM_BYTES - (size % 3 == 1 ? 4u * data[size - 1] : 0);
    g_autofree uint8_t *file = g_memdup2(valid, body + SUM_BYTES);
    for (size_t at = 0; at + 3 <= size; at += 3)
        file[(data[at] + 256u * data[at + 1]) % body] ^= data[at + 2];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, file, (gssize)body);
    g_checksum_get_digest(sum, file + body, &(gsize){SUM_BYTES});

    Checkpoint *checkpoint = checkpoint_create(small_scene());
    Error error;
    if (checkpoint_decode(checkpoint, file, body + SUM_BYTES, &error)) {
        const Tiles *open = &checkpoint->batch[0].open;
        for (size_t i = 0; i < open->count; i++) {
            MapPoint last = tile_point(&open->tile[i], open->tile[i].count - 1);
            require(last.x < 3 && last.row < 2);
        }
    } else {
        require(error.status == STATUS_BAD_INPUT && size > 0);
    }
    checkpoint_free(checkpoint);
    return 0;
}
