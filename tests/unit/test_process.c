// The `process` steps against their definitions, on each device.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "sim/process/process.h"
#include "tests/support/check.h"

// Rows and columns. The lengths take KISS FFT's own butterflies, its general one, and Bluestein's method.
static const uint32_t shapes[][2] = {{1, 1}, {1, 2},   {2, 1},   {1, 211}, {211, 1},
                                     {7, 7}, {16, 40}, {23, 34}, {46, 67}};

static GridAxis even_axis(const char *name, double from, double step, uint32_t points) {
    GridAxis axis = {.points = points, .at = g_new(double, points)};
    g_strlcpy(axis.name, name, sizeof axis.name);
    for (uint32_t i = 0; i < points; i++)
        axis.at[i] = from + step * i;
    return axis;
}

// x rises in steps of 0.5, and y falls in steps of 0.25.
static Field random_field(uint32_t rows, uint32_t columns) {
    Field field = {.grid.axis[AXIS_Z].points = 1};
    field.grid.axis[AXIS_X] = even_axis("epsilon", -1, 0.5, columns);
    field.grid.axis[AXIS_Y] = even_axis("amplitude", 3, -0.25, rows);
    field.values = g_new(double, grid_points(&field.grid));
    g_autoptr(GRand) random = g_rand_new_with_seed(rows + columns);
    for (size_t i = 0; i < (size_t)rows * columns; i++)
        field.values[i] = g_rand_double(random);
    return field;
}

static void field_clear(Field *field) {
    grid_free(&field->grid);
    g_free(field->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Field, field_clear)

static char last_warning[1024];

static Field run_steps(Device *device, Processor *processor, const Field *field, Steps steps) {
    Error error;
    Field out = {0};
    assert_succeeds(process_grid(steps, &field->grid, &out.grid, &error), &error);
    size_t in_bytes = grid_points(&field->grid) * sizeof(double),
           out_bytes = grid_points(&out.grid) * sizeof(double);
    double *in = device_allocate(device, in_bytes, &error),
           *processed = device_allocate(device, out_bytes, &error);
    out.values = g_malloc0(out_bytes);
    const char *warning = NULL;
    assert_succeeds(in && processed && device_copy(device, in, field->values, in_bytes, &error) &&
                        processor_run(processor, steps, &field->grid, in, processed, &warning, &error) &&
                        device_copy(device, out.values, processed, out_bytes, &error),
                    &error);
    g_strlcpy(last_warning, warning ? warning : "", sizeof last_warning);
    device_free(device, in);
    device_free(device, processed);
    return out;
}

static Field run_step(Device *device, const Field *field, ProcessStep step) {
    Processor *processor = processor_create(device);
    Field out = run_steps(device, processor, field, (Steps){&step, 1});
    processor_destroy(processor);
    return out;
}

static double plain_magnitude(const double *values, int rows, int columns, int ky, int kx) {
    double real = 0, imaginary = 0;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            double angle = TWO_PI * ((double)(ky * y) / rows + (double)(kx * x) / columns);
            real += values[y * columns + x] * cos(angle);
            imaginary += values[y * columns + x] * sin(angle);
        }
    return hypot(real, imaginary) / (rows * columns);
}

// One processor meets more shapes than it keeps plans for.
static void fourier_equals_the_plain_sum(void **device) {
    Processor *processor = processor_create(*device);
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        int rows = (int)shapes[s][0], columns = (int)shapes[s][1];
        g_auto(Field) in = random_field(shapes[s][0], shapes[s][1]);
        g_auto(Field) out =
            run_steps(*device, processor, &in, (Steps){&(ProcessStep){.op = STEP_FOURIER}, 1});
        for (int i = 0; i < rows * columns; i++)
            assert_near(
                out.values[i],
                plain_magnitude(in.values, rows, columns, i / columns - rows / 2, i % columns - columns / 2),
                1e-7);
    }
    processor_destroy(processor);
}

static void fourier_finds_a_faint_ripple_at_any_magnitude(void **device) {
    static const double sizes[] = {1e-200, 1, 1e200};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        g_auto(Field) in = random_field(1, 101);
        for (int x = 0; x < 101; x++)
            in.values[x] = sizes[s] * (1 + 1e-9 * cos(TWO_PI * 5 * x / 101));
        g_auto(Field) out = run_step(*device, &in, (ProcessStep){.op = STEP_FOURIER});
        assert_near(out.values[50] / sizes[s], 1, 1e-14);
        assert_near(out.values[55] / sizes[s], 0.5e-9, 1e-14);
        assert_near(out.values[56] / sizes[s], 0, 1e-14);
    }
}

