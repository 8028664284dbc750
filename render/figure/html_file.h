// A live page for browsers: each result's scene and picture, inside the template that web/ makes.
#pragma once

#include "sim/result/result.h"

// Fails, with the advice on how to get them, where this program was built without pages.
bool html_check_template(Error *error);
// Whole or not at all.
bool html_write(const Result *const *results, size_t count, const char *path, const Cancel *cancel,
                Error *error);
