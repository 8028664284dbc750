// Reading scenes that have a model.
#include <glib.h>

#include "kernels/model/model.h"
#include "tests/support/check.h"
#include "tests/support/models.h"
#include "tests/support/scenes.h"

#define NO_EDITS ((Edits){0})
#define COUPLED "{'parameters': {'j': 0.3, 'gap': 0.5, 'loss': 0.02}, 'model': " TWO_QUBITS "}"
#define WITH_UNITS                                                                                           \
    "{'units': 'GHz', 'parameters': {'g': '13 MHz', 'wait': '0.1 us', 'kappa': '3 /us', 'warmth': '20 mK', " \
    "'turn': '90 deg'},"                                                                                     \
    "'model': {'hamiltonian': [{'operator': 'X', 'coefficient': 'g*step(t - wait)*cos(turn) + shift'}],"     \
    "'jumps': [{'operator': '-', 'rate': 'kappa*exp(-1/warmth)'}]}, 'initial': {'state': [1, [0, 2]]},"      \
    "'sweep': {'x': {'parameter': 'shift', 'from': 0, 'to': '5 MHz'}}}"

static void a_product_has_its_leftmost_factor_most_significant(void **state) {
    (void)state;
    const Scene *letters = read_scene("{'model': {'jumps': [{'operator': '-y'}]}}");
    const Scene *matrix =
        read_scene("{'Model': {'LEVELS': '4', 'jumps': [{'rate': '1', 'operator':"
                   "[[0, 0, 0, [0, -1]], [0, 0, [0, 1], 0], [0, 0, 0, 0], [0, 0, 0, '0']]}]}}");
    assert_same_plan(letters, matrix);
    scene_release(letters), scene_release(matrix);
}

static void a_coefficient_may_have_a_unit_and_a_matrix_its_rounding(void **state) {
    (void)state;
    const Scene *written = read_scene(
        "{'units': 'GHz', 'parameters': {'s': 2}, 'model': {'hamiltonian': [{'coefficient': '5 MHz',"
        "'operator': [[[1, 6e-17], 0], [0, -1]]}], 'jumps': [{'operator': '-', 'rate': '3 /us'}, "
        "{'operator': 'Z', 'rate': '1/s'}]}}");
    const Scene *plain = read_scene(
        "{'units': 'GHz', 'parameters': {'s': 2}, 'model': {'hamiltonian': [{'coefficient': 0.005,"
        "'operator': 'Z'}], 'jumps': [{'operator': '-', 'rate': 0.003}, {'operator': 'Z', 'rate': '1/s'}]}}");
    assert_same_plan(written, plain);
    assert_true(scene_uses_parameter(written, BUILT_IN_PARAMETERS));
    assert_refused(WITH_UNITS, EDITS("model.jumps[0].rate=5 MHz"), "model.jumps[0].rate|ambiguous");
    scene_release(written), scene_release(plain);
}

static void bad_operators_and_states_are_refused(void **state) {
    (void)state;
    assert_refused(COUPLED, EDITS("model.hamiltonian[2].operator=X"),
                   "model.hamiltonian[2].operator|wrong size|4 levels need 2");
    assert_refused(COUPLED, EDITS("model.hamiltonian[2].operator=-XI"), "put a sign in the coefficient");
    assert_refused(COUPLED, EDITS("model.hamiltonian[2].operator=XQ"), "operator|character 2");
    assert_refused(COUPLED, EDITS("model.hamiltonian[2].operator=+I"),
                   "model.hamiltonian[2].operator is not Hermitian|[0][2]");
    assert_refused(COUPLED, EDITS("model.jumps[1].operator=[[0,1],[0,0]]"),
                   "model.jumps[1].operator has the wrong size|4 rows");
    assert_refused("{'model': {'jumps': [{'operator': [[0, 1], [0, 0, 0]]}]}}", NO_EDITS,
                   "model.jumps[0].operator[1] has the wrong size");
    assert_refused("{'model': {'hamiltonian': [{'operator': [[[1, 1], 0], [0, 0]]}]}}", NO_EDITS,
                   "not Hermitian");
    assert_refused(COUPLED, EDITS("model.levels=3"), "model.hamiltonian[0].operator|a matrix of size 3");
    assert_refused(COUPLED, EDITS("model.levels=65"), "model.levels|2 to 64");
    assert_refused(COUPLED, EDITS("measure.observable={\"operator\":\"-I\"}"),
                   "measure.observable.operator is not Hermitian");
    assert_refused(COUPLED, EDITS("measure.observable=p4"), "measure.observable|\"p0\" to \"p3\"");
    assert_refused(COUPLED, EDITS("measure.observable=sz"), "measure.observable|p0");
    assert_refused(COUPLED, EDITS("initial=4"), "initial|\"0\" to \"3\"");
    assert_refused(COUPLED, EDITS("initial=excited"), "initial|ground or thermal");
    assert_refused(COUPLED, EDITS("initial={\"state\":[1,0]}"), "initial.state has the wrong size");
    assert_refused(COUPLED, EDITS("initial={\"state\":[0,0,0,0]}"), "initial.state is all zeros");
    assert_refused("{'initial': '2'}", NO_EDITS, "initial");
}

