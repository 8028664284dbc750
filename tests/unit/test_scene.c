// What scenes mean. test_scene_faults.c has the ones that are refused, and test_scene_edit.c has --set.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "sim/result/scene_load.h"
#include "sim/scene/gallery.h"
#include "sim/scene/probe.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

static const char full_scene[] =
    "{'title': 'a \\'b\\' // ü', 'units': 'GHz',"
    " 'parameters': {'delta': '13 MHz', 'phase': '90 deg', 't1': '20 us', 't2': 12, 'time': "
    "0.30000000000000004},"
    " 'drive': {'shape': 'samples', 'samples': [0.1, -1, 3e-7], 'interpolation': 'step', 'axis': 'x', "
    "'harmonic': 3},"
    " 'bath': {'basis': 'static', 'dephasing_basis': 'instantaneous'}, 'initial': [0.6, 0, -0.8],"
    " 'sweep': {'x': {'parameter': 'epsilon', 'from': '1 GHz', 'to': -1, 'points': 9},"
    "           'y': {'parameter': 'temperature', 'from': '1 mK', 'to': 2, 'scale': 'log'}},"
    " 'measure': {'observable': 'upper', 'mode': 'mean', 'skip': 0.25},"
    " 'solver': {'method': 'jumps', 'trajectories': 7, 'seed': 9007199254740991, 'tolerance': 1e-4,"
    "            'precision': 'double'},"
    " 'view': {'colormap': 'grey_r', 'range': [0.1, 1], 'scale': 'log', 'x_label': 'X', 'width': '127 mm',"
    "          'height': 300, 'dpi': 600, 'font_size': 8, 'fps': 12, 'columns': 2, 'theme': 'dark', 'bare': "
    "true,"
    "          'guides': ['edge'], 'probe': ['500 MHz', 1], 'panels': ['cut_y', 'map']}}";

static void the_empty_scene_has_the_defaults(void **state) {
    (void)state;
    const Scene *scene = read_scene("{}");
    const Plan *plan = scene->plan;
    const double values[BUILT_IN_PARAMETERS] = {
        [PARAMETER_DELTA] = 1, [PARAMETER_FREQUENCY] = 1, [PARAMETER_PERIODS] = 10};
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        assert_near(plan->parameter[p], values[p], 0);
    assert_false(plan->uses_t1 || plan->uses_t2 || plan->uses_time);
    assert_true(plan->axis_count == 0 && plan_points(plan) == 1 && plan->energy_scale == 1);
    assert_true(plan->method == METHOD_MASTER && plan->mode == MODE_FINAL &&
                plan->precision == PRECISION_AUTO);
    assert_true(plan->trajectories == 1000 && plan->seed == 1 && plan->tolerance == 1e-3);
    assert_true(plan->qubit.shape == SHAPE_COSINE && plan->qubit.harmonic == 2);
    assert_true(plan->qubit.observable == OBSERVE_P1 && plan->qubit.start == START_0);
    assert_string_equal(scene->title, "");
    assert_null(scene->warnings[0]);
    scene_release(scene);
}

static void every_key_reaches_the_plan(void **state) {
    (void)state;
    const Scene *scene = read_scene(full_scene);
    const Plan *plan = scene->plan;
    const QubitSettings *qubit = &plan->qubit;
    assert_true(plan->energy_scale == TWO_PI && plan->uses_t1 && plan->uses_t2 && plan->uses_time);
    assert_true(plan->parameter[PARAMETER_DELTA] == 0.013 && plan->parameter[PARAMETER_T1] == 20000);
    assert_true(qubit->shape == SHAPE_SAMPLES && qubit->interpolation == INTERPOLATION_STEP);
    assert_true(qubit->drive_axis == DRIVE_ALONG_X && qubit->harmonic == 3 && qubit->sample_count == 3);
    assert_int_equal(plan->bytes, sizeof *plan + 3 * sizeof(double));
    assert_near(((const double *)plan_section(plan, SECTION_SYSTEM))[2], 3e-7, 0);
    assert_true(qubit->relaxation_basis == BASIS_STATIC && qubit->dephasing_basis == BASIS_INSTANTANEOUS);
    assert_true(qubit->start == START_BLOCH && qubit->bloch[2] == -0.8 && qubit->observable == OBSERVE_UPPER);
    assert_true(plan->axis_count == 2 && plan->axis[0].from == 1 && plan->axis[0].to == -1);
    assert_true(plan->axis[1].parameter == PARAMETER_TEMPERATURE && plan->axis[1].logarithmic);
    assert_int_equal(plan_points(plan), 9 * 256);
    assert_true(plan->mode == MODE_MEAN && plan->skip == 0.25 && plan->method == METHOD_JUMPS);
    assert_true(plan->trajectories == 7 && plan->tolerance == 1e-4 && plan->precision == PRECISION_DOUBLE);
    assert_int_equal(plan->seed, (UINT64_C(1) << 53) - 1);
    scene_release(scene);
}

