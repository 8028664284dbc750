// The scheduler and the ledger on a simulated clock. It prints the projections of docs/performance.md.
#include "tests/support/check.h"

#include <glib.h>
#include <math.h>

#include "sim/evaluator/devices.h"
#include "sim/job/passes.h"
#include "sim/job/schedule.h"

enum { MOST_WORKERS = 64, TILES_IN_HAND = 2 };
static const DeviceInfo processors = {.gpu = HOST_MEMORY, .cores = 1};
static const Cost jump_cost = {.per_point = 1e5, .per_trajectory = 1e3};

typedef struct {
    int workers;
    double rate[MOST_WORKERS]; // the truth, which the scheduler has to measure
    double latency;            // of each message
    double service;            // rank 0's time for each tile
    double noise;              // a tile's time varies by up to this share
    Tile work;
    Cost cost;
    TileLimits limits;
} Setting;

typedef struct {
    Tile tile;
    double seconds, noticed_at;
} Held;

typedef struct {
    Speed speed;
    Held held[TILES_IN_HAND];
    int holds;
    double expected_until, busy_until, work_done;
} Simulated;

typedef struct {
    const Setting *setting;
    Simulated worker[MOST_WORKERS];
    Ledger ledger;
    GRand *random;
    double now;
} Simulation;

static bool deal(Simulation *simulation, int index) {
    const Setting *setting = simulation->setting;
    Simulated *worker = &simulation->worker[index];
    if (worker->holds == TILES_IN_HAND || simulation->ledger.waiting.count == 0)
        return false;
    Throughput throughputs[MOST_WORKERS];
    for (int i = 0; i < setting->workers; i++) {
        const Simulated *each = &simulation->worker[i];
        throughputs[i] =
            (Throughput){each->speed.rate, each->holds ? fabs(each->expected_until - simulation->now) : 0,
                         ledger_smallest_work(&simulation->ledger, setting->limits), each->work_done > 0};
    }
    double work =
        schedule_next(throughputs, setting->workers, index, ledger_waiting_work(&simulation->ledger));
    if (work == 0)
        return false;
    Tile tile = ledger_lend(&simulation->ledger, work, setting->limits);
    work = tile_work(&tile, setting->cost);
    double seconds =
        work / setting->rate[index] * (1 + setting->noise * g_rand_double_range(simulation->random, -1, 1));
    worker->expected_until =
        fmax(worker->holds ? worker->expected_until : 0, simulation->now) + work / worker->speed.rate;
    worker->busy_until = fmax(worker->busy_until, simulation->now + setting->latency) + seconds;
    worker->held[worker->holds++] = (Held){tile, seconds, worker->busy_until + setting->latency};
    return true;
}

static void take_next_notice(Simulation *simulation) {
    Simulated *first = NULL;
    for (Simulated *each = simulation->worker; each < simulation->worker + MOST_WORKERS; each++)
        if (each->holds && (!first || each->held[0].noticed_at < first->held[0].noticed_at))
            first = each;
    if (!first) {
        fail_msg("work is left, and nobody takes it");
        return;
    }
    Held held = first->held[0];
    first->held[0] = first->held[1];
    first->holds--;
    simulation->now = fmax(simulation->now, held.noticed_at) + simulation->setting->service;
    double work = tile_work(&held.tile, simulation->setting->cost);
    speed_measure(&first->speed, &processors, work, held.seconds, true);
    first->work_done += work;
    ledger_settle(&simulation->ledger, &held.tile);
}

