#include "kernels/cuda/model_compiler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cuda/library.h"

// The headers that the source includes are kept in the program as text.
#define FOR_EACH_HEADER(DO)                                                                                  \
    DO(portable, "kernels/portable.h")                                                                       \
    DO(plan, "kernels/plan.h")                                                                               \
    DO(tile, "kernels/tile.h")                                                                               \
    DO(table, "kernels/parameter_table.h")                                                                   \
    DO(lanes, "kernels/math/lanes.h")                                                                        \
    DO(scalar, "kernels/math/lanes_scalar.h")                                                                \
    DO(philox, "kernels/math/philox.h")                                                                      \
    DO(splitting, "kernels/math/splitting_weights.h")                                                        \
    DO(trigonometry, "kernels/math/trigonometry.h")                                                          \
    DO(batch, "kernels/model/batch.h")                                                                       \
    DO(bounds, "kernels/model/bounds.h")                                                                     \
    DO(evolution, "kernels/model/evolution.h")                                                               \
    DO(control, "kernels/model/error_control.h")                                                             \
    DO(disc, "kernels/model/disc.h")                                                                         \
    DO(instruction, "kernels/instruction.h")                                                                 \
    DO(intervals, "kernels/model/intervals.h")                                                               \
    DO(power, "kernels/model/power.h")                                                                       \
    DO(series, "kernels/model/series.h")                                                                     \
    DO(steady, "kernels/model/steady.h")                                                                     \
    DO(raise, "kernels/model/raise.h")                                                                       \
    DO(step, "kernels/model/step.h")                                                                         \
    DO(team, "kernels/math/team.h")                                                                          \
    DO(report, "kernels/model/report.h")                                                                     \
    DO(trajectories, "kernels/model/trajectories.h")                                                         \
    DO(kernels, "kernels/cuda/model_kernels.cuh")

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\nmodel_header_" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");    \
    extern const char model_header_##name[] __attribute__((visibility("hidden")));
FOR_EACH_HEADER(EMBED)

// NVRTC has the functions of the C headers built in, but not their types and constants.
static const char c_library[] = "#pragma once\n"
                                "typedef unsigned char uint8_t;\n"
                                "typedef short int16_t;\ntypedef unsigned short uint16_t;\n"
                                "typedef int int32_t;\ntypedef unsigned uint32_t;\n"
                                "typedef long long int64_t;\ntypedef unsigned long long uint64_t;\n"
                                "#define FLT_EPSILON 0x1p-23f\n#define DBL_EPSILON 0x1p-52\n"
                                "#define DBL_MIN 0x1p-1022\n#define DBL_MAX 0x1.fffffffffffffp1023\n"
                                "#define HUGE_VAL __longlong_as_double(0x7ff0000000000000)\n";

#define NAME_OF(name, path) path,
#define TEXT_OF(name, path) model_header_##name,
static const char *const header_names[] = {
    FOR_EACH_HEADER(NAME_OF) "stdint.h", "stdbool.h", "stddef.h", "float.h", "math.h", "string.h"};
static const char *const header_texts[] = {
    FOR_EACH_HEADER(TEXT_OF) c_library, "", "", "#include <stdint.h>", "", ""};

// The calls are the same in CUDA 12 and 13. Each returns 0 for success.
typedef struct {
    void *library;
    int (*create)(void **program, const char *source, const char *name, int headers, const char *const *texts,
                  const char *const *names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*destroy)(void **program);
    int (*log_size)(void *program, size_t *size), (*log)(void *program, char *log);
    int (*code_size[2])(void *program, size_t *size),
        (*code[2])(void *program, char *code); // PTX, then CUBIN
} Nvrtc;

