#pragma once

#include <stdlib.h>

#include "kernels/portable.h"

// The rank that mpirun or srun gave this process, or -1 where it was started in another way.
static inline int launcher_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *rank = getenv(names[i]);
        if (rank)
            return (int)strtol(rank, NULL, 10);
    }
    return -1;
}
