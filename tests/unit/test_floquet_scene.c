// Reading what takes a scene to the propagator's solvers: Floquet modes, spectra, and a model's rarer forms.
#include <glib.h>

#include "kernels/model/model.h"
#include "render/figure/labels.h"
#include "sim/scene/probe.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

#define NO_EDITS ((Edits){0})
#define LADDER(levels, diagonal)                                                                             \
    "{'parameters': {'amplitude': 1}, 'model': {'levels': " #levels                                          \
    ", 'hamiltonian': [{'operator': {'diagonal': " diagonal                                                  \
    "}, 'coefficient': 'amplitude*cos(theta)'}], 'jumps': [{'operator': {'diagonal': " diagonal              \
    "}, 'rate': 0.1}]}}"
#define THREE LADDER(3, "[0, 1, 3]")
#define NINE LADDER(9, "[0, 1, 2, 3, 4, 5, 6, 7, 8]")
#define PAIR "{'model': {'hamiltonian': [{'operator': 'Z'}], 'jumps': [{'operator': '-'}]}}"
#define OHMIC                                                                                                \
    "{'parameters': {'alpha': 0.01, 'temperature': 0.5}, 'bath': {'spectra': [{'operator': 'Z', "            \
    "'spectrum': 'alpha*ohmic(w)'}]}}"

static const Model *model_of(const Scene *scene) {
    assert_null(scene->warnings[0]);
    return plan_model(scene->plan);
}

static void assert_equivalent(const char *json, Edits one, Edits other) {
    const Scene *a = read_edited_scene(json, one), *b = read_edited_scene(json, other);
    assert_same_plan(a, b);
    scene_release(a), scene_release(b);
}

// The resolved scene must give the same plan too.
static bool by_propagator(const char *json, Edits edits) {
    const Scene *scene = read_edited_scene(json, edits);
    g_autofree char *resolved = scene_to_json(scene);
    const Scene *again = read_scene(resolved);
    assert_same_plan(scene, again);
    assert_null(again->warnings[0]);
    bool by = scene->plan->by_propagator;
    scene_release(scene), scene_release(again);
    return by;
}

static void the_older_solvers_keep_what_they_can_do(void **state) {
    (void)state;
    assert_false(by_propagator(THREE, NO_EDITS) || by_propagator("{}", EDITS("bath.spectra=[]")) ||
                 by_propagator(THREE, EDITS("bath.approximation=redfield")));
    assert_equivalent(THREE, NO_EDITS, EDITS("model.jumps[0].operator=[[0,0,0],[0,1,0],[0,0,3]]"));
    assert_equivalent(
        PAIR,
        EDITS("model.jumps[0].terms=[{\"operator\": \"X\"}, {\"operator\": \"+\", \"coefficient\": -1}]"),
        NO_EDITS);
    assert_equivalent(PAIR, EDITS("measure.observable.operator=Z", "measure.observable.coefficient=2"),
                      EDITS("measure.observable.operator={\"diagonal\": [2, -2]}"));
    const char *const edits[] = {"initial=ground",
                                 "initial=thermal",
                                 "initial.eigenstate=1",
                                 "initial.density=I",
                                 "measure.observable.eigenstate=0",
                                 "measure.observable={\"operator\": \"X\", \"coefficient\": \"cos(theta)\"}",
                                 "measure.mode=floquet",
                                 "bath.spectra=[{\"operator\": \"X\", \"spectrum\": \"ohmic(w)\"}]",
                                 "model.jumps[0].terms=[{\"operator\": \"X\", \"coefficient\": \"delta\"}]"};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_true(by_propagator(PAIR, EDITS(edits[i])));
    assert_true(by_propagator(NINE, NO_EDITS) && by_propagator(OHMIC, NO_EDITS) &&
                by_propagator("{}", EDITS("measure.observable.operator=X")) &&
                by_propagator("{}", EDITS("measure.mode=steady", "bath.approximation=secular")));
}

