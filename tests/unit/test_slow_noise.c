// Means over slow noise, against closed forms and against the trapezoid rule on an even axis.
// QFRINGE_MORE_SCENES=40 tries forty times as many random scenes.
#include <string.h>

#include "kernels/slow_noise.h"
#include "kernels/sweep.h"
#include "kernels/trace.h"
#include "tests/support/check.h"
#include "tests/support/dice.h"
#include "tests/support/models.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

#define SLOW(parameter, sigma) "{'parameter': '" parameter "', 'sigma': " sigma "}"

typedef struct {
    const char *name;
    double sigma;
    int parameter;
    bool relative; // to the parameter's value, which then stays in range
} Noise;

static uint32_t scaled_count(uint32_t count) {
    const char *more = g_getenv("QFRINGE_MORE_SCENES");
    return count * (more ? (uint32_t)g_ascii_strtoull(more, NULL, 10) : 1);
}

// Over ±6σ, with 2ᵏ intervals. That is doubled until the last three agree, from enough to see every line.
static double plain_mean(Device *device, const Plan *quiet, const double *parameter, Noise noise,
                         uint32_t intervals) {
    const double sigma = noise.sigma * (noise.relative ? parameter[noise.parameter] : 1);
    g_autofree Plan *plan = plan_copy(quiet);
    memcpy(plan->parameter, parameter, sizeof plan->parameter);
    plan->axis_count = 1;
    plan->axis[AXIS_Y] = (Axis){.points = 1};
    plan->method = METHOD_MASTER;
    plan->tolerance /= 50;
    for (;; intervals *= 2) {
        assert_true(intervals <= 1 << 22);
        plan->axis[AXIS_X] =
            (Axis){parameter[noise.parameter] - 6 * sigma, parameter[noise.parameter] + 6 * sigma,
                   .parameter = noise.parameter, .points = intervals + 1};
        SolvedPlan nodes = solve_plan(device, plan);
        double mean[3] = {0};
        for (uint32_t k = 0; k < 3; k++)
            for (uint32_t i = 0; i <= intervals; i += 1u << k)
                mean[k] += nodes.values[i] * exp(-0.5 * pow(12.0 * i / intervals - 6, 2)) * 12 /
                           sqrt(TWO_PI) / (intervals >> k);
        solution_free(&nodes);
        if (fmax(fabs(mean[0] - mean[1]), fabs(mean[0] - mean[2])) <= 2 * plan->tolerance)
            return mean[0];
    }
}

// The scene has '@' for the list bath.slow. About `checked` of its points are compared.
static void compare(Device *device, const char *scene, Noise noise, uint32_t checked, uint32_t intervals) {
    g_autofree char *slow =
        noise.relative ? g_strdup_printf("[{'parameter': '%s', 'sigma': '%.17g*%s'}]", noise.name,
                                         noise.sigma, noise.name)
                       : g_strdup_printf("[{'parameter': '%s', 'sigma': %.17g}]", noise.name, noise.sigma);
    const int before = (int)strcspn(scene, "@");
    g_autofree Plan *plan = plan_of("%.*s%s%s", before, scene, slow, scene + before + 1),
                    *quiet = plan_of("%.*s[]%s", before, scene, scene + before + 1);
    SolvedPlan solution = solve_plan(device, plan);
    const uint32_t columns = plan->axis[AXIS_X].points;
    bool right = solution.error_estimate <= plan_allowed_error(plan);
    for (uint32_t i = 0; right && i < solution.count; i += (uint32_t)(solution.count - 1) / checked + 1) {
        double parameter[MAX_PARAMETERS];
        parameters_at_point(
            quiet, point_index((MapPoint){i % columns, i / columns}, plan->axis[AXIS_Y].points), parameter);
        const double plain = plain_mean(device, quiet, parameter, noise, intervals);
        const double allowed = plan->method == METHOD_JUMPS ? allowed_difference(plan, &solution, i)
                                                            : solution.error_estimate + plan->tolerance / 20;
        if (!(right = fabs(solution.values[i] - plain) <= allowed))
            print_error("point %u is %.10g, and not %.10g\n", i, solution.values[i], plain);
    }
    if (!right)
        fail_msg("the estimate is %g for %s in %s", solution.error_estimate, slow, scene);
    solution_free(&solution);
}

