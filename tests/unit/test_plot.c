#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "kernels/model/levels.h"
#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/plot.h"
#include "render/figure/tex.h"
#include "render/figure/text.h"
#include "render/figure/ticks.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

enum { SURROUND = 40 };

static void assert_plain(const char *label, const char *expected) {
    g_autofree char *plain = tex_to_plain(label);
    assert_string_equal(plain, expected);
}

static void reads_tex(void **state) {
    (void)state;
    assert_plain("$\\varepsilon_0 / \\omega$ (GHz)", "ε₀/ω (GHz)");
    assert_plain("5×$10^{9}$ ± 2×$10^{-12}$", "5×10⁹ ± 2×10⁻¹²");
    assert_plain("$x=-1$", "x = −1");
    assert_plain("$\\langle\\sigma_z^2\\rangle$", "⟨σz²⟩");
    assert_plain("$\\frac{\\omega}{2\\pi}$ $\\frac{1}{\\hbar\\omega}$", "ω/2π 1/(ħω)");
    assert_plain("$\\ket{1}_\\text{a b}$", "|1⟩a b");

    Tex tex = tex_parse("T $T_\\mathrm{e}$");
    const TexRun *runs = (const TexRun *)tex.runs->data;
    assert_true(runs[0].span.start == 2 && runs[0].look.italic && runs[0].look.rise == 0);
    assert_true(!runs[1].look.italic && runs[1].look.rise < 0 && runs[1].look.scale < 1);
    tex_free(&tex);
}

static void leaves_other_text_as_typed(void **state) {
    (void)state;
    static const char *const labels[] = {
        "R&D <b>a_b^c</b> \\alpha", "Привет", "$5 or $6", "100$", "$$", "%s"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_plain(labels[i], labels[i]);
    assert_plain("\\$x\\$", "$x$");
    assert_plain("$\\unknown{a}$", "\\unknown{a}");
}

static void stacks_scripts(void **state) {
    (void)state;
    assert_near(text_measure((Label){.text = "$x_0^{123}y$", .size = 10}).width,
                text_measure((Label){.text = "$x^{123}y$", .size = 10}).width, 0.3);
}

static void assert_ticks(Range range, const char *expected) {
    Ticks ticks = ticks_choose((Ruler){range, 250, 10, true});
    g_autoptr(GString) row = g_string_new(NULL);
    for (int i = 0; i < ticks.count; i++)
        g_string_append_printf(row, "%s%s", i ? " " : "", ticks.label[i].text);
    assert_string_equal(row->str, expected);
}

static void chooses_round_ticks(void **state) {
    (void)state;
    assert_ticks((Range){-10.1, 10.1, false}, "−10 −5 0 5 10");
    assert_ticks((Range){0.3, -0.3, false}, "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3");
    assert_ticks((Range){0, 3e-7, false}, "0 1×$10^{-7}$ 2×$10^{-7}$ 3×$10^{-7}$");
    assert_ticks((Range){1000.0001, 1000.0003, false}, "1000.0001 1000.0002 1000.0003");
    assert_ticks((Range){1e-3, 3, true}, "$10^{-3}$ $10^{-2}$ $10^{-1}$ $10^{0}$");
    assert_ticks((Range){0.2, 6, true}, "0.2 0.5 1 2 5");
    assert_ticks((Range){1, 1, false}, "");

    Ticks reversed = ticks_choose((Ruler){{100, 1, true}, 200, 10, false});
    assert_int_equal(reversed.count, 3);
    assert_near(reversed.at[0], 200, 1e-9);
    assert_near(reversed.at[1], 100, 1e-9);
}

static void finds_the_colour_range(void **state) {
    (void)state;
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, (double[]){-0.2, 1e-9, (double)NAN, 0.5, HUGE_VAL}, 5);
    Range range = color_scale_of_view(&(View){0}, bounds).range;
    assert_true(range.from == -0.2 && range.to == 0.5);
    range = color_scale_of_view(&(View){.colormap = COLORMAP_DIVERGING}, bounds).range;
    assert_true(range.from == -0.5 && range.to == 0.5);
    assert_near(color_scale_of_view(&(View){.logarithmic = true}, bounds).range.from, 0.5e-4, 1e-18);
    range = range_of_bounds((Bounds){0, 0, HUGE_VAL}, false);
    assert_true(range.from < 0 && range.to > 0);
    range = range_of_bounds((Bounds){0, 0, HUGE_VAL}, true);
    assert_true(range.from > 0 && range.to > range.from);
}

