// cmocka, and the checks and fixtures that all unit tests share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kernels/device.h"

// Fails on a NaN too.
#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)
void check_near(double got, double want, double tolerance, const char *text, const char *file, int line);

// Fails with the error's message unless the call returned true or a pointer.
#define assert_succeeds(call, error) ((call) ? (void)0 : fail_with_error(error, __FILE__, __LINE__))
_Noreturn void fail_with_error(const Error *error, const char *file, int line);

// Runs the tests on the processors and then on the first GPU, with a Device * as each test's state.
// With no GPU, the second group reports itself skipped.
#define run_tests_on_each_device(tests) run_on_each_device(tests, sizeof(tests) / sizeof((tests)[0]))
int run_on_each_device(const struct CMUnitTest *tests, size_t count);
