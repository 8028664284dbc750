// What mpirun or srun tells a process through its environment.
#pragma once

#include <stdlib.h>

#include "kernels/portable.h"

// The number in the first of the variables that is set, or -1. The names end with NULL.
static inline int launcher_number(const char *const *names) {
    for (; *names; names++) {
        const char *text = getenv(*names);
        if (text)
            return (int)strtol(text, NULL, 10);
    }
    return -1;
}

// The rank that this process was given, or -1 where nothing has offered to join it to others.
static inline int launcher_rank(void) {
    return launcher_number((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL});
}

// How many copies of this process were started, or -1. Slurm comes last, since mpirun starts its own daemons
// with srun. SLURM_NTASKS will not do: a batch script has it too.
static inline int launcher_copies(void) {
    bool in_srun_shell = launcher_rank() < 0 && getenv("SLURM_PTY_PORT") &&
                         launcher_number((const char *const[]){"SLURM_PROCID", NULL}) == 0;
    return in_srun_shell ? -1
                         : launcher_number((const char *const[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                                 "SLURM_STEP_NUM_TASKS", NULL});
}

#define LAUNCHER_SEPARATE_JOBS "If each task has a job of its own, unset SLURM_STEP_NUM_TASKS in it"