// Returns the time taken over the ideal one. Each worker's speed starts as a guess that is up to 3 times off.
static double simulate(const Setting *setting) {
    Simulation simulation = {
        .setting = setting, .ledger.cost = setting->cost, .random = g_rand_new_with_seed(1)};
    double total_rate = 0;
    for (int i = 0; i < setting->workers; i++) {
        simulation.worker[i].speed.rate =
            setting->rate[i] * pow(3, g_rand_double_range(simulation.random, -1, 1));
        total_rate += setting->rate[i];
    }
    tiles_append(&simulation.ledger.waiting, setting->work);
    while (!ledger_is_settled(&simulation.ledger)) {
        for (bool dealt = true; dealt;) {
            dealt = false;
            for (int i = 0; i < setting->workers; i++)
                dealt |= deal(&simulation, i);
        }
        take_next_notice(&simulation);
    }
    ledger_free(&simulation.ledger);
    g_rand_free(simulation.random);
    return simulation.now / (tile_work(&setting->work, setting->cost) / total_rate);
}

static Tile dense(uint32_t columns, uint32_t rows, uint32_t trajectories) {
    return (Tile){0, 0, 1, 1, columns, 0, columns * rows, 0, trajectories};
}

static void workers_a_thousandfold_apart_finish_near_the_ideal_time(void **state) {
    (void)state;
    const double mixes[][5] = {
        {1e12, 1e9}, {1e9, 1e12}, {1e9, 1e10, 1e11, 1e12}, {1e12, 1e9, 1e9, 1e12, 1e9}};
    const Tile jobs[] = {dense(1000, 1000, 2000), dense(100, 100, 200000), dense(3, 1, 1000000000)};
    for (size_t mix = 0; mix < COUNT_OF(mixes); mix++) {
        for (size_t job = 0; job < COUNT_OF(jobs); job++) {
            Setting setting = {
                .latency = 5e-4, .noise = 0.2, .work = jobs[job], .cost = jump_cost, .limits = {16, 1 << 16}};
            for (; setting.workers < 5 && mixes[mix][setting.workers] > 0; setting.workers++)
                setting.rate[setting.workers] = mixes[mix][setting.workers];
            assert_near(simulate(&setting), 1, 0.03);
        }
    }
}

static void a_slow_device_gets_nothing_that_it_would_finish_last(void **state) {
    (void)state;
    // Its smallest tile takes a second, and the other worker needs a tenth of one for all the work.
    const Throughput throughputs[] = {{.rate = 1e9, .smallest = 1e9}, {.rate = 1e12, .smallest = 1e9}};
    assert_near(schedule_next(throughputs, 2, 0, 1e11), 0, 0);
    assert_true(schedule_next(throughputs, 2, 1, 1e11) > 0);
    assert_near(schedule_next(throughputs, 2, 0, 1e13), 1e9, 0);
}

static void a_short_job_is_one_tile_for_the_quickest_worker(void **state) {
    (void)state;
    const Throughput throughputs[] = {{.rate = 1e12, .free_in = 0.002}, {.rate = 1e12}, {.rate = 1e10}};
    for (int worker = 0; worker < 3; worker++)
        assert_near(schedule_next(throughputs, 3, worker, 1e9), worker == 1 ? 1e9 : 0, 0);
}

static void tiles_stay_short(void **state) {
    (void)state;
    const Throughput throughput = {.rate = 1e12, .warm = true};
    assert_near(schedule_next(&throughput, 1, 0, 1e18) / throughput.rate, 0.025, 0.025);
}

static void overhead_does_not_lower_a_speed(void **state) {
    (void)state;
    Speed speed = {.rate = 1e12};
    speed_measure(&speed, &processors, 1e3, 3e-5, false);
    assert_near(speed.rate, 1e12, 0);
    speed_measure(&speed, &processors, 1e8, 1e-2, true);
    assert_near(speed.rate, 1e10, 1);
}

static void many_gpus_stay_busy(void **state) {
    (void)state;
    const int counts[] = {8, 64};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        // One minute's work for one GPU, with rank 0 serving 10,000 tiles a second.
        Setting setting = {.workers = counts[i],
                           .latency = 1e-3,
                           .service = 1e-4,
                           .noise = 0.1,
                           .work = dense(2048, 2048, 143000),
                           .cost = jump_cost,
                           .limits = {1056, 1 << 16}};
        for (int worker = 0; worker < setting.workers; worker++)
            setting.rate[worker] = 1e13;
        double efficiency = 1 / simulate(&setting);
        print_message("projected efficiency of %d GPUs: %.1f%%\n", setting.workers, 100 * efficiency);
        assert_near(efficiency, 1, 0.1);
    }
}

