// Models against the plain solver, the built-in qubit and closed forms, on each device.
#include <glib.h>
#include <math.h>

#include "tests/support/check.h"
#include "tests/support/models.h"
#include "tests/support/solving.h"

#ifdef SANITIZED
enum { RANDOM_MODELS = 3 };
#else
enum { RANDOM_MODELS = 12 };
#endif

#define TWO_QUBIT_MAP(periods)                                                                               \
    "{'model': " TWO_QUBITS ", 'parameters': {'j': 0.3, 'gap': 0.5, 'periods': " #periods "},"               \
    "'sweep': {'x': {'parameter': 'epsilon', 'from': -3, 'to': 4, 'points': 7},"                             \
    "'y': {'parameter': 'loss', 'from': 1e-5, 'to': 0.1, 'points': 5, 'scale': 'log'}}, %s}"

static double allowance(const Plan *plan, const SolvedPlan *solution, size_t i) {
    bool jumps = plan->method == METHOD_JUMPS;
    return plan->tolerance + (jumps ? 5 * solution->errors[i] + 10.0 / plan->trajectories : 0);
}

// Takes the plan.
static void assert_values(Device *device, Plan *plan, const double *expected) {
    SolvedPlan solution = solve_plan(device, plan);
    for (size_t i = 0; i < solution.count; i++)
        assert_near(solution.values[i], expected[i], allowance(plan, &solution, i));
    assert_true(solution.error_estimate <= plan_allowed_error(plan));
    solution_free(&solution);
    free(plan);
}

static void random_models_match_the_plain_solver(void **state) {
    enum { POINTS = 2 };
    const char *const solvers[] = {"'solver': {}", "'solver': {'tolerance': 1e-6}",
                                   "'solver': {'method': 'jumps', 'trajectories': 4000}"};
    // Each model is a compilation on the GPU.
    uint32_t models = device_info(*state)->gpu == HOST_MEMORY ? RANDOM_MODELS : 2;
    for (uint32_t seed = 1; seed <= models; seed++) {
        double expected[POINTS];
        for (size_t s = 0; s < COUNT_OF(solvers); s++) {
            g_autofree char *scene = random_model(seed, seed % 6 == 2 ? 8 : 4, 3, POINTS, solvers[s]);
            Plan *plan = plan_of("%s", scene);
            for (uint32_t x = 0; s == 0 && x < POINTS; x++)
                expected[x] = plain_model_value(plan, x, 4 * (int)(400 * plan->parameter[PARAMETER_PERIODS]));
            assert_values(*state, plan, expected);
        }
    }
}

static void the_period_map_matches_stepping_through(void **state) {
    for (int mode = 0; mode < 2; mode++) {
        double expected = 0;
        for (int way = 0; way < 3; way++) {
            Plan *plan =
                plan_of("{'model': " TWO_QUBITS
                        ", 'parameters': {'j': 0.3, 'gap': 0.5, 'loss': 0.004, 'epsilon': 1.1,"
                        "'amplitude': 0.7, 'phase': 1, 'periods': 23.3}, 'measure': {'observable': "
                        "{'operator': 'YX'},"
                        "'mode': '%s', 'skip': 0.25}, 'solver': {'tolerance': %g, 'method': '%s', "
                        "'trajectories': 10000}}",
                        mode ? "mean" : "final", way == 1 ? 1e-7 : 1e-3, way == 2 ? "jumps" : "master");
            expected = way ? expected : plain_model_value(plan, 0, 16000);
            assert_values(*state, plan, &expected);
        }
    }
}

// The qubit with a fixed bath, with the drive's shape and the axis that it acts along left open.
#define QUBIT_MODEL                                                                                          \
    "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': '-epsilon/2'}, {'operator': 'X', "           \
    "'coefficient': '-delta/2'},"                                                                            \
    "{'operator': '%s', 'coefficient': '-(amplitude*%s + amplitude2*cos(2*theta + phase2))/2'}],"            \
    "'jumps': [{'operator': '-', 'rate': 'relaxation*(1 + tanh(abs(epsilon)/(2*temperature)))/2'},"          \
    "{'operator': '+', 'rate': 'relaxation*(1 - tanh(abs(epsilon)/(2*temperature)))/2'},"                    \
    "{'operator': 'Z', 'rate': 'dephasing/2'}]}"
