#include "tests/support/check.h"

#include <math.h>
#include <stdlib.h>

void check_near(double got, double want, double tolerance, const char *text, const char *file, int line) {
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%s is %.12g, not %.12g within %g\n", text, got, want, tolerance);
    _fail(file, line);
}

void fail_with_error(const Error *error, const char *file, int line) {
    print_error("%s\n", error->message);
    _fail(file, line);
    abort(); // _fail jumps out of the test, but is not declared so
}

static int open_processors(void **state) {
    Error error;
    *state = device_open_processors(2, &error);
    return *state ? 0 : -1;
}

static int open_gpu(void **state) {
    Error error;
    *state = device_open_gpu(0, &error);
    return *state ? 0 : -1;
}

static int close_device(void **state) {
    device_close(*state);
    return 0;
}

static void skip_without_gpu(void **state) {
    (void)state;
    skip();
}

int run_on_each_device(const struct CMUnitTest *tests, size_t count) {
    int failed = _cmocka_run_group_tests("processors", tests, count, open_processors, close_device);
    Error why_none;
    if (gpu_count(&why_none) > 0)
        return failed + _cmocka_run_group_tests("gpu", tests, count, open_gpu, close_device);
    const struct CMUnitTest skipped[] = {cmocka_unit_test(skip_without_gpu)};
    return failed + cmocka_run_group_tests_name("gpu", skipped, NULL, NULL);
}
