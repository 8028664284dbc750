#include "sim/job/devices.h"

#include <glib.h>

Placement placement_alone(void) {
    return (Placement){.neighbours = 1, .cores = processor_count()};
}

static bool read_gpu_list(const char *text, GpuList *list) {
    char **entries = g_strsplit(text, ",", -1);
    bool valid = entries[0] != NULL;
    for (char **entry = entries; valid && *entry; entry++) {
        guint64 number = 0;
        valid = list->count < MAX_DEVICES - 1 &&
                g_ascii_string_to_unsigned(g_strstrip(*entry), 10, 0, G_MAXINT, &number, NULL);
        list->gpu[list->count++] = (int)number;
    }
    g_strfreev(entries);
    return valid;
}

int gpus_of_rank(const GpuList *list, Placement placement, int *gpus) {
    int count = 0;
    for (int entry = placement.place % list->count; entry < list->count; entry += placement.neighbours)
        gpus[count++] = list->gpu[entry];
    return count;
}

static bool is(const char *text, const char *word) {
    return g_ascii_strcasecmp(text, word) == 0;
}

static _Thread_local char skipped_gpus[SKIPPED_GPUS_BYTES];

const char *devices_skipped(void) {
    return skipped_gpus;
}

// Returns how many are left.
static int keep_gpus(int *gpus, int count, bool (*check)(int gpu, Error *error)) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        Error reason;
        if (check(gpus[i], &reason)) {
            gpus[kept++] = gpus[i];
            continue;
        }
        if (*skipped_gpus)
            g_strlcat(skipped_gpus, "; ", sizeof skipped_gpus);
        g_strlcat(skipped_gpus, reason.message, sizeof skipped_gpus);
    }
    return kept;
}

// A rank opens no GPU but its own, so the host's ranks agree only on those that are of the wrong kind.
static int usable_gpus_of_rank(GpuList *list, Placement placement, int *gpus) {
    list->count = keep_gpus(list->gpu, list->count, gpu_check_kind);
    return list->count ? keep_gpus(gpus, gpus_of_rank(list, placement, gpus), gpu_check) : 0;
}

bool devices_choose(const char *text, int threads, Placement placement, DeviceChoice *choice, Error *error) {
    text = text ? text : "auto";
    *skipped_gpus = 0;
    GpuList list = {0};
    bool listed = g_ascii_strncasecmp(text, "gpu:", 4) == 0;
    if (listed ? !read_gpu_list(text + 4, &list)
               : !is(text, "auto") && !is(text, "cpu") && !is(text, "gpu") && !is(text, "all"))
        return error_set(
            error, STATUS_BAD_INPUT,
            "--device is \"%s\", but must be auto, cpu, gpu, all, or up to %d GPUs as in gpu:0,2", text,
            MAX_DEVICES - 1);
    *choice = (DeviceChoice){.needs_gpu = listed || is(text, "gpu")};

    int present = is(text, "cpu") ? 0 : gpu_count(&choice->why_no_gpu);
    if (present == 0 && choice->needs_gpu && !placement.in_cluster) {
        *error = choice->why_no_gpu;
        return false;
    }
    for (; !listed && list.count < MIN(present, MAX_DEVICES - 1); list.count++)
        list.gpu[list.count] = list.count;
    if (present > 0)
        choice->count = choice->needs_gpu ? gpus_of_rank(&list, placement, choice->gpu)
                                          : usable_gpus_of_rank(&list, placement, choice->gpu);
    choice->fell_back = choice->count == 0 && !is(text, "cpu");
    if (present > 0 && choice->fell_back)
        error_set(&choice->why_no_gpu, STATUS_FAILED, "no GPU can be used");

    // Each GPU keeps a core, so that it never waits for its next launch.
    choice->threads = threads ? threads : MAX(1, placement.cores - choice->count);
    if (choice->count == 0 || is(text, "all"))
        choice->gpu[choice->count++] = HOST_MEMORY;
    return true;
}

Device *device_open(int gpu, int threads, Error *error) {
    return gpu == HOST_MEMORY ? device_open_processors(threads, error) : device_open_gpu(gpu, error);
}

Device *devices_open(const DeviceChoice *choice, int index, Error *error) {
    return device_open(choice->gpu[index], choice->threads, error);
}

char *device_describe(const DeviceInfo *device) {
    if (device->gpu != HOST_MEMORY)
        return g_strdup_printf("GPU %d, %s", device->gpu, device->name);
    return g_strdup_printf("%s, %d thread%s", device->name, device->cores, device->cores == 1 ? "" : "s");
}
