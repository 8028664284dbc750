// Cuts a pass of kernels/patches/ into tasks, and launches them in batches.
#define REAL_BITS 64
#include <algorithm>

#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/patch_nodes.cuh"
#include "kernels/cuda/patch_points.cuh"
#include "kernels/cuda/patch_series.cuh"

static const size_t BATCH_BYTES = 256 << 20; // less is slower, since a batch must fill the GPU
enum { TASK_ROWS = 16, FEWEST_TASK_COLUMNS = 16, MOST_BATCH_TASKS = 65535 };

static size_t batch_doubles(const Gpu *gpu) {
    return std::min<size_t>(BATCH_BYTES, gpu->device.info.memory_bytes / 64) / sizeof(double);
}

// As many as any solver queues before it waits, to see whether it is cancelled.
static double unwatched_operations(const Gpu *gpu) {
    const double a_thread = 1000, with_their_loads = 4;
    return launch_threads(&gpu->clock, {with_their_loads * a_thread, true, 0}) * a_thread;
}

// Calls launch(first task, tasks, memory), with so many doubles for each task.
template <typename Launch>
static bool launch_in_batches(Gpu *gpu, const Pass *pass, size_t task_doubles, DeviceBuffer *scratch,
                              Error *error, Launch launch) {
    const uint32_t tasks = pass_tasks(pass);
    const double task_operations = pass->job_operations * pass->job_count / tasks;
    const uint32_t unwatched =
        (uint32_t)std::clamp<double>(unwatched_operations(gpu) / task_operations, 1, tasks);
    const uint32_t fitting =
        (uint32_t)std::clamp<size_t>(batch_doubles(gpu) / task_doubles, 1, MOST_BATCH_TASKS);
    const uint32_t each = even_part(tasks, std::min(fitting, unwatched));
    double *memory =
        (double *)buffer_reserve(&gpu->device, scratch, each * task_doubles * sizeof(double), error);
    for (uint32_t first = 0; memory && first < tasks; first += each) {
        const bool waits = first > 0 && first / each % (unwatched / each) == 0;
        if (waits && (!device_wait(&gpu->device, error) || !cancel_check(pass->cancel, error)))
            return false;
        launch(first, std::min(each, tasks - first), memory);
    }
    return memory != NULL;
}

