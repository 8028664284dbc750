// The benchmark's section on ranks: transfers between their segments, and how fast rank 0 serves tiles.
#include <glib.h>
#include <math.h>

#include "app/bench/bench.h"
#include "app/running.h"
#include "sim/cluster/cluster.h"

enum { SMALL_TILE_POINTS = 32 };

static void report_pair(Report *report, const TransferTime *row) {
    g_autofree char *pair =
        row->from == RING ? g_strdup("ring") : g_strdup_printf("%d to %d", row->from, row->to);
    report_text(report, row->route);
    report_text(report, pair);
    report_number(report, (double)row->bytes / 1024);
    report_number(report, 1e6 * row->put_seconds);
    report_number(report, (double)row->bytes / row->put_seconds / 1e9);
    report_number(report, 1e6 * row->get_seconds);
    report_number(report, (double)row->bytes / row->get_seconds / 1e9);
}

static bool time_segments(const Bench *bench, const RunnerOptions *options, Error *error) {
    g_autofree TransferTime *rows = NULL;
    size_t count;
    if (!cluster_time_transfers(options->devices, bench->quick, &rows, &count, error))
        return false;
    report_table(
        bench->report, "Transfers between ranks",
        (const char *const[]){"route", "ranks", "KiB", "put us", "put GB/s", "get us", "get GB/s", NULL});
    for (size_t i = 0; i < count; i++)
        report_pair(bench->report, &rows[i]);
    return true;
}

static void report_serving(Report *report, const Runner *runner, const Job *job) {
    int workers = 0;
    double points_a_second = 0;
    for (int i = 0; i < runner_worker_count(runner); i++) {
        if (runner_worker(runner, i)->rank > 0) {
            workers++;
            points_a_second += job_worker_share(job, i).rate;
        }
    }
    report_table(report, "Tiles that rank 0 serves",
                 (const char *const[]){"remote workers", "tiles/s", NULL});
    report_number(report, workers);
    report_number(report, points_a_second / SMALL_TILE_POINTS);
}

// With tiles this small, ordering and merging them is nearly all of the work.
static bool time_serving(const Bench *bench, RunnerOptions options, Error *error) {
    g_autofree char *text = g_strdup_printf(
        "{\"sweep\": {\"x\": {\"parameter\": \"epsilon\", \"from\": -1, \"to\": 1, \"points\": 4096},"
        " \"y\": {\"parameter\": \"amplitude\", \"from\": 0, \"to\": 1, \"points\": %d}}}",
        bench->quick ? 16 : 4096);
    const Scene *scene = scene_parse(text, strlen(text), "the benchmark's scene", (Edits){0}, error);
    options.threads = 1;
    options.tile_bytes = SMALL_TILE_POINTS * sizeof(double);
    Runner *runner = scene ? runner_at_terminal(&options, error) : NULL;
    bool done = runner != NULL;
    if (runner) {
        Job *job = runner_post_map(runner, &(MapRequest){.scene = scene});
        done = job_wait(job, 2) != JOB_FAILED;
        if (done)
            report_serving(bench->report, runner, job);
        else
            *error = *job_error(job);
        job_release(job);
    }
    runner_destroy(runner);
    scene_release(scene);
    return done;
}

static bool run(const Bench *bench, Error *error) {
    RunnerOptions options;
    return !cluster_ranks.are_idle() ||
           (runner_options_read(bench->arguments, &options, error) && time_segments(bench, &options, error) &&
            time_serving(bench, options, error));
}

const BenchSection transfer_section = {"transfers", run};
