// A scene's drawn formulas, its questions and its equations.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "render/figure/equations.h"
#include "render/figure/formula_curves.h"
#include "render/figure/tex.h"
#include "sim/process/process.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

#define SWEEP                                                                                                \
    "'sweep': {'x': {'parameter': 'amplitude', 'from': 0, 'to': 4, 'points': 5},"                            \
    "'y': {'parameter': 'delta', 'from': 1, 'to': 3, 'points': 3}}"

static const char MAP[] = "{'parameters': {'frequency': 2, 'v': '2*amplitude*frequency/pi'}, " SWEEP ","
                          "'view': {'formulas': [{'expression': '1 - exp(-pi*delta^2/(2*v))'},"
                          "{'expression': 'besselj(delta - 1, amplitude)^2', 'label': 'Bessel'}]}}";

// At the end of the range.
static double last_value(const Scene *scene, int along, uint32_t through, int formula, double end) {
    Grid swept = grid_of_scene(scene), grid;
    Error error;
    assert_succeeds(process_grid((Steps){scene->step, scene->step_count}, &swept, &grid, &error), &error);
    g_autofree FormulaCurves *curves =
        formula_curves(scene, (DrawnLine){&grid, along, through, 0, true}, (Range){0, end, false});
    grid_free(&swept);
    grid_free(&grid);
    return curves ? curves->y[formula][FORMULA_SAMPLES - 1] : (double)NAN;
}

static void formulas_follow_the_cut(void **state) {
    (void)state;
    const Scene *scene = read_scene(MAP);
    assert_string_equal(scene->drawn_formula[1].label, "Bessel");
    assert_near(last_value(scene, AXIS_X, 0, 0, 4), 1 - exp(-PI * PI / 32), 1e-14);
    assert_near(last_value(scene, AXIS_Y, 2, 0, 0.5), 1 - exp(-PI * PI / 64), 1e-14);
    assert_near(last_value(scene, AXIS_X, 0, 1, 2.404825557695773), 0, 1e-20); // the first zero of J₀
    assert_near(last_value(scene, AXIS_X, 1, 1, 1), pow(0.4400505857449335, 2), 1e-14);
    scene_release(scene);
}

static void formulas_follow_the_steps(void **state) {
    (void)state;
    const Scene *cut = read_edited_scene(MAP, EDITS("process=[{\"op\": \"cut\", \"y\": 2.2}]")),
                *slope = read_edited_scene(MAP, EDITS("process=[{\"op\": \"derivative\"}]"));
    assert_near(last_value(cut, AXIS_X, 0, 1, 1), pow(0.4400505857449335, 2), 1e-14);
    assert_true(isnan(last_value(slope, AXIS_X, 0, 1, 1)));
    scene_release(cut);
    scene_release(slope);
}

static void faults_are_named(void **state) {
    (void)state;
    assert_refused(MAP, EDITS("view.formulas.1.expression=besselj(1)"),
                   "view.formulas[1].expression|takes two");
    assert_refused(MAP, EDITS("view.formulas.1.expression=sin(t)"), "the duration is time");
    assert_refused(MAP, EDITS("view.formulas.1.expression=detla"), "did you mean \"delta\"");
    assert_refused(MAP, EDITS("frequency=besselj(0, 1)"), "only a formula in view.formulas");
    assert_refused("{'questions': [{'question': 'Why?'}]}", (Edits){0}, "answer");
}

static void new_names_capture_no_parameter(void **state) {
    (void)state;
    const Scene *scene = read_edited_scene(
        "{'parameters': {'delta': 'questions + formulas + besselj', 'questions': 1, 'formulas': 2, "
        "'besselj': 4}}",
        EDITS("questions=8", "formulas=16", "questions=[{\"question\": \"Why?\", \"answer\": \"So.\"}]"));
    assert_near(scene->plan->parameter[PARAMETER_DELTA], 28, 0);
    assert_int_equal(scene->question_count, 1);
    assert_string_equal(scene->question[0].answer, "So.");
    scene_release(scene);
}

// Spaces are left out of the comparison.
static void assert_equations(const char *json, const char *wanted) {
    const Scene *scene = read_scene(json);
    g_autofree char *tex = equations_of_scene(scene), *plain = tex_to_plain(tex);
    g_autoptr(GRegex) spaces = g_regex_new("[\\p{Zs}\\p{Cf}]", 0, 0, NULL);
    g_autofree char *tight = g_regex_replace_literal(spaces, plain, -1, 0, "", 0, NULL);
    assert_string_equal(tight, wanted);
    scene_release(scene);
}

static void equations_have_the_bath_and_the_values(void **state) {
    (void)state;
    assert_equations("{'parameters': {'dephasing': 0.25, 'periods': 3}, " SWEEP "}",
                     "H=−½[(ε+Acosθ)σz+Δσx]\nθ=ωt\nLᵩ=√Γᵩ/2σz\nε=0,ω=1,Γᵩ=0.25,N=3");
    assert_equations("{'parameters': {'g': 0.5}, 'measure': {'mode': 'steady'}, 'model': {"
                     "'hamiltonian': [{'operator': 'X', 'coefficient': '-g*cos(theta)'}, {'operator': 'Z'}],"
                     "'jumps': [{'operator': '-', 'rate': 0.1}]}}",
                     "H=−g·cos(θ)·σx\n+σz\nθ=ωt\nJumpsby|0⟩⟨1|attherate0.1\nω=1,g=0.5");
}

static void added_parameters_take_the_symbol_that_ends_their_label(void **state) {
    (void)state;
    assert_equations(
        "{'parameters': {'gap1': 0.5, 'price': 2}, 'measure': {'mode': 'steady'},"
        "'model': {'hamiltonian': [{'operator': 'x I', 'coefficient': 'gap1*bias'}],"
        "'jumps': [{'operator': 'I+', 'rate': 'price'}]},"
        "'sweep': {'x': {'parameter': 'bias', 'from': 0, 'to': 1}}, 'view': {'x_label': 'Bias $V$ (mV)'},"
        "'controls': [{'parameter': 'gap1', 'label': 'Gap $g_1$ (1/mV)', 'from': 0, 'to': 1},"
        "{'parameter': 'price', 'label': 'From $5 to 6$x (each)', 'from': 0, 'to': 9}]}",
        "H=g₁·V·σx⊗I\nJumpsbyI⊗|1⟩⟨0|attherateprice\nω=1,g₁=0.5/mV,price=2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_follow_the_cut),
        cmocka_unit_test(formulas_follow_the_steps),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(new_names_capture_no_parameter),
        cmocka_unit_test(equations_have_the_bath_and_the_values),
        cmocka_unit_test(added_parameters_take_the_symbol_that_ends_their_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
