// The file is, in the machine's own byte order:
//
//   the line of MAGIC, the text `computed_by`, the resolved scene as JSON,
//   for each batch its error estimate, its open tiles, its cells and its cautions,
//   then an MD5 sum of all before it.
//
// Each part after the first line has its size in bytes before it. A batch that is not begun has no cells.
// In place of the scene, format 1 has its plan, and a second plan that is not read. It has no cautions.
#include "sim/job/checkpoint.h"

#include <glib.h>
#include <math.h>
#include <sys/stat.h>

#include "sim/job/checkpoint_1.h"
#include "sim/job/passes.h"
#include "sim/result/output.h"

static const char MAGIC[] = "qfringe-checkpoint-2\n", MAGIC_1[] = "qfringe-checkpoint-1\n";
enum { MAGIC_BYTES = sizeof MAGIC - 1, SUM_BYTES = 16 };
enum { BATCH_POINTS = 1 << 20, BATCH_FRAMES = 1 << 12 }; // at most, unless one frame is larger

static uint32_t frames_per_batch(const Plan *plan) {
    uint64_t frame_points = plan_points(plan) / plan->axis[AXIS_Z].points;
    return (uint32_t)CLAMP(BATCH_POINTS / frame_points, 1, BATCH_FRAMES);
}

uint32_t batch_count(const Plan *plan) {
    return (plan->axis[AXIS_Z].points - 1) / frames_per_batch(plan) + 1;
}

FrameBatch batch_at(const Plan *plan, uint32_t index) {
    uint32_t most = frames_per_batch(plan), first = index * most;
    return (FrameBatch){first, MIN(most, plan->axis[AXIS_Z].points - first)};
}

static Tile piece_of_batch(const Plan *plan, uint32_t index) {
    FrameBatch batch = batch_at(plan, index);
    return piece_of_frames(plan, batch.first_frame, batch.frames);
}

Checkpoint *checkpoint_create(const Scene *scene) {
    const Plan *plan = scene->plan;
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){.scene = scene,
                               .plan = plan,
                               .trajectories = plan->trajectories,
                               .batch = g_new0(SavedFrames, batch_count(plan))};
    return checkpoint;
}

void checkpoint_free(Checkpoint *checkpoint) {
    if (!checkpoint)
        return;
    for (uint32_t i = 0; i < batch_count(checkpoint->plan); i++) {
        g_free(checkpoint->batch[i].cells);
        tiles_free(&checkpoint->batch[i].open);
    }
    g_free(checkpoint->computed_by);
    g_free(checkpoint->batch);
    g_free(checkpoint);
}

typedef struct {
    FILE *stream;
    GChecksum *sum;
} Writer;

static void put(Writer writer, const void *bytes, size_t size) {
    if (size == 0)
        return;
    fwrite(bytes, 1, size, writer.stream);
    g_checksum_update(writer.sum, bytes, (gssize)size);
}

static void put_part(Writer writer, const void *bytes, uint64_t size) {
    put(writer, &size, sizeof size);
    put(writer, bytes, size);
}

bool checkpoint_write(const Checkpoint *checkpoint, const char *path, Error *error) {
    g_autofree char *scene = scene_to_json(checkpoint->scene);
    if (!scene)
        return error_out_of_memory(error);
    Output *output = output_open(path, error);
    if (!output)
        return false;
    const Plan *plan = checkpoint->plan;
    Writer writer = {output_stream(output), g_checksum_new(G_CHECKSUM_MD5)};
    put(writer, MAGIC, MAGIC_BYTES);
    put_part(writer, checkpoint->computed_by, strlen(checkpoint->computed_by));
    put_part(writer, scene, strlen(scene));
    for (uint32_t i = 0; i < batch_count(plan); i++) {
        const SavedFrames *saved = &checkpoint->batch[i];
        put_part(writer, &saved->error_estimate, sizeof saved->error_estimate);
        put_part(writer, saved->open.tile, saved->open.count * sizeof(Tile));
        put_part(writer, saved->cells,
                 saved->cells ? piece_of_batch(plan, i).count * plan_cell_bytes(plan) : 0);
        put_part(writer, &saved->cautions, sizeof saved->cautions);
    }
    guint8 sum[SUM_BYTES];
    g_checksum_get_digest(writer.sum, sum, &(gsize){sizeof sum});
    g_checksum_free(writer.sum);
    fwrite(sum, 1, sizeof sum, writer.stream);
    return output_close(output, true, error);
}

typedef struct {
    const char *at; // not aligned
    uint64_t size;
} Bytes;

// Where the rest is too short, the part and all later ones have no address.
static Bytes take_part(Bytes *rest) {
    uint64_t size = UINT64_MAX;
    if (rest->size >= sizeof size)
        memcpy(&size, rest->at, sizeof size);
    if (rest->size < sizeof size || size > rest->size - sizeof size)
        return *rest = (Bytes){0};
    Bytes part = {rest->at + sizeof size, size};
    *rest = (Bytes){part.at + size, rest->size - sizeof size - size};
    return part;
}

static bool damaged(Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "it is damaged");
}

static bool sum_is_right(const void *bytes, size_t size) {
    guint8 sum[SUM_BYTES];
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, bytes, (gssize)(size - SUM_BYTES));
    g_checksum_get_digest(checksum, sum, &(gsize){sizeof sum});
    g_checksum_free(checksum);
    return memcmp(sum, (const char *)bytes + size - SUM_BYTES, SUM_BYTES) == 0;
}

