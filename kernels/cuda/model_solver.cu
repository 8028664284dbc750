// Runs a model's tile on a GPU, in batches that fit a bounded amount of memory and of time.
#include <stdlib.h>

#include <algorithm>

#include "kernels/clock.h"
#include "kernels/cuda/model_program.cuh"
#include "kernels/model/engine.h"

static const size_t BATCH_BYTES = 512 << 20;
static const uint32_t BATCH_TRAJECTORIES = 1 << 20; // enough to fill a GPU

struct GpuModelSolver {
    Solver solver;
    Device *device;
    ModelSetup *setup;
    const ModelProgram *program;
    // On the GPU.
    ModelForm *form; // which source_weights follow
    char *tables;    // of the parameters
    LaunchClock clock;
};

struct GpuEngine {
    Engine engine;
    GpuModelSolver *solver;
    double round_began, longest_round; // a round is the launches between two reports
};

// A round has a limit to its steps or jumps, so a thread's work in it does not grow with the point's. Any
// point may turn out to need double precision.
struct RoundWork {
    ThreadWork stepping, jumping;
    int threads_a_point; // that step
};

static RoundWork round_work(const ModelSetup *setup) {
    const double flows_a_step = 20, turns_a_step = 500, hops_a_round = 4000;
    const Equations *equations = setup->equations;
    const ModelForm *form = &equations->form;
    int width = source_width(form, true);
    double a_step = width * flows_a_step * (equations->flow.end[form->rows - 1] + form->rows) + turns_a_step;
    if (setup->plan->method != METHOD_JUMPS) {
        int threads = form->periodic ? (form->components + width - 1) / width : 1;
        return {{STEPS_A_ROUND * a_step, true, 0}, {}, threads};
    }
    double steps = ceil((double)setup->batch.capacity * form->levels / (width * MODEL_BLOCK));
    return {{steps * a_step, true, 0},
            {hops_a_round * form->components * form->components, true, 0},
            MODEL_BLOCK};
}

static bool run_stage(Engine *engine, ModelStage stage, Error *error) {
    const GpuModelSolver *solver = ((GpuEngine *)engine)->solver;
    const ModelForm *form = &solver->setup->equations->form;
    const Batch *batch = &engine->batch;
    auto launch = [&](SourcePart part, const char *kernel, size_t threads_a_point) {
        return model_launch(gpu_enter(solver->device), solver->program, part, kernel,
                            batch->tile.count * threads_a_point, batch, error);
    };
    SourcePart stepping = batch->in_double ? PART_DOUBLE : PART_SINGLE;
    int width = source_width(form, batch->in_double);
    switch (stage) {
    case STAGE_BEGIN: return launch(PART_MAIN, "begin", 1);
    case STAGE_CUT: return launch(PART_CUT, "cut_intervals", 1);
    case STAGE_STEP:
        return batch->leg == LEG_PERIOD
                   ? launch(stepping, "step_maps", (form->components + width - 1) / width)
                   : launch(stepping, "step_states", 1);
    case STAGE_RAISE: return launch(PART_MAIN, "raise_maps", source_team_size(form));
    case STAGE_FINISH: return launch(PART_MAIN, "finish", 1);
    case STAGE_TABULATE: return launch(PART_DOUBLE, "tabulate", MODEL_BLOCK);
    case STAGE_MULTIPLY: return launch(PART_MAIN, "multiply", MODEL_BLOCK);
    case STAGE_ADVANCE: return launch(PART_MAIN, "advance_trajectories", batch->tile.trajectories);
    default: return launch(PART_MAIN, "tally", MODEL_BLOCK);
    }
}

static bool take_report(Engine *engine, StageReport *report, Error *error) {
    GpuEngine *gpu = (GpuEngine *)engine;
    Device *device = gpu->solver->device;
    if (!device_copy(device, report, engine->batch.report, sizeof *report, error))
        return false;
    double now = clock_seconds();
    gpu->longest_round = std::max(gpu->longest_round, now - gpu->round_began);
    gpu->round_began = now;
    return device_clear(device, engine->batch.report, sizeof *report, error);
}

// The size of equal parts that are at most `most`.
static uint32_t even_part(uint32_t total, size_t most) {
    size_t parts = (total + most - 1) / most;
    return uint32_t((total + parts - 1) / parts);
}

static bool solve_batch(GpuEngine *gpu, const RoundWork &work, Error *error) {
    LaunchClock *clock = &gpu->solver->clock;
    const Tile &part = gpu->engine.batch.tile;
    gpu->round_began = clock_seconds();
    gpu->longest_round = 0;
    if (!engine_solve(&gpu->engine, error))
        return false;
    double stepping =
               launch_foreseen_seconds(clock, work.stepping, (double)part.count * work.threads_a_point),
           jumping = launch_foreseen_seconds(clock, work.jumping, (double)part.count * part.trajectories);
    launch_measured(clock, std::max(stepping, jumping), gpu->longest_round);
    return true;
}

