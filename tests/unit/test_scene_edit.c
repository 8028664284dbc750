// --set, and the window's edits.
#include "sim/scene/probe.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

static const char map[] =
    "{'Parameters': {'Relaxation': 0.1, 'epsilon': 2}, 'bath': {'basis': 'static'}, 'sweep': {"
    "'x': {'parameter': 'epsilon', 'from': -1, 'to': 1},"
    "'y': {'parameter': 'time', 'from': 0, 'to': 9}}, 'view': {'probe': [0.5, 3]}}";

// Edits act alike on the text and on the resolved scene.
static const Scene *edited(Edits edits) {
    Error error;
    const Scene *before = read_scene(map), *direct = read_edited_scene(map, edits);
    const Scene *after = scene_edit(before, edits, &error);
    assert_succeeds(after, &error);
    assert_same_plan(after, direct);
    scene_release(direct);
    scene_release(before);
    return after;
}

static void assert_number(const Scene *scene, const char *path, double expected) {
    double value = 0;
    assert_true(scene_number(scene, path, &value));
    assert_near(value, expected, 0);
}

static void a_bare_name_is_a_key_or_else_a_parameter(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("DELTA=1", "delta = 13 MHz", "Units=ghz", "initial=1",
                                      "Solver.Method=jumps", "parameters.phase=0.30000000000000004"));
    assert_number(scene, "delta", 0.013);
    assert_number(scene, "phase", 0.30000000000000004);
    assert_true(scene->units == UNITS_GHZ && scene->plan->qubit.start == START_1);
    assert_string_equal(scene_keyword(scene, "solver.method"), "jumps");
    assert_string_equal(scene_keywords(scene, "solver.method")[0], "master");
    scene_release(scene);
}

static void an_edit_replaces_its_partner_and_null_restores_the_default(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("t1=5", "dephasing=1", "t2=4", "t2=null", "bath.basis=null"));
    assert_true(scene->plan->uses_t1 && !scene->plan->uses_t2);
    assert_number(scene, "relaxation", 0);
    assert_number(scene, "dephasing", 0);
    assert_int_equal(scene->plan->qubit.relaxation_basis, BASIS_FIXED);
    scene_release(scene);
}

static void the_dephasing_basis_follows_the_basis(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("bath.basis=instantaneous"));
    assert_int_equal(scene->plan->qubit.dephasing_basis, BASIS_INSTANTANEOUS);
    assert_string_equal(scene_keyword(scene, "bath.dephasing_basis"), "instantaneous");
    scene_release(scene);
}

static void axes_move_and_go(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("sweep.x.parameter=delta", "sweep.x.from=-3", "sweep.y=null"));
    assert_true(scene->plan->axis_count == 1 && scene->plan->axis[0].parameter == PARAMETER_DELTA);
    assert_true(!scene->plan->uses_time && scene->view.probe_count == 1);
    assert_number(scene, "sweep.x.from", -3);
    assert_number(scene, "epsilon", 2);
    scene_release(scene);
    scene = edited(EDITS("sweep.z={\"parameter\": \"t1\", \"from\": 1, \"to\": 2, \"points\": 3,}"));
    assert_true(scene->plan->axis_count == 3 && scene->plan->uses_t1);
    scene_release(scene);
}

static void lists_are_set_whole_or_by_item(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("process=[{\"op\": \"window\"}, {\"op\": \"blur\"}]", "process.1.x=0.2",
                                      "process[0]=null", "view.probe[1]=4", "view.panels=[map, cut_x]"));
    assert_int_equal(scene->step_count, 1);
    assert_number(scene, "process.0.x", 0.2);
    assert_near(scene->view.probe[1], 4, 0);
    assert_true(scene->view.panel_count == 2 && scene->view.panel[1] == PANEL_CUT_X);
    scene_release(scene);
}

static void text_stays_text(void **state) {
    (void)state;
    const Scene *scene = edited(EDITS("title=[1] a=b // $\\Delta$ ", "notes=\"null\"", "view.x_label=3.0",
                                      "view.y_label=\"a\" and \"b\"", "view.value_label="));
    assert_string_equal(scene->title, "[1] a=b // $\\Delta$ ");
    assert_string_equal(scene->notes, "null");
    assert_string_equal(scene->view.x_label, "3.0");
    assert_string_equal(scene->view.y_label, "\"a\" and \"b\"");
    assert_string_equal(scene->view.value_label, "");
    scene_release(scene);
}

