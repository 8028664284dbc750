// The matrix kernels and their tiles against plain loops, on each device.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "sim/matrix/tiles.h"
#include "tests/support/check.h"

static const size_t shapes[][2] = {{1, 1},   {1, 1009}, {1009, 1},  {7, 7},     {2, 331},
                                   {64, 64}, {65, 63},  {128, 192}, {131, 257}, {0, 5}};
enum { POISON = 0xA5, GUARD = 64 };

static void *random_input(const MatrixWork *work, uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t bytes = matrix_input_bytes(work);
    uint32_t *words = g_malloc(bytes + sizeof(double));
    for (size_t i = 0; i * sizeof *words < bytes; i++)
        words[i] = g_rand_int(random);
    for (size_t i = 0; work->element == ELEMENT_FLOAT && i < work->rows * work->columns; i++)
        ((float *)words)[i] = (float)g_rand_double_range(random, -2, 2);
    for (size_t i = 0; work->element == ELEMENT_DOUBLE && i < work->rows * work->columns; i++)
        ((double *)words)[i] = g_rand_double_range(random, -2, 2);
    return words;
}

#define PLAIN_ARITHMETIC(Type)                                                                               \
    for (size_t i = 0; i < work->rows * work->columns; i++) {                                                \
        Type x = ((const Type *)a)[i], y = ((const Type *)b)[i], s = (Type)work->scalar;                     \
        if (work->op == MATRIX_THRESHOLD)                                                                    \
            out[i] = x > s;                                                                                  \
        else                                                                                                 \
            ((Type *)out)[i] = work->op == MATRIX_MULTIPLY   ? x * y                                         \
                               : work->op == MATRIX_ADD      ? x + y                                         \
                               : work->op == MATRIX_SUBTRACT ? x - y                                         \
                               : work->op == MATRIX_SCALE    ? x * s                                         \
                                                             : (Type)(x > s);                                   \
    }

static uint8_t *plain_result(const MatrixWork *work, const uint8_t *a, const uint8_t *b) {
    size_t size = element_bytes(work->element), bytes = matrix_input_bytes(work);
    uint8_t *out = g_malloc(bytes + 1);
    if (work->op == MATRIX_TRANSPOSE) {
        for (size_t row = 0; row < work->rows; row++)
            for (size_t column = 0; column < work->columns; column++)
                memcpy(out + (column * work->rows + row) * size, a + (row * work->columns + column) * size,
                       size);
    } else if (work->op == MATRIX_OR || work->op == MATRIX_SHIFT || work->op == MATRIX_COPY) {
        for (size_t i = 0; i < bytes; i++)
            out[i] = work->op == MATRIX_OR ? a[i] | b[i] : (uint8_t)(a[i] + (int)work->scalar);
    } else if (work->element == ELEMENT_FLOAT) {
        PLAIN_ARITHMETIC(float)
    } else if (work->element == ELEMENT_DOUBLE) {
        PLAIN_ARITHMETIC(double)
    } else {
        PLAIN_ARITHMETIC(uint64_t)
    }
    return out;
}

// The matrices start `skew` bytes past aligned memory, and the output has a guard after it.
static void check_work(Device *device, MatrixWork work, size_t skew) {
    Error error;
    size_t in_bytes = matrix_input_bytes(&work), out_bytes = matrix_output_bytes(&work);
    g_autofree uint8_t *a = random_input(&work, 1), *b = random_input(&work, 2);
    g_autofree uint8_t *want = plain_result(&work, a, b), *got = g_malloc(out_bytes + GUARD);
    memset(got, POISON, out_bytes + GUARD);
    const void *from[] = {a, b, got};
    const size_t bytes[] = {in_bytes, in_bytes, out_bytes + GUARD};
    uint8_t *memory[3];
    for (int i = 0; i < 3; i++) {
        assert_succeeds(memory[i] = device_allocate(device, skew + bytes[i], &error), &error);
        assert_succeeds(device_copy(device, memory[i] + skew, from[i], bytes[i], &error), &error);
    }
    assert_succeeds(matrix_apply(device, &work, memory[0] + skew, memory[1] + skew, memory[2] + skew, &error),
                    &error);
    assert_succeeds(device_copy(device, got, memory[2] + skew, bytes[2], &error), &error);
    if (memcmp(got, want, out_bytes) != 0)
        fail_msg("operation %d on %zu×%zu of element %d is wrong", work.op, work.rows, work.columns,
                 work.element);
    for (size_t i = 0; i < GUARD; i++)
        assert_int_equal(got[out_bytes + i], POISON);
    for (int i = 0; i < 3; i++)
        device_free(device, memory[i]);
}

static void check_shapes(Device *device, MatrixOp op, Element first, Element last, double scalar) {
    for (Element element = first; element <= last; element++)
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            MatrixWork work = {op, element, shapes[i][0], shapes[i][1], scalar};
            check_work(device, work, 0);
            check_work(device, work, element_bytes(element));
        }
}

static void arithmetic_on_awkward_shapes(void **device) {
    for (MatrixOp op = MATRIX_MULTIPLY; op <= MATRIX_SUBTRACT; op++)
        check_shapes(*device, op, ELEMENT_WORD64, ELEMENT_DOUBLE, 0);
    for (MatrixOp op = MATRIX_SCALE; op <= MATRIX_MASK; op++)
        check_shapes(*device, op, ELEMENT_FLOAT, ELEMENT_DOUBLE, -0.3);
}

