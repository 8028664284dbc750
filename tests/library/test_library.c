// libqfringe through its header alone, on whatever device "auto" gives.
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>
#include <qfringe.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define assert_near(got, want, tolerance) assert_true(fabs((got) - (want)) <= (tolerance))

enum { POINTS = 40 };

static const char precession[] = "{'parameters': {'delta': 0.7, 'time': 9}, 'solver': {'tolerance': 1e-8}}";
static const char precession_as_model[] =
    "{'parameters': {'delta': 0.7, 'time': 9}, 'solver': {'tolerance': 1e-8}, 'model': {'hamiltonian': ["
    "{'operator': 'Z', 'coefficient': '-epsilon/2'}, {'operator': 'X', 'coefficient': '-delta/2'}]}}";
static const char decay[] = "{'parameters': {'delta': 0, 'relaxation': 0.5, 'time': 3}, 'initial': '1',"
                            "'solver': {'tolerance': 1e-6}}";
static const char *const over_epsilon =
    "sweep.x={\"parameter\": \"epsilon\", \"from\": -2, \"to\": 2, \"points\": 9}";
static const char *const over_time =
    "sweep.y={\"parameter\": \"time\", \"from\": 1, \"to\": 5, \"points\": 3}";

// Rabi's formula, for p1 with no drive and no bath.
static double flipped(double delta, double epsilon, double time) {
    double rabi = hypot(delta, epsilon);
    return pow(delta / rabi * sin(rabi * time / 2), 2);
}

// The JSON is written with ' for ".
static qf_scene *read_scene(const char *json, const char *const *edits) {
    char text[1024];
    snprintf(text, sizeof text, "%s", json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    qf_error error;
    qf_scene *scene = qf_scene_parse(text, strlen(text), NULL, edits, 0, &error);
    if (!scene)
        fail_msg("%s", error.message);
    return scene;
}

static void assert_error(qf_status got, const qf_error *error, qf_status wanted, const char *part) {
    assert_int_equal(got, wanted);
    assert_int_equal(error->status, wanted);
    if (!strstr(error->message, part))
        fail_msg("\"%s\" is not in: %s", part, error->message);
}

// Fails no test by itself, so that another thread or process may call it.
static bool follows_rabi(qf_evaluator *evaluator, const qf_scene *scene, double delta) {
    double epsilon[POINTS], time[POINTS], p1[POINTS], errors[POINTS];
    for (int i = 0; i < POINTS; i++) {
        epsilon[i] = 3 * sin(i);
        time[i] = 0.3 * i;
    }
    qf_parameter given[] = {{"epsilon", epsilon, POINTS}, {"delta", &delta, 1}, {"time", time, POINTS}};
    bool right = qf_solve(evaluator, scene, given, 3, POINTS, p1, errors, NULL) == QF_OK &&
                 qf_evaluator_error_estimate(evaluator) <= 1e-8;
    for (int i = 0; right && i < POINTS; i++)
        right = fabs(p1[i] - flipped(delta, epsilon[i], time[i])) <= 1e-8 && errors[i] == 0;
    return right;
}

static void scenes_take_turns_on_an_evaluator(void **evaluator) {
    qf_scene *qubit = read_scene(precession, NULL), *model = read_scene(precession_as_model, NULL);
    for (int turn = 1; turn <= 3; turn++) {
        assert_true(follows_rabi(*evaluator, qubit, 0.4 * turn));
        assert_true(follows_rabi(*evaluator, model, 0.4 * turn));
    }
    qf_scene_free(qubit);
    qf_scene_free(model);
}

static void a_parameter_replaces_its_partner_for_one_call(void **evaluator) {
    qf_scene *scene = read_scene(decay, NULL);
    double t1[] = {1, 6}, p1[2];
    assert_int_equal(qf_solve(*evaluator, scene, &(qf_parameter){"t1", t1, 2}, 1, 2, p1, NULL, NULL), QF_OK);
    assert_near(p1[0], exp(-3), 1e-6);
    assert_near(p1[1], exp(-0.5), 1e-6);
    assert_int_equal(qf_solve(*evaluator, scene, NULL, 0, 2, p1, NULL, NULL), QF_OK);
    assert_near(p1[0], exp(-1.5), 1e-6);
    assert_near(p1[1], exp(-1.5), 1e-6);
    qf_scene_free(scene);
}

static void jumps_come_with_standard_errors(void **evaluator) {
    qf_scene *scene = read_scene(decay, LIST("solver.method=jumps", "solver.trajectories=4000"));
    double time[] = {1, 1, 4}, p1[3], errors[3];
    assert_int_equal(qf_solve(*evaluator, scene, &(qf_parameter){"time", time, 3}, 1, 3, p1, errors, NULL),
                     QF_OK);
    for (int i = 0; i < 3; i++) {
        double exact = exp(-time[i] / 2), noise = sqrt(exact * (1 - exact) / 4000);
        assert_near(p1[i], exact, 4 * noise);
        assert_near(errors[i], noise, 0.1 * noise);
    }
    assert_true(p1[0] != p1[1]); // each point has random numbers of its own
    qf_scene_free(scene);
}

static void a_sweep_has_the_arrays_of_a_file(void **evaluator) {
    qf_scene *scene =
        read_scene(precession, LIST(over_epsilon, over_time, "process=[{\"op\": \"transpose\"}]"));
    qf_result *result;
    assert_int_equal(qf_run(*evaluator, scene, &result, NULL), QF_OK);
    qf_scene_free(scene);
    const qf_array *values = qf_result_find(result, "values"), *raw = qf_result_find(result, "raw");
    const double *epsilon = qf_result_find(result, "raw_x")->data, *time = qf_result_find(result, "x")->data;
    assert_true(values->rank == 2 && values->shape[0] == 9 && values->shape[1] == 3 && raw->shape[0] == 3);
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 3; j++) {
            assert_near(values->data[3 * i + j], flipped(0.7, epsilon[i], time[j]), 1e-8);
            assert_true(raw->data[9 * j + i] == values->data[3 * i + j]);
        }
    assert_null(qf_result_find(result, "stderr"));
    assert_true(qf_result_array(result, 0) == values && qf_result_array(result, 5) &&
                !qf_result_array(result, 6));
    assert_non_null(strstr(qf_result_info(result), "\"x\":{\"name\":\"time\""));
    assert_non_null(strstr(qf_scene_json(qf_result_scene(result)), "\"transpose\""));
    qf_result_free(result);
}

