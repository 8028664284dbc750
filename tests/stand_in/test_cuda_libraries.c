// Which file is opened for NVRTC and cuFFT. Copies of the stand-in, whose path is the argument, play them.
#include <dlfcn.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <link.h>

#include "kernels/cuda/library.h"
#include "tests/support/check.h"

static const char *stand_in;
static char *folder;
static GPtrArray *made;

// Returns its whole path.
static const char *install(const char *name) {
    char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    g_autofree char *bytes = NULL;
    size_t size;
    g_mkdir(parent, 0700);
    assert_true(g_file_get_contents(stand_in, &bytes, &size, NULL));
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    g_ptr_array_insert(made, 0, parent);
    g_ptr_array_insert(made, 0, path);
    return path;
}

static const char *file_opened(CudaLibrary library, int driver_major) {
    Error error;
    void *handle = cuda_library_open(library, driver_major, &error);
    struct link_map *loaded;
    assert_succeeds(handle, &error);
    assert_int_equal(dlinfo(handle, RTLD_DI_LINKMAP, &loaded), 0);
    return loaded->l_name;
}

static void the_version_suits_the_driver_and_cuda_home_comes_first(void **state) {
    (void)state;
    const char *nvrtc_12 = install("lib64/libnvrtc.so.12"), *nvrtc_13 = install("lib64/libnvrtc.so.13");
    const char *cufft_12 = install("lib/libcufft.so.11"), *cufft_13 = install("lib/libcufft.so.12");
    g_setenv("CUDA_HOME", folder, true);
    assert_string_equal(file_opened(LIBRARY_NVRTC, 12), nvrtc_12);
    assert_string_equal(file_opened(LIBRARY_NVRTC, 13), nvrtc_13);
    assert_string_equal(file_opened(LIBRARY_NVRTC, 14), nvrtc_13);
    assert_string_equal(file_opened(LIBRARY_CUFFT, 12), cufft_12);
    assert_string_equal(file_opened(LIBRARY_CUFFT, 13), cufft_13);
    Error error;
    assert_null(cuda_library_open(LIBRARY_CUFFT, 11, &error));
    assert_string_equal(error.message, "no libcufft.so is found that a driver for CUDA 11 can use");
}

static void a_named_file_is_used_or_explained(void **state) {
    (void)state;
    const char *named = install("own/fft.so");
    g_setenv("QFRINGE_CUFFT", named, true);
    assert_string_equal(file_opened(LIBRARY_CUFFT, 13), named);
    Error error;
    g_setenv("QFRINGE_CUFFT", "absent.so", true);
    assert_null(cuda_library_open(LIBRARY_CUFFT, 13, &error));
    assert_non_null(strstr(error.message, "absent.so cannot be loaded"));
}

static void the_builtins_beside_nvrtc_are_opened_with_it(void **state) {
    (void)state;
    const char *builtins = install("cuda [13]/libnvrtc-builtins.so.13.0");
    g_setenv("QFRINGE_NVRTC", install("cuda [13]/libnvrtc.so.13"), true);
    assert_null(dlopen(builtins, RTLD_LAZY | RTLD_NOLOAD));
    file_opened(LIBRARY_NVRTC, 13);
    assert_non_null(dlopen(builtins, RTLD_LAZY | RTLD_NOLOAD));
}

int main(int count, char **arguments) {
    stand_in = arguments[count - 1];
    folder = g_dir_make_tmp("qfringe-toolkit-XXXXXX", NULL);
    made = g_ptr_array_new();
    g_unsetenv("QFRINGE_NVRTC");
    g_unsetenv("QFRINGE_CUFFT");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_suits_the_driver_and_cuda_home_comes_first),
        cmocka_unit_test(a_named_file_is_used_or_explained),
        cmocka_unit_test(the_builtins_beside_nvrtc_are_opened_with_it),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (guint i = 0; i < made->len; i++)
        g_remove(made->pdata[i]);
    g_remove(folder);
    return failures;
}