static void a_trace_may_set_a_swept_parameter_over_the_probe(void **state) {
    (void)state;
    Edits edits = EDITS("epsilon=7");
    edits.may_set_swept = true;
    Error error;
    const Scene *scene = edited(edits), *point = scene_at_probe(scene, 0, &error);
    assert_succeeds(point, &error);
    assert_true(point && point->plan->axis_count == 0 && point->plan->uses_time);
    assert_number(point, "epsilon", 7);
    assert_number(point, "time", 3);
    scene_release(point);
    scene_release(scene);
}

static void bad_edits_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"epsilon=1", "with --set|epsilon cannot be set|sweep.x"},
        {"periods=1", "periods cannot be set|sweep.y varies time"},
        {"delta", "KEY=VALUE"},
        {"=1", "KEY=VALUE"},
        {"solver..seed=1", "KEY=VALUE"},
        {"delta=", "parameters.delta is \"\""},
        {"delta=0,3", "decimal point"},
        {"detla=1", "did you mean \"delta\""},
        {"method=jumps", "did you mean \"solver.method\""},
        {"solver.sede=null", "did you mean \"seed\""},
        {"t2=21", "2·T1"},
        {"sweep.x={\"from\" 1}", "column 9|a colon"},
        {"view.probe.2=1", "view.probe has no part \"2\""},
        {"title=\xFF", "UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_refused(map, EDITS(faults[i][0]), faults[i][1]);
    assert_refused("{'titel': ''}", EDITS("delta=1"), "test.json: titel");
    assert_refused("{'parameters': {'t1': 1, 't1': 2}}", EDITS("t1=1"), "given twice");
}

static const char labelled[] =
    "{'sweep': {'x': {'parameter': 'epsilon', 'from': 1, 'to': 2}, 'y': {'parameter': 'time', 'from': 0, "
    "'to': 9}},"
    "'view': {'x_label': 'X', 'y_label': 'Y', 'value_label': 'V', 'range': [0, 1]}}";

// Releases the scene. `expected` has a letter for each label and R for the range, or a dash for none.
static void assert_view(const Scene *scene, const char *expected) {
    const View *view = &scene->view;
    const char *parts[] = {view->x_label, view->y_label, view->value_label, view->has_range ? "R" : NULL};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_int_equal(*(parts[i] ? parts[i] : "-"), expected[i]);
    scene_release(scene);
}

static void assert_view_after(Edits edits, const char *expected) {
    Error error;
    const Scene *before = read_scene(labelled), *after = scene_edit(before, edits, &error);
    assert_succeeds(after, &error);
    if (after)
        assert_view(after, expected);
    assert_view(read_edited_scene(labelled, edits), expected);
    scene_release(before);
}

static void labels_and_the_range_stay_true(void **state) {
    (void)state;
    assert_view_after(EDITS("delta=2", "sweep.x.to=3", "process=[{\"op\": \"blur\", \"x\": 1}]"), "XYVR");
    assert_view_after(EDITS("sweep.x.parameter=delta"), "-YVR");
    assert_view_after(EDITS("View.X_Label=X", "sweep.x.parameter=delta"), "XYVR");
    assert_view_after(EDITS("sweep.y=null"), "X-VR");
    assert_view_after(EDITS("units=GHz"), "--VR");
    assert_view_after(EDITS("measure.observable=sz"), "XY-R");
    assert_view_after(EDITS("measure.mode=mean"), "XY-R");
    assert_view_after(EDITS("process=[{\"op\": \"transpose\"}]"), "YXVR");
    assert_view_after(EDITS("process=[{\"op\": \"cut\", \"x\": 1}]"), "Y-VR");
    assert_view_after(EDITS("process=[{\"op\": \"derivative\"}]"), "XY--");
    assert_view_after(EDITS("process=[{\"op\": \"derivative\"}]", "view.range.0=-1"), "XY-R");
    assert_view_after(EDITS("process=[{\"op\": \"fourier\"}]", "view.scale=log"), "----");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_is_a_key_or_else_a_parameter),
        cmocka_unit_test(an_edit_replaces_its_partner_and_null_restores_the_default),
        cmocka_unit_test(the_dephasing_basis_follows_the_basis),
        cmocka_unit_test(axes_move_and_go),
        cmocka_unit_test(lists_are_set_whole_or_by_item),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_trace_may_set_a_swept_parameter_over_the_probe),
        cmocka_unit_test(labels_and_the_range_stay_true),
        cmocka_unit_test(bad_edits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
