// Which devices --device and --threads name.
#pragma once

#include "kernels/device.h"
#include "kernels/plan.h"
#include "sim/text/phrase.h"

enum { MAX_DEVICES = 64, MAX_THREADS = 4096, SKIPPED_GPUS_BYTES = 1024 };

// Where a rank stands among those on its host.
typedef struct {
    int place, neighbours; // `neighbours` counts this rank too
    int cores;             // its part of the cores that it may use
    bool in_cluster;       // a rank with no GPU then uses its processors, whatever was asked
} Placement;

Placement placement_alone(void);

typedef struct {
    int count;
    int gpu[MAX_DEVICES];
} GpuList;

// A host's ranks take the entries in turn, and share them where there are more ranks than entries.
// Returns how many this one gets.
int gpus_of_rank(const GpuList *list, Placement placement, int *gpus);

typedef struct {
    int count;
    int gpu[MAX_DEVICES]; // one worker each: GPUs first, then HOST_MEMORY for the processors
    int threads;
    bool needs_gpu; // GPUs were asked for by name
    bool fell_back; // GPUs were wanted, and there is none that can be used
    Error why_no_gpu;
} DeviceChoice;

// `text` is NULL for auto, and `threads` 0 for the default. `auto` and `all` skip GPUs that cannot be used.
bool devices_choose(const char *text, int threads, Placement placement, DeviceChoice *choice, Error *error);
// Those that this thread's last choice skipped, each with its reason; empty where it skipped none.
const char *devices_skipped(void);
Device *devices_open(const DeviceChoice *choice, int index, Error *error);
// A GPU, or for HOST_MEMORY the processors with this many threads.
Device *device_open(int gpu, int threads, Error *error);

// Such as "GPU 0, NVIDIA H100", or a processor's model and "2 threads".
Phrase device_describe(const DeviceInfo *device);

// What falls_back has found out for one choice of devices. It starts as all zero.
typedef struct {
    bool has_looked, lacks_compiler;
    Error notice; // for the user, where a plan falls back
} Fallback;

// Whether the processors should solve the plan although there is a GPU: it is a model, NVRTC is missing, and
// `devices` (as after --device, or NULL) leaves the choice open.
bool falls_back(Fallback *fallback, const Plan *plan, const char *devices);
