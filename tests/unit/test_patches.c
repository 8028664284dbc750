// Models whose points share interpolated maps, against a plain integration of single points.
#include <glib.h>

#include "kernels/patches/patch_solver.h"
#include "tests/support/check.h"
#include "tests/support/plain_map.h"
#include "tests/support/solving.h"

#define AXIS(key, name, from, to, points)                                                                    \
    "'" key "': {'parameter': '" name "', 'from': " #from ", 'to': " #to ", 'points': " #points "}"
#define FRINGES AXIS("x", "epsilon", -1, 1, 90) ", " AXIS("y", "amplitude", 0, 1, 50)
#define BIAS "epsilon + amplitude*cos(theta)"
#define STEADY "'mode': 'steady'"

// The sanitizers slow this arithmetic a hundred times, so they get only some of the cases.
#ifdef SANITIZED
enum { CASE_STEP = 4 };
#else
enum { CASE_STEP = 1 };
#endif

typedef struct {
    const char *bias, *rate, *sweep, *measure, *parameters;
} Ladder;

// Three levels, with a complex coupling.
static Plan *ladder_plan(Ladder ladder, double tolerance) {
    return plan_of("{'parameters': {'gap': 0.3 %s}, 'sweep': {%s}, 'measure': {%s}, 'solver': {'tolerance': "
                   "%g}, 'initial': {'state': [1, [0, 0.5], 0.2]},"
                   "'model': {'hamiltonian': [{'operator': {'diagonal': [0, 1, 1.7]}, 'coefficient': '%s'},"
                   "{'operator': [[0, 1, 0], [1, 0, [0, 0.8]], [0, [0, -0.8], 0.4]], 'coefficient': 'gap'}],"
                   "'jumps': [{'operator': [[0, 1, 0], [0, 0, 1.4], [0, 0, 0]], 'rate': '%s'}]}}",
                   ladder.parameters ? ladder.parameters : "", ladder.sweep, ladder.measure, tolerance,
                   ladder.bias, ladder.rate);
}

static bool shares_maps(const Plan *plan) {
    PatchLayout *layout = patch_layout_create(plan, false);
    patch_layout_destroy(layout);
    return layout != NULL;
}

// At `point`, and at a few others.
static void assert_right(Device *device, const Plan *plan, uint32_t point) {
    assert_true(shares_maps(plan));
    const Tile tile = tile_of_plan(plan);
    SolvedPlan solved = solve_plan(device, plan);
    assert_true(solved.error_estimate <= plan->tolerance);
    for (int k = 0; k < 3; k++, point = (point + tile.count * 5 / 13 + 1) % tile.count)
        assert_near(solved.values[point], plain_map_value(plan, tile_point(&tile, point), 1e-13),
                    solved.error_estimate + 1e-10);
    solution_free(&solved);
}

static void test_each_mode_and_each_kind_of_axis(void **device) {
    static const Ladder ladders[] = {
        {BIAS, "0.02", FRINGES, STEADY, NULL},
        {BIAS, "0.02", FRINGES, "'mode': 'final'", ", 'periods': 7.3"},
        {BIAS, "0.0001", FRINGES, "'mode': 'mean', 'skip': 0.31, 'observable': 'p2'", ", 'periods': 1000.2"},
        {BIAS, "0.02", FRINGES, "'mode': 'mean', 'skip': 0.9", ", 'periods': 5.9, 'phase': 1"},
        {"epsilon + amplitude*sign(cos(theta))", "0", FRINGES, "'mode': 'mean'", ", 'periods': 20"},
        {"epsilon + amplitude*exp(-(t - 5)^2)", "0.02",
         AXIS("x", "epsilon", -1, 1, 200) ", " AXIS("y", "amplitude", 0, 1, 120), "'mode': 'final'",
         ", 'time': 9"},
        {BIAS, "0.02", AXIS("x", "frequency", 2, 0.8, 80) ", " AXIS("y", "gap", 0.1, 1, 40), STEADY,
         ", 'amplitude': 1"},
        {BIAS, "loss", "'x': {'parameter': 'loss', 'from': 1e-4, 'to': 1, 'points': 300, 'scale': 'log'}",
         STEADY, ", 'amplitude': 1"},
        {BIAS, "0.02",
         AXIS("x", "power", -20, 0, 70) ", 'y': {'parameter': 'epsilon', 'values': [0.3, -1, 0.3, 2]}, " AXIS(
             "z", "gap", 0.2, 0.4, 2),
         STEADY, ", 'amplitude': '2*10^(power/20)'"},
        {"epsilon", "0.02", AXIS("x", "epsilon", -1, 1, 700) ", " AXIS("y", "gap", 0.1, 1, 40), STEADY, NULL},
    };
    for (size_t i = CASE_STEP - 1; i < COUNT_OF(ladders); i += CASE_STEP) {
        g_autofree Plan *plan = ladder_plan(ladders[i], i % 2 ? 1e-3 : 1e-6);
        assert_right(*device, plan, (uint32_t)plan_points(plan) / 3 + 7);
    }
}