static void ranks_take_gpus_in_turn(void **state) {
    (void)state;
    const GpuList list = {3, {4, 6, 7}};
    const struct {
        int place, neighbours, count, gpu[3];
    } cases[] = {{0, 1, 3, {4, 6, 7}}, {0, 2, 2, {4, 7}}, {1, 2, 1, {6}}, {2, 3, 1, {7}}, {4, 8, 1, {6}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int gpus[3] = {0};
        Placement placement = {.place = cases[i].place, .neighbours = cases[i].neighbours};
        assert_int_equal(gpus_of_rank(&list, placement, gpus), cases[i].count);
        assert_memory_equal(gpus, cases[i].gpu, sizeof gpus);
    }
}

// Cuts all the passes into tiles of random sizes, and counts how often each trajectory of each point comes.
static void assert_covers_once(Tile whole, double first_work, uint32_t sharing_points) {
    Ledger ledger = {
        .cost = {
            .per_point = 20, .per_trajectory = 1, .sharing_points = sharing_points, .point_by_point = 100}};
    Tile first_pass = passes_refine(whole, ledger.cost, first_work, &ledger.waiting);
    assert_int_equal(first_pass.x0, 0);
    assert_int_equal(first_pass.row_step, ledger.waiting.tile[0].row_step);
    for (size_t i = 0; sharing_points > 0 && i < ledger.waiting.count; i++)
        assert_int_equal(ledger.waiting.tile[i].columns, whole.columns);
    uint8_t *times = g_new0(uint8_t, (size_t)tile_samples(&whole));
    GRand *random = g_rand_new_with_seed(whole.count);
    while (ledger.waiting.count > 0) {
        Tile tile = ledger_lend(&ledger, exp(g_rand_double_range(random, 0, 12)), (TileLimits){3, 40});
        assert_in_range(tile.count, 1, 40);
        for (uint32_t i = 0; i < tile.count; i++) {
            MapPoint point = tile_point(&tile, i);
            size_t index = (size_t)(point.row - whole.row0) * whole.columns + point.x;
            assert_true(point.x < whole.columns && index < whole.count);
            for (uint32_t k = 0; k < tile.trajectories; k++)
                times[index * whole.trajectories + tile.first_trajectory + k]++;
        }
        ledger_settle(&ledger, &tile);
    }
    assert_true(ledger_is_settled(&ledger));
    for (size_t i = 0; i < (size_t)tile_samples(&whole); i++)
        assert_int_equal(times[i], 1);
    g_rand_free(random);
    g_free(times);
    ledger_free(&ledger);
}

static void passes_and_tiles_cover_the_work_once(void **state) {
    (void)state;
    const Tile wholes[] = {dense(1, 1, 1),   dense(1, 1, 100001), dense(257, 1, 1), dense(1, 130, 70),
                           dense(37, 23, 1), dense(17, 19, 3000), dense(64, 64, 33)};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        Tile later_frame = wholes[i];
        later_frame.row0 = 69;
        assert_covers_once(wholes[i], 1, 0);
        assert_covers_once(later_frame, 5000, 0);
        if (later_frame.trajectories == 1)
            assert_covers_once(later_frame, 5000, 32);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_a_thousandfold_apart_finish_near_the_ideal_time),
        cmocka_unit_test(a_slow_device_gets_nothing_that_it_would_finish_last),
        cmocka_unit_test(a_short_job_is_one_tile_for_the_quickest_worker),
        cmocka_unit_test(tiles_stay_short),
        cmocka_unit_test(overhead_does_not_lower_a_speed),
        cmocka_unit_test(many_gpus_stay_busy),
        cmocka_unit_test(ranks_take_gpus_in_turn),
        cmocka_unit_test(passes_and_tiles_cover_the_work_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
