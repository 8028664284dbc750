// Starting and stopping the runner.
#include <glib.h>

#include "sim/job/job.h"
#include "sim/job/niceness.h"

WorkerInfo worker_info(const Device *device, int rank) {
    WorkerInfo info = {.rank = rank, .device = *device_info(device)};
    g_strlcpy(info.host, g_get_host_name(), sizeof info.host);
    g_strlcpy(info.skipped_gpus, devices_skipped(), sizeof info.skipped_gpus);
    return info;
}

void runner_add_worker(Runner *runner, const WorkerInfo *info, size_t tile_bytes, double latency) {
    runner->workers = g_renew(Worker, runner->workers, runner->worker_count + 1);
    runner->throughputs = g_renew(Throughput, runner->throughputs, runner->worker_count + 1);
    Worker *worker = &runner->workers[runner->worker_count++];
    if (runner->options.tile_bytes)
        tile_bytes = CLAMP(runner->options.tile_bytes, sizeof(Tally), tile_bytes);
    *worker = (Worker){.info = *info, .tile_bytes = tile_bytes, .latency = latency};
    for (int kind = 0; kind < SPEED_KINDS; kind++)
        worker->speed[kind] = speed_guess(&info->device);
}

static int home_gpu(const Runner *runner) {
    for (int i = 0; i < runner->choice.count; i++)
        if (runner->choice.gpu[i] == runner->options.display_gpu && runner->choice.gpu[i] != HOST_MEMORY)
            return runner->choice.gpu[i];
    return runner->choice.gpu[0];
}

static bool has_gpu(const Runner *runner) {
    for (int i = 0; i < runner->worker_count; i++)
        if (runner->workers[i].info.device.gpu != HOST_MEMORY)
            return true;
    return false;
}

// The ranks of a host mostly skip the same GPUs, which are named once.
static char *list_skipped_gpus(const Runner *runner) {
    GString *all = g_string_new(NULL);
    bool with_hosts = runner->workers[runner->worker_count - 1].info.rank > 0;
    for (int i = 0; i < runner->worker_count; i++) {
        const WorkerInfo *info = &runner->workers[i].info;
        g_auto(GStrv) reasons = g_strsplit(info->skipped_gpus, "; ", -1);
        for (char **reason = reasons; *reason; reason++) {
            g_autofree char *text =
                with_hosts ? g_strdup_printf("on %s, %s", info->host, *reason) : g_strdup(*reason);
            if (!strstr(all->str, text))
                g_string_append_printf(all, "%s%s", all->len ? "; " : "", text);
        }
    }
    return g_string_free(all, all->len == 0);
}

static bool open_devices(Runner *runner, Error *error) {
    const RunnerOptions *options = &runner->options;
    bool with_ranks = options->ranks && options->ranks->are_idle();
    Placement placement = with_ranks ? options->ranks->placement() : placement_alone();
    if (!devices_choose(options->devices, options->threads, placement, &runner->choice, error))
        return false;
    for (int i = 0; i < runner->choice.count; i++)
        if (!(runner->local[i] = worker_open(runner, i, error)))
            return false;
    runner->home = home_open(home_gpu(runner), runner->choice.threads, error);
    if (!runner->home || (with_ranks && !(runner->dispatcher = options->ranks->open(runner, error))))
        return false;
    if (runner->choice.needs_gpu && !has_gpu(runner)) {
        *error = runner->choice.why_no_gpu;
        return false;
    }
    runner->warning = list_skipped_gpus(runner);
    return true;
}

static bool start_threads(Runner *runner, Error *error) {
    for (int i = 0; i < runner->choice.count; i++)
        if (!worker_start(runner->local[i], error))
            return false;
    for (; runner->helper_count < HELPER_THREADS; runner->helper_count++)
        if (!thread_start(&runner->helpers[runner->helper_count], helper_run, runner, error))
            return false;
    return !runner->dispatcher || runner->options.ranks->start(runner->dispatcher, error);
}

typedef struct {
    Runner *runner;
    Error *error;
    bool succeeded;
} Starting;

// On a thread of its own, so that the caller's never has to give way.
static void *start(void *argument) {
    Starting *call = argument;
    if (call->runner->options.polite)
        thread_give_way();
    call->succeeded = open_devices(call->runner, call->error) && start_threads(call->runner, call->error);
    return NULL;
}

Runner *runner_create(const RunnerOptions *options, Error *error) {
    Runner *runner = g_new0(Runner, 1);
    runner->options = *options;
    pthread_mutex_init(&runner->lock, NULL);
    condition_init(&runner->work_changed);
    condition_init(&runner->chore_posted);
    condition_init(&runner->job_ended);

    Starting call = {runner, error, false};
    pthread_t starter;
    if (thread_start(&starter, start, &call, error))
        pthread_join(starter, NULL);
    if (call.succeeded)
        return runner;
    runner_destroy(runner);
    return NULL;
}

void runner_destroy(Runner *runner) {
    if (!runner)
        return;
    pthread_mutex_lock(&runner->lock);
    runner->closing = true;
    runner_wake_workers(runner);
    pthread_cond_broadcast(&runner->chore_posted);
    pthread_mutex_unlock(&runner->lock);

    for (int i = 0; i < runner->helper_count; i++)
        pthread_join(runner->helpers[i], NULL);
    for (int i = 0; i < runner->choice.count; i++)
        worker_close(runner->local[i]);
    if (runner->dispatcher)
        runner->options.ranks->close(runner->dispatcher);
    home_close(runner->home);
    pthread_cond_destroy(&runner->job_ended);
    pthread_cond_destroy(&runner->chore_posted);
    pthread_cond_destroy(&runner->work_changed);
    pthread_mutex_destroy(&runner->lock);
    g_free(runner->warning);
    g_free(runner->throughputs);
    g_free(runner->workers);
    g_free(runner);
}

int runner_worker_count(const Runner *runner) {
    return runner->worker_count;
}

const WorkerInfo *runner_worker(const Runner *runner, int worker) {
    return &runner->workers[worker].info;
}

const char *runner_notice(const Runner *runner) {
    return runner->choice.fell_back && !has_gpu(runner) ? runner->choice.why_no_gpu.message : NULL;
}

const char *runner_warning(const Runner *runner) {
    return runner->warning;
}
