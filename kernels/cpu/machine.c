#include "kernels/cpu/machine.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "kernels/device.h"

uint64_t physical_memory(void) {
#if defined _SC_PHYS_PAGES && !defined __wasm32__
    const long pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        return (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE);
#endif
    return SIZE_MAX;
}

void ask_for_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

int processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
#ifdef _SC_NPROCESSORS_ONLN
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (online > 0)
        return (int)online;
#endif
    return 1;
}

void read_processor_model(char model[MODEL_NAME_SIZE]) {
#ifdef __linux__
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "model name : %95[^\n]", model) != 1)
        continue;
    if (file)
        fclose(file);
#else
    (void)model;
#endif
}