static void bad_rates_and_modes_are_refused(void **state) {
    (void)state;
    assert_refused(COUPLED, EDITS("model.jumps[2].rate=-1"), "model.jumps[2].rate|at least 0");
    assert_refused(COUPLED, EDITS("loss=-0.1"), "model.jumps[0].rate turns negative");
    assert_refused(COUPLED, EDITS("model.jumps[2].rate=1 - 2*exp(-((t - 31)*1e4)^2)"),
                   "model.jumps[2].rate turns negative where t = 3");
    assert_refused(COUPLED, EDITS("model.jumps[2].rate=t", "measure.mode=steady"),
                   "model.jumps[2].rate uses t|steady");
    assert_refused(WITH_UNITS, EDITS("kappa=5 MHz"), "model.jumps[0].rate uses kappa|ambiguous");
}

static void limits_are_refused_at_once(void **state) {
    (void)state;
    assert_refused(COUPLED, EDITS("epsilon=1e7", "measure.mode=steady"), "steps a period|frequency");
    assert_refused(COUPLED, EDITS("model.jumps[2].rate=step(t)", "periods=1e8"), "steps|lower periods");
    assert_refused(COUPLED, EDITS("model.hamiltonian[2].coefficient=gap*cos(1e9*t)"), "steps");
    assert_refused(COUPLED, EDITS("solver.method=jumps", "periods=1e9"), "jumps|lower periods");
}

static void added_names_are_checked(void **state) {
    (void)state;
    const char *const reserved[] = {"t", "theta", "pi", "sin", "value", "stderr", "title", "sweep"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        g_autofree char *edit = g_strdup_printf("parameters.%s=1", reserved[i]);
        assert_refused(COUPLED, EDITS(edit), "reserved");
    }
    assert_refused("{'parameters': {'a b': 1}, 'model': {}}", NO_EDITS, "\"a b\"|letters, digits and _");
    assert_refused("{'parameters': {'a': 1, 'a': 2}, 'model': {}}", NO_EDITS, "parameters.a is given twice");
    assert_refused("{'parameters': {'period': 1}, 'model': {}}", NO_EDITS,
                   "parameters.period|did you mean \"periods\"");
    assert_refused(COUPLED, EDITS("gpa=1"), "parameters.gpa|did you mean \"gap\"");
    assert_refused(COUPLED, EDITS("gap=null"), "unknown name \"gap\"");
    assert_refused(COUPLED, EDITS("sweep.x={\"parameter\":\"J\",\"from\":0,\"to\":1}"),
                   "sweep.x.parameter|did you mean \"j\"");
    assert_refused("{'parameters': {'j': 1}}", NO_EDITS, "parameters.j is an unknown key");
}

static void a_parameter_may_be_called_fit(void **state) {
    (void)state;
    const char *json = "{'parameters': {'fit': 2, 'delta': 'fit/2'}, 'fit': {'loss': 'robust'}}";
    const Scene *scene = read_edited_scene(
        json, EDITS("fit=3", "fit={\"free\": [{\"parameter\": \"fit\", \"from\": 5, \"to\": 1}]}"));
    assert_near(scene->plan->parameter[PARAMETER_DELTA], 1.5, 0);
    assert_true(scene->fit.loss == LOSS_SQUARES && scene->fit.free_count == 1);
    assert_true(scene->fit.free[0].least == 1 && scene->fit.free[0].greatest == 5);
    scene_release(scene);
    assert_refused(json, EDITS("fit=null"), "unknown name \"fit\"");
    scene = read_edited_scene("{'fit': {'loss': 'robust'}}", EDITS("fit=null"));
    assert_int_equal(scene->fit.loss, LOSS_SQUARES);
    scene_release(scene);
}

