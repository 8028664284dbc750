// How tiles are cut into launches, seen from the stand-in's side.
#include <glib.h>
#include <math.h>

#include "kernels/cuda/launch_size.h"
#include "tests/stand_in/stand_in.h"
#include "tests/support/check.h"
#include "tests/support/models.h"
#include "tests/support/solving.h"

enum { SERVER, DESKTOP };

#define MAP(columns, rows)                                                                                   \
    "'sweep': {'x': {'parameter': 'epsilon', 'from': -4, 'to': 4, 'points': " #columns "},"                  \
    "'y': {'parameter': 'amplitude', 'from': 0, 'to': 4, 'points': " #rows "}}"
#define SLOW_DRIVE(frequency, precision, map)                                                                \
    "{'parameters': {'delta': 0.5, 'relaxation': 0.01, 'frequency': " #frequency "},"                        \
    "'solver': {'precision': '" #precision "'}," map "}"
#define JUMPS(periods, trajectories, map)                                                                    \
    "{'parameters': {'delta': 0.5, 'dephasing': 0.3, 'periods': " #periods "},"                              \
    "'solver': {'method': 'jumps', 'precision': 'double', 'trajectories': " #trajectories "}," map "}"
#define MODEL(solver, map)                                                                                   \
    "{'model': " TWO_QUBITS ", 'parameters': {'j': 1, 'gap': 1, 'loss': 0.1}, 'solver': {" solver "}," map "}"

static struct {
    int launches;
    double most_work; // of one launch, in the operations of plan_cost
    Cost cost;
    Cancel cancel;
    bool cancelling;
} seen;

static void watch(const Tile *tile) {
    seen.launches++;
    seen.most_work = fmax(
        seen.most_work, tile->count * (seen.cost.per_point + tile->trajectories * seen.cost.per_trajectory));
    if (seen.cancelling)
        cancel_raise(&seen.cancel);
}

static Device *start_watching(int gpu, const Plan *plan) {
    Error error;
    Device *device = device_open_gpu(gpu, &error);
    assert_succeeds(device, &error);
    memset(&seen, 0, sizeof seen);
    seen.cost = plan_cost(plan);
    return device;
}

// Checks that each point and trajectory is solved once, and into its own cell. Takes the plan.
static int launches_for(int gpu, Plan *plan) {
    Device *device = start_watching(gpu, plan);
    Tile tile = tile_of_plan(plan);
    double estimate;
    void *cells = solve_tile(device, plan, &tile, &estimate);
    uint64_t count = tile.trajectories;
    for (uint32_t i = 0; i < tile.count; i++) {
        if (plan->method == METHOD_MASTER) {
            assert_near(((double *)cells)[i], stand_in_value(tile_point(&tile, i)), 0);
        } else {
            assert_int_equal(((Tally *)cells)[i].count, count);
            assert_int_equal(((Tally *)cells)[i].sum, count * (count - 1) / 2);
        }
    }
    free(cells);
    free(plan);
    device_close(device);
    return seen.launches;
}

static void the_benchmarks_take_one_launch(void **state) {
    (void)state;
    static const char *const paths[] = {"assets/bench/wide.json", "assets/bench/classic.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        g_autofree char *scene = NULL;
        assert_true(g_file_get_contents(paths[i], &scene, NULL, NULL));
        assert_int_equal(launches_for(SERVER, plan_of("%s", scene)), 1);
    }
}

static const char *const heavy_scenes[] = {
    SLOW_DRIVE(0.001, double, MAP(301, 299)),
    SLOW_DRIVE(0.5, double, MAP(3001, 2999)), // in spans
    JUMPS(100, 1000, MAP(101, 99)),
    JUMPS(1000, 1000001, MAP(3, 2)),
    MODEL("'precision': 'single'", MAP(151, 149)), // which shares no maps
    MODEL("'method': 'jumps', 'trajectories': 300001", MAP(3, 2)),
};