static void every_key_reaches_the_view(void **state) {
    (void)state;
    const Scene *scene = read_scene(full_scene);
    const View *view = &scene->view;
    assert_string_equal(scene->title, "a \"b\" // ü");
    assert_true(view->colormap == COLORMAP_GREY && view->reversed && view->logarithmic);
    assert_true(view->has_range && view->range[0] == 0.1 && view->range[1] == 1);
    assert_string_equal(view->x_label, "X");
    assert_null(view->y_label);
    assert_near(view->width.amount, 5, 1e-15);
    assert_true(!view->width.in_pixels && view->height.in_pixels && view->height.amount == 300);
    assert_true(view->dpi == 600 && view->font_size == 8 && view->fps == 12 && view->columns == 2);
    assert_true(view->theme == THEME_DARK && view->bare && view->guide_edge && !view->guide_resonances);
    assert_true(view->probe_count == 2 && view->probe[0] == 0.5 && view->probe[1] == 1);
    assert_true(view->panel_count == 2 && view->panel[0] == PANEL_CUT_Y && view->panel[1] == PANEL_MAP);
    scene_release(scene);
}

static void assert_round_trip(const Scene *scene) {
    Error error;
    char *json = scene_to_json(scene);
    const Scene *again = scene_parse(json, strlen(json), "resolved", (Edits){0}, &error);
    assert_succeeds(again, &error);
    assert_same_plan(scene, again);
    char *json_again = scene_to_json(again);
    assert_string_equal(json, json_again);
    g_free(json);
    g_free(json_again);
    scene_release(again);
    scene_release(scene);
}

static void resolved_scenes_read_back_bit_for_bit(void **state) {
    (void)state;
    assert_round_trip(read_scene(full_scene));
    assert_round_trip(read_scene("{'initial': [0.7071068, 0, 0.7071068], 'parameters': {'epsilon': -0.0}}"));
    assert_round_trip(read_scene("{'parameters': {'relaxation': 0.1},"
                                 " 'sweep': {'x': {'parameter': 't1', 'from': 1, 'to': 2}}}"));
    assert_true(gallery_count() >= 12);
    for (size_t i = 0; i < gallery_count(); i++) {
        Error error;
        const Scene *scene = scene_load(gallery_scene(i).name, (Edits){0}, &error);
        assert_succeeds(scene, &error);
        assert_round_trip(scene);
    }
}

static void spelling_does_not_matter(void **state) {
    (void)state;
    static const char *const spellings[] = {
        "\xEF\xBB\xBF{\r\n'initial': '1',\r\n'solver': {'method': 'jumps', 'trajectories': 100}\r\n}\r\n",
        "// a 'note\r{/* , */ 'initial': '1', // more\n 'solver': {'method': 'jumps', 'trajectories': 100, "
        "/**/ },}//",
        "{\u00A0'INITIAL': 1, 'Solver': {'Method': ' Jumps', 'trajectories': '1e2'}}",
        "{'initial': '1', 'solver': {'method': 'jumps', 'trajectories': 100.0, 'seed': null}, 'sweep': {'x': "
        "null},"
        " 'parameters': {'Delta': null, 't1': null, 'relaxation': 0}, 'view': null, 'process': [], "
        "'version': '1'}",
    };
    const Scene *clean = read_scene("{'initial': '1', 'solver': {'method': 'jumps', 'trajectories': 100}}");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Scene *scene = read_scene(spellings[i]);
        assert_same_plan(scene, clean);
        scene_release(scene);
    }
    scene_release(clean);
}