// The batch has room for `points`, each with `trajectories`.
static bool solve_batches(GpuEngine *gpu, const Tile *tile, char *cells, uint32_t points,
                          uint32_t trajectories, Error *error) {
    const Plan *plan = gpu->engine.setup->plan;
    const LaunchClock *clock = &gpu->solver->clock;
    const RoundWork work = round_work(gpu->engine.setup);
    auto most_trajectories = [&] {
        return std::min<double>(launch_threads(clock, work.jumping), BATCH_TRAJECTORIES);
    };
    Tile *part = &gpu->engine.batch.tile;
    *part = *tile;
    for (uint32_t point = 0; point < tile->count; point += part->count) {
        double in_time = std::min(launch_threads(clock, work.stepping) / work.threads_a_point,
                                  most_trajectories() / trajectories);
        part->first = tile->first + point;
        part->count = even_part(tile->count - point, (size_t)std::clamp<double>(in_time, 1, points));
        gpu->engine.batch.cells = cells + point * plan_cell_bytes(plan);
        for (uint32_t done = 0; done < tile->trajectories; done += part->trajectories) {
            part->first_trajectory = tile->first_trajectory + done;
            part->trajectories =
                even_part(tile->trajectories - done,
                          (size_t)std::clamp<double>(most_trajectories() / part->count, 1, trajectories));
            if (!solve_batch(gpu, work, error))
                return false;
        }
    }
    return true;
}

static bool run_tile(Solver *base, const Tile *asked, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    GpuModelSolver *solver = (GpuModelSolver *)base;
    Device *device = solver->device;
    const ModelSetup *setup = solver->setup;
    const ModelForm *form = &setup->equations->form;
    bool jumps = setup->plan->method == METHOD_JUMPS;
    Tile tile = *asked;
    tile.trajectories = jumps ? tile.trajectories : 1;
    *error_estimate = 0;
    if (jumps && !device_clear(device, cells, tile.count * sizeof(Tally), error))
        return false;
    if (tile.count == 0 || tile.trajectories == 0)
        return device_wait(device, error);

    GpuEngine gpu = {{run_stage, take_report, setup, setup->batch, cancel, 0, 0}, solver, 0, 0};
    Batch *batch = &gpu.engine.batch;
    batch->form = solver->form;
    batch->tables = (const ParameterTable *)solver->tables;
    const size_t many = 64; // so that the padding of each array hardly counts
    uint32_t trajectories = even_part(tile.trajectories, BATCH_TRAJECTORIES);
    size_t fitting = std::min<size_t>(BATCH_BYTES, device->info.memory_bytes / 16) * many /
                     batch_place(batch, form, nullptr, many, trajectories);
    uint32_t points =
        even_part(tile.count, std::clamp<size_t>(fitting, 1, BATCH_TRAJECTORIES / trajectories));
    void *memory = device_allocate(device, batch_place(batch, form, nullptr, points, trajectories), error);
    if (!memory)
        return false;
    batch_place(batch, form, memory, points, trajectories);
    bool solved = device_clear(device, batch->report, sizeof(StageReport), error) &&
                  solve_batches(&gpu, &tile, (char *)cells, points, trajectories, error);
    device_free(device, memory);
    *error_estimate = gpu.engine.error_estimate;
    base->cautions |= gpu.engine.cautions;
    return solved;
}

static void destroy(Solver *base) {
    GpuModelSolver *solver = (GpuModelSolver *)base;
    device_free(solver->device, solver->form);
    device_free(solver->device, solver->tables);
    setup_destroy(solver->setup);
    free(solver);
}

static bool upload(GpuModelSolver *solver, Error *error) {
    Device *device = solver->device;
    const ModelSetup *setup = solver->setup;
    size_t bytes;
    void *weights = source_weights(setup->equations, &bytes);
    bool done = (weights || error_out_of_memory(error)) &&
                (solver->form = (ModelForm *)device_allocate(device, sizeof(ModelForm) + bytes, error)) &&
                device_copy(device, solver->form, &setup->equations->form, sizeof(ModelForm), error) &&
                device_copy(device, solver->form + 1, weights, bytes, error) &&
                (solver->tables = (char *)device_allocate(device, setup->table_bytes, error)) &&
                device_copy(device, solver->tables, setup->tables, setup->table_bytes, error);
    free(weights);
    return done;
}

Solver *model_solver_on_gpu(Device *device, ModelSetup *setup, Error *error) {
    GpuModelSolver *solver = (GpuModelSolver *)calloc(1, sizeof *solver);
    if (!solver) {
        setup_destroy(setup);
        error_set(error, STATUS_FAILED, "out of memory");
        return nullptr;
    }
    *solver = {{run_tile, destroy, 0},
               device,
               setup,
               model_program(gpu_enter(device), setup->equations, error),
               nullptr,
               nullptr,
               ((Gpu *)device)->clock};
    if (solver->program && upload(solver, error))
        return &solver->solver;
    destroy(&solver->solver);
    return nullptr;
}
