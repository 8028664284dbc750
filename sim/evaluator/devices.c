#include "sim/evaluator/devices.h"

#include <stdio.h>

#include "kernels/model/levels.h"
#include "sim/text/ascii.h"
#include "sim/text/json.h"

Placement placement_alone(void) {
    return (Placement){.neighbours = 1, .cores = processor_count()};
}

static bool read_gpu_list(const char *text, GpuList *list) {
    for (;; text++) {
        size_t length = strcspn(text, ",");
        int number = path_index(trimmed_phrase(text, length).text);
        if (number < 0 || list->count == MAX_DEVICES - 1)
            return false;
        list->gpu[list->count++] = number;
        if (!*(text += length))
            return true;
    }
}

int gpus_of_rank(const GpuList *list, Placement placement, int *gpus) {
    int count = 0;
    for (int entry = placement.place % list->count; entry < list->count; entry += placement.neighbours)
        gpus[count++] = list->gpu[entry];
    return count;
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
        size_t length = strlen(skipped_gpus);
        snprintf(skipped_gpus + length, sizeof skipped_gpus - length, "%s%.500s", length ? "; " : "",
                 reason.message);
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
    bool listed = starts_with_any_case(text, "gpu:");
    if (listed ? !read_gpu_list(text + 4, &list)
               : !equal_any_case(text, "auto") && !equal_any_case(text, "cpu") &&
                     !equal_any_case(text, "gpu") && !equal_any_case(text, "all"))
        return error_set(
            error, STATUS_BAD_INPUT,
            "--device is \"%s\", but must be auto, cpu, gpu, all, or up to %d GPUs as in gpu:0,2", text,
            MAX_DEVICES - 1);
    *choice = (DeviceChoice){.needs_gpu = listed || equal_any_case(text, "gpu")};

    int present = equal_any_case(text, "cpu") ? 0 : gpu_count(&choice->why_no_gpu);
    if (present == 0 && choice->needs_gpu && !placement.in_cluster) {
        *error = choice->why_no_gpu;
        return false;
    }
    for (; !listed && list.count < present && list.count < MAX_DEVICES - 1; list.count++)
        list.gpu[list.count] = list.count;
    if (present > 0)
        choice->count = choice->needs_gpu ? gpus_of_rank(&list, placement, choice->gpu)
                                          : usable_gpus_of_rank(&list, placement, choice->gpu);
    choice->fell_back = choice->count == 0 && !equal_any_case(text, "cpu");
    if (present > 0 && choice->fell_back)
        error_set(&choice->why_no_gpu, STATUS_FAILED, "no GPU can be used");

    // Each GPU keeps a core, so that it never waits for its next launch.
    int spare_cores = placement.cores - choice->count;
    choice->threads = threads ? threads : spare_cores > 1 ? spare_cores : 1;
    if (choice->count == 0 || equal_any_case(text, "all"))
        choice->gpu[choice->count++] = HOST_MEMORY;
    return true;
}

static bool has_usable_gpu(void) {
    Error unheard; // whoever chooses the devices gives the reasons
    for (int gpu = gpu_count(&unheard); gpu-- > 0;)
        if (gpu_check(gpu, &unheard))
            return true;
    return false;
}

static bool lacks_compiler(const char *devices, Error *notice) {
    bool automatic = !devices || equal_any_case(devices, "auto");
    if (!automatic || gpu_count(notice) == 0 || model_has_compiler(notice) || !has_usable_gpu())
        return false;
    error_prefix(notice, "using the processors");
    return true;
}

bool falls_back(Fallback *fallback, const Plan *plan, const char *devices) {
    if (plan->model != MODEL_LEVELS || plan->by_propagator)
        return false;
    if (!fallback->has_looked)
        fallback->lacks_compiler = lacks_compiler(devices, &fallback->notice);
    fallback->has_looked = true;
    return fallback->lacks_compiler;
}

Device *device_open(int gpu, int threads, Error *error) {
    return gpu == HOST_MEMORY ? device_open_processors(threads, error) : device_open_gpu(gpu, error);
}

Device *devices_open(const DeviceChoice *choice, int index, Error *error) {
    return device_open(choice->gpu[index], choice->threads, error);
}

Phrase device_describe(const DeviceInfo *device) {
    if (device->gpu != HOST_MEMORY)
        return phrase("GPU %d, %s", device->gpu, device->name);
    return phrase("%s, %d thread%s", device->name, device->cores, device->cores == 1 ? "" : "s");
}