static void slow_doubles_get_short_launches(void **state) {
    (void)state;
    // The stand-in's 20 multiprocessors do two operations a cycle each, and plan_cost counts up to 3 for one.
    const double work_a_second = 20 * 2 * 1.5e9 * 3;
    for (size_t i = 0; i < COUNT_OF(heavy_scenes); i++) {
        int on_server = launches_for(SERVER, plan_of("%s", heavy_scenes[i]));
        int on_desktop = launches_for(DESKTOP, plan_of("%s", heavy_scenes[i]));
        print_message("scene %zu: %d and %d launches, of up to %.2g s\n", i, on_server, on_desktop,
                      seen.most_work / work_a_second);
        assert_true(on_desktop > on_server);
        assert_true(seen.most_work < work_a_second);
    }
}

static void cancelling_stops_after_one_launch(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(heavy_scenes); i++) {
        g_autofree Plan *plan = plan_of("%s", heavy_scenes[i]);
        Device *device = start_watching(DESKTOP, plan);
        seen.cancelling = true;
        Error error;
        double estimate;
        Tile tile = tile_of_plan(plan);
        Solver *solver = solver_create(device, plan, &error);
        void *cells = device_allocate(device, tile.count * plan_cell_bytes(plan), &error);
        assert_succeeds(solver && cells, &error);
        assert_false(solver_run(solver, &tile, cells, &estimate, &seen.cancel, &error));
        assert_int_equal(error.status, STATUS_INTERRUPTED);
        assert_int_equal(seen.launches, 1);
        device_free(device, cells);
        solver_destroy(solver);
        device_close(device);
    }
}

static void a_point_too_long_for_a_launch_goes_to_the_processors(void **state) {
    (void)state;
    static const char *const scenes[] = {SLOW_DRIVE(0.00001, double, MAP(2, 2)), JUMPS(500000, 2, MAP(2, 2))};
    Error error;
    Device *processors = device_open_processors(1, &error);
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        assert_true(launches_for(SERVER, plan_of("%s", scenes[i])) > 0);
        g_autofree Plan *plan = plan_of("%s", scenes[i]);
        Device *desktop = start_watching(DESKTOP, plan);
        Tile tile = tile_of_plan(plan);
        double estimate;
        g_autofree void *got = solve_tile(desktop, plan, &tile, &estimate);
        g_autofree void *wanted = solve_tile(processors, plan, &tile, &estimate);
        assert_int_equal(seen.launches, 0);
        assert_memory_equal(got, wanted, tile.count * plan_cell_bytes(plan));
        device_close(desktop);
    }
    device_close(processors);
}

static void measured_times_correct_a_wrong_cost(void **state) {
    (void)state;
    LaunchClock clock = {.cores = 20, .double_slowness = 64, .surprise = 1};
    const ThreadWork work = {.operations = 1e4};
    double at_first = launch_threads(&clock, work);
    for (int launch = 0; launch < 5; launch++) {
        double foreseen = launch_foreseen_seconds(&clock, work, launch_threads(&clock, work));
        if (launch > 0)
            assert_near(30 * foreseen, 0.1, 0.01);
        launch_measured(&clock, foreseen, 30 * foreseen);
    }
    for (int launch = 0; launch < 5; launch++)
        launch_measured(&clock, 1e-6, 1e-4);
    assert_near(launch_threads(&clock, work), at_first, 0);
}

int main(void) {
    g_setenv("STAND_IN_GPUS", "server,desktop", true);
    g_setenv("QFRINGE_NVRTC", "libcuda.so.1", true);
    g_setenv("XDG_CACHE_HOME", "/dev/null", true); // the stand-in's code must not be kept
    stand_in_watcher = watch;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_benchmarks_take_one_launch),
        cmocka_unit_test(slow_doubles_get_short_launches),
        cmocka_unit_test(cancelling_stops_after_one_launch),
        cmocka_unit_test(a_point_too_long_for_a_launch_goes_to_the_processors),
        cmocka_unit_test(measured_times_correct_a_wrong_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
