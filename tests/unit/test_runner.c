// The runner in one process, with its home on each device.
#include "tests/support/check.h"

#include <glib.h>
#include <malloc.h>
#include <math.h>
#include <stdatomic.h>

#include "kernels/solver.h"
#include "sim/job/compute.h"

static const double PATIENCE = 240;
static Error error;

#define SCENE(...) scene_with((const char *const[]){__VA_ARGS__, NULL})

static const Scene *scene_with(const char *const *edits) {
    static const char text[] =
        "{\"parameters\": {\"delta\": 0.5, \"relaxation\": 0.01, \"dephasing\": 0.09}, \"sweep\": {"
        "\"x\": {\"parameter\": \"epsilon\", \"from\": -4, \"to\": 4, \"points\": 61},"
        "\"y\": {\"parameter\": \"amplitude\", \"from\": 0, \"to\": 4, \"points\": 37}}}";
    const Scene *scene = scene_parse(text, sizeof text - 1, "test",
                                     (Edits){.text = edits, .count = g_strv_length((char **)edits)}, &error);
    assert_succeeds(scene, &error);
    return scene;
}

static bool on_gpu(void **state) {
    return device_info(*state)->gpu != HOST_MEMORY;
}

static Runner *start(void **state, RunnerOptions options) {
    options.devices = options.devices ? options.devices : on_gpu(state) ? "gpu:0" : "cpu";
    options.threads = options.threads ? options.threads : 2;
    options.display_gpu = HOST_MEMORY;
    Runner *runner = runner_create(&options, &error);
    assert_succeeds(runner, &error);
    return runner;
}

static const Snapshot *finish(Job *job) {
    assert_succeeds(job_wait(job, PATIENCE) == JOB_FINISHED, job_error(job));
    const Snapshot *snapshot = job_snapshot(job);
    assert_true(snapshot->complete);
    assert_near(job_progress(job).done, 1, 0);
    return snapshot;
}

static double *read_all(const Snapshot *snapshot, const Field *field, const double *array) {
    double *numbers = g_new(double, grid_points(&field->grid));
    assert_succeeds(snapshot_read(snapshot, array, grid_points(&field->grid), 1, numbers, &error), &error);
    return numbers;
}

static void assert_same_array(const Snapshot *a, const double *in_a, const Snapshot *b, const double *in_b) {
    double *first = read_all(a, &a->raw, in_a), *second = read_all(b, &b->raw, in_b);
    assert_true(memcmp(first, second, grid_points(&a->raw.grid) * sizeof(double)) == 0);
    g_free(first);
    g_free(second);
}

static void assert_same_map(const Snapshot *a, const Snapshot *b) {
    assert_same_array(a, a->raw.values, b, b->raw.values);
    if (a->raw.errors)
        assert_same_array(a, a->raw.errors, b, b->raw.errors);
    assert_memory_equal(&a->raw_extent, &b->raw_extent, sizeof(Extent));
    assert_int_equal(a->trajectories, b->trajectories);
}

static const Snapshot *solve(Runner *runner, MapRequest request) {
    Job *job = runner_post_map(runner, &request);
    const Snapshot *snapshot = finish(job);
    job_release(job);
    return snapshot;
}

static void a_map_equals_the_solvers_single_tile(void **state) {
    const Scene *scene = SCENE("solver.method=master");
    Plan *plan = plan_copy(scene->plan);
    Solver *solver = solver_create(*state, plan, &error);
    Tile tile = tile_of_plan(plan);
    double *cells = device_allocate(*state, tile.count * sizeof(double), &error), estimate = NAN;
    assert_succeeds(solver && cells && solver_run(solver, &tile, cells, &estimate, NULL, &error), &error);

    Runner *runner = start(state, (RunnerOptions){.tile_bytes = 800});
    const Snapshot *snapshot = solve(runner, (MapRequest){.scene = scene});
    assert_same_array(snapshot, snapshot->raw.values, snapshot, cells);
    assert_near(snapshot->error_estimate, estimate, 0);
    assert_int_equal(snapshot->gpu, device_info(*state)->gpu);
    snapshot_release(snapshot);
    runner_destroy(runner);
    device_free(*state, cells);
    solver_destroy(solver);
    free(plan);
    scene_release(scene);
}

