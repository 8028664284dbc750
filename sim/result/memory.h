// Room for large arrays.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The bytes that this process could still fill without swapping or being killed by its control group.
uint64_t memory_at_hand(void);
// For free(). NULL where that much is not at hand.
void *memory_allocate(size_t bytes);

// An empty file with no name, in TMPDIR or else on a disk if there is one. -1, with errno, on failure.
int scratch_file_open(void);