static void assert_label(char *label, const char *expected) {
    assert_plain(label, expected);
    g_free(label);
}

static void makes_default_labels(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'units': 'GHz', 'measure': {'mode': 'mean'}, 'sweep': {"
                                    "'x': {'parameter': 'epsilon', 'from': -1, 'to': 1, 'points': 9},"
                                    "'y': {'parameter': 'frequency', 'from': 1, 'to': 2}}, 'process': "
                                    "[{'op': 'transpose'}, {'op': 'derivative', 'along': 'y'}]}");
    Grid grid = grid_of_scene(scene);
    assert_label(label_of_axis(scene, &grid.axis[AXIS_X]), "Detuning ε/h (GHz)");
    assert_label(label_of_axis(scene, &grid.axis[AXIS_Y]), "Drive frequency ω/2π (GHz)");
    assert_label(label_of_position(scene, &grid.axis[AXIS_X], -0.5), "ε/h\u00A0=\u00A0−0.50\u00A0GHz");
    assert_label(label_of_values(scene, false), "Mean population P₁");
    assert_label(label_of_values(scene, true), "Derivative ∂P₁/∂ε (GHz⁻¹)");
    grid_free(&grid);
    scene_release(scene);
}

static int count_ink(cairo_surface_t *image, Rect inside) {
    cairo_surface_flush(image);
    const unsigned char *alpha = cairo_image_surface_get_data(image);
    int stride = cairo_image_surface_get_stride(image), count = 0;
    for (int y = (int)inside.y; y < inside.y + inside.height; y++)
        for (int x = (int)inside.x; x < inside.x + inside.width; x++)
            count += alpha[y * stride + x] != 0;
    return count;
}

static Range random_range(GRand *random) {
    double from = pow(10, g_rand_double_range(random, -9, 9)),
           span = pow(10, g_rand_double_range(random, -7, 5));
    bool logarithmic = g_rand_boolean(random);
    double sign = logarithmic || g_rand_boolean(random) ? 1 : -1;
    return (Range){sign * from, from * (sign + span), logarithmic};
}

static const char *random_label(GRand *random) {
    static const char *const labels[] = {
        NULL,
        "$x$",
        "Detuning $\\varepsilon_0^2/\\sqrt{\\omega}$ (GHz)",
        "Two\nlines",
        "A label that is a good deal longer than anyone should write, and has to be wrapped",
        "Unbreakable_unbreakable_unbreakable_unbreakable"};
    return labels[g_rand_int_range(random, 0, COUNT_OF(labels))];
}

static void keeps_labels_inside_and_off_the_data_at_any_size(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 150; trial++) {
        ColorScale colors = {.range = random_range(random)};
        Series legend[2] = {{.name = random_label(random)}, {.name = "$P_1$"}};
        PlotSpec specs[4];
        for (size_t i = 0; i < COUNT_OF(specs); i++)
            specs[i] = (PlotSpec){.x = random_range(random),
                                  .y = random_range(random),
                                  .x_label = random_label(random),
                                  .y_label = random_label(random),
                                  .tag = trial % 2 ? "(a)" : NULL,
                                  .title = random_label(random),
                                  .colors = i % 2 ? NULL : &colors,
                                  .color_label = random_label(random),
                                  .series = legend,
                                  .series_count = trial % 3};
        PlotGrid grid = {
            specs,          1 + trial % 4, 1 + (trial % 4 > 0 && trial % 5 > 0), random_label(random),
            trial % 7 == 0, false};
        Rect outer = {SURROUND, SURROUND, g_rand_int_range(random, 100, 700),
                      g_rand_int_range(random, 100, 500)};
        Rect whole = {0, 0, outer.width + 2 * SURROUND, outer.height + 2 * SURROUND};
        cairo_surface_t *image =
            cairo_image_surface_create(CAIRO_FORMAT_A8, (int)whole.width, (int)whole.height);
        cairo_t *cr = cairo_create(image);
        Plot plots[COUNT_OF(specs)];
        plot_grid_layout(
            &grid, outer,
            (Style){.font_size = g_rand_int_range(random, 8, trial % 10 ? 40 : 100000), .pixel = 1}, plots);
        plot_grid_draw(cr, &grid, plots);

        assert_int_equal(cairo_status(cr), CAIRO_STATUS_SUCCESS);
        assert_true(count_ink(image, outer) > 0);
        assert_int_equal(count_ink(image, whole), count_ink(image, outer));
        for (int i = 0; i < grid.count; i++) {
            assert_true(plots[i].area.width * grid.columns >= 0.4 * outer.width);
            assert_int_equal(count_ink(image, plots[i].area), 0);
        }
        cairo_destroy(cr);
        cairo_surface_destroy(image);
    }
}