static void a_trace_is_at_the_probe(void **evaluator) {
    qf_scene *scene = read_scene(precession, LIST(over_epsilon, "view.probe=[1.5]"));
    qf_result *result;
    assert_int_equal(qf_trace(*evaluator, scene, 10, &result, NULL), QF_OK);
    const qf_array *time = qf_result_find(result, "time"), *p1 = qf_result_find(result, "p1");
    assert_true(p1->rank == 1 && p1->shape[0] == 10);
    for (int i = 0; i < 10; i++) {
        assert_near(time->data[i], i, 1e-12);
        assert_near(p1->data[i], flipped(0.7, 1.5, i), 1e-8);
    }
    qf_result_free(result);
    qf_error error;
    assert_error(qf_trace(*evaluator, scene, 1, &result, &error), &error, QF_BAD_INPUT, "samples is 1");
    assert_null(result);
    qf_scene_free(scene);
}

static void a_spectrum_has_a_column_for_each_branch(void **evaluator) {
    qf_scene *scene = read_scene(precession, LIST(over_epsilon, "frequency=20"));
    qf_result *result;
    assert_int_equal(qf_spectrum(*evaluator, scene, &result, NULL), QF_OK);
    const qf_array *x = qf_result_find(result, "x"), *branches = qf_result_find(result, "quasienergies");
    assert_true(branches->rank == 2 && branches->shape[0] == x->shape[0] && branches->shape[1] == 2);
    for (size_t i = 0; i < 2 * x->shape[0]; i++)
        assert_near(branches->data[i], (i % 2 ? 0.5 : -0.5) * hypot(0.7, x->data[i / 2]), 1e-8);
    qf_result_free(result);
    qf_scene_free(scene);
    scene = read_scene(precession, NULL);
    qf_error error;
    assert_error(qf_spectrum(*evaluator, scene, &result, &error), &error, QF_BAD_INPUT, "has no axis");
    assert_null(result);
    qf_scene_free(scene);
}

static void a_missed_tolerance_still_gives_values(void **evaluator) {
    qf_scene *scene = read_scene(precession, LIST("solver.precision=single", "solver.tolerance=1e-9"));
    qf_result *result;
    qf_error error;
    assert_error(qf_run(*evaluator, scene, &result, &error), &error, QF_INACCURATE, "solver.precision");
    assert_near(qf_result_find(result, "values")->data[0], flipped(0.7, 0, 9), 1e-4);
    assert_true(qf_evaluator_error_estimate(*evaluator) > 1e-9);
    qf_result_free(result);
    qf_scene_free(scene);
}

