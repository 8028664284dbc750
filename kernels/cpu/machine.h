// All that the core asks of the system beyond C11 and POSIX, with processor_count of kernels/device.h. Each
// has an answer for a system that cannot tell.
#pragma once

#include <stddef.h>
#include <stdint.h>

// In bytes; where it is not known, all that can be addressed.
uint64_t physical_memory(void);
void ask_for_huge_pages(void *memory, size_t bytes);

// Leaves the text as it is where the system gives no name.
enum { MODEL_NAME_SIZE = 96 };
void read_processor_model(char model[MODEL_NAME_SIZE]);