static void starts_and_observables_are_read(void **state) {
    (void)state;
    const Scene *scene =
        read_edited_scene(THREE, EDITS("initial.state=[1,0,0]", "initial.density={\"diagonal\": [1, 0, 3]}",
                                       "measure.observable.operator=[[1,0,0],[0,1,0],[0,0,1]]",
                                       "measure.observable.eigenstate=2"));
    const Model *model = model_of(scene);
    assert_true(model->initial == INITIAL_DENSITY && model->observed_eigenstate == 2 &&
                model->observable.count == 0);
    assert_near(model_matrix(model, model->initial_density.first)[8].re, 0.75, 0);
    assert_string_equal(scene_keywords(scene, "initial")[4], "thermal");
    scene_release(scene);
    assert_equivalent(THREE, EDITS("initial=Ground"), EDITS("initial={\"eigenstate\": 0}"));

    scene = read_scene("{'parameters': {'temperature': 1}, 'model': {'hamiltonian': [{'operator': "
                       "'ZIIIIX'}]}, 'initial': 'thermal', 'measure': {'observable': 'p63'}}");
    model = model_of(scene);
    assert_true(model->initial == INITIAL_THERMAL && model->levels == 64);
    assert_near(model_matrix(model, 0)[63 * 64 + 62].re, -1, 0);
    assert_near(model_matrix(model, model->observable.first)[64 * 64 - 1].re, 1, 0);
    scene_release(scene);
}

static void bad_starts_observables_and_sums_are_refused(void **state) {
    (void)state;
    assert_refused(THREE, EDITS("initial.eigenstate=3"), "initial.eigenstate|from 0 to 2");
    assert_refused(THREE, EDITS("measure.observable.eigenstate=3"),
                   "measure.observable.eigenstate|from 0 to 2");
    assert_refused(THREE, EDITS("initial={}"), "initial must have exactly one|state, density, eigenstate");
    assert_refused(PAIR, EDITS("initial={\"eigenstate\": 0, \"density\": \"I\"}"), "exactly one");
    assert_refused(PAIR, EDITS("initial.density=[[1,2],[2,1]]"),
                   "initial.density has the eigenvalue -1|positive");
    assert_refused(PAIR, EDITS("initial.density=[[0,0],[0,0]]"), "initial.density is all zeros");
    assert_refused(PAIR, EDITS("initial.density=+"), "initial.density is not Hermitian");
    assert_refused(THREE, EDITS("model.jumps[0].operator.diagonal=[1,2]"),
                   "operator.diagonal has the wrong size");
    assert_refused(PAIR, EDITS("model.hamiltonian[0].operator.diagonal=[1,[0,1]]"),
                   "not Hermitian|diagonal must be real");
    assert_refused(PAIR, EDITS("initial=thermall"),
                   "with state, density or eigenstate|did you mean \"thermal\"");
    assert_refused(PAIR, EDITS("model.jumps=[{\"operator\": \"X\", \"terms\": [{\"operator\": \"X\"}]}]"),
                   "cannot go with terms");
    assert_refused("{}", EDITS("measure.observable={\"eigenstate\": 0}"),
                   "measure.observable.eigenstate is an unknown key");
    assert_refused("{'model': {'hamiltonian': [{'operator': 'ZIIIIII'}]}}", NO_EDITS,
                   "7 factors|64 levels need 6");
}

static void what_cannot_go_together_is_refused(void **state) {
    (void)state;
    const char *spectra =
        "bath.spectra=[{\"operator\": {\"diagonal\": [0,1,2,3,4,5,6,7,8]}, \"spectrum\": 1}]";
    assert_refused(NINE, EDITS("measure.mode=floquet", "model.jumps[0].rate=t"),
                   "model.jumps[0].rate uses t|Floquet modes|theta");
    assert_refused(OHMIC, EDITS("measure.observable.operator=X", "measure.observable.coefficient=t"),
                   "measure.observable.coefficient uses t|bath.spectra");
    assert_refused("{}", EDITS("measure.mode=floquet", "solver.method=jumps"), "floquet|\"master\"");
    assert_refused(OHMIC, EDITS("solver.method=jumps"), "bath.spectra|\"master\"");
    assert_refused(OHMIC, EDITS("bath.approximation=secular"), "secular|\"steady\" alone");
    assert_refused(NINE, EDITS(spectra), "redfield|at most 8 levels|secular");
    assert_refused(NINE, EDITS("measure.mode=steady"), "model.jumps takes at most 8 levels|secular");
    assert_refused("{}", EDITS("measure.mode=floquet", "measure.quantity=loss"),
                   "loss|bath.spectra|relaxation");
    assert_true(by_propagator(NINE, EDITS(spectra, "measure.mode=floquet", "measure.quantity=loss")) &&
                by_propagator(NINE, EDITS(spectra, "measure.mode=steady", "bath.approximation=secular")));
}

