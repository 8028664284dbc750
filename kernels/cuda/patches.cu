// Cuts a pass of kernels/patches/ into tasks, and launches them in batches.
#define REAL_BITS 64
#ifndef TU_
#define TU_ 2
#endif
#ifndef PB
#define PB 4
#endif
constexpr int TU = TU_;
#include <algorithm>

#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/patch_maps.cuh"
#include "kernels/cuda/patch_series.cuh"

static const size_t BATCH_BYTES = size_t(getenv("MB") ? atoi(getenv("MB")) : 256) << 20;
enum { TASK_ROWS = 16, FEWEST_TASK_COLUMNS = 2 * SHARING_SUMS, MOST_WARPS = 8, MOST_BATCH_TASKS = 65535 };

static size_t batch_doubles(const Gpu *gpu) {
    return std::min<size_t>(BATCH_BYTES, gpu->device.info.memory_bytes / 64) / sizeof(double);
}

// Calls launch(first task, tasks, memory), with so many doubles for each task. It waits for the GPU about as
// often as any solver does, to see whether the pass is cancelled.
template <typename Launch>
static bool launch_in_batches(Gpu *gpu, const Pass *pass, size_t task_doubles, DeviceBuffer *scratch,
                              Error *error, Launch launch) {
    const double quantum = 1000, cost = 4; // a thread's operations; most come with a load
    const double operations = launch_threads(&gpu->clock, {cost * quantum, true, 0}) * quantum;
    const uint32_t tasks = pass_tasks(pass);
    const uint32_t unwatched =
        (uint32_t)std::clamp<double>(operations / pass->job_operations / pass->job_count * tasks, 1, tasks);
    const uint32_t most = (uint32_t)std::clamp<size_t>(batch_doubles(gpu) / task_doubles, 1,
                                                       std::min<uint32_t>(unwatched, MOST_BATCH_TASKS)),
                   each = parts_of(tasks, parts_of(tasks, most));
    double *memory = (double *)buffer_reserve(&gpu->device, scratch, each * task_doubles * sizeof(double), error);
    for (uint32_t first = 0, queued = 0; memory && first < tasks; first += each, queued += each) {
        if (queued + each > unwatched &&
            (queued = 0, !device_wait(&gpu->device, error) || !cancel_check(pass->cancel, error)))
            return false;
        launch(first, std::min(each, tasks - first), memory);
    }
    return memory != NULL;
}

static bool integrate(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    const unsigned rows = banded_rows(&pass->system), strips = pass->extent[AXIS_X];
    pass_cut(pass, strips, 1);
    return launch_in_batches(
        gpu, pass, series_task_doubles(&pass->system), scratch, error,
        [&](uint32_t first, uint32_t tasks, double *memory) {
            assemble_generators<<<tasks, GENERATOR_THREADS, 0, gpu->stream>>>(*pass, first, memory);
            sum_series<<<dim3(tasks, strips), rows * STRIP_THREADS, 2 * rows * STRIP * sizeof(double),
                         gpu->stream>>>(*pass, first, memory);
        });
}

// Each row that is cut is interpolated again, and fewer rows read the grid more often.
static TaskBatch cut_to_fit(const Gpu *gpu, Pass *pass, size_t room_at_a_place) {
    const NodeGrid grid = interpolated_grid(pass->kind);
    TaskBatch batch = {0, NULL, grid_row_doubles(&pass->system, grid),
                       node_doubles(&pass->system, grid) + room_at_a_place, 0};
    uint32_t columns = pass->extent[AXIS_X], rows = std::min<uint32_t>(pass->extent[AXIS_Y], TASK_ROWS);
    while ((batch.task_doubles = rows * (batch.row_doubles + columns * batch.place_doubles)) >
               batch_doubles(gpu) &&
           (columns > FEWEST_TASK_COLUMNS || rows > 1)) {
        uint32_t &halved = columns > FEWEST_TASK_COLUMNS ? columns : rows;
        halved = parts_of(halved, 2);
    }
    pass_cut(pass, columns, rows);
    return batch;
}