static void threads_tiles_and_passes_do_not_change_the_bits(void **state) {
    bool gpu = on_gpu(state);
    const Scene *scenes[] = {
        SCENE(gpu ? "sweep.x.points=4001" : "sweep.x.points=401",
              gpu ? "sweep.y.points=9001" : "sweep.y.points=601"),                    // has a sketch
        SCENE("frequency=0.005", gpu ? "sweep.x.points=20001" : "sweep.x.points=21"), // has a preview
        SCENE("solver.method=jumps", gpu ? "solver.trajectories=400000" : "solver.trajectories=300"),
        SCENE("solver.method=jumps", "sweep.y=null", "sweep.x.points=3",
              gpu ? "solver.trajectories=100000001" : "solver.trajectories=200001"),
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        Runner *plain = start(state, (RunnerOptions){.threads = 1});
        Runner *mixed = start(state, (RunnerOptions){.devices = gpu ? "gpu:0,0" : "cpu",
                                                     .threads = 3,
                                                     .tile_bytes = gpu ? 1000000 : 10000});
        const Snapshot *want = solve(plain, (MapRequest){.scene = scenes[i]});
        const Snapshot *got =
            solve(mixed, (MapRequest){.scene = scenes[i], .progressive = true, .track_workers = true});
        assert_same_map(want, got);
        for (size_t at = 0; at < grid_points(&got->raw.grid); at += 7)
            assert_in_range(got->worker_of_point[at], 0, runner_worker_count(mixed) - 1);
        snapshot_release(want);
        snapshot_release(got);
        runner_destroy(plain);
        runner_destroy(mixed);
        scene_release(scenes[i]);
    }
}

// A GPU's first run has to compile the model, and meanwhile shows the processors' values.
static void what_is_drawn_while_a_model_compiles_leaves_no_trace(void **state) {
    static const char text[] =
        "{\"model\": {\"hamiltonian\": [{\"operator\": \"Z\", \"coefficient\": \"epsilon + cos(theta)\"}, "
        "{\"operator\": \"X\"}],"
        "\"jumps\": [{\"operator\": \"-\", \"rate\": 0.1}]}, \"solver\": {\"method\": \"jumps\", "
        "\"trajectories\": 40},"
        "\"sweep\": {\"x\": {\"parameter\": \"epsilon\", \"from\": -2, \"to\": 2, \"points\": 33}}}";
    const Scene *scene = scene_parse(text, sizeof text - 1, "test", (Edits){0}, &error);
    assert_succeeds(scene, &error);
    Runner *runner = start(state, (RunnerOptions){0});
    const MapRequest live = {.scene = scene, .progressive = true, .track_workers = true};
    job_release(runner_post_map(runner, &live));
    const Snapshot *got = solve(runner, live), *want = solve(runner, (MapRequest){.scene = scene});
    assert_same_map(want, got);
    snapshot_release(want);
    snapshot_release(got);
    runner_destroy(runner);
    scene_release(scene);
}

static const Scene *endless_scene(void) {
    return SCENE("solver.method=jumps", "solver.trajectories=1000000000");
}

static const Snapshot *wait_for_snapshot(Job *job, uint32_t trajectories, const Scene *scene) {
    for (;;) {
        const Snapshot *snapshot = job_snapshot(job);
        if (snapshot && snapshot->trajectories >= trajectories && snapshot->scene == scene)
            return snapshot;
        snapshot_release(snapshot);
        assert_succeeds(job_wait(job, 0.002) != JOB_FAILED, job_error(job));
        g_usleep(100);
    }
}

static void a_long_job_sharpens_and_gives_way_to_an_urgent_one(void **state) {
    Runner *runner = start(state, (RunnerOptions){0});
    const Scene *endless = endless_scene(), *quick = SCENE("delta=1");
    Job *job = runner_post_map(runner, &(MapRequest){.scene = endless, .progressive = true});
    const Snapshot *first = wait_for_snapshot(job, 1, endless);
    snapshot_release(solve(runner, (MapRequest){.scene = quick, .priority = 1}));
    const Snapshot *later = wait_for_snapshot(job, 4 * first->trajectories, endless);
    assert_false(later->complete);
    assert_true(later->raw_extent.low >= 0 && later->raw_extent.high <= 1 && later->error_extent.high > 0);
    assert_true(job_progress(job).done > 0 && job_progress(job).seconds_left > 0);
    assert_near(job_worker_share(job, 0).share, 1, 0);
    job_release(job);
    snapshot_release(first);
    snapshot_release(later);
    runner_destroy(runner);
    scene_release(endless);
    scene_release(quick);
}

static void new_steps_reuse_the_values(void **state) {
    Runner *runner = start(state, (RunnerOptions){0});
    const Scene *scene = SCENE("delta=1"), *turned = SCENE("delta=1", "process=[{\"op\": \"transpose\"}]");
    Job *job = runner_post_map(runner, &(MapRequest){.scene = scene});
    const Snapshot *before = finish(job);
    job_reprocess(job, turned);
    const Snapshot *after = wait_for_snapshot(job, 0, turned);
    job_release(job);
    assert_null(before->processed.values);
    assert_ptr_equal(after->raw.values, before->raw.values);
    assert_memory_equal(&after->processed_extent, &before->raw_extent, sizeof(Extent));
    double column[37], row[37];
    assert_succeeds(snapshot_read(before, before->raw.values + 5, 37, 61, column, &error), &error);
    assert_succeeds(snapshot_read(after, after->processed.values + 5 * 37, 37, 1, row, &error), &error);
    assert_memory_equal(column, row, sizeof row);
    snapshot_release(before);
    snapshot_release(after);
    runner_destroy(runner);
    scene_release(scene);
    scene_release(turned);
}

