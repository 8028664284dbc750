// NVRTC needs no GPU, so these run wherever it is installed.
#include <glib.h>
#include <glib/gstdio.h>

#include "kernels/model/source.h"
#include "tests/support/check.h"
#include "tests/support/models.h"
#include "tests/support/solving.h"

#define SCENE(parameters) "{'model': " TWO_QUBITS ", 'parameters': {" parameters "}}"

// Takes the plan.
static char *source_of(Plan *plan, SourcePart part) {
    Error error;
    Equations *equations = equations_create(plan, &error);
    assert_succeeds(equations, &error);
    char *source = model_source(equations, part);
    assert_non_null(source);
    equations_destroy(equations);
    free(plan);
    return source;
}

static void numbers_that_sliders_move_are_not_in_the_source(void **state) {
    (void)state;
#define ADJUSTABLE                                                                                           \
    "{'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 'secret_name*cos(theta)/2'},"               \
    "{'operator': 'X', 'coefficient': %g}], 'jumps': [{'operator': '-', 'rate': %g}]}, %s}"
    for (SourcePart part = 0; part < MOST_PARTS; part++) {
        char *first = source_of(plan_of(ADJUSTABLE, 2.0, 0.1, "'parameters': {'secret_name': 1}"), part);
        char *second = source_of(
            plan_of(ADJUSTABLE, -0.3, 0.0,
                    "'parameters': {'secret_name': 0, 'periods': 1e6}, 'measure': {'mode': 'steady'},"
                    "'solver': {'tolerance': 1e-8},"
                    "'sweep': {'x': {'parameter': 'secret_name', 'from': 0, 'to': 1}}"),
            part);
        assert_string_equal(first, second);
        assert_null(strstr(first, "secret"));
        free(first), free(second);
    }
}

static void matrix_entries_are_not_in_the_source(void **state) {
    (void)state;
#define ENTRIES                                                                                              \
    "{'model': {'hamiltonian': [{'operator': [[%g, %g], [%g, 0]]}], 'jumps': [{'operator': [[0, %g], [0, "   \
    "0]]}]}, 'solver': {'method': '%s'}}"
    const char *const methods[] = {"master", "jumps"};
    for (int jumps = 0; jumps < 2; jumps++)
        for (SourcePart part = 0; part < (jumps ? PART_SINGLE : MOST_PARTS); part++) {
            char *first = source_of(plan_of(ENTRIES, 1.0, 0.3, 0.3, 0.7, methods[jumps]), part);
            char *second = source_of(plan_of(ENTRIES, -2.5, 0.9, 0.9, 1.3, methods[jumps]), part);
            assert_string_equal(first, second);
            free(first), free(second);
        }
}

static void zeros_cost_nothing(void **state) {
    (void)state;
    Error error;
    Plan *plan = plan_of("{'model': {'hamiltonian': [{'operator': 'ZZZ'}, {'operator': 'IIX'}]}}");
    Equations *equations = equations_create(plan, &error);
    g_assert(equations);
    assert_int_equal(equations->form.components, 4); // of 64, since only the last qubit moves
    assert_int_equal(equations->flow.end[equations->flow.rows - 1], 5);
    equations_destroy(equations);
    free(plan);
}

#if HAVE_CUDA
#include "kernels/cuda/model_compiler.h"

enum { HOPPER = 90, ANY_DRIVER = 99 };

// Returns whether it came from the cache.
static bool compile(char *source, int capability) {
    GpuImage image;
    Error error;
    bool compiled = model_compile(&source, 1, capability, ANY_DRIVER, &image, &error);
    if (!compiled && strstr(error.message, "needs NVRTC"))
        skip();
    assert_succeeds(compiled, &error);
    assert_true(image.size > 1000);
    free(image.bytes);
    return image.was_cached;
}

static void every_part_compiles(void **state) {
    (void)state;
    const char *const methods[] = {"master", "jumps"};
    for (int jumps = 0; jumps < 2; jumps++)
        for (SourcePart part = 0; part < (jumps ? PART_SINGLE : MOST_PARTS); part++) {
            char *source = source_of(
                plan_of("{'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 'sign(tan(theta)) - "
                        "max(log(2 + "
                        "sin(theta)), 1)^delta'}, {'operator': 'Y'}], 'jumps': [{'operator': '-', 'rate': "
                        "'sqrt(exp(tanh(abs(theta - 1))))'}]}, 'solver': {'method': '%s'}}",
                        methods[jumps]),
                part);
            assert_false(compile(source, HOPPER));
            free(source);
        }
}

static void damage_files(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t size;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        bytes[size - 100] ^= 1;
        assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    }
}

static void the_cache_serves_only_what_is_whole_and_the_same(void **state) {
    char *source = source_of(plan_of("{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': 't'}]}}"),
                             PART_SINGLE);
    assert_false(compile(source, HOPPER));
    assert_true(compile(source, HOPPER));
    assert_false(compile(source, 999)); // unknown to the compiler, which makes PTX
    g_autofree char *folder = g_build_filename(*state, "qfringe", NULL);
    damage_files(folder);
    assert_false(compile(source, HOPPER));
    assert_true(compile(source, HOPPER));
    free(source);
}

static void a_missing_compiler_is_explained(void **state) {
    (void)state;
    char *source = source_of(plan_of(SCENE("'j': 1, 'gap': 1, 'loss': 0")), PART_SINGLE);
    GpuImage image;
    Error error;
    g_setenv("QFRINGE_NVRTC", "no-such-library.so", true);
    bool compiled = model_compile(&source, 1, HOPPER, ANY_DRIVER, &image, &error);
    g_unsetenv("QFRINGE_NVRTC");
    free(source);
    assert_false(compiled);
    assert_non_null(strstr(error.message, "--device cpu"));
}
#endif

static int make_cache(void **state) {
    *state = g_dir_make_tmp("qfringe-cache-XXXXXX", NULL);
    return !*state || !g_setenv("XDG_CACHE_HOME", *state, true);
}

static void remove_tree(const char *path) {
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        remove_tree(inner);
    }
    g_remove(path);
}

static int remove_cache(void **state) {
    remove_tree(*state);
    g_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_that_sliders_move_are_not_in_the_source),
        cmocka_unit_test(matrix_entries_are_not_in_the_source),
        cmocka_unit_test(zeros_cost_nothing),
#if HAVE_CUDA
        cmocka_unit_test(every_part_compiles),
        cmocka_unit_test(the_cache_serves_only_what_is_whole_and_the_same),
        cmocka_unit_test(a_missing_compiler_is_explained),
#endif
    };
    return cmocka_run_group_tests(tests, make_cache, remove_cache);
}