// `lines` are the rows or columns that are interpolated.
template <PassKind kind, int axis>
static void launch_interpolation(const Gpu *gpu, const Pass *pass, const TaskBatch &batch, uint32_t tasks,
                                 uint32_t lines) {
    const uint32_t teams = lines * uint32_t(node_doubles(&pass->system, interpolated_grid(kind)) / STRIP);
    const uint32_t groups = parts_of(pass->task_size[axis], SHARING_SUMS), blocks = parts_of(groups, MOST_WARPS),
                   down = parts_of(groups, blocks), across = MOST_WARPS / down * WARP_TEAMS;
    interpolate_along<kind, axis><<<dim3(parts_of(teams, across), blocks, tasks),
                                    dim3(across * STRIP_THREADS, down), 0, gpu->stream>>>(*pass, batch);
}

// Finds the maps at each task's places, and then calls use_maps(batch, places of a task, tasks).
template <PassKind kind, typename UseMaps>
static bool interpolate_and(Gpu *gpu, Pass *pass, size_t room_at_a_place, DeviceBuffer *scratch, Error *error,
                            UseMaps use_maps) {
    TaskBatch batch = cut_to_fit(gpu, pass, room_at_a_place);
    return launch_in_batches(
        gpu, pass, batch.task_doubles, scratch, error, [&](uint32_t first, uint32_t tasks, double *memory) {
            batch.first_task = first, batch.memory = memory;
            launch_interpolation<kind, AXIS_Y>(gpu, pass, batch, tasks,
                                               pass->system.most_nodes[interpolated_grid(kind)][AXIS_X]);
            launch_interpolation<kind, AXIS_X>(gpu, pass, batch, tasks, pass->task_size[AXIS_Y]);
            use_maps(batch, pass->task_size[AXIS_X] * pass->task_size[AXIS_Y], tasks);
        });
}

static bool multiply(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    return interpolate_and<PASS_MULTIPLY>(
        gpu, pass, 2 * map_doubles(&pass->system), scratch, error,
        [&](const TaskBatch &batch, uint32_t nodes, uint32_t tasks) {
            multiply_pieces<<<dim3(parts_of(nodes * pass->system.width / STRIP, WARP_TEAMS), 1, tasks),
                              WARP_TEAMS * STRIP_THREADS, 0, gpu->stream>>>(*pass, batch);
        });
}

static bool hand_on_propagators(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    return interpolate_and<PASS_POINTS>(
        gpu, pass, 0, scratch, error, [&](const TaskBatch &batch, uint32_t points, uint32_t tasks) {
            write_propagators<<<dim3(points, 1, tasks), 64, 0, gpu->stream>>>(*pass, batch);
        });
}

static bool find_values(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    const size_t team_bytes = shared_spare_doubles(&pass->system) * sizeof(double);
    const bool in_shared = 2 * team_bytes <= size_t(gpu->most_shared_bytes);
    uint32_t teams = BLOCK_TEAMS;
    while (in_shared && teams > 2 && 3 * teams * team_bytes > size_t(gpu->most_shared_bytes))
        teams /= 2;
    const auto kernel = in_shared ? solve_points<true> : solve_points<false>;
    return cuda_succeeded(
               cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->most_shared_bytes),
               "sizing a launch", error) &&
           interpolate_and<PASS_POINTS>(
               gpu, pass, in_shared ? 0 : spare_doubles(&pass->system), scratch, error,
               [&](const TaskBatch &batch, uint32_t points, uint32_t tasks) {
                   kernel<<<dim3(parts_of(points, teams), 1, tasks), teams * STRIP_THREADS,
                            in_shared ? teams * team_bytes : 0, gpu->stream>>>(*pass, batch);
               });
}

static bool launch_pass(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    switch (pass->kind) {
    case PASS_INTEGRATE: return integrate(gpu, pass, scratch, error);
    case PASS_MULTIPLY: return multiply(gpu, pass, scratch, error);
    case PASS_CHECK:
        pass_cut(pass, 1, 1);
        check_residuals<<<pass_tasks(pass), CHECKING_TEAMS * STRIP_THREADS, 0, gpu->stream>>>(*pass);
        return true;
    default:
        return (pass->system.mode == MODE_FLOQUET ? hand_on_propagators : find_values)(gpu, pass, scratch, error);
    }
}

bool pass_on_gpu(Device *device, Pass *pass, DeviceBuffer *scratch, Error *error) {
    return launch_pass(gpu_enter(device), pass, scratch, error) &&
           cuda_succeeded(cudaGetLastError(), "sharing the period's maps", error);
}
