// Reads a file in a child process. The libraries for binary formats trust their input, so a damaged file can
// crash or hang them, and they are not safe among threads.
#pragma once

#include "sim/measured/measured_file.h"

typedef bool (*ReadingTask)(const void *context, DataReading *reading, Error *error);

// Gives what the task would give here, or an error where the child does not finish.
bool read_in_isolation(ReadingTask task, const void *context, DataReading *reading, Error *error);