static bool of_another_scene(Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "it belongs to another scene");
}

static bool take_plans(Checkpoint *checkpoint, Bytes *rest, Error *error) {
    Bytes first = take_part(rest), second = take_part(rest);
    if (!second.at || second.size != first.size)
        return damaged(error);
    return format_1_holds_plan(first.at, first.size, checkpoint->plan, &checkpoint->trajectories) ||
           of_another_scene(error);
}

// The two scenes are compared by their plans, so the view and the process may differ.
static bool take_scene(Checkpoint *checkpoint, Bytes *rest, Error *error) {
    Bytes text = take_part(rest);
    if (!text.at)
        return damaged(error);
    const Scene *scene = scene_parse(text.at, text.size, "its scene", (Edits){0}, error);
    if (!scene)
        return false;
    g_autofree Plan *stored = g_memdup2(scene->plan, scene->plan->bytes);
    scene_release(scene);
    checkpoint->trajectories = stored->trajectories;
    stored->trajectories = checkpoint->plan->trajectories;
    return plan_equal(stored, checkpoint->plan) || of_another_scene(error);
}

// Only the runs of points and of trajectories differ among the tiles of a dense piece.
static bool lies_within(const Tile *tile, const Tile *whole) {
    return memcmp(tile, whole, offsetof(Tile, first)) == 0 && tile->count > 0 && tile->trajectories > 0 &&
           (uint64_t)tile->first + tile->count <= whole->count &&
           (uint64_t)tile->first_trajectory + tile->trajectories <= whole->trajectories;
}

static bool take_batch(Checkpoint *checkpoint, uint32_t index, Bytes *rest, Error *error) {
    const Plan *plan = checkpoint->plan;
    SavedFrames *saved = &checkpoint->batch[index];
    Tile whole = piece_of_batch(plan, index), added = whole;
    if (plan_samples(plan))
        whole.trajectories = checkpoint->trajectories;
    Bytes estimate = take_part(rest), open = take_part(rest), cells = take_part(rest);
    if (!cells.at || estimate.size != sizeof(double) || open.size % sizeof(Tile) != 0)
        return damaged(error);
    if (cells.size == 0)
        return true;
    if (cells.size != whole.count * plan_cell_bytes(plan) || whole.trajectories > added.trajectories)
        return damaged(error);

    memcpy(&saved->error_estimate, estimate.at, sizeof(double));
    for (size_t at = 0; at < open.size; at += sizeof(Tile)) {
        Tile tile;
        memcpy(&tile, open.at + at, sizeof tile);
        if (!lies_within(&tile, &whole))
            return damaged(error);
        tiles_append(&saved->open, tile);
    }
    added.first_trajectory = whole.trajectories;
    added.trajectories -= whole.trajectories;
    if (added.trajectories > 0)
        tiles_append(&saved->open, added);
    if (!(saved->cells = g_try_malloc(cells.size)))
        return error_set(error, STATUS_FAILED, "out of memory");
    memcpy(saved->cells, cells.at, cells.size);
    return true;
}

static bool take_cautions(SavedFrames *saved, Bytes *rest, Error *error) {
    Bytes cautions = take_part(rest);
    if (cautions.size != sizeof saved->cautions)
        return damaged(error);
    memcpy(&saved->cautions, cautions.at, cautions.size);
    return true;
}

bool checkpoint_decode(Checkpoint *checkpoint, const void *bytes, size_t size, Error *error) {
    bool format_1 = size >= MAGIC_BYTES && memcmp(bytes, MAGIC_1, MAGIC_BYTES) == 0;
    if (!format_1 && (size < MAGIC_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0))
        return error_set(error, STATUS_BAD_INPUT, "it is not a checkpoint that this qfringe can read");
    if (size < MAGIC_BYTES + SUM_BYTES || !sum_is_right(bytes, size))
        return damaged(error);
    Bytes rest = {(const char *)bytes + MAGIC_BYTES, size - MAGIC_BYTES - SUM_BYTES};
    Bytes computed_by = take_part(&rest);
    if (!(format_1 ? take_plans : take_scene)(checkpoint, &rest, error))
        return false;
    if (plan_samples(checkpoint->plan) && checkpoint->trajectories > checkpoint->plan->trajectories)
        return error_set(error, STATUS_BAD_INPUT, "it is for %u trajectories, more than the scene's %u",
                         checkpoint->trajectories, checkpoint->plan->trajectories);
    checkpoint->computed_by = g_strndup(computed_by.at, computed_by.size);
    for (uint32_t i = 0; i < batch_count(checkpoint->plan); i++)
        if (!take_batch(checkpoint, i, &rest, error) ||
            (!format_1 && !take_cautions(&checkpoint->batch[i], &rest, error)))
            return false;
    return rest.size == 0 || damaged(error);
}

bool checkpoint_read(Checkpoint *checkpoint, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    GError *problem = NULL;
    GMappedFile *file = S_ISREG(status.st_mode) ? g_mapped_file_new(path, FALSE, &problem) : NULL;
    bool done =
        file ? checkpoint_decode(checkpoint, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                                 error)
             : error_set(error, STATUS_BAD_INPUT, "%s", problem ? problem->message : "it is not a file");
    g_clear_error(&problem);
    g_clear_pointer(&file, g_mapped_file_unref);
    if (done)
        return true;
    Error cause = *error;
    return error_set(error, cause.status,
                     "cannot carry on from the checkpoint %s: %s; it is left as it is, so name another file",
                     path, cause.message);
}