static void bad_points_are_refused(void **evaluator) {
    qf_scene *scene = read_scene(decay, LIST(over_epsilon));
    double fine[] = {1, 2}, not_finite[] = {1, (double)NAN}, negative[] = {1, -1}, p1[2];
    const struct {
        qf_parameter second;
        const char *message;
    } cases[] = {
        {{"delat", fine, 2}, "did you mean \"delta\"?"},
        {{"a.b=", fine, 2}, "no parameter \"a.b=\""},
        {{"delta", fine, 0}, "delta has 0 values"},
        {{"delta", NULL, 2}, "may not be NULL"},
        {{"Epsilon", fine, 2}, "both set the same thing"},
        {{"delta", not_finite, 2}, "delta is nan at point 1"},
        {{"dephasing", negative, 2}, "dephasing"},
        {{"t2", (double[]){1, 4.5}, 2}, "2·T1"},
    };
    qf_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        qf_parameter given[] = {{"epsilon", fine, 2}, cases[i].second};
        assert_error(qf_solve(*evaluator, scene, given, 2, 2, p1, NULL, &error), &error, QF_BAD_INPUT,
                     cases[i].message);
    }
    assert_error(qf_solve(*evaluator, scene, NULL, 0, 1, p1, NULL, &error), &error, QF_BAD_INPUT,
                 "epsilon needs a value");
    assert_error(qf_solve(*evaluator, NULL, NULL, 0, 1, p1, NULL, &error), &error, QF_BAD_INPUT,
                 "scene may not be NULL");
    qf_scene_free(scene);
}

static void scenes_are_read_and_refused(void **evaluator) {
    qf_error error;
    for (size_t i = 0; qf_gallery_name(i); i++)
        assert_non_null(qf_gallery_json(qf_gallery_name(i), NULL));
    assert_string_equal(qf_gallery_name(0), "01-fringes");
    assert_null(qf_gallery_json("fringe", &error));
    assert_error(error.status, &error, QF_BAD_INPUT, "did you mean \"fringes\"?");

    const char *json = qf_gallery_json("fringes", NULL);
    assert_null(qf_scene_parse(json, strlen(json), "mine", LIST("epsilon=1"), 0, &error));
    assert_error(error.status, &error, QF_BAD_INPUT, "mine with --set: epsilon cannot be set");
    assert_null(qf_scene_parse(json, strlen(json), NULL, NULL, 2, NULL));
    qf_scene *scene = qf_scene_parse(json, strlen(json), NULL, LIST("epsilon=1.25"), QF_MAY_SET_SWEPT, NULL);
    assert_non_null(strstr(qf_scene_json(scene), "\"epsilon\": 1.25"));
    qf_scene_free(scene);
    scene = qf_scene_parse("\xFF\xFE{\0}\0", 6, NULL, LIST("measure.skip=0.5"), 0, NULL);
    assert_non_null(strstr(qf_scene_warning(scene, 0), "measure.skip has no effect"));
    assert_true(!qf_scene_warning(scene, 1) && !qf_scene_warning(scene, 7));
    assert_int_equal(qf_solve(*evaluator, scene, NULL, 0, 1, &(double){0}, NULL, NULL), QF_OK);
    assert_string_equal(qf_evaluator_warning(*evaluator, 0), qf_scene_warning(scene, 0));
    qf_scene_free(scene);

    assert_null(qf_evaluator_create("tpu", 0, &error));
    assert_error(error.status, &error, QF_BAD_INPUT, "\"tpu\"");
    assert_null(qf_evaluator_create("cpu", -1, NULL));
}

typedef struct {
    pthread_t caller;
    double done;
    bool in_order;
} Reports;

// Cancels at the first news of work done.
static int take_report(double done, void *context) {
    Reports *reports = context;
    reports->in_order &= pthread_equal(pthread_self(), reports->caller) && reports->done == 0;
    reports->done = done;
    return done > 0;
}

static void long_work_reports_and_is_cancelled(void **evaluator) {
    qf_scene *many =
        read_scene(decay, LIST(over_epsilon, over_time, "solver.method=jumps", "solver.trajectories=1e9"));
    Reports reports = {pthread_self(), 0, true};
    qf_result *result;
    qf_error error;
    qf_evaluator_watch(*evaluator, take_report, &reports);
    assert_error(qf_run(*evaluator, many, &result, &error), &error, QF_CANCELLED, "interrupted");
    assert_true(!result && reports.in_order && reports.done > 0 && reports.done < 1);
    reports.done = 0;
    assert_int_equal(qf_trace(*evaluator, many, 100, &result, NULL), QF_CANCELLED);
    assert_true(!result && reports.in_order && reports.done > 0);
    qf_evaluator_watch(*evaluator, NULL, NULL);
    qf_scene *scene = read_scene(precession, NULL);
    assert_true(follows_rabi(*evaluator, scene, 1));
    qf_scene_free(scene);
    qf_scene_free(many);
}

