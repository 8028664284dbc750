// Runs a model's tile on a GPU, in batches that fit a bounded amount of memory.
#include <stdlib.h>

#include <algorithm>

#include "kernels/cuda/model_program.cuh"
#include "kernels/model/engine.h"

static const size_t BATCH_BYTES = 512 << 20;
static const uint32_t BATCH_WALKERS = 1 << 20; // enough to fill a GPU, and few enough for short launches

struct GpuModelSolver {
    Solver solver;
    Device *device;
    Setup *setup;
    const ModelProgram *program;
    Form *form; // these two on the GPU
    double *axis_values;
};

struct GpuEngine {
    Engine engine;
    GpuModelSolver *solver;
};

static bool run_stage(Engine *engine, Stage stage, Error *error) {
    const GpuModelSolver *solver = ((GpuEngine *)engine)->solver;
    const Form *form = &solver->setup->equations->form;
    const Batch *batch = &engine->batch;
    auto launch = [&](SourcePart part, const char *kernel, size_t threads_a_point) {
        return model_launch((Gpu *)solver->device, solver->program, part, kernel,
                            batch->tile.count * threads_a_point, batch, error);
    };
    SourcePart stepping = batch->in_double ? PART_DOUBLE : PART_SINGLE;
    int width = source_width(form, batch->in_double);
    switch (stage) {
    case STAGE_BEGIN: return launch(PART_COURSE, "begin", 1);
    case STAGE_PACE: return launch(PART_PACE, "pace", 1);
    case STAGE_STEP:
        return batch->leg == LEG_PERIOD
                   ? launch(stepping, "step_maps", (form->components + width - 1) / width)
                   : launch(stepping, "step_states", 1);
    case STAGE_RAISE: return launch(PART_COURSE, "raise_maps", source_team_size(form));
    case STAGE_FINISH: return launch(PART_COURSE, "finish", 1);
    case STAGE_TABULATE: return launch(PART_DOUBLE, "tabulate", MODEL_BLOCK);
    case STAGE_MULTIPLY: return launch(PART_COURSE, "multiply", MODEL_BLOCK);
    case STAGE_WALK: return launch(PART_COURSE, "walk", batch->tile.trajectories);
    default: return launch(PART_COURSE, "tally", MODEL_BLOCK);
    }
}

static bool take_report(Engine *engine, Report *report, Error *error) {
    Device *device = ((GpuEngine *)engine)->solver->device;
    return device_copy(device, report, engine->batch.report, sizeof *report, error) &&
           device_clear(device, engine->batch.report, sizeof *report, error);
}

// The size of equal parts that are at most `most`.
static uint32_t even_part(uint32_t total, size_t most) {
    size_t parts = (total + most - 1) / most;
    return uint32_t((total + parts - 1) / parts);
}

static bool solve_batches(Engine *engine, const Tile *tile, char *cells, uint32_t points,
                          uint32_t trajectories, Error *error) {
    const Plan *plan = engine->setup->plan;
    Tile *part = &engine->batch.tile;
    *part = *tile;
    for (uint32_t point = 0; point < tile->count; point += points) {
        part->first = tile->first + point;
        part->count = std::min(points, tile->count - point);
        engine->batch.cells = cells + point * plan_cell_bytes(plan);
        for (uint32_t done = 0; done < tile->trajectories; done += trajectories) {
            part->first_trajectory = tile->first_trajectory + done;
            part->trajectories = std::min(trajectories, tile->trajectories - done);
            if (!engine_solve(engine, error))
                return false;
        }
    }
    return true;
}

static bool run_tile(Solver *base, const Tile *asked, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    GpuModelSolver *solver = (GpuModelSolver *)base;
    Device *device = solver->device;
    const Setup *setup = solver->setup;
    const Form *form = &setup->equations->form;
    bool jumps = setup->plan->method == METHOD_JUMPS;
    Tile tile = *asked;
    tile.trajectories = jumps ? tile.trajectories : 1;
    *error_estimate = setup->plan->error_estimate;
    if (jumps && !device_clear(device, cells, tile.count * sizeof(Tally), error))
        return false;
    if (tile.count == 0 || tile.trajectories == 0)
        return device_wait(device, error);

    GpuEngine gpu = {{run_stage, take_report, setup, setup->batch, cancel, *error_estimate}, solver};
    Batch *batch = &gpu.engine.batch;
    batch->form = solver->form;
    for (int a = 0; a < MAX_AXES; a++)
        batch->axis_values[a] = solver->axis_values + (setup->batch.axis_values[a] - setup->axis_values);
    const size_t many = 64; // so that the padding of each array hardly counts
    uint32_t trajectories = even_part(tile.trajectories, BATCH_WALKERS);
    size_t fitting = std::min<size_t>(BATCH_BYTES, device->info.memory_bytes / 16) * many /
                     batch_place(batch, form, nullptr, many, trajectories);
    uint32_t points = even_part(tile.count, std::clamp<size_t>(fitting, 1, BATCH_WALKERS / trajectories));
    void *memory = device_allocate(device, batch_place(batch, form, nullptr, points, trajectories), error);
    if (!memory)
        return false;
    batch_place(batch, form, memory, points, trajectories);
    bool solved = device_clear(device, batch->report, sizeof(Report), error) &&
                  solve_batches(&gpu.engine, &tile, (char *)cells, points, trajectories, error);
    device_free(device, memory);
    *error_estimate = gpu.engine.error_estimate;
    return solved;
}

static void destroy(Solver *base) {
    GpuModelSolver *solver = (GpuModelSolver *)base;
    device_free(solver->device, solver->form);
    device_free(solver->device, solver->axis_values);
    setup_destroy(solver->setup);
    free(solver);
}

template <typename T> static bool upload(Device *device, T **to, const T *from, size_t count, Error *error) {
    *to = (T *)device_allocate(device, count * sizeof(T), error);
    return *to && device_copy(device, *to, from, count * sizeof(T), error);
}

Solver *model_solver_on_gpu(Device *device, Setup *setup, Error *error) {
    GpuModelSolver *solver = (GpuModelSolver *)calloc(1, sizeof *solver);
    if (!solver) {
        setup_destroy(setup);
        error_set(error, STATUS_FAILED, "out of memory");
        return nullptr;
    }
    *solver = {{run_tile, destroy},
               device,
               setup,
               model_program(gpu_enter(device), setup->equations, error),
               nullptr,
               nullptr};
    if (solver->program && upload(device, &solver->form, &setup->equations->form, 1, error) &&
        upload(device, &solver->axis_values, setup->axis_values, setup->axis_value_count, error))
        return &solver->solver;
    destroy(&solver->solver);
    return nullptr;
}