static void a_spectrum_follows_w_and_the_parameters(void **state) {
    (void)state;
    const Scene *scene = read_edited_scene(OHMIC, EDITS("units=GHz", "w=3", "epsilon=w", "ohmic=2000 MHz",
                                                        "bath.spectra[0].spectrum=alpha*ohmic*ohmic(w)"));
    assert_int_equal(model_of(scene)->spectra, 1);
    double parameter[MAX_PARAMETERS];
    memcpy(parameter, scene->plan->parameter, sizeof parameter);
    assert_near(model_spectrum(scene->plan, parameter, 0, -1), 0.02 / (exp(2) - 1), 1e-17);
    assert_near(model_spectrum(scene->plan, parameter, 0, 0), 0.01, 0);
    parameter[PARAMETER_TEMPERATURE] = 0;
    for (int w = -1; w <= 1; w++)
        assert_near(model_spectrum(scene->plan, parameter, 0, w), w > 0 ? 0.02 : 0, 0);
    scene_release(scene);
    assert_false(by_propagator(OHMIC, EDITS("bath.spectra=null"))); // alpha goes with it
}

static void bad_spectra_are_refused(void **state) {
    (void)state;
#define SPECTRUM(text) EDITS("bath.spectra[0].spectrum=" text)
    assert_refused(OHMIC, SPECTRUM("alpha/abs(w)"),
                   "bath.spectra[0].spectrum is not finite where w = 0|bath.slow");
    assert_refused(OHMIC, SPECTRUM("alpha*w"), "bath.spectra[0].spectrum is negative where w = -1|ohmic(w)");
    assert_refused(OHMIC, EDITS("sweep.x={\"parameter\": \"alpha\", \"from\": 1, \"to\": -1}"),
                   "negative where alpha = -1, w = 0");
    assert_refused(OHMIC, SPECTRUM("alpha*cos(theta)"), "theta at character 11|cannot change in time");
    assert_refused(OHMIC, SPECTRUM("alpha*omega"), "the energy in a spectrum is w");
    assert_refused(OHMIC, EDITS("bath.spectra[0].operator=-"), "bath.spectra[0].operator is not Hermitian");
    assert_refused(OHMIC, EDITS("beta=1"), "parameters.beta is an unknown key");
    assert_refused(OHMIC, EDITS("w=1"), "parameters.w is an unknown key|always the energy");
    assert_refused(PAIR, EDITS("model.jumps[0].rate=ohmic(1)"), "only a spectrum");
    g_autoptr(GString) text = g_string_new("bath.spectra[0].spectrum=alpha");
    for (int i = 0; i < MAX_SPECTRUM_INSTRUCTIONS; i++)
        g_string_append(text, "+w");
    assert_refused(OHMIC, EDITS(text->str), "too many operations on w|96");
}