static void moving_and_bitwise_kernels_take_any_element(void **device) {
    check_shapes(*device, MATRIX_COPY, ELEMENT_WORD8, ELEMENT_DOUBLE, 0);
    check_shapes(*device, MATRIX_TRANSPOSE, ELEMENT_WORD8, ELEMENT_DOUBLE, 0);
    check_shapes(*device, MATRIX_OR, ELEMENT_WORD8, ELEMENT_DOUBLE, 0);
    check_shapes(*device, MATRIX_SHIFT, ELEMENT_WORD8, ELEMENT_WORD16, 253);
}

static void outputs_too_large_for_the_cache(void **device) {
    check_work(*device, (MatrixWork){MATRIX_TRANSPOSE, ELEMENT_WORD32, 2064, 2051, 0}, 0);
    check_work(*device, (MatrixWork){MATRIX_TRANSPOSE, ELEMENT_WORD64, 1451, 1453, 0}, 0);
    check_work(*device, (MatrixWork){MATRIX_ADD, ELEMENT_WORD64, 1451, 1453, 0}, 8);
}

static void a_missing_kernel_is_an_error(void **device) {
    Error error;
    uint16_t number = 1;
    MatrixWork work = {MATRIX_SCALE, ELEMENT_WORD16, 1, 1, 2};
    assert_false(matrix_apply(*device, &work, &number, NULL, &number, &error));
}

static void check_tiles(Device *device, MatrixWork work) {
    Error error;
    g_autofree uint8_t *a = random_input(&work, 3), *b = random_input(&work, 4);
    g_autofree uint8_t *want = plain_result(&work, a, b), *got = g_malloc0(matrix_output_bytes(&work));
    g_autofree void *question = g_malloc(MATRIX_QUESTION_BYTES), *answer = g_malloc(MATRIX_ANSWER_BYTES);
    MatrixRequest request = {.work = work, .input = {a, b}, .output = got};
    assert_true(matrix_tile_count(&request) > 1);
    for (size_t tile = matrix_tile_count(&request), answer_bytes; tile-- > 0;) {
        assert_true(matrix_tile_ask(&request, tile, question) <= MATRIX_QUESTION_BYTES);
        assert_succeeds(matrix_tile_answer(device, question, answer, &answer_bytes, &error), &error);
        assert_true(answer_bytes <= MATRIX_ANSWER_BYTES);
        matrix_tile_merge(&request, tile, answer);
    }
    assert_true(memcmp(got, want, matrix_output_bytes(&work)) == 0);
}

static void tiles_make_up_the_whole(void **device) {
    static const size_t sides[][2] = {{521, 613}, {1, 300007}, {300007, 1}, {3, 100003}, {100003, 3}};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        check_tiles(*device, (MatrixWork){MATRIX_TRANSPOSE, ELEMENT_WORD32, sides[i][0], sides[i][1], 0});
    check_tiles(*device, (MatrixWork){MATRIX_SUBTRACT, ELEMENT_DOUBLE, 521, 613, 0});
    check_tiles(*device, (MatrixWork){MATRIX_THRESHOLD, ELEMENT_FLOAT, 521, 613, 0.5});
    assert_int_equal(matrix_tile_count(&(MatrixRequest){.work = {MATRIX_TRANSPOSE, ELEMENT_FLOAT, 4, 0, 0}}),
                     0);
}

// Needs 9 GB, so it runs only on a GPU that has plenty.
static void indices_past_32_bits(void **state) {
    Device *device = *state;
    const size_t rows = 65539, columns = 65541, bytes = rows * columns;
    if (device_info(device)->gpu == HOST_MEMORY || device_info(device)->memory_bytes < 4 * bytes)
        skip();
    Error error;
    uint8_t *a = device_allocate(device, bytes, &error), *b = device_allocate(device, bytes, &error);
    assert_succeeds(a && b, &error);
    uint8_t mark = 7, got[2] = {0};
    MatrixWork shift = {MATRIX_SHIFT, ELEMENT_WORD8, rows, columns, 2}, turn = shift;
    turn.op = MATRIX_TRANSPOSE;
    assert_succeeds(device_clear(device, a, bytes, &error) &&
                        device_copy(device, a + (rows - 1) * columns + columns - 2, &mark, 1, &error) &&
                        matrix_apply(device, &shift, a, NULL, a, &error) &&
                        matrix_apply(device, &turn, a, NULL, b, &error) &&
                        device_copy(device, got, b + (columns - 2) * rows + rows - 1, 2, &error),
                    &error);
    assert_int_equal(got[0], 9);
    assert_int_equal(got[1], 2);
    device_free(device, a);
    device_free(device, b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_on_awkward_shapes),
        cmocka_unit_test(moving_and_bitwise_kernels_take_any_element),
        cmocka_unit_test(outputs_too_large_for_the_cache),
        cmocka_unit_test(a_missing_kernel_is_an_error),
        cmocka_unit_test(tiles_make_up_the_whole),
        cmocka_unit_test(indices_past_32_bits),
    };
    return run_tests_on_each_device(tests);
}