#define QUBIT_SWEEP "'sweep': {'x': {'parameter': 'epsilon', 'from': -3.01, 'to': 4, 'points': 8}}, %s"

static void the_qubit_as_a_model_matches_the_built_in_one(void **state) {
    const struct {
        const char *shape, *expression, *axis;
    } drives[] = {{"cosine", "cos(theta)", "Z"},
                  {"square", "sign(cos(theta))", "Z"},
                  {"triangle", "(2*abs(theta - pi)/pi - 1)", "X"}};
    const char *const settings[] = {
        "'parameters': {'delta': 0.4, 'amplitude': 3, 'relaxation': 0.02, 'dephasing': 0.05, 'phase': 0.4, "
        "'periods': 3.3}",
        "'parameters': {'delta': 0.4, 'amplitude': 2, 'amplitude2': 1, 'phase2': 1, 't1': 300, 't2': 100, "
        "'temperature': 2,"
        "'time': 777}, 'measure': {'mode': 'mean', 'skip': 0.3}, 'solver': {'tolerance': 1e-8}",
        "'parameters': {'delta': 0.1, 'amplitude': 3, 'relaxation': 1e-7, 'dephasing': 1e-6}, 'measure': "
        "{'mode': 'steady'}",
        "'parameters': {'delta': 0.5, 'amplitude': 2}, 'measure': {'mode': 'steady'}",
        "'parameters': {'delta': 0.5, 'amplitude': 2, 'dephasing': 0.01}, 'measure': {'mode': 'steady'}",
        "'parameters': {'delta': 0.5, 'amplitude': 2, 'periods': 100000.5}",
        "'parameters': {'amplitude': 2, 'dephasing': 1000, 'relaxation': 1e-3, 'periods': 1e9}",
        "'units': 'GHz', 'parameters': {'delta': '300 MHz', 'amplitude': 2, 'relaxation': '30 /us', "
        "'temperature': '50 mK', 'time': 9}"};
    for (size_t d = 0; d < COUNT_OF(drives); d++)
        for (size_t s = 0; s < COUNT_OF(settings); s++) {
            Plan *qubit = plan_of("{'drive': {'shape': '%s', 'axis': '%s'}, " QUBIT_SWEEP "}",
                                  drives[d].shape, drives[d].axis, settings[s]);
            qubit->tolerance /= 10;
            SolvedPlan expected = solve_plan(*state, qubit);
            assert_values(*state,
                          plan_of("{" QUBIT_MODEL ", " QUBIT_SWEEP "}", drives[d].axis, drives[d].expression,
                                  settings[s]),
                          expected.values);
            solution_free(&expected);
            free(qubit);
        }
}

