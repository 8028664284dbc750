// The qubit through time, and its record of jumps.
#include <glib.h>
#include <math.h>

#include "kernels/plain/qubit.h"
#include "kernels/trace.h"
#include "tests/support/check.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

enum { TRAJECTORIES = 20000 };

typedef struct {
    const char *channel; // the only one expected
    uint32_t jumps[TRAJECTORIES];
    double total, total_time, early;
} Record;

static void record_jump(void *context, uint32_t trajectory, double time, const char *channel) {
    Record *record = context;
    assert_string_equal(channel, record->channel);
    record->jumps[trajectory]++;
    record->total++;
    record->total_time += time;
    record->early += time < 0.1;
}

static Record *record_of(const char *scene, const char *channel) {
    Plan *plan = plan_of("{%s, 'solver': {'method': 'jumps'}}", scene);
    Record *record = g_new0(Record, 1);
    record->channel = channel;
    Trace trace;
    Error error;
    assert_succeeds(trace_compute(plan, &(TraceRequest){2, 0, TRAJECTORIES, record_jump, record, NULL},
                                  &trace, NULL, &error),
                    &error);
    trace_free(&trace);
    free(plan);
    return record;
}

static void test_times_of_decay(void **state) {
    (void)state;
    Record *record =
        record_of("'parameters': {'delta': 0, 'relaxation': 1, 'time': 30}, 'initial': '1'", "relaxation");
    assert_near(record->total, TRAJECTORIES, 0);
    assert_near(record->total_time / TRAJECTORIES, 1, 4 / sqrt(TRAJECTORIES));
    assert_near(record->early / TRAJECTORIES, 0.0952, 4 * 0.294 / sqrt(TRAJECTORIES));
    g_free(record);
}

static void test_dephasing_jumps_are_poissonian(void **state) {
    (void)state;
    Record *record = record_of("'parameters': {'dephasing': 200, 'time': 1}", "dephasing");
    double mean = record->total / TRAJECTORIES, variance = 0;
    for (int i = 0; i < TRAJECTORIES; i++)
        variance += pow(record->jumps[i] - mean, 2) / (TRAJECTORIES - 1);
    assert_near(mean, 100, 4 * 10 / sqrt(TRAJECTORIES));
    assert_near(variance, 100, 4 * 142 / sqrt(TRAJECTORIES));
    g_free(record);
}

static void check_trace(Plan *plan) {
    enum { SAMPLES = 4, AVERAGED = 3000 };
    static const struct {
        const char *column;
        Observable observable;
    } columns[] = {{"p1", OBSERVE_P1}, {"sx", OBSERVE_SX}, {"sy", OBSERVE_SY}, {"upper", OBSERVE_UPPER}};
    Trace trace;
    Error error;
    plan->axis_count = 0;
    plan->axis[AXIS_X].points = plan->axis[AXIS_Y].points = 1;
    assert_succeeds(
        trace_compute(plan, &(TraceRequest){SAMPLES, 0, AVERAGED, NULL, NULL, NULL}, &trace, NULL, &error),
        &error);
    assert_true(trace.error_estimate <= plan->tolerance);
    double allowed = plan->tolerance + (plan->method == METHOD_JUMPS ? 4 / sqrt(AVERAGED) : 0);
    plan->mode = MODE_FINAL;
    plan->uses_time = true;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        plan->parameter[PARAMETER_TIME] = trace_column(&trace, "time")[i];
        for (size_t c = 0; c < COUNT_OF(columns); c++) {
            plan->qubit.observable = columns[c].observable;
            assert_near(trace_column(&trace, columns[c].column)[i],
                        plain_qubit_value(plan, (MapPoint){0, 0}, 1e-7), allowed);
        }
    }
    trace_free(&trace);
    free(plan);
}

static void test_traces_of_random_scenes(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 40; seed++) {
        char *scene =
            random_scene(seed, &(SceneLimits){seed % 2 ? METHOD_JUMPS : METHOD_MASTER, 1e-3, 1, 2, 1e-2, 6});
        check_trace(plan_of("%s", scene));
        g_free(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_times_of_decay),
                                       cmocka_unit_test(test_dephasing_jumps_are_poissonian),
                                       cmocka_unit_test(test_traces_of_random_scenes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
