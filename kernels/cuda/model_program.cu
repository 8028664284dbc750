#include "kernels/cuda/model_program.cuh"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>

#include "kernels/cuda/model_compiler.h"

// The runtime can load compiled code only from CUDA 12.8 on, so these come from the driver that it has
// opened.
struct Driver {
    decltype(&cuModuleLoadData) load;
    decltype(&cuModuleGetFunction) find;
    decltype(&cuLaunchKernel) launch;
    decltype(&cuGetErrorString) explain;
};

struct ModelProgram {
    ModelProgram *next;
    int gpu, parts;
    char *source[MOST_PARTS];
    CUmodule module[MOST_PARTS];
    Driver driver;
};

template <typename Call> static bool find_call(void *library, const char *name, Call *call) {
    return (*call = (Call)dlsym(library, name)) != nullptr;
}

static bool open_driver(Driver *driver, Error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return (library && find_call(library, "cuModuleLoadData", &driver->load) &&
            find_call(library, "cuModuleGetFunction", &driver->find) &&
            find_call(library, "cuLaunchKernel", &driver->launch) &&
            find_call(library, "cuGetErrorString", &driver->explain)) ||
           error_set(error, STATUS_FAILED, "the NVIDIA driver's libcuda.so.1 cannot be loaded");
}

static bool succeeded(const Driver *driver, CUresult status, const char *doing, Error *error) {
    const char *cause = nullptr;
    if (status == CUDA_SUCCESS)
        return true;
    driver->explain(status, &cause);
    return error_set(error, STATUS_FAILED, "the GPU failed while %s: %s", doing,
                     cause ? cause : "no cause given");
}

bool model_has_compiler(Error *why_not) {
    return model_find_compiler(driver_major(), why_not);
}

static bool load(const Gpu *gpu, ModelProgram *program, Error *error) {
    GpuImage images[MOST_PARTS];
    if (!open_driver(&program->driver, error) ||
        !model_compile(program->source, program->parts, gpu->compute_capability, driver_major(), images,
                       error))
        return false;
    bool loaded = true;
    for (int part = 0; part < program->parts; part++) {
        loaded = loaded &&
                 succeeded(&program->driver, program->driver.load(&program->module[part], images[part].bytes),
                           "loading the model's kernels", error);
        free(images[part].bytes);
    }
    return loaded;
}

static bool same_program(const ModelProgram *a, const ModelProgram *b) {
    bool same = a->gpu == b->gpu && a->parts == b->parts;
    for (int part = 0; same && part < a->parts; part++)
        same = strcmp(a->source[part], b->source[part]) == 0;
    return same;
}

static void discard(ModelProgram *program) {
    for (int part = 0; program && part < program->parts; part++)
        free(program->source[part]);
    free(program);
}

static ModelProgram *print_program(const Gpu *gpu, const Equations *equations) {
    ModelProgram *program = (ModelProgram *)calloc(1, sizeof *program);
    if (!program)
        return nullptr;
    program->gpu = gpu->device.info.gpu;
    program->parts = source_parts(&equations->form);
    for (int part = 0; part < program->parts; part++)
        if (!(program->source[part] = model_source(equations, SourcePart(part)))) {
            discard(program);
            return nullptr;
        }
    return program;
}

static std::atomic<ModelProgram *> loaded; // a list that only grows, at its head

static ModelProgram *find_loaded(const ModelProgram *wanted) {
    ModelProgram *found = loaded;
    while (found && !same_program(found, wanted))
        found = found->next;
    return found;
}

// The lock is held while compiling, so that several workers wait for one compilation.
const ModelProgram *model_program(Gpu *gpu, const Equations *equations, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    ModelProgram *wanted = print_program(gpu, equations);
    if (!wanted) {
        error_set(error, STATUS_FAILED, "out of memory");
        return nullptr;
    }
    ModelProgram *found = find_loaded(wanted);
    if (!found && gpu->device.may_not_compile) {
        error_set(error, STATUS_INTERRUPTED, "the model has not been compiled yet");
    } else if (!found) {
        pthread_mutex_lock(&lock);
        if (!(found = find_loaded(wanted)) && load(gpu, wanted, error)) {
            wanted->next = loaded;
            loaded = found = wanted;
        }
        pthread_mutex_unlock(&lock);
    }
    if (found != wanted)
        discard(wanted);
    return found;
}

bool model_launch(Gpu *gpu, const ModelProgram *program, SourcePart part, const char *kernel, size_t threads,
                  const Batch *batch, Error *error) {
    const Driver *driver = &program->driver;
    CUfunction function;
    void *arguments[] = {const_cast<Batch *>(batch)};
    unsigned blocks = unsigned((threads + MODEL_BLOCK - 1) / MODEL_BLOCK);
    return succeeded(driver, driver->find(&function, program->module[part], kernel), "finding a kernel",
                     error) &&
           succeeded(
               driver,
               driver->launch(function, blocks, 1, 1, MODEL_BLOCK, 1, 1, 0, gpu->stream, arguments, nullptr),
               "starting a model's kernel", error);
}