static void an_axis_replaces_its_partner(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'parameters': {'relaxation': 0.5, 'time': 3}, 'sweep': {"
                                    "'x': {'parameter': 'T1', 'from': 1, 'to': 2},"
                                    "'y': {'parameter': 'periods', 'from': 1, 'to': 2}}}");
    assert_true(scene->plan->uses_t1 && !scene->plan->uses_time);
    assert_true(scene_uses_parameter(scene, PARAMETER_T1) &&
                !scene_uses_parameter(scene, PARAMETER_RELAXATION));
    Error error;
    const Scene *point = scene_at_probe(scene, 0, &error);
    assert_succeeds(point, &error);
    const Scene *expected = read_scene("{'parameters': {'relaxation': 0.5, 'time': 3}}");
    assert_same_plan(point, expected);
    scene_release(expected);
    scene_release(point);
    scene_release(scene);
}

static void values_on_a_limit_are_allowed(void **state) {
    (void)state;
    scene_release(read_scene("{'parameters': {'relaxation': 0.3, 't2': 6.666666666666667}}"));
    scene_release(read_scene("{'parameters': {'t2': 1000, 'periods': 0}}"));
    scene_release(
        read_scene("{'parameters': {'t1': 1}, 'sweep': {'x': {'parameter': 't2', 'from': 2, 'to': 9,"
                   " 'points': 1}}}"));
    scene_release(read_scene("{'sweep': {'x': {'parameter': 'delta', 'from': 0, 'to': 1, 'points': 65536},"
                             " 'y': {'parameter': 'phase', 'from': 0, 'to': 1, 'points': 16384}}}"));
    const Scene *scene = read_scene("{'initial': [0.707107, 0, 0.707107]}");
    assert_near(scene->plan->qubit.bloch[0], sqrt(0.5), 1e-15);
    scene_release(scene);
}

static void steps_take_the_units_that_the_axes_have_by_then(void **state) {
    (void)state;
    const Scene *scene = read_scene(
        "{'units': 'GHz', 'sweep': {'x': {'parameter': 'epsilon', 'from': 0, 'to': 1, 'points': 33},"
        " 'y': {'parameter': 'time', 'from': 0, 'to': 8, 'points': 9}}, 'process': ["
        " {'op': 'blur', 'x': '20 MHz'}, {'op': 'Transpose'}, {'op': 'crop', 'x': ['500 ps', 6]},"
        " {'op': 'derivative', 'along': 'y'}, {'op': 'fourier'}, {'op': 'cut', 'x': '100 /us'},"
        " {'op': 'crop', 'x': [0, '0.004 us']}],"
        " 'controls': [{'parameter': 'process[0].x', 'from': 0, 'to': '90 MHz'}]}");
    const ProcessStep *step = scene->step;
    assert_int_equal(scene->step_count, 7);
    assert_true(step[0].op == STEP_BLUR && step[0].value[0] == 0.02 && step[0].given[0] && !step[0].given[1]);
    assert_true(step[1].op == STEP_TRANSPOSE && step[2].span[0][0] == 0.5 && step[2].span[0][1] == 6);
    assert_true(step[3].op == STEP_DERIVATIVE && !step[3].given[0] && step[3].given[1]);
    assert_true(step[5].op == STEP_CUT && step[5].value[0] == 0.1 && step[6].span[0][1] == 4);
    assert_near(scene->control[0].to, 0.09, 0);
    assert_round_trip(scene);
}