// H = f·X/2 turns the qubit by the area under f, however f is shaped.
static void no_pulse_or_corner_is_stepped_over(void **state) {
    const struct {
        const char *shape;
        double area;
    } pulses[] = {
        {"step(t - epsilon)*step(epsilon + 1e-5 - t)*1e5", 1},
        {"1e4*exp(-((t - epsilon)*1e4)^2)", sqrt(PI)},
        {"1e6*max(0, 1e-3 - abs(t - epsilon))", 1},
        {"500*(tanh(1e5*(t - epsilon)) - tanh(1e5*(t - epsilon - 1e-3)))", 1},
        {"1e3/(1 + exp((epsilon - t)*1e5))/(1 + exp((t - epsilon - 1e-3)*1e5))", 1},
        {"2e3/(exp(4e3*(t - epsilon)) + exp(4e3*(epsilon - t)))", PI / 4},
        {"1e-7/(1e-14 + (t - epsilon)^2)", PI},
        {"100*step(exp(-((t - epsilon)*200)^2) - exp(-1))", 1},
        {"sqrt(max(0, 1 - (t - epsilon)^2))", PI / 2},
        {"sin(t - epsilon)/(t - epsilon)*step(pi - abs(t - epsilon))", 3.703874103964932},
        {"1e2*step(cos(theta - epsilon) - cos(1e-4))", 2},
        {"cos((theta - epsilon)/2)^10000",
         100 * TWO_PI * exp(lgamma(10001) - 2 * lgamma(5001) - 10000 * M_LN2)},
        {"(sin(theta) + abs(sin(theta)))/200 + 0*epsilon", 2},
        {"sqrt(1 - cos(theta - epsilon))/100", 4 * M_SQRT2},
        {"theta/1000 + 0*epsilon", 0.2 * PI * PI},
        {"sqrt(sin(theta) + abs(sin(theta)))/100 + 0*epsilon", sqrt(TWO_PI) * tgamma(0.75) / tgamma(1.25)},
        {"(1 - (t - epsilon)^2 + abs(1 - (t - epsilon)^2))^0.5", PI / M_SQRT2},
        {"exp(-1e4*sqrt((t - epsilon)^2))*1e4", 2},
        {"500*(erf(1e5*(t - epsilon)) - erf(1e5*(t - epsilon - 1e-3)))", 1},
        {"1e3/cosh(4e3*(t - epsilon))", PI / 4},
        {"(atan(1e3*(t - epsilon)) + sinh(t - epsilon + 1))*step(1 - abs(t - epsilon))", cosh(2) - 1},
        {"300*floor(1.001 - min(abs(t - epsilon), 1))", 0.6},
        {"mod(t - epsilon, -pi)/100", -PI * PI},
    };
    size_t stride = device_info(*state)->gpu == HOST_MEMORY ? 1 : 4;
    for (size_t p = 0; p < COUNT_OF(pulses); p += stride)
        for (int tight = 0; tight < 2; tight++) {
            double want = pow(sin(pulses[p].area / 2), 2), expected[] = {want, want, want, want, want};
            assert_values(
                *state,
                plan_of("{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': '(%s)/2'}]},"
                        "'parameters': {'periods': 100}, 'solver': {'tolerance': %g},"
                        "'sweep': {'x': {'parameter': 'epsilon', 'from': 7, 'to': 613.7, 'points': 5}}}",
                        pulses[p].shape, tight ? 1e-6 : 1e-3),
                expected);
        }
}

static void jumps_follow_a_short_burst_of_decay(void **state) {
    const double expected[] = {exp(-1), exp(-1)};
    assert_values(
        *state,
        plan_of("{'model': {'jumps': [{'operator': '-', 'rate': '1e4*step(5e-5 - abs(t - epsilon))'}]},"
                "'initial': 1, 'solver': {'method': 'jumps', 'trajectories': 20000},"
                "'sweep': {'x': {'parameter': 'epsilon', 'from': 1, 'to': 60, 'points': 2}}}"),
        expected);
}

// Weak damping for a million periods, strong damping, and a period that is too long for one table.
static void jumps_match_the_master_equation_at_the_extremes(void **state) {
    const char *const cases[] = {"'relaxation': 2e-7, 'periods': 1000000.3",
                                 "'relaxation': 30, 'dephasing': 20, 'delta': 9, 'periods': 0.2",
                                 "'relaxation': 1e-6, 'frequency': 2e-4, 'delta': 0.01, 'periods': 2.2"};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        g_autofree char *scene =
            g_strdup_printf("{" QUBIT_MODEL ", 'parameters': {'amplitude': 1, 'epsilon': 0.9, %s},"
                            "'measure': {'mode': 'mean', 'skip': 0.5}, 'solver': {'trajectories': 5000}}",
                            "Z", "cos(theta)", cases[c]);
        Plan *master = plan_of("%s", scene), *jumps = plan_copy(master);
        jumps->method = METHOD_JUMPS;
        SolvedPlan expected = solve_plan(*state, master);
        assert_values(*state, jumps, expected.values);
        solution_free(&expected);
        free(master);
    }
}

