#include <stdio.h>

#include "app/commands/commands.h"
#include "app/running.h"

static void print_worker(const WorkerInfo *worker, bool with_rank) {
    const DeviceInfo *device = &worker->device;
    if (with_rank)
        printf("rank %d on %s: ", worker->rank, worker->host);
    if (device->gpu == HOST_MEMORY)
        printf("cpu    %s, %d thread%s", device->name, device->cores, device->cores == 1 ? "" : "s");
    else
        printf("gpu:%-2d %s, %d multiprocessors", device->gpu, device->name, device->cores);
    printf(", %.1f GiB", (double)device->memory_bytes / (1 << 30));
    if (worker->route)
        printf(", by %s", worker->route);
    putchar('\n');
}

static bool list_devices(const Arguments *arguments, Error *error) {
    RunnerOptions options;
    if (!runner_options_read(arguments, &options, error))
        return false;
    options.devices = options.devices ? options.devices : "all";
    Runner *runner = runner_create(&options, error);
    if (!runner)
        return false;
    int count = runner_worker_count(runner);
    for (int i = 0; i < count; i++)
        print_worker(runner_worker(runner, i), runner_worker(runner, count - 1)->rank > 0);
    if (runner_warning(runner))
        puts(runner_warning(runner));
    if (runner_notice(runner))
        puts(runner_notice(runner));
    runner_destroy(runner);
    return true;
}

const Command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List the processors and GPUs that can compute",
    .details =
        "It shows the workers of --device all, or of the choice given. Under mpirun it shows every rank's.",
    .options = (const Option *const[]){&device_option, &threads_option, NULL},
    .run = list_devices,
};