static qf_scene *scene_with_curve(const char *json, const double *time, const double *values,
                                  qf_error *error) {
    qf_data data = {.columns = POINTS, .x = time, .values = values};
    return qf_scene_parse_with_data(json, strlen(json), NULL, NULL, 0, &data, error);
}

static void a_curve_is_fitted(void **evaluator) {
    const char *json = "{\"data\": {\"file\": \"rabi.csv\", \"value\": [\"I\", \"Q\"]},"
                       "\"sweep\": {\"x\": {\"parameter\": \"time\"}},"
                       "\"fit\": {\"free\": [{\"parameter\": \"delta\", \"from\": 0.1, \"to\": 4}]}}";
    qf_data_file named;
    assert_true(qf_scene_data_file(json, strlen(json), NULL, &named));
    assert_true(strcmp(named.file, "rabi.csv") == 0 && strcmp(named.value, "I,Q") == 0 && !*named.x);
    assert_false(qf_scene_data_file(json, strlen(json), LIST("data=null"), &named));
    double time[POINTS], values[POINTS];
    for (int i = 0; i < POINTS; i++) {
        time[i] = 0.1 + 0.4 * i;
        values[i] = i == 5 ? HUGE_VAL : 3 - 2 * flipped(2.3, 0, time[i]);
    }
    qf_error error;
    qf_scene *scene = scene_with_curve(json, time, values, &error);
    qf_result *result;
    assert_int_equal(qf_fit(*evaluator, scene, &result, &error), QF_OK);
    assert_near(qf_result_fitted(result, 0)->value, 2.3, 1e-4);
    assert_string_equal(qf_result_fitted(result, 1)->name, "fit.gain");
    assert_near(qf_result_fitted(result, 1)->value, -2, 1e-3);
    assert_null(qf_result_fitted(result, 4));
    assert_near(sqrt(*qf_result_find(result, "covariance")->data),
                qf_result_fitted(result, 0)->standard_error, 0);
    const double *residual = qf_result_find(result, "residual")->data;
    assert_true(isnan(residual[5]) && fabs(residual[6]) < 1e-3);
    qf_result_free(result);
    qf_scene_free(scene);

    time[7] = time[6];
    assert_null(scene_with_curve(json, time, values, &error));
    assert_error(error.status, &error, QF_BAD_INPUT, "x[7]");
}

static void *solve_beside_another(void *scene) {
    qf_evaluator *evaluator = qf_evaluator_create(NULL, 2, NULL);
    bool right = evaluator != NULL;
    for (int turn = 1; right && turn <= 10; turn++)
        right = follows_rabi(evaluator, scene, 0.1 * turn);
    qf_evaluator_free(evaluator);
    return right ? scene : NULL;
}

static void two_threads_share_a_scene(void **evaluator) {
    (void)evaluator;
    for (int model = 0; model < 2; model++) {
        qf_scene *scene = read_scene(model ? precession_as_model : precession, NULL);
        pthread_t other;
        void *others_answer;
        assert_int_equal(pthread_create(&other, NULL, solve_beside_another, scene), 0);
        void *answer = solve_beside_another(scene);
        pthread_join(other, &others_answer);
        assert_true(answer && others_answer);
        qf_scene_free(scene);
    }
}

static int open_evaluator(void **evaluator) {
    return !(*evaluator = qf_evaluator_create("auto", 2, NULL));
}

static int close_evaluator(void **evaluator) {
    qf_evaluator_free(*evaluator);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_take_turns_on_an_evaluator),
        cmocka_unit_test(a_parameter_replaces_its_partner_for_one_call),
        cmocka_unit_test(jumps_come_with_standard_errors),
        cmocka_unit_test(a_sweep_has_the_arrays_of_a_file),
        cmocka_unit_test(a_trace_is_at_the_probe),
        cmocka_unit_test(a_spectrum_has_a_column_for_each_branch),
        cmocka_unit_test(a_missed_tolerance_still_gives_values),
        cmocka_unit_test(bad_points_are_refused),
        cmocka_unit_test(scenes_are_read_and_refused),
        cmocka_unit_test(long_work_reports_and_is_cancelled),
        cmocka_unit_test(a_curve_is_fitted),
        cmocka_unit_test(two_threads_share_a_scene),
    };
    return cmocka_run_group_tests(tests, open_evaluator, close_evaluator);
}