// Level 2 decays to 0 and to 1, and both keep what they get.
static void a_steady_state_that_is_not_unique_remembers_the_start(void **state) {
    const double expected[] = {0.5 + 0.5 * 0.75, 0.5 + 0.5 * 0.75, 0.5 + 0.5 * 0.75};
    assert_values(*state,
                  plan_of("{'model': {'hamiltonian': [{'operator': [[0, 0, 0], [0, 1, 0], [0, 0, 2]], "
                          "'coefficient': '1 + cos(theta)'}],"
                          "'jumps': [{'operator': [[0, 0, 1], [0, 0, 0], [0, 0, 0]], 'rate': 'relaxation'},"
                          "{'operator': [[0, 0, 0], [0, 0, 1], [0, 0, 0]], 'rate': '3*relaxation'}]},"
                          "'initial': {'state': [0, 1, 1]}, 'measure': {'mode': 'steady'},"
                          "'sweep': {'x': {'parameter': 'relaxation', 'from': 1e-7, 'to': 1, 'points': 3, "
                          "'scale': 'log'}}}"),
                  expected);
}

static void no_duration_gives_the_start(void **state) {
    const double expected = 0.2;
    for (int jumps = 0; jumps < 2; jumps++)
        assert_values(*state,
                      plan_of("{" QUBIT_MODEL
                              ", 'parameters': {'periods': 0, 'epsilon': 1}, 'initial': {'state': [2, 1]},"
                              "'measure': {'mode': 'mean'}, 'solver': {'method': '%s'}}",
                              "Z", "cos(theta)", jumps ? "jumps" : "master"),
                      &expected);
}

// A ramp of area π·time/2, and a rate that damps by 1/e however short the time.
static void a_sweep_of_time_from_0_may_divide_by_it(void **state) {
    const double turned[] = {0, 0.5, 1, 0.5, 0}, damped[] = {1, exp(-1), exp(-1), exp(-1), exp(-1)};
#define FROM_TIME_0                                                                                          \
    "'sweep': {'x': {'parameter': 'time', 'from': 0, 'to': 4, 'points': 5}}, 'solver': {'method': '%s'}}"
    for (int jumps = 0; jumps < 2; jumps++) {
        const char *method = jumps ? "jumps" : "master";
        assert_values(
            *state,
            plan_of(
                "{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': 'pi*t/time/2'}]}, " FROM_TIME_0,
                method),
            turned);
        assert_values(
            *state,
            plan_of("{'model': {'jumps': [{'operator': '-', 'rate': '1/time'}]}, 'initial': 1, " FROM_TIME_0,
                    method),
            damped);
    }
}

// The optical Bloch equations, with every energy and rate scaled by delta and the frequency left at 1.
static void a_constant_model_keeps_its_own_time(void **state) {
    enum { POINTS = 5 };
    const struct {
        double from, to;
        const char *rest;
        double value; // or NaN for the free turning
    } cases[] = {
        {1e-20, 1e20, "'parameters': {'relaxation': 1}, 'measure': {'mode': 'steady'}", 1.0 / 3},
        {1e-20, 1e20, "'measure': {'mode': 'steady'}", 0.5},
        {1e6, 1e15, "'parameters': {'relaxation': 1}", 1.0 / 3},
        {1e6, 1e15, "'parameters': {'relaxation': 1}, 'measure': {'mode': 'mean', 'skip': 0.3}", 1.0 / 3},
        {1e6, 1e8, "'parameters': {'time': 20.5}", NAN},
        {1e6, 1e8, "'parameters': {'time': 20.5}, 'solver': {'method': 'jumps'}", NAN},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        Plan *plan =
            plan_of("{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': 'delta/2'}],"
                    "'jumps': [{'operator': '-', 'rate': 'relaxation*delta'}]}, 'sweep': {'x':"
                    "{'parameter': 'delta', 'from': %g, 'to': %g, 'points': %d, 'scale': 'log'}}, %s}",
                    cases[c].from, cases[c].to, POINTS, cases[c].rest);
        double expected[POINTS];
        for (uint32_t x = 0; x < POINTS; x++) {
            double angle = axis_value(plan, AXIS_X, x) * plan->parameter[PARAMETER_TIME];
            expected[x] = isnan(cases[c].value) ? pow(sin(angle / 2), 2) : cases[c].value;
        }
        assert_values(*state, plan, expected);
    }
}