// Points that the patches fail on go to another solver, which would hide a fault.
static void assert_patches_solve_all(Device *device, const Plan *plan) {
    const Tile tile = tile_of_plan(plan);
    Error error;
    PatchReport report = {.has_unsolved = true};
    PatchLayout *layout = patch_layout_create(plan, false);
    assert_non_null(layout);
    PatchSolver *solver = patch_solver_create(device, layout, &error);
    double *cells = device_allocate(device, tile.count * sizeof *cells, &error);
    assert_true(solver && cells && patch_solver_run(solver, &tile, cells, &report, NULL, &error));
    assert_false(report.has_unsolved);
    device_free(device, cells);
    patch_solver_destroy(solver);
    patch_layout_destroy(layout);
}

// Its entries are 1/(1 + row + column) where the column is `from` to `to` places after the row.
static char *banded_matrix(int levels, int from, int to) {
    GString *text = g_string_new("[");
    for (int row = 0; row < levels; row++)
        for (int column = 0; column < levels; column++)
            g_string_append_printf(text, "%s%g%s", column ? ", " : "[",
                                   column - row >= from && column - row <= to ? 1.0 / (1 + row + column) : 0,
                                   column + 1 < levels ? ""
                                   : row + 1 < levels  ? "], "
                                                       : "]]");
    return g_string_free(text, false);
}

// A map has one to four strips of columns, and with an even number of levels the integral's row is alone in
// its band. The generator has two waveforms, and short rows or long ones.
static void test_each_width_of_map(void **device) {
    static const struct {
        int levels, reach;
        const char *measure, *duration;
    } cases[] = {{4, 3, "'mode': 'mean', 'skip': 0.37", "9.4"},
                 {4, 1, STEADY, "1"},
                 {6, 1, "'mode': 'final'", "20.5"},
                 {5, 4, "'mode': 'mean', 'skip': 0.37", "150.4"},
                 {7, 1, STEADY, "1"},
                 {8, 2, "'mode': 'mean'", "200"}};
    for (size_t i = CASE_STEP - 1; i < COUNT_OF(cases); i += CASE_STEP) {
        const int levels = cases[i].levels;
        g_autofree char *diagonal = banded_matrix(levels, 0, 0), *lowering = banded_matrix(levels, 1, 1),
                        *coupling = banded_matrix(levels, -cases[i].reach, cases[i].reach);
        g_autofree Plan *plan =
            plan_of("{'parameters': {'periods': %s}, 'measure': {%s}, 'solver': {'tolerance': 1e-5},"
                    "'sweep': {" AXIS("x", "epsilon", 1, 1.1, 70) ", " AXIS(
                        "y", "amplitude", 0.5, 0.55,
                        19) "},"
                            "'model': {'hamiltonian': [{'operator': %s, 'coefficient': 'epsilon + "
                            "amplitude*cos(theta)'},"
                            "{'operator': %s, 'coefficient': '0.5 + 0.3*sin(2*theta)'}], 'jumps': "
                            "[{'operator': %s, 'rate': 0.2}]}}",
                    cases[i].duration, cases[i].measure, diagonal, coupling, lowering);
        assert_patches_solve_all(*device, plan);
        assert_right(*device, plan, 200);
    }
}

// Point 140 is no node of a smooth axis.
static void test_a_coefficient_that_changes_between_nodes(void **device) {
    static const char *const biases[] = {BIAS " + 0.3*exp(-((epsilon + 0.3)/0.001)^2)",
                                         BIAS " + abs(epsilon + 0.301)", BIAS " + step(epsilon + 0.301)"};
    for (size_t i = 0; i < COUNT_OF(biases); i += CASE_STEP) {
        g_autofree Plan *plan = ladder_plan(
            (Ladder){biases[i], "0.02", AXIS("x", "epsilon", -1, 1, 401), STEADY, ", 'amplitude': 1"}, 1e-3);
        assert_right(*device, plan, 140);
    }
}

// The weakest rates magnify what is far too faint to matter to the rest of the map.
static void test_a_faint_line_in_a_rate(void **device) {
    g_autofree Plan *plan = plan_of(
        "{'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': '(1 + 0.3*cos(theta))/2'}],"
        "'jumps': [{'operator': '-', 'rate': 'loss + 3.5e-8*exp(-((epsilon - 1.37)/0.01)^2)'}, {'operator': "
        "'+', 'rate': 'loss'}]}, 'measure': {" STEADY "},"
        "'sweep': {" AXIS(
            "x", "epsilon", 1, 2,
            101) ", 'y': {'parameter': 'loss', 'from': 1e-6, 'to': 0.01, 'points': 7, 'scale': 'log'}}}");
    assert_true(shares_maps(plan));
    SolvedPlan solved = solve_plan(*device, plan);
    assert_near(solved.values[37], 1 / 2.035, plan->tolerance);
    solution_free(&solved);
}