static void what_has_no_effect_gets_a_warning(void **state) {
    (void)state;
    const Scene *scene =
        read_scene("{'parameters': {'dephasing': 0.1, 'spare': 2, 'epsilon': 1}, 'bath': {'basis': 'static'},"
                   "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 'epsilon'}]}}");
    g_autofree char *warnings = g_strjoinv("\n", (char **)scene->warnings);
    assert_true(g_pattern_match_simple(
        "bath.basis has no effect*\ndephasing has no effect*\nspare has no effect*", warnings));
    assert_int_equal(g_strv_length((char **)scene->warnings), 3);
    assert_true(scene_uses_parameter(scene, PARAMETER_EPSILON) &&
                scene_uses_parameter(scene, PARAMETER_PERIODS));
    assert_false(scene_uses_parameter(scene, PARAMETER_DELTA) ||
                 scene_uses_parameter(scene, PARAMETER_PHASE));
    scene_release(scene);
}

static void assert_kinds(const Scene *scene) {
    const Kind kinds[] = {KIND_ENERGY, KIND_TIME, KIND_RATE, KIND_ENERGY, KIND_ANGLE, KIND_ENERGY};
    assert_int_equal(scene->parameter_count, BUILT_IN_PARAMETERS + COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(scene->parameter[BUILT_IN_PARAMETERS + i].kind, kinds[i]);
    assert_null(scene->warnings[0]);
}

static void the_resolved_scene_and_a_slider_keep_the_model_and_its_kinds(void **state) {
    (void)state;
    const Scene *scene = read_scene(WITH_UNITS);
    g_autofree char *json = scene_to_json(scene);
    const Scene *again = read_scene(json), *moved = read_edited_scene(json, EDITS("g=0.02", "wait=5"));
    assert_same_plan(scene, again);
    assert_kinds(scene), assert_kinds(again), assert_kinds(moved);
    assert_near(scene->plan->parameter[scene_find_parameter(scene, "wait")], 100, 0);
    assert_near(moved->plan->parameter[scene_find_parameter(scene, "g")], 0.02, 0);
    assert_memory_equal(plan_section(scene->plan, SECTION_MODEL), plan_section(moved->plan, SECTION_MODEL),
                        scene->plan->bytes - sizeof(Plan));
    assert_near(plan_model(scene->plan)->initial_state[1].im, 2 / sqrt(5), 1e-15);
    scene_release(scene), scene_release(again), scene_release(moved);
}

static void energy_levels_are_the_eigenvalues(void **state) {
    (void)state;
    const Scene *scene = read_scene(
        "{'units': 'GHz', 'model': {'hamiltonian': [{'operator': 'XII', 'coefficient': 3},"
        "{'operator': 'YII', 'coefficient': '4*cos(theta)'}, {'operator': 'IXY', 'coefficient': 2},"
        "{'operator': 'IZZ', 'coefficient': 0.5}]}, 'measure': {'observable': {'operator': 'YZX'}}}");
    const double expected[] = {-7.5, -6.5, -3.5, -2.5, 2.5, 3.5, 6.5, 7.5};
    double energies[MAX_LEVELS];
    model_energy_levels(scene->plan, 0.5, energies);
    for (int i = 0; i < 8; i++)
        assert_near(energies[i], expected[i], 1e-13);
    assert_near(scene->plan->observable_norm, 1, 1e-15);
    assert_true(model_is_periodic(scene->plan));
    assert_string_equal(scene_keywords(scene, "measure.observable")[7], "p7");
    scene_release(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_has_its_leftmost_factor_most_significant),
        cmocka_unit_test(a_coefficient_may_have_a_unit_and_a_matrix_its_rounding),
        cmocka_unit_test(bad_operators_and_states_are_refused),
        cmocka_unit_test(bad_rates_and_modes_are_refused),
        cmocka_unit_test(limits_are_refused_at_once),
        cmocka_unit_test(added_names_are_checked),
        cmocka_unit_test(a_parameter_may_be_called_fit),
        cmocka_unit_test(what_has_no_effect_gets_a_warning),
        cmocka_unit_test(the_resolved_scene_and_a_slider_keep_the_model_and_its_kinds),
        cmocka_unit_test(energy_levels_are_the_eigenvalues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