static void a_frame_alone_equals_its_part_of_the_stack(void **state) {
    Runner *runner = start(state, (RunnerOptions){0});
    const Scene *scene =
        SCENE("sweep.x.points=3", "sweep.y.points=2",
              "sweep.z={\"parameter\": \"delta\", \"from\": 0.1, \"to\": 1, \"points\": 9000}");
    Result *result = compute_result(runner, &(ComputeRequest){.scene = scene}, &error);
    if (!result) {
        fail_msg("%s", error.message);
        return;
    }
    const uint32_t frames[] = {0, 4095, 4096, 8999};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        const Snapshot *snapshot = solve(runner, (MapRequest){.scene = scene, .frame = frames[i]});
        double *values = read_all(snapshot, &snapshot->raw, snapshot->raw.values);
        assert_memory_equal(values, result->raw.values + 6 * frames[i], 6 * sizeof(double));
        g_free(values);
        snapshot_release(snapshot);
    }
    result_free(result);
    runner_destroy(runner);
    scene_release(scene);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void memory_is_flat_over_many_jobs(void **state) {
    Runner *runner = start(state, (RunnerOptions){0});
    const Scene *scene = SCENE("sweep.x.points=4", "sweep.y.points=4", "periods=1");
    size_t early = 0;
    for (int i = 0; i < 10000; i++) {
        Job *job = runner_post_map(runner, &(MapRequest){.scene = scene, .progressive = true});
        if (i % 20 == 19)
            snapshot_release(finish(job));
        else if (i % 20 == 7)
            job_wait(job, 1e-6 * (i % 300));
        job_release(job);
        if (i == 999)
            early = bytes_in_use();
    }
    assert_true(bytes_in_use() < early + 200000);
    runner_destroy(runner);
    scene_release(scene);
}

static bool wait_for_cancel(void *started, const Cancel *cancel, Error *failure) {
    atomic_fetch_add((atomic_int *)started, 1);
    while (cancel_check(cancel, failure))
        g_usleep(500);
    return false;
}

static void count_disposal(void *started) {
    atomic_fetch_sub((atomic_int *)started, 1);
}

static bool refuse(void *context, const Cancel *cancel, Error *failure) {
    (void)context, (void)cancel;
    return error_set(failure, STATUS_BAD_INPUT, "refused");
}

static void tasks_run_side_by_side_and_are_disposed_of(void **state) {
    Runner *runner = start(state, (RunnerOptions){0});
    atomic_int started = 0;
    Job *slow[3];
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        slow[i] = runner_post_task(runner, wait_for_cancel, &started, count_disposal, 1);
    while (started < 3)
        g_usleep(500);
    Job *failing = runner_post_task(runner, refuse, NULL, NULL, 0);
    assert_int_equal(job_wait(failing, PATIENCE), JOB_FAILED);
    assert_string_equal(job_error(failing)->message, "refused");
    job_release(failing);
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        job_release(slow[i]);
    runner_destroy(runner);
    assert_int_equal(started, 0);
}

static void a_matrix_job_covers_every_element(void **state) {
    enum { ROWS = 701, COLUMNS = 1103 };
    Runner *runner = start(state, (RunnerOptions){.devices = on_gpu(state) ? "all" : "cpu"});
    uint32_t *in = g_new(uint32_t, ROWS * COLUMNS), *out = g_new0(uint32_t, ROWS * COLUMNS);
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        in[i] = i;
    MatrixRequest request = {
        .work = {.op = MATRIX_TRANSPOSE, .element = ELEMENT_WORD32, .rows = ROWS, .columns = COLUMNS},
        .input = {in},
        .output = out};
    Job *job = runner_post_matrix(runner, &request);
    assert_succeeds(job_wait(job, PATIENCE) == JOB_FINISHED, job_error(job));
    job_release(job);
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        assert_int_equal(out[i], i % ROWS * COLUMNS + i / ROWS);
    job_release(runner_post_matrix(runner, &request)); // a sanitizer sees any later use of the matrices
    g_free(in);
    g_free(out);
    runner_destroy(runner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_equals_the_solvers_single_tile),
        cmocka_unit_test(threads_tiles_and_passes_do_not_change_the_bits),
        cmocka_unit_test(a_long_job_sharpens_and_gives_way_to_an_urgent_one),
        cmocka_unit_test(what_is_drawn_while_a_model_compiles_leaves_no_trace),
        cmocka_unit_test(new_steps_reuse_the_values),
        cmocka_unit_test(a_frame_alone_equals_its_part_of_the_stack),
        cmocka_unit_test(memory_is_flat_over_many_jobs),
        cmocka_unit_test(tasks_run_side_by_side_and_are_disposed_of),
        cmocka_unit_test(a_matrix_job_covers_every_element),
    };
    return run_tests_on_each_device(tests);
}