static void a_steady_plot_stays_put_while_panned(void **state) {
    (void)state;
    Rect areas[2] = {0};
    for (int step = 0; step < 40; step++) {
        Range range = {-11 + 0.37 * step, -10 + 0.61 * step, false};
        Plot plot = plot_layout(&(PlotSpec){.x = range, .y = range, .y_label = "y"}, (Rect){0, 0, 800, 600},
                                (Style){.font_size = 15, .pixel = 1, .steady = true});
        areas[step > 0] = plot.area;
        assert_memory_equal(&plot.area, &areas[0], sizeof(Rect));
        assert_near(plot_value_y(&plot, plot_y(&plot, 0.3)), 0.3, 1e-12);
    }
}

// A spike of one point among a million.
static void a_dense_curve_keeps_its_peaks(void **state) {
    (void)state;
    enum { POINTS = 1000000 };
    g_autofree double *x = g_new(double, POINTS), *y = g_new0(double, POINTS);
    for (int i = 0; i < POINTS; i++)
        x[i] = (double)i / POINTS;
    y[500123] = 1;
    Series series = {.x = x, .y = y, .count = POINTS};
    Plot plot = plot_layout(
        &(PlotSpec){.x = {.to = 1}, .y = {.from = -1, .to = 2}, .series = &series, .series_count = 1},
        (Rect){0, 0, 400, 300}, (Style){.font_size = 12, .pixel = 1});
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, 400, 300);
    cairo_t *cr = cairo_create(image);
    plot_draw(cr, &plot);
    assert_true(count_ink(image, (Rect){plot_x(&plot, 0.5) - 2, plot_y(&plot, 1), 4, 2}) > 0);
    assert_int_equal(count_ink(image, (Rect){plot_x(&plot, 0.6), plot_y(&plot, 1), 20, 20}), 0);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

static void *draw_and_digest(void *unused) {
    (void)unused;
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, 400, 300);
    cairo_t *cr = cairo_create(image);
    for (int i = 0; i < 30; i++) {
        PlotSpec spec = {
            .x = {.from = i, .to = 3 * i + 1}, .y = {.to = 0.1 * i + 1}, .x_label = "$\\varepsilon_0$ (GHz)"};
        Plot plot = plot_layout(&spec, (Rect){0, 0, 400, 300}, (Style){.font_size = 12, .pixel = 1});
        plot_draw(cr, &plot);
    }
    cairo_destroy(cr);
    char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, cairo_image_surface_get_data(image), (size_t)400 * 300);
    cairo_surface_destroy(image);
    return digest;
}

static void threads_draw_alike_at_once(void **state) {
    (void)state;
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, draw_and_digest, NULL), 0);
    g_autofree char *expected = draw_and_digest(NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        g_autofree void *digest = NULL;
        pthread_join(threads[i], &digest);
        assert_string_equal(digest, expected);
    }
}

static void draws_the_fullest_of_many_levels(void **state) {
    (void)state;
    enum { COLUMNS = 14 };
    double numbers[COLUMNS][2] = {[0] = {0, 5}, [10] = {0.1, 0}, [12] = {0, 0.9}, [13] = {7, 7}};
    Trace trace = {.samples = 2, .columns = COLUMNS, .name = {"time", LEVEL_NAMES("p")}};
    trace.name[COLUMNS - 1] = "value";
    for (int c = 0; c < COLUMNS; c++)
        trace.column[c] = numbers[c];
    const DrawnLevels drawn = fullest_levels(&trace);
    for (int c = 0; c < COLUMNS; c++)
        assert_int_equal(drawn.has_column[c], (c >= 1 && c <= 6) || c == 10 || c == 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_tex),
        cmocka_unit_test(leaves_other_text_as_typed),
        cmocka_unit_test(stacks_scripts),
        cmocka_unit_test(chooses_round_ticks),
        cmocka_unit_test(finds_the_colour_range),
        cmocka_unit_test(makes_default_labels),
        cmocka_unit_test(keeps_labels_inside_and_off_the_data_at_any_size),
        cmocka_unit_test(a_steady_plot_stays_put_while_panned),
        cmocka_unit_test(a_dense_curve_keeps_its_peaks),
        cmocka_unit_test(draws_the_fullest_of_many_levels),
        cmocka_unit_test(threads_draw_alike_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