static bool find_calls(Nvrtc *nvrtc) {
    const struct {
        void *call;
        const char *name;
    } calls[] = {{&nvrtc->create, "nvrtcCreateProgram"},   {&nvrtc->compile, "nvrtcCompileProgram"},
                 {&nvrtc->destroy, "nvrtcDestroyProgram"}, {&nvrtc->log_size, "nvrtcGetProgramLogSize"},
                 {&nvrtc->log, "nvrtcGetProgramLog"},      {&nvrtc->code_size[0], "nvrtcGetPTXSize"},
                 {&nvrtc->code[0], "nvrtcGetPTX"},         {&nvrtc->code_size[1], "nvrtcGetCUBINSize"},
                 {&nvrtc->code[1], "nvrtcGetCUBIN"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        void *address = dlsym(nvrtc->library, calls[i].name);
        if (!address)
            return false;
        memcpy(calls[i].call, &address, sizeof address);
    }
    return true;
}

// It stays loaded, so opening it again costs nothing.
static bool load_nvrtc(Nvrtc *nvrtc, int driver_major, Error *error) {
    Error cause = {.message = "the library found lacks its calls"};
    nvrtc->library = cuda_library_open(LIBRARY_NVRTC, driver_major, &cause);
    return (nvrtc->library && find_calls(nvrtc)) ||
           error_set(error, STATUS_FAILED,
                     "a model needs NVRTC to run on a GPU, and %s; install it with CUDA 12 or 13, name its "
                     "file in QFRINGE_NVRTC, or use --device cpu",
                     cause.message);
}

bool model_find_compiler(int driver_major, Error *error) {
    return load_nvrtc(&(Nvrtc){0}, driver_major, error);
}

typedef struct {
    const Nvrtc *nvrtc;
    const char *source;
    char *key;
    GpuImage *image;
    pthread_t thread;
    int capability;
    Error error;
    bool threaded;
} Compilation;

static void report_log(Compilation *job, void *program) {
    size_t size = 0;
    job->nvrtc->log_size(program, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        job->nvrtc->log(program, log);
    error_set(&job->error, STATUS_FAILED,
              "NVRTC cannot compile the model (--device cpu needs no compiler): %.800s", log ? log : "");
    free(log);
}

// A compiler older than the GPU refuses its architecture. It then makes PTX, which the driver finishes.
static void *compile(void *context) {
    enum { INVALID_OPTION = 5 };
    Compilation *job = context;
    const Nvrtc *nvrtc = job->nvrtc;
    int status = INVALID_OPTION;
    for (int native = 1; native >= 0 && status == INVALID_OPTION; native--) {
        char architecture[32];
        snprintf(architecture, sizeof architecture, native ? "-arch=sm_%d" : "-arch=compute_%d",
                 native ? job->capability : 75);
        const char *options[] = {architecture, "-std=c++17", "-default-device", "-device-int128",
                                 "-D__extension__="};
        void *program = NULL;
        status = nvrtc->create(&program, job->source, "model.cu", COUNT_OF(header_names), header_texts,
                               header_names);
        status = status ? status : nvrtc->compile(program, COUNT_OF(options), options);
        status = status ? status : nvrtc->code_size[native](program, &job->image->size);
        if (status == 0 && (job->image->bytes = malloc(job->image->size)) &&
            nvrtc->code[native](program, job->image->bytes) == 0) {
            image_cache_store(job->key, job->image);
        } else {
            free(job->image->bytes);
            job->image->bytes = NULL;
            report_log(job, program);
        }
        nvrtc->destroy(&program);
    }
    return NULL;
}

// All that the image depends on.
static char *key_of(const char *source, int capability, int driver_major) {
    uint64_t headers = 1;
    for (size_t i = 0; i < COUNT_OF(header_texts); i++)
        headers = hash_bytes(headers, header_texts[i], strlen(header_texts[i]));
    char *key;
    return asprintf(&key, "qfringe %s, sm_%d, CUDA %d, headers %llx\n%s", QFRINGE_VERSION, capability,
                    driver_major, (unsigned long long)headers, source) < 0
               ? NULL
               : key;
}

bool model_compile(char *const *sources, int count, int capability, int driver_major, GpuImage *images,
                   Error *error) {
    Nvrtc nvrtc = {0};
    Compilation jobs[MOST_PARTS] = {0};
    bool done = true;
    for (int i = 0; i < count; i++) {
        Compilation *job = &jobs[i];
        images[i] = (GpuImage){0};
        *job = (Compilation){&nvrtc, sources[i], key_of(sources[i], capability, driver_major), &images[i],
                             .capability = capability};
        if (!job->key)
            done = error_set(error, STATUS_FAILED, "out of memory");
        if (!done || image_cache_load(job->key, job->image))
            continue;
        done = nvrtc.library || load_nvrtc(&nvrtc, driver_major, error);
        job->threaded = done && pthread_create(&job->thread, NULL, compile, job) == 0;
        if (done && !job->threaded)
            compile(job);
    }
    for (int i = 0; i < count; i++) {
        if (jobs[i].threaded)
            pthread_join(jobs[i].thread, NULL);
        if (done && !images[i].bytes)
            done = error_set(error, jobs[i].error.status, "%s", jobs[i].error.message);
        free(jobs[i].key);
    }
    for (int i = 0; i < count && !done; i++)
        free(images[i].bytes);
    return done;
}