// A task has all the strips of its node, unless they would make too long a launch.
static bool integrate(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    const uint32_t rows = banded_rows(&pass->system), threads = rows * STRIP_THREADS;
    const double strip_operations = pass->job_operations / pass->extent[AXIS_X] / pass->extent[AXIS_Y];
    const uint32_t strips = (uint32_t)fmin(
        fmax(unwatched_operations(gpu) / strip_operations, gpu->device.info.cores), pass->extent[AXIS_X]);
    const auto kernel = threads <= MOST_HOLDING_THREADS ? sum_series<HELD_ENTRIES> : sum_series<1>;
    pass_cut(pass, strips, 1);
    return launch_in_batches(
        gpu, pass, series_task_doubles(&pass->system), scratch, error,
        [&](uint32_t first, uint32_t tasks, double *memory) {
            assemble_generators<<<tasks, GENERATOR_THREADS, 0, gpu->stream>>>(*pass, first, memory);
            kernel<<<dim3(tasks, strips), threads, 2 * rows * STRIP * sizeof(double), gpu->stream>>>(
                *pass, first, memory);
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
static void launch_interpolation(const Gpu *gpu, const Pass *pass, const TaskBatch &batch, uint32_t tasks,
                                 int axis, uint32_t lines) {
    void (*const kernels[MOST_NODES / PRODUCT_SIDE])(Pass, TaskBatch, int) = {
        interpolate_along<1>, interpolate_along<2>, interpolate_along<3>, interpolate_along<4>,
        interpolate_along<5>, interpolate_along<6>, interpolate_along<7>, interpolate_along<8>};
    const NodeGrid grid = interpolated_grid(pass->kind);
    const uint32_t warps = lines * uint32_t(node_doubles(&pass->system, grid) / STRIP);
    const auto kernel = kernels[(pass->system.most_nodes[grid][axis] - 1) / PRODUCT_SIDE];
    kernel<<<dim3(parts_of(warps, BLOCK_WARPS), tasks), BLOCK_THREADS, 0, gpu->stream>>>(*pass, batch, axis);
}

// Finds the maps at each task's places, and then calls use_maps(batch, places of a task, tasks).
template <typename UseMaps>
static bool interpolate_and(Gpu *gpu, Pass *pass, size_t room_at_a_place, DeviceBuffer *scratch, Error *error,
                            UseMaps use_maps) {
    TaskBatch batch = cut_to_fit(gpu, pass, room_at_a_place);
    return launch_in_batches(
        gpu, pass, batch.task_doubles, scratch, error, [&](uint32_t first, uint32_t tasks, double *memory) {
            batch.first_task = first, batch.memory = memory;
            launch_interpolation(gpu, pass, batch, tasks, AXIS_Y,
                                 pass->system.most_nodes[interpolated_grid(pass->kind)][AXIS_X]);
            launch_interpolation(gpu, pass, batch, tasks, AXIS_X, pass->task_size[AXIS_Y]);
            use_maps(batch, pass->task_size[AXIS_X] * pass->task_size[AXIS_Y], tasks);
        });
}

static bool multiply(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    void (*const kernels[MOST_COMPONENTS / STRIP])(Pass, TaskBatch) = {
        multiply_pieces<STRIP>, multiply_pieces<2 * STRIP>, multiply_pieces<3 * STRIP>,
        multiply_pieces<4 * STRIP>};
    const int width = pass->system.width;
    return interpolate_and(
        gpu, pass, 0, scratch, error, [&](const TaskBatch &batch, uint32_t nodes, uint32_t tasks) {
            kernels[width / STRIP - 1]<<<dim3(parts_of(nodes * width / PRODUCT_SIDE, BLOCK_WARPS), tasks),
                                         BLOCK_THREADS, 0, gpu->stream>>>(*pass, batch);
        });
}

static bool hand_on_propagators(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    return interpolate_and(
        gpu, pass, 0, scratch, error, [&](const TaskBatch &batch, uint32_t points, uint32_t tasks) {
            write_propagators<<<dim3(points, tasks), 2 * WARP_THREADS, 0, gpu->stream>>>(*pass, batch);
        });
}

// Blocks are kept small enough for three to share a multiprocessor, but have at least two teams.
static bool find_values(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    const size_t team_bytes = shared_spare_doubles(&pass->system) * sizeof(double);
    const bool in_shared = 2 * team_bytes <= size_t(gpu->most_shared_bytes);
    uint32_t teams = BLOCK_THREADS / STRIP_THREADS;
    while (in_shared && teams > 2 && 3 * teams * team_bytes > size_t(gpu->most_shared_bytes))
        teams /= 2;
    const auto kernel = in_shared ? solve_points<true> : solve_points<false>;
    return cuda_succeeded(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                               gpu->most_shared_bytes),
                          "sizing a launch", error) &&
           interpolate_and(gpu, pass, in_shared ? 0 : spare_doubles(&pass->system), scratch, error,
                           [&](const TaskBatch &batch, uint32_t points, uint32_t tasks) {
                               kernel<<<dim3(parts_of(points, teams), tasks), teams * STRIP_THREADS,
                                        in_shared ? teams * team_bytes : 0, gpu->stream>>>(*pass, batch);
                           });
}

static bool launch_pass(Gpu *gpu, Pass *pass, DeviceBuffer *scratch, Error *error) {
    switch (pass->kind) {
    case PASS_INTEGRATE: return integrate(gpu, pass, scratch, error);
    case PASS_MULTIPLY: return multiply(gpu, pass, scratch, error);
    case PASS_CHECK:
        pass_cut(pass, 1, 1);
        check_residuals<<<pass_tasks(pass), CHECKING_THREADS, 0, gpu->stream>>>(*pass);
        return true;
    default:
        return pass->system.mode == MODE_FLOQUET ? hand_on_propagators(gpu, pass, scratch, error)
                                                 : find_values(gpu, pass, scratch, error);
    }
}

bool pass_on_gpu(Device *device, Pass *pass, DeviceBuffer *scratch, Error *error) {
    return cancel_check(pass->cancel, error) && launch_pass(gpu_enter(device), pass, scratch, error) &&
           cuda_succeeded(cudaGetLastError(), "sharing the period's maps", error);
}