static Noise random_noise(GRand *random) {
    const Noise all[] = {
        {"epsilon", 0.5, PARAMETER_EPSILON, false},      {"epsilon", 0.5, PARAMETER_EPSILON, false},
        {"amplitude", 0.5, PARAMETER_AMPLITUDE, false},  {"delta", 0.5, PARAMETER_DELTA, false},
        {"phase", 0.5, PARAMETER_PHASE, false},          {"frequency", 0.1, PARAMETER_FREQUENCY, true},
        {"relaxation", 0.15, PARAMETER_RELAXATION, true}};
    Noise noise = all[g_rand_int_range(random, 0, COUNT_OF(all))];
    noise.sigma *= spread(random, 0.03, 1);
    return noise;
}

static void compare_random_qubits(Device *device, Method method, uint32_t count) {
    for (uint32_t seed = 1; seed <= scaled_count(count); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
        const bool jumps = method == METHOD_JUMPS;
        const SceneLimits limits = {method, jumps ? 1e-3 : PICK_NUMBER(random, 1e-3, 1e-3, 1e-4, 1e-5),
                                    400,    jumps ? 2 : (uint32_t)PICK_NUMBER(random, 3, 24),
                                    1e-3,   12};
        g_autofree char *text = random_scene(seed, &limits);
        g_autoptr(GString) scene = g_string_new(text);
        g_string_replace(scene, "'bath': {", "'bath': {'slow': @, ", 1);
        compare(device, scene->str, random_noise(random), 3, 1024);
    }
}

static void random_qubits_agree(void **state) {
    compare_random_qubits(*state, METHOD_MASTER, 16);
}

static void random_qubits_agree_by_jumps(void **state) {
    compare_random_qubits(*state, METHOD_JUMPS, 4);
}

static void random_models_agree(void **state) {
    for (uint32_t seed = 1; seed <= scaled_count(4); seed++) {
        g_autofree char *scene = random_model(
            seed, 3, 3, 2,
            seed % 4 ? "'bath': {'slow': @}"
                     : "'bath': {'slow': @}, 'solver': {'method': 'jumps', 'trajectories': 300}");
        compare(*state, scene, (Noise){"epsilon", 0.3, PARAMETER_EPSILON, false}, 2, 128);
    }
}

// Each line holds a few times the tolerance, and is hundreds of times narrower than the first nodes' spacing.
static void narrow_lines_are_found(void **state) {
    const Noise noise = {"epsilon", 0.3, PARAMETER_EPSILON, false};
    for (uint32_t seed = 1; seed <= scaled_count(4); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const double rate = spread(random, 2e-5, 3e-4), from = g_rand_double_range(random, 0.5, 1);
        g_autofree char *scene = g_strdup_printf(
            "{'parameters': {'delta': %g, 'relaxation': %g, 'amplitude': 2, 'time': %g}, 'bath': {'slow': @},"
            "'measure': {'mode': '%s'}, 'solver': {'tolerance': %g},"
            "'sweep': {'x': {'parameter': 'epsilon', 'from': %g, 'to': 1.5, 'points': %d}}}",
            rate * spread(random, 0.5, 3), rate, 3 / rate, PICK(random, "steady", "final"), rate / 2, from,
            seed % 2 ? 1 : 20);
        compare(*state, scene, noise, 1, 1 << 19);
    }
}

static void assert_values(Device *device, const Plan *plan, double (*expected)(const double *parameter)) {
    SolvedPlan solution = solve_plan(device, plan);
    assert_true(solution.error_estimate <= plan_allowed_error(plan));
    const uint32_t columns = plan->axis[AXIS_X].points;
    for (uint32_t i = 0; i < solution.count; i++) {
        double parameter[MAX_PARAMETERS];
        parameters_at_point(
            plan, point_index((MapPoint){i % columns, i / columns}, plan->axis[AXIS_Y].points), parameter);
        assert_near(solution.values[i], expected(parameter), allowed_difference(plan, &solution, i));
    }
    solution_free(&solution);
}

// In all the scenes of `ramsey`, the noises on epsilon add up to 0.25.
static double ramsey(const double *p) {
    return cos(p[PARAMETER_EPSILON] * p[PARAMETER_TIME]) * exp(-0.5 * pow(0.25 * p[PARAMETER_TIME], 2));
}

#define RAMSEY(parameters, slow, rest)                                                                       \
    "{'initial': [1, 0, 0], 'measure': {'observable': 'sx'}, 'parameters': {'delta': 0, " parameters         \
    "}, 'bath': {'slow': [" slow "]}, " rest "}"
