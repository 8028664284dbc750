// Room for large arrays.
#pragma once

#include <stdint.h>

// The bytes that this process could still fill without swapping or being killed by its control group.
uint64_t memory_at_hand(void);

// An empty file with no name, in TMPDIR or else on a disk if there is one. -1, with errno, on failure.
int scratch_file_open(void);