static void fourier_axes_rise_in_the_conjugate_unit(void **device) {
    g_auto(Field) in = random_field(5, 4);
    g_strlcpy(in.grid.axis[AXIS_X].unit, "GHz", sizeof in.grid.axis[AXIS_X].unit);
    g_auto(Field) out = run_step(*device, &in, (ProcessStep){.op = STEP_FOURIER});
    const GridAxis *x = &out.grid.axis[AXIS_X], *y = &out.grid.axis[AXIS_Y];
    assert_string_equal(x->name, "k_epsilon");
    assert_string_equal(x->unit, "ns");
    assert_near(x->at[0], -1, 1e-15);
    assert_near(x->at[3], 0.5, 1e-15);
    assert_near(y->at[2], 0, 0);
    assert_near(y->at[3], TWO_PI / 1.25, 1e-14);
}

static double hann(uint32_t i, uint32_t points) {
    return points == 1 ? 1 : pow(sin(PI * i / (points - 1)), 2);
}

static void window_centres_and_tapers(void **device) {
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        uint32_t rows = shapes[s][0], columns = shapes[s][1];
        g_auto(Field) in = random_field(rows, columns);
        g_auto(Field) out = run_step(*device, &in, (ProcessStep){.op = STEP_WINDOW});
        double mean = 0;
        for (uint32_t i = 0; i < rows * columns; i++)
            mean += in.values[i] / (rows * columns);
        for (uint32_t i = 0; i < rows * columns; i++)
            assert_near(out.values[i],
                        (in.values[i] - mean) * hann(i % columns, columns) * hann(i / columns, rows), 1e-13);
    }
}

static double plain_blur(const Field *field, const double sigma[2], uint32_t point) {
    const GridAxis *x = &field->grid.axis[AXIS_X], *y = &field->grid.axis[AXIS_Y];
    double sum = 0, weights = 0;
    for (uint32_t i = 0; i < x->points * y->points; i++) {
        double dx = x->at[i % x->points] - x->at[point % x->points];
        double dy = y->at[i / x->points] - y->at[point / x->points];
        double weight =
            exp(-0.5 * ((dx != 0 ? pow(dx / sigma[0], 2) : 0) + (dy != 0 ? pow(dy / sigma[1], 2) : 0)));
        sum += weight * field->values[i];
        weights += weight;
    }
    return sum / weights;
}

static void blur_is_a_gaussian_mean(void **device) {
    static const double sigmas[][2] = {{0.8, 0.3}, {0, 0.5}, {1e3, 0}, {1e-300, 1e300}, {0, 0}};
    for (size_t s = 0; s < COUNT_OF(shapes) - 1; s++)
        for (size_t k = 0; k < COUNT_OF(sigmas); k++) {
            g_auto(Field) in = random_field(shapes[s][0], shapes[s][1]);
            g_auto(Field) out =
                run_step(*device, &in, (ProcessStep){.op = STEP_BLUR, .value = {sigmas[k][0], sigmas[k][1]}});
            for (uint32_t i = 0; i < grid_points(&in.grid); i++)
                assert_near(out.values[i], plain_blur(&in, sigmas[k], i), 1e-8);
        }
}

static bool blur_warns(Device *device, double width, double offset) {
    g_auto(Field) in = random_field(3, 64);
    for (int i = 0; i < 3 * 64; i++)
        in.values[i] = 1 / (1 + pow((i % 64 - 30 - offset) / (width / 2), 2));
    Field out = run_step(device, &in, (ProcessStep){.op = STEP_BLUR, .value = {2, 2}});
    field_clear(&out);
    return strstr(last_warning, "narrower than its grid along epsilon") != NULL;
}

static void blur_warns_of_narrow_lines_wherever_they_fall(void **device) {
    for (int tenths = 0; tenths < 10; tenths++) {
        assert_true(blur_warns(*device, 0.01, tenths / 10.0));
        assert_true(blur_warns(*device, 0.5, tenths / 10.0));
        assert_false(blur_warns(*device, 2.5, tenths / 10.0));
    }
}