#define AXIS(name, parameter, from, to, points)                                                              \
    "'" name "': {'parameter': '" parameter "', 'from': " #from ", 'to': " #to ", 'points': " #points "}"

static const char *const RAMSEY_SCENES[] = {
    RAMSEY("'time': 5", SLOW("epsilon", "0.25"),
           "'sweep': {" AXIS("x", "epsilon", -3, 3, 40) "," AXIS("y", "time", 0, 300, 7) "}"),
    RAMSEY("'time': 5", SLOW("epsilon", "0.25"),
           "'sweep': {" AXIS("x", "time", 0, 9, 140) "," AXIS("y", "epsilon", -3, 3,
                                                              3) "," AXIS("z", "phase", 0, 1, 2) "}"),
    RAMSEY("'time': 5", SLOW("epsilon", "0.25"),
           "'solver': {'tolerance': 1e-9}, 'sweep': {" AXIS("x", "epsilon", -300, 300, 5) "}"),
    RAMSEY("'time': 4, 'epsilon': '2*gate + bias^2'", SLOW("epsilon", "0.15") "," SLOW("gate", "0.1"),
           "'sweep': {" AXIS("x", "gate", 0, 1, 9) "," AXIS("y", "bias", 0, 1, 2) "}"),
    RAMSEY("'time': 4, 'epsilon': '2*gate'", SLOW("phase", "0.3") "," SLOW("epsilon", "0.25"),
           "'sweep': {" AXIS("x", "gate", 0, 1, 9) "}"),
    RAMSEY("'time': 3, 'a': 1, 'b': 'a + c', 'epsilon': 'b'",
           SLOW("b", "'a/5'") "," SLOW("epsilon", "0.09") "," SLOW("a", "0.12"),
           "'sweep': {" AXIS("x", "c", 0, 1, 2) "}"),
    RAMSEY("'epsilon': '2*gate'", SLOW("epsilon", "0.15") "," SLOW("gate", "0.1"),
           "'solver': {'method': 'jumps', 'trajectories': 1500}, 'sweep': {" AXIS(
               "x", "time", 2, 6, 3) "," AXIS("y", "gate", 0, 1, 2) "}"),
};

static void the_source_along_x_comes_first_unless_it_follows_another(void **state) {
    (void)state;
    const char *const other[] = {"amplitude", "lever"};
    for (size_t i = 0; i < COUNT_OF(other); i++) {
        g_autofree Plan *plan = plan_of(RAMSEY("'lever': 2, 'epsilon': 'lever*gate'",
                                               SLOW("%s", "0.1") "," SLOW("epsilon", "0.1"),
                                               "'sweep': {" AXIS("x", "gate", 0, 1, 9) "}"),
                                        other[i]);
        assert_int_equal(plan_noise(plan)->source[i].parameter, PARAMETER_EPSILON);
    }
}

static void ramsey_fringes_decay_as_a_gaussian(void **state) {
    for (size_t i = 0; i < COUNT_OF(RAMSEY_SCENES); i++) {
        g_autofree Plan *plan = plan_of("%s", RAMSEY_SCENES[i]);
        assert_values(*state, plan, ramsey);
    }
}

static void no_tile_changes_a_bit(void **state) {
    for (size_t i = 0; i < COUNT_OF(RAMSEY_SCENES); i++) {
        g_autofree Plan *plan = plan_of("%s", RAMSEY_SCENES[i]);
        const Tile whole = tile_of_plan(plan);
        Tile sparse = {1, plan_rows(plan) > 1, 2, 2, whole.columns / 2, 0, 0, 0, whole.trajectories};
        sparse.count = sparse.columns * ((plan_rows(plan) - sparse.row0 + 1) / 2);
        Tile middle = whole;
        middle.first = whole.count / 3, middle.count = whole.count / 2;
        double estimate;
        const size_t bytes = plan_cell_bytes(plan);
        g_autofree char *all = solve_tile(*state, plan, &whole, &estimate);
        for (const Tile *tile = &sparse; tile; tile = tile == &sparse ? &middle : NULL) {
            g_autofree char *some = solve_tile(*state, plan, tile, &estimate);
            for (uint32_t k = 0; k < tile->count; k++) {
                const MapPoint at = tile_point(tile, k);
                assert_memory_equal(some + k * bytes, all + (at.row * whole.columns + at.x) * bytes, bytes);
            }
        }
    }
}