static void single_precision_says_when_it_is_not_enough(void **state) {
    Plan *plan = plan_of(
        "{" QUBIT_MODEL
        ", 'parameters': {'periods': 1e9, 'epsilon': 1, 'amplitude': 1}, 'solver': {'precision': 'single'}}",
        "Z", "cos(theta)");
    SolvedPlan solution = solve_plan(*state, plan);
    assert_true(solution.error_estimate > plan->tolerance);
    assert_near(solution.values[0], 0.5, 0.5);
    solution_free(&solution);
    free(plan);
}

// Rabi's formula: the mean of sin²(Δt/2) up to t = 5. A rate that is zero only at the first point still
// counts.
static void a_model_that_cannot_jump_has_one_trajectory(void **state) {
    for (int open = 0; open < 2; open++) {
        Plan *plan = plan_of("{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': 'delta/2'}],"
                             "'jumps': [{'operator': '-', 'rate': '2*%s'}]}, 'parameters': {'time': 5},"
                             "'measure': {'mode': 'mean'}, 'solver': {'method': 'jumps', 'trajectories': 50},"
                             "'sweep': {'x': {'parameter': 'delta', 'from': 0, 'to': 2, 'points': 3}}}",
                             open ? "delta" : "relaxation");
        SolvedPlan solution = solve_plan(*state, plan);
        for (int delta = 1; delta < 3; delta++) {
            assert_true(open ? solution.errors[delta] > 0 : solution.errors[delta] == 0);
            if (!open)
                assert_near(solution.values[delta], 0.5 - sin(5 * delta) / (10 * delta), plan->tolerance);
        }
        Tile whole = tile_of_plan(plan), part = whole, remainder = whole;
        part.trajectories = remainder.first_trajectory = 13, remainder.trajectories = 37;
        double estimate;
        Tally *together = solve_tile(*state, plan, &whole, &estimate),
              *apart = solve_tile(*state, plan, &part, &estimate),
              *more = solve_tile(*state, plan, &remainder, &estimate);
        for (uint32_t i = 0; i < whole.count; i++)
            tally_merge(&apart[i], &more[i]);
        assert_memory_equal(apart, together, whole.count * sizeof *apart);
        solution_free(&solution);
        free(together), free(apart), free(more), free(plan);
    }
}

// The map's points differ in their steps and their precision.
static void a_cell_does_not_depend_on_its_tile(void **state) {
    const char *const rests[] = {
        "'measure': {'mode': 'mean', 'skip': 0.1}", "'measure': {'mode': 'steady'}",
        "'measure': {'mode': 'mean'}, 'solver': {'method': 'jumps', 'trajectories': 20}"};
    for (size_t r = 0; r < COUNT_OF(rests); r++) {
        Plan *plan = plan_of(TWO_QUBIT_MAP(300.5), rests[r]);
        Tile whole = tile_of_plan(plan);
        size_t bytes = plan_cell_bytes(plan);
        double estimate;
        char *together = solve_tile(*state, plan, &whole, &estimate);
        Tile part = {1, 0, 2, 2, 3, 1, 7, 0, 13}, remainder = {1, 0, 2, 2, 3, 1, 7, 13, 7};
        char *apart = solve_tile(*state, plan, &part, &estimate),
             *more = solve_tile(*state, plan, &remainder, &estimate);
        for (uint32_t i = 0; i < part.count; i++) {
            MapPoint at = tile_point(&part, i);
            if (plan->method == METHOD_JUMPS)
                tally_merge((Tally *)apart + i, (Tally *)more + i);
            assert_memory_equal(apart + i * bytes, together + (at.row * whole.columns + at.x) * bytes, bytes);
        }
        free(together), free(apart), free(more), free(plan);
    }
}