static void controls_name_parameters_and_numbers(void **state) {
    (void)state;
    const Scene *scene =
        read_scene("{'sweep': {'x': {'parameter': 'epsilon', 'from': -3, 'to': 4}}, 'controls': ["
                   " {'parameter': 'Parameters.Phase', 'from': 0, 'to': '180 deg', 'label': 'φ'}, "
                   "{'parameter': 'epsilon'},"
                   " {'parameter': 'Solver.Trajectories', 'scale': 'log'}, {'parameter': 'dephasing'}]}");
    const Control *control = scene->control;
    assert_int_equal(scene->control_count, 4);
    assert_string_equal(control[0].path, "phase");
    assert_string_equal(control[0].label, "φ");
    assert_string_equal(control[2].path, "solver.trajectories");
    assert_true(control[0].to == PI && control[1].from == -3 && control[1].to == 4);
    assert_true(control[2].logarithmic && control[2].from == 100 && control[2].to == 10000);
    assert_true(control[3].from == 0 && control[3].to == 1);
    assert_round_trip(scene);
}

static void keys_with_no_effect_get_a_warning(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'drive': {'samples': [1, 2]}, 'measure': {'skip': 0.5}}");
    assert_non_null(strstr(scene->warnings[0], "measure.skip"));
    assert_non_null(strstr(scene->warnings[1], "drive.samples"));
    assert_null(scene->warnings[2]);
    scene_release(scene);
}

// `part` is NULL where there should be no warning.
static void assert_dephasing_warning(Edits edits, const char *part) {
    const Scene *scene = read_edited_scene(
        "{'units': 'GHz', 'parameters': {'delta': 5, 't1': '20 us', 't2': '1 us', 'temperature': '20 mK'},"
        " 'bath': {'basis': 'static', 'dephasing_basis': 'fixed'}}",
        edits);
    if (part)
        assert_true(scene->warnings[0] && strstr(scene->warnings[0], part));
    else
        assert_null(scene->warnings[0]);
    scene_release(scene);
}

static void dephasing_that_outweighs_relaxation_in_another_basis_gets_a_warning(void **state) {
    (void)state;
    assert_dephasing_warning(EDITS("epsilon=0"), "19.5 times as fast as it relaxes,");
    assert_dephasing_warning(EDITS("epsilon=5"), "9.75 times");
    assert_dephasing_warning(EDITS("epsilon=25"), NULL);
    assert_dephasing_warning(EDITS("t2=20000"), NULL);
    assert_dephasing_warning(EDITS("relaxation=0"), NULL);
    assert_dephasing_warning(EDITS("bath.dephasing_basis=static"), NULL);
    assert_dephasing_warning(EDITS("bath.basis=fixed", "bath.dephasing_basis=static"), "19.5 times");
    assert_dephasing_warning(EDITS("bath.dephasing_basis=instantaneous", "amplitude=0"), NULL);
    // The mean of sin²α is 1 − Δ/√(Δ² + A²).
    assert_dephasing_warning(EDITS("bath.dephasing_basis=instantaneous", "amplitude=5"), "5.71 times");
    assert_dephasing_warning(
        EDITS("sweep.x={\"parameter\": \"epsilon\", \"from\": -100, \"to\": 900, \"points\": 11}"),
        "19.5 times as fast as it relaxes where epsilon = 0,");
}

static void a_backslash_that_json_swallowed_gets_a_warning(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'title': '$\\\\nu$\\nand $5', 'view': {'y_label': 'a $\\theta$'}}");
    assert_non_null(strstr(scene->warnings[0], "view.y_label"));
    assert_null(scene->warnings[1]);
    scene_release(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_empty_scene_has_the_defaults),
        cmocka_unit_test(every_key_reaches_the_plan),
        cmocka_unit_test(every_key_reaches_the_view),
        cmocka_unit_test(resolved_scenes_read_back_bit_for_bit),
        cmocka_unit_test(spelling_does_not_matter),
        cmocka_unit_test(an_axis_replaces_its_partner),
        cmocka_unit_test(values_on_a_limit_are_allowed),
        cmocka_unit_test(steps_take_the_units_that_the_axes_have_by_then),
        cmocka_unit_test(controls_name_parameters_and_numbers),
        cmocka_unit_test(keys_with_no_effect_get_a_warning),
        cmocka_unit_test(dephasing_that_outweighs_relaxation_in_another_basis_gets_a_warning),
        cmocka_unit_test(a_backslash_that_json_swallowed_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