static void derivative_of_a_parabola_on_uneven_axes(void **device) {
    g_auto(Field) in = random_field(5, 37);
    double *x = in.grid.axis[AXIS_X].at, *y = in.grid.axis[AXIS_Y].at;
    in.grid.axis[AXIS_X].logarithmic = true;
    for (int i = 0; i < 37; i++)
        x[i] = pow(1.1, i);
    for (int i = 0; i < 5 * 37; i++)
        in.values[i] = pow(x[i % 37], 2) + 3 * pow(y[i / 37], 2);
    g_auto(Field) by_x = run_step(*device, &in, (ProcessStep){.op = STEP_DERIVATIVE, .given = {true, false}});
    g_auto(Field) by_y = run_step(*device, &in, (ProcessStep){.op = STEP_DERIVATIVE, .given = {false, true}});
    for (int i = 0; i < 5 * 37; i++) {
        int c = i % 37, r = i / 37;
        assert_near(by_x.values[i], x[c] + x[c + (c == 0) - (c == 36)], 1e-10);
        assert_near(by_y.values[i], 3 * (y[r] + y[r + (r == 0) - (r == 4)]), 1e-10);
    }
}

static void steps_follow_one_another(void **device) {
    g_auto(Field) in = random_field(9, 11);
    const ProcessStep steps[] = {
        {.op = STEP_CROP, .given = {true, true}, .span = {{0, 2 - 1e-12}, {1.4, 2.6}}}, // x 2 to 6, y 2 to 6
        {.op = STEP_TRANSPOSE},
        {.op = STEP_CROP, .given = {false, true}, .span = {{0}, {9, 0.5}}},
        {.op = STEP_CUT, .given = {true, false}, .value = {2.05}},
    };
    Processor *processor = processor_create(*device);
    g_auto(Field) out = run_steps(*device, processor, &in, (Steps){steps, COUNT_OF(steps)});
    processor_destroy(processor);
    assert_string_equal(out.grid.axis[AXIS_X].name, "epsilon");
    assert_false(grid_has_axis(&out.grid, AXIS_Y));
    assert_int_equal(grid_points(&out.grid), 4);
    assert_near(out.grid.axis[AXIS_X].at[0], 0.5, 0);
    assert_memory_equal(out.values, in.values + 4 * 11 + 3, 4 * sizeof(double));
    assert_string_equal(last_warning, "");

    Field edge = run_step(*device, &in, (ProcessStep){STEP_CUT, {false, true}, {0, 40}, {{0}}});
    assert_memory_equal(edge.values, in.values, 11 * sizeof(double));
    assert_non_null(strstr(last_warning, "the cut is at 3"));
    field_clear(&edge);
}

static void assert_refused(const Grid *grid, ProcessStep step, const char *reason) {
    Error error;
    Grid after;
    assert_false(process_grid((Steps){&step, 1}, grid, &after, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    if (!strstr(error.message, reason))
        fail_msg("\"%s\" does not say \"%s\"", error.message, reason);
}

static void senseless_steps_are_refused(void **device) {
    (void)device;
    Field field = random_field(1, 5);
    Grid *grid = &field.grid;
    grid->axis[AXIS_X].logarithmic = true;
    assert_refused(grid, (ProcessStep){.op = STEP_FOURIER}, "epsilon is a log axis");
    assert_refused(grid, (ProcessStep){.op = STEP_BLUR, .value = {1}}, "epsilon is a log axis");
    assert_refused(grid, (ProcessStep){.op = STEP_DERIVATIVE, .given = {false, true}}, "amplitude has one");
    assert_refused(grid, (ProcessStep){.op = STEP_CROP, .given = {true}, .span = {{0.1, 0.2}}},
                   "holds no point");
    grid->axis[AXIS_X].logarithmic = false;
    grid->axis[AXIS_X].at[4] = 2;
    assert_refused(grid, (ProcessStep){.op = STEP_FOURIER}, "evenly spaced");
    grid->axis[AXIS_X].at[4] = grid->axis[AXIS_X].at[0];
    assert_refused(grid, (ProcessStep){.op = STEP_FOURIER}, "give the axis a range");
    g_clear_pointer(&grid->axis[AXIS_Y].at, g_free);
    assert_refused(grid, (ProcessStep){.op = STEP_TRANSPOSE}, "needs a y axis");
    assert_refused(grid, (ProcessStep){.op = STEP_CUT, .given = {true}}, "needs a y axis");
    field_clear(&field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fourier_equals_the_plain_sum),
        cmocka_unit_test(fourier_finds_a_faint_ripple_at_any_magnitude),
        cmocka_unit_test(fourier_axes_rise_in_the_conjugate_unit),
        cmocka_unit_test(window_centres_and_tapers),
        cmocka_unit_test(blur_is_a_gaussian_mean),
        cmocka_unit_test(blur_warns_of_narrow_lines_wherever_they_fall),
        cmocka_unit_test(derivative_of_a_parabola_on_uneven_axes),
        cmocka_unit_test(steps_follow_one_another),
        cmocka_unit_test(senseless_steps_are_refused),
    };
    return run_tests_on_each_device(tests);
}