// Takes the plan.
static void assert_run_fails(Device *device, Plan *plan, const Cancel *cancel, Status status,
                             const char *words) {
    Error error;
    Tile tile = tile_of_plan(plan);
    double estimate;
    void *cells = device_allocate(device, tile.count * plan_cell_bytes(plan), &error);
    Solver *solver = solver_create(device, plan, &error);
    assert_succeeds(cells && solver, &error);
    assert_false(solver_run(solver, &tile, cells, &estimate, cancel, &error));
    assert_int_equal(error.status, status);
    if (!g_pattern_match_simple(words, error.message))
        fail_msg("the message is: %s", error.message);
    solver_destroy(solver);
    device_free(device, cells);
    free(plan);
}

static void faults_name_their_key_and_point(void **state) {
    const struct {
        const char *coefficient, *rate, *words;
    } faults[] = {
        {"1", "1 + cos(theta) - 1e-7*step(0.1 - abs(epsilon - 2))",
         "model.jumps[1].rate turns negative where epsilon = 2, theta = 3.14*"},
        {"1 + 1/(epsilon - 2)", "1",
         "model.hamiltonian[0].coefficient is not finite where epsilon = 2: see character 6"},
        {"1e-3/(t - 5.1 - 100*abs(epsilon - 2))", "1",
         "model.hamiltonian[0].coefficient is not finite where epsilon = 2, t = 5.1: see character 5"},
    };
    for (size_t f = 0; f < COUNT_OF(faults); f++) {
        Plan *plan = plan_of(
            "{'model': {'hamiltonian': [{'operator': 'X', 'coefficient': '%s'}], 'jumps': [{'operator': 'Z'},"
            "{'operator': '-', 'rate': '%s'}]}, 'sweep': {'x': {'parameter': 'epsilon', 'from': 5, 'to': 5, "
            "'points': 6}}}",
            faults[f].coefficient, faults[f].rate);
        plan->axis[AXIS_X].from = 0; // after the reader's own look for faults
        assert_run_fails(*state, plan, NULL, STATUS_BAD_INPUT, faults[f].words);
    }
}

static void a_cancel_stops_the_run(void **state) {
    Cancel cancel = {0};
    cancel_raise(&cancel);
    assert_run_fails(*state, plan_of(TWO_QUBIT_MAP(10), "'solver': {}"), &cancel, STATUS_INTERRUPTED, "*");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_models_match_the_plain_solver),
        cmocka_unit_test(the_period_map_matches_stepping_through),
        cmocka_unit_test(the_qubit_as_a_model_matches_the_built_in_one),
        cmocka_unit_test(no_pulse_or_corner_is_stepped_over),
        cmocka_unit_test(jumps_follow_a_short_burst_of_decay),
        cmocka_unit_test(jumps_match_the_master_equation_at_the_extremes),
        cmocka_unit_test(a_model_that_cannot_jump_has_one_trajectory),
        cmocka_unit_test(a_steady_state_that_is_not_unique_remembers_the_start),
        cmocka_unit_test(no_duration_gives_the_start),
        cmocka_unit_test(a_sweep_of_time_from_0_may_divide_by_it),
        cmocka_unit_test(a_constant_model_keeps_its_own_time),
        cmocka_unit_test(single_precision_says_when_it_is_not_enough),
        cmocka_unit_test(a_cell_does_not_depend_on_its_tile),
        cmocka_unit_test(faults_name_their_key_and_point),
        cmocka_unit_test(a_cancel_stops_the_run),
    };
    return run_tests_on_each_device(tests);
}
