// A file that is written whole or not at all.
//
// The bytes go to a temporary file beside the target, which takes its place only when all of them are on the
// disk. A symbolic link is followed, and a file that is replaced keeps its permissions. A pipe or a device
// (also "-", the standard output) gets the bytes once they are complete.
#pragma once

#include <stdio.h>

#include "kernels/error.h"

typedef struct Output Output;

bool output_is_standard(const char *path);
// What names the format, such as ".PNG", or "" if there is nothing. A stream has no ending, and takes ".csv".
const char *output_ending(const char *path);

// Whether two paths lead to one place, through any links. The file need not exist yet.
bool output_same_place(const char *a, const char *b);
// Whether output_open can be expected to work. Touches nothing, and fails with STATUS_BAD_INPUT.
bool output_check(const char *path, Error *error);

Output *output_open(const char *path, Error *error);
// Always a file in which one can seek. Writes need no check of their own: output_close finds any that failed.
FILE *output_stream(const Output *output);
// Frees the output. Where `complete`, puts the file in place; otherwise discards it and leaves the error
// alone. For `return output_close(output, write_things(output, error), error)`.
bool output_close(Output *output, bool complete, Error *error);

// All of the above for bytes that are at hand.
bool output_write_file(const char *path, const void *bytes, size_t size, Error *error);

// For long writers, which should stop early on a full disk: true while no write to the stream has failed.
bool stream_check(FILE *stream, const char *name, Error *error);