// With no jumps at the first point, every Floquet mode there keeps its population.
static void test_a_point_with_many_steady_states_is_solved_alone(void **device) {
    g_autofree Plan *plan = ladder_plan(
        (Ladder){BIAS, "loss", AXIS("x", "loss", 0, 0.1, 100), STEADY, ", 'amplitude': 1, 'epsilon': 0.2"},
        1e-3);
    g_autofree Plan *closed =
        ladder_plan((Ladder){BIAS, "0", "", STEADY, ", 'amplitude': 1, 'epsilon': 0.2"}, 1e-6);
    assert_true(shares_maps(plan));
    SolvedPlan shared = solve_plan(*device, plan), alone = solve_plan(*device, closed);
    assert_near(shared.values[0], alone.values[0], 1e-3);
    assert_near(shared.values[1], plain_map_value(plan, (MapPoint){1, 0}, 1e-13), 1e-3);
    assert_true(fabs(shared.values[0] - shared.values[1]) > 0.01);
    solution_free(&shared);
    solution_free(&alone);
}

// With no drive, two of the quasienergies coincide at the last frequency.
static void test_floquet_modes_from_shared_propagators(void **device) {
    static const char *const quantities[] = {"overlap", "quasienergy", "gap"};
    for (size_t q = CASE_STEP / 2; q < COUNT_OF(quantities); q += CASE_STEP) {
        g_autofree Plan *plan = plan_of(
            "{'sweep': {" AXIS("x", "frequency", 1.2, 1, 140) ", " AXIS(
                "y", "amplitude", 0, 0.2,
                100) "}, 'measure': {'mode': 'floquet', 'quantity': '%s'}, 'solver': {'tolerance': "
                     "%g}, 'initial': '1',"
                     "'model': {'hamiltonian': [{'operator': {'diagonal': [0.1, 2.3, 3.3, 5.45]}}, "
                     "{'operator': [[0, 1, 0, 0], [1, 0, [0, 1.4], 0], [0, [0, -1.4], 0, 1.7], [0, 0, "
                     "1.7, 0]], 'coefficient': 'amplitude*sin(theta)'}]}}",
            quantities[q], q ? 1e-3 : 1e-5);
        assert_true(shares_maps(plan));
        SolvedPlan shared = solve_plan(*device, plan);
        assert_true(shared.error_estimate <= plan->tolerance);
        Tile row = tile_of_plan(plan);
        row.count = 140, row.row_step = 33;
        plan->refinement = 4, plan->precision = PRECISION_DOUBLE;
        assert_false(shares_maps(plan));
        for (row.first = 0; row.first <= 3 * row.count; row.first += 3 * row.count) {
            double estimate, *alone = solve_tile(*device, plan, &row, &estimate);
            for (uint32_t i = 0; i < row.count; i++)
                assert_near(shared.values[row.first * row.row_step + i], alone[i], plan->tolerance);
            free(alone);
        }
        solution_free(&shared);
    }
}

static void test_bits_do_not_depend_on_the_tile(void **device) {
    enum { COLUMNS = 150, ROWS = 2 * 80 };
    g_autofree Plan *plan =
        ladder_plan((Ladder){BIAS, "0.05",
                             AXIS("x", "epsilon", -6, 6, 150) ", " AXIS(
                                 "y", "amplitude", 0, 0.2, 80) ", " AXIS("z", "gap", 0.2, 0.4, 2),
                             "'mode': 'mean'", ", 'periods': 12"},
                    1e-2);
    PatchLayout *layout = patch_layout_create(plan, false);
    assert_true(layout && layout->system.patches[AXIS_X] > 1);
    patch_layout_destroy(layout);
    SolvedPlan all = solve_plan(*device, plan);
    const Tile tiles[] = {{0, 0, 1, 1, COLUMNS, 70, 3, 0, 1},
                          {0, 0, 1, 1, COLUMNS, 79 * COLUMNS + 100, 2 * COLUMNS, 0, 1},
                          {3, 2, 7, 13, 21, 5, 21 * (ROWS / 13), 0, 1}};
    for (size_t t = 0; t < COUNT_OF(tiles); t++) {
        double estimate, *some = solve_tile(*device, plan, &tiles[t], &estimate);
        for (uint32_t i = 0; i < tiles[t].count; i++) {
            const MapPoint at = tile_point(&tiles[t], i);
            assert_near(some[i], all.values[at.row * COLUMNS + at.x], 0);
        }
        free(some);
    }
    solution_free(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_mode_and_each_kind_of_axis),
        cmocka_unit_test(test_each_width_of_map),
        cmocka_unit_test(test_a_coefficient_that_changes_between_nodes),
        cmocka_unit_test(test_a_faint_line_in_a_rate),
        cmocka_unit_test(test_a_point_with_many_steady_states_is_solved_alone),
        cmocka_unit_test(test_floquet_modes_from_shared_propagators),
        cmocka_unit_test(test_bits_do_not_depend_on_the_tile),
    };
    return run_tests_on_each_device(tests);
}