static void trajectories_add_up_in_any_cut(void **state) {
    g_autofree Plan *plan = plan_of(RAMSEY("'relaxation': 0.1, 'time': 5", SLOW("epsilon", "0.25"),
                                           "'solver': {'method': 'jumps', 'trajectories': 1100}"));
    Tile tile = tile_of_plan(plan);
    double estimate;
    g_autofree Tally *whole = solve_tile(*state, plan, &tile, &estimate);
    Tally sum = {0};
    for (tile.trajectories = 275; tile.first_trajectory < 1100; tile.first_trajectory += 275) {
        g_autofree Tally *part = solve_tile(*state, plan, &tile, &estimate);
        tally_merge(&sum, part);
    }
    assert_memory_equal(&sum, whole, sizeof sum);
}

// Without damping, all the scatter is the noise's: that of cos(εt), with σt ≫ 1.
static void the_standard_error_covers_the_noise(void **state) {
    g_autofree Plan *plan = plan_of(
        RAMSEY("'time': 40", SLOW("epsilon", "0.25"), "'solver': {'method': 'jumps', 'trajectories': 2000}"));
    SolvedPlan solution = solve_plan(*state, plan);
    assert_near(solution.errors[0] * sqrt(2000), sqrt(0.5), 0.03);
    solution_free(&solution);
}

// Epsilon is 0 or 1.
static double after_a_jump(const double *p) {
    double above = 0.5 * erfc(-p[BUILT_IN_PARAMETERS] / (0.25 * sqrt(2)));
    return 1 - above + above * cos(2);
}

static void a_value_may_jump(void **state) {
    g_autofree Plan *plan =
        plan_of(RAMSEY("'time': 2, 'epsilon': 'step(gate)'", SLOW("gate", "0.25"),
                       "'solver': {'tolerance': 1e-7}, 'sweep': {" AXIS("x", "gate", -0.3, 0.4, 8) "}"));
    assert_values(*state, plan, after_a_jump);
}

// ⟨exp(−γ)⟩ for γ = 5 ± 1, cut off at 0.
static double decay_with_cut_rates(const double *p) {
    (void)p;
    return exp(-4.5) * erfc(-4 / sqrt(2)) / erfc(-5 / sqrt(2));
}

static void noise_is_cut_off_at_a_range(void **state) {
    const char *const systems[] = {
        "'parameters': {'delta': 0, 'relaxation': 5, 'time': 1}, 'bath': {'slow': [" SLOW("relaxation",
                                                                                          "1") "]}",
        "'parameters': {'loss': 5, 'time': 1}, 'bath': {'slow': [" SLOW(
            "loss", "1") "]},"
                         "'model': {'jumps': [{'operator': '-', 'rate': 'loss'}]}"};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        g_autofree Plan *plan = plan_of("{%s, 'initial': '1', 'solver': {'tolerance': 1e-8}}", systems[i]);
        assert_values(*state, plan, decay_with_cut_rates);
    }
}

// ⟨(gate + 3z)²⟩ = gate² + 9.
static void noise_may_take_a_value_beyond_all_those_without(void **state) {
    for (int i = 0; i < 4; i++) {
        g_autofree Plan *plan =
            plan_of("{'parameters': {'gate': 0, 'delta': 0, 'phase': 'gate^2', 'periods': 0},"
                    "'measure': {'observable': {'operator': 'Z', 'coefficient': '%s'}},"
                    "'solver': {'method': '%s', 'trajectories': 200}, 'bath': {'slow': [" SLOW(
                        "gate", "3") "]},"
                                     "'sweep': {" AXIS("x", "gate", 0, 0.5, 2) "}}",
                    i % 2 ? "phase" : "gate*gate", i / 2 ? "jumps" : "master");
        SolvedPlan solution = solve_plan(*state, plan);
        assert_true(solution.error_estimate <= plan_allowed_error(plan));
        for (uint32_t x = 0; x < solution.count; x++)
            assert_near(solution.values[x], 9 + 0.25 * x, plan->tolerance + 4 * solution.errors[x]);
        solution_free(&solution);
    }
}

// The drive is off, so the two quasienergies are ±ε/2 and lie |ε| apart, modulo the frequency of 20.
static double folded_normal_mean(const double *p) {
    const double z = p[PARAMETER_EPSILON] / (0.25 * sqrt(2));
    return 0.25 * sqrt(2 / PI) * exp(-z * z) + p[PARAMETER_EPSILON] * erf(z);
}

