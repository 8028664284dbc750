#include <glib.h>

#include "sim/expression/expression.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

// The coefficient is the upper energy of |1⟩⟨1| + 1000, at t = 2.
static void assert_value(const char *text, double expected) {
    g_autofree char *json = g_strdup_printf(
        "{'parameters': {'j': 3, 'J': 5, 'x_1': 7, 'epsilon': 0.5, 't1': 4, 'dephasing': 0.125, 'phase': 5},"
        "'model': {'hamiltonian': [{'operator': [[0, 0], [0, 1]], 'coefficient': '%s'},"
        "{'operator': [[1, 0], [0, 0]], 'coefficient': '-1000 + 0*j*J*x_1'}]}}",
        text);
    const Scene *scene = read_scene(json);
    double energies[MAX_LEVELS];
    model_energy_levels(scene->plan, 2, energies);
    assert_near(energies[1], expected, 1e-13);
    scene_release(scene);
}

static void operators_bind_as_in_mathematics(void **state) {
    (void)state;
    assert_value("1 + 2*3", 7);
    assert_value("(1 + 2)*3", 9);
    assert_value("8 - 3 - 2", 3);
    assert_value("8\u00a0− 3", 5);
    assert_value("8/4/2", 1);
    assert_value("-2^2", -4);
    assert_value("2^3^2", 512);
    assert_value("2^-1", 0.5);
    assert_value("(-2)^3", -8);
    assert_value("2*-3 - -1 + +1", -4);
    assert_value(" 1.5e1+.5\\t- 2.E-1 ", 15.3);
}

static void names_have_their_values(void **state) {
    (void)state;
    assert_value("10*j + J + x_1", 42);
    assert_value("t + Epsilon + PI", 2.5 + PI);
    assert_value("theta", 7 - TWO_PI);
    assert_value("relaxation + t2 + time", 0.25 + 4 + 10 * TWO_PI);
}

static void functions_have_their_values(void **state) {
    (void)state;
    assert_value("sin(1) + 2*cos(1) + 4*tan(1)", sin(1) + 2 * cos(1) + 4 * tan(1));
    assert_value("exp(1) + 2*log(3) + 4*sqrt(2) + 8*tanh(1)",
                 exp(1) + 2 * log(3) + 4 * sqrt(2) + 8 * tanh(1));
    assert_value("abs(-2) + 10*sign(-3) + 100*sign(0)", -8);
    assert_value("step(0) + 2*step(-1e-300) + 4*step(2)", 5);
    assert_value("min(1, 2) + 10*MAX(3, 5, 4)", 51);
    assert_value("erf(0.5) + 2*sinh(1) + 4*cosh(2) + 8*atan(3)",
                 erf(0.5) + 2 * sinh(1) + 4 * cosh(2) + 8 * atan(3));
    assert_value("floor(-0.5) + 10*floor(2) + 100*mod(-1, 3) + mod(1, -0.75)", 218.5);
}

static void a_later_function_leaves_its_name_to_a_parameter(void **state) {
    (void)state;
    const Scene *scene = read_edited_scene(
        "{'parameters': {'mod': 1, 'erf': 4, 'w': 2, 'epsilon': 'mod(mod, erf) + w*erf(erf - 4)'}}",
        EDITS("mod=7"));
    assert_near(scene->plan->parameter[PARAMETER_EPSILON], 3, 0);
    scene_release(scene);
}

static void assert_bad(const char *text, const char *parts) {
    g_autofree char *json = g_strdup_printf(
        "{'parameters': {'gap': 1}, 'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 'gap'},"
        "{'operator': 'X', 'coefficient': '%s'}]}}",
        text);
    g_autofree char *all_parts = g_strconcat("model.hamiltonian[1].coefficient|", parts, NULL);
    assert_refused(json, (Edits){0}, all_parts);
}

static void bad_syntax_is_refused_with_its_place(void **state) {
    (void)state;
    assert_bad("1 + gapp", "unknown name \"gapp\" at character 5|did you mean \"gap\"");
    assert_bad("Gap", "unknown name");
    assert_bad("T", "unknown name");
    assert_bad("2*sech(t)", "unknown function \"sech\" at character 3");
    assert_bad("", "no value at character 1");
    assert_bad("1 +", "no value at character 4");
    assert_bad("(1 + t", "no closing bracket at character 7");
    assert_bad("1 + t)", "\")\" in place of an operator at character 6");
    assert_bad("2 gap", "character 3|write a product with *");
    assert_bad("t**2", "character 3|write a power with ^");
    assert_bad("sin t", "no bracket");
    assert_bad("sin(1, 2)", "it takes one");
    assert_bad("mod(1, 2, 3)", "it takes two");
    assert_bad("min(1)", "it takes two or more");
    assert_bad("1 + 1e999", "not finite at character 5");
    assert_bad("2·θ", "\"·\" in place of an operator at character 2");
    assert_bad("t; } __global__ void x() {", "character 2");
}

static void a_complex_coefficient_is_told_to_use_cosine_and_sine(void **state) {
    (void)state;
    static const char *const texts[] = {
        "exp(1j*t)", "exp(-2.5i*t)", "exp(i*theta)", "exp(I*t)", "exp(im*t)", "exp(it)", "1j"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_bad(texts[i], "a coefficient is real|cos(x)|sin(x)");
    assert_refused("{'parameters': {'j': 1}, 'model': {'hamiltonian': [{'operator': 'X', 'coefficient': "
                   "'cos(2j*t)'}]}}",
                   (Edits){0}, "write a product with *");
}

static void a_value_that_is_not_finite_is_refused_with_its_place(void **state) {
    (void)state;
    assert_bad("1 + log(epsilon)", "not finite|character 5");
    assert_bad("step(sqrt(-gap))", "not finite|character 6");
    assert_bad("min(1, 0/0)", "not finite|character 9");
    assert_bad("1 + 2*sqrt(40 - t)", "not finite where t = 4|character 7");
    assert_bad("log(t)", "not finite");
    assert_bad("2*tan(theta)", "not finite where theta = 1.5708|character 3");
}

static void assert_too_much(const char *piece, int count, const char *parts) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        for (const char *c = piece; *c; c++)
            *c == '#' ? g_string_append_printf(text, "%d", i) : (void)g_string_append_c(text, *c);
    assert_bad(g_string_append(text, "1")->str, parts);
}

static void size_is_bounded(void **state) {
    (void)state;
    assert_too_much("(", 1000, "nested too deep at character 66");
    assert_too_much("-", 1000, "nested too deep");
    assert_too_much("2^", 1000, "nested too deep");
    assert_too_much("sin(", 1000, "nested too deep");
    assert_too_much("1+", 3000, "too many operations");
    assert_too_much("step(t-#)+", 200, "too many corners");
    assert_too_much("t + ", 10000, "may be at most 8192");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_mathematics),
        cmocka_unit_test(names_have_their_values),
        cmocka_unit_test(functions_have_their_values),
        cmocka_unit_test(a_later_function_leaves_its_name_to_a_parameter),
        cmocka_unit_test(bad_syntax_is_refused_with_its_place),
        cmocka_unit_test(a_value_that_is_not_finite_is_refused_with_its_place),
        cmocka_unit_test(a_complex_coefficient_is_told_to_use_cosine_and_sine),
        cmocka_unit_test(size_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