static void a_fault_names_its_key(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'parameters': {'a': 1}, 'model': {'hamiltonian': [{'operator': 'Z', "
                                    "'coefficient': 'a'}], 'jumps': [{'operator': 'X', 'rate': 'a'},"
                                    "{'terms': [{'operator': 'X'}, {'operator': 'Y', 'coefficient': "
                                    "'2*a'}]}]}, 'bath': {'spectra': [{'operator': 'Z', 'spectrum': 'a'}]},"
                                    "'measure': {'observable': {'operator': 'Z', 'coefficient': '3*a'}}}");
    const Model *model = model_of(scene);
    const struct {
        int expression;
        FaultKind kind;
        const char *key;
    } faults[] = {{0, FAULT_NOT_FINITE, "model.hamiltonian[0].coefficient"},
                  {FIRST_RATE, FAULT_NEGATIVE_RATE, "model.jumps[0].rate"},
                  {model->jump[1].sum.first + 1, FAULT_ROUGH, "model.jumps[1].terms[1].coefficient"},
                  {FIRST_SPECTRUM, FAULT_NEGATIVE_SPECTRUM, "bath.spectra[0].spectrum"},
                  {model->observable.first, FAULT_NOT_FINITE, "measure.observable.coefficient"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Error error;
        model_explain(scene->plan, scene->plan->parameter, faults[i].kind,
                      model_root(model, faults[i].expression), 0, &error);
        assert_true(g_str_has_prefix(error.message, faults[i].key));
    }
    scene_release(scene);
}

static void assert_bound(const char *coefficient, double least, double most) {
    g_autofree char *json = g_strdup_printf(
        "{'parameters': {'time': 20}, 'sweep': {'x': {'parameter': 'epsilon', 'from': -3, 'to': 2}},"
        "'measure': {'observable': {'operator': [[1, 0], [0, -2]], 'coefficient': '%s'}}}",
        coefficient);
    const Scene *scene = read_scene(json);
    assert_near(scene->plan->observable_norm, least + most, most - least);
    scene_release(scene);
}

static void no_value_exceeds_the_norm(void **state) {
    (void)state;
    assert_bound("cos(theta)", 1, 1);
    assert_bound("epsilon*t", 60, 60);
    assert_bound("1/(0.25 + epsilon^2)", 4, 4);
    assert_bound("7*exp(-((t - 3.21)*1e6)^2)", 7, 7);
    assert_bound("5*sin(t)/t", 5, 20);
    const Scene *scene = read_scene("{'measure': {'mode': 'floquet', 'quantity': 'gap'}, 'sweep': {'x': "
                                    "{'parameter': 'frequency', 'from': 7, 'to': 2}}}");
    assert_near(scene->plan->observable_norm, 7, 0);
    scene_release(scene);
}

static void assert_label(const char *json, Edits edits, const char *expected) {
    const Scene *scene = read_edited_scene(json, edits);
    g_autofree char *label = label_of_values(scene, true);
    assert_string_equal(label, expected);
    scene_release(scene);
}

static void the_values_have_their_own_labels(void **state) {
    (void)state;
    assert_label(OHMIC, EDITS("units=GHz", "measure.mode=floquet", "measure.quantity=quasienergy"),
                 "Quasienergy $\\varepsilon_u/h$ (GHz)");
    assert_label(OHMIC, EDITS("units=GHz", "measure.mode=floquet", "measure.quantity=loss"),
                 "Loss rate $\\Gamma_u$ (1/ns)");
    assert_label(PAIR, EDITS("measure.observable.eigenstate=1"), "Population $P_{E_{1}}$");
}

static void a_trace_leaves_the_modes_that_have_no_duration(void **state) {
    (void)state;
    const Edits modes[] = {EDITS("measure.mode=steady", "bath.approximation=secular"),
                           EDITS("measure.mode=floquet", "measure.quantity=gap")};
    const Scene *plain = read_scene(OHMIC);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        Error error;
        const Scene *scene = read_edited_scene(OHMIC, modes[i]),
                    *traced = scene_for_trace(scene, NO_EDITS, &error);
        assert_succeeds(traced, &error);
        assert_same_plan(traced, plain);
        assert_null(traced->warnings[0]);
        scene_release(scene), scene_release(traced);
    }
    scene_release(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_older_solvers_keep_what_they_can_do),
        cmocka_unit_test(starts_and_observables_are_read),
        cmocka_unit_test(bad_starts_observables_and_sums_are_refused),
        cmocka_unit_test(what_cannot_go_together_is_refused),
        cmocka_unit_test(a_spectrum_follows_w_and_the_parameters),
        cmocka_unit_test(bad_spectra_are_refused),
        cmocka_unit_test(a_fault_names_its_key),
        cmocka_unit_test(no_value_exceeds_the_norm),
        cmocka_unit_test(the_values_have_their_own_labels),
        cmocka_unit_test(a_trace_leaves_the_modes_that_have_no_duration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