static void a_gap_between_quasienergies_is_averaged(void **state) {
    g_autofree Plan *plan = plan_of(
        "{'parameters': {'delta': 0, 'frequency': 20}, 'measure': {'mode': 'floquet', 'quantity': 'gap'},"
        "'bath': {'slow': [" SLOW("epsilon", "0.25") "]}, 'sweep': {" AXIS("x", "epsilon", -0.3, 1, 6) "}}");
    assert_values(*state, plan, folded_normal_mean);
}

static void spectral_baths_and_floquet_modes_agree(void **state) {
    const char *const baths[] = {"'steady'}, 'bath': {", "'mean'}, 'bath': {",
                                 "'steady'}, 'bath': {'approximation': 'secular',"};
    for (size_t i = 0; i < COUNT_OF(baths); i++) {
        g_autofree char *scene = g_strdup_printf("{'parameters': {'delta': 0.3, 'amplitude': 2.5, 'epsilon': "
                                                 "1.1, 'temperature': 0.1, 'periods': 2},"
                                                 "'measure': {'mode': %s 'slow': @, 'spectra': [{'operator': "
                                                 "'Z', 'spectrum': '0.003*ohmic(w)'}]}}",
                                                 baths[i]);
        compare(*state, scene, (Noise){"epsilon", 0.03, PARAMETER_EPSILON, false}, 1, 64);
    }
    compare(*state,
            "{'parameters': {'delta': 0.3, 'amplitude': 2.5, 'epsilon': 1.1}, 'bath': {'slow': @},"
            "'measure': {'mode': 'floquet', 'quantity': 'overlap'}}",
            (Noise){"epsilon", 0.1, PARAMETER_EPSILON, false}, 1, 512);
}

// A weak Gaussian π pulse, whose line has no tails and lies between the first nodes.
static void the_line_of_a_smooth_pulse_is_found(void **state) {
    compare(
        *state,
        "{'parameters': {'time': 2400, 'epsilon': 0.0317}, 'bath': {'slow': @}, 'model': {'hamiltonian': ["
        "{'operator': 'Z', 'coefficient': 'epsilon/2'},"
        "{'operator': 'X', 'coefficient': '0.00418*exp(-((t - 1200)/150)^2/2)'}]}}",
        (Noise){"epsilon", 0.12, PARAMETER_EPSILON, false}, 1, 2048);
}

static void a_trace_is_averaged(void **state) {
    (void)state;
    for (int jumps = 0; jumps < 2; jumps++) {
        g_autofree Plan *plan =
            plan_of(RAMSEY("'time': 12, 'gate': 0.5, 'epsilon': '2*gate'",
                           SLOW("epsilon", "0.15") "," SLOW("gate", "0.1"), "'solver': {'method': '%s'}"),
                    jumps ? "jumps" : "master");
        Trace trace;
        Error error;
        assert_succeeds(
            trace_compute(plan, &(TraceRequest){.samples = 13, .trajectories = 1000}, &trace, NULL, &error),
            &error);
        assert_true(trace.error_estimate <= plan_allowed_error(plan));
        for (uint32_t i = 0; i < trace.samples; i++) {
            double p[MAX_PARAMETERS] = {[PARAMETER_EPSILON] = 1, [PARAMETER_TIME] = i};
            assert_near(trace_column(&trace, "time")[i], i, 1e-14);
            assert_near(trace_column(&trace, "sx")[i], ramsey(p),
                        jumps ? 4 * sqrt(0.5 / 1000) : plan->tolerance);
        }
        trace_free(&trace);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ramsey_fringes_decay_as_a_gaussian),
        cmocka_unit_test(the_source_along_x_comes_first_unless_it_follows_another),
        cmocka_unit_test(no_tile_changes_a_bit),
        cmocka_unit_test(trajectories_add_up_in_any_cut),
        cmocka_unit_test(the_standard_error_covers_the_noise),
        cmocka_unit_test(a_value_may_jump),
        cmocka_unit_test(noise_is_cut_off_at_a_range),
        cmocka_unit_test(noise_may_take_a_value_beyond_all_those_without),
        cmocka_unit_test(a_gap_between_quasienergies_is_averaged),
        cmocka_unit_test(spectral_baths_and_floquet_modes_agree),
        cmocka_unit_test(the_line_of_a_smooth_pulse_is_found),
        cmocka_unit_test(a_trace_is_averaged),
        cmocka_unit_test(narrow_lines_are_found),
        cmocka_unit_test(random_qubits_agree),
        cmocka_unit_test(random_qubits_agree_by_jumps),
        cmocka_unit_test(random_models_agree),
    };
    return run_tests_on_each_device(tests);
}
