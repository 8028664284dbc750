#include "kernels/cpu/model_engine.h"

#include <stdlib.h>

#define REAL_BITS 64
#include "kernels/cpu/model_lanes.h"
#include "kernels/model/disc.h"
#include "kernels/model/report.h"

// Interprets the instructions for one point.
typedef struct {
    const Equations *equations;
    int varying_count;
    int16_t varying[MAX_INSTRUCTIONS]; // those that follow time
    double value[MAX_INSTRUCTIONS];
    Disc disc[MAX_INSTRUCTIONS];
} Expressions;

typedef struct {
    const Equations *equations;
    const ModelLanes *lanes; // in double precision
    TermListener listener;
    void *context;
} System;

static void expressions_bind(Expressions *expressions, const Batch *batch, uint32_t point) {
    const Model *model = expressions->equations->model;
    double parameter[MAX_PARAMETERS];
    memcpy(parameter, batch->plan.parameter, sizeof parameter);
    FOR_EACH_PARAMETER(p, batch->varying) {
        parameter[p] = batch_parameter(batch, tile_point(&batch->tile, point), p);
    }
    model_evaluate(expressions->equations->plan, parameter, 0, 0, expressions->value);
    for (int i = 0; i < model->instructions; i++)
        expressions->disc[i] = (Disc){expressions->value[i], 0, fabs(expressions->value[i]), true};
}

static void expressions_values(Expressions *expressions, double time, double theta, double *outputs) {
    const Equations *equations = expressions->equations;
    const Instruction *all = model_instructions(equations->model);
    double *value = expressions->value;
    for (int v = 0; v < expressions->varying_count; v++) {
        const Instruction *step = &all[expressions->varying[v]];
        value[step - all] = step->operation == OPERATION_TIME ? time
                            : step->operation == OPERATION_THETA
                                ? theta
                                : operate(step->operation, value[step->left], value[step->right]);
    }
    for (int k = 0; k < equations->form.outputs; k++)
        outputs[k] = value[equations->output[k]];
}

static void expressions_discs(Expressions *expressions, Disc time, Disc theta, Disc *outputs) {
    const Equations *equations = expressions->equations;
    const Instruction *all = model_instructions(equations->model);
    Disc *disc = expressions->disc;
    for (int v = 0; v < expressions->varying_count; v++) {
        const Instruction *step = &all[expressions->varying[v]];
        disc[step - all] = step->operation == OPERATION_TIME ? time
                           : step->operation == OPERATION_THETA
                               ? theta
                               : disc_operate(step->operation, disc[step->left], disc[step->right]);
    }
    for (int k = 0; k < equations->form.outputs; k++)
        outputs[k] = disc[equations->output[k]];
}

static void team_multiply(Team team, const System *system, const ModelForm *form, const double *map,
                          const double *from, double *to, int count) {
    (void)team;
    system->lanes->multiply(form, map, from, to, count);
}

static bool system_is_jump(const System *system, int term) {
    return system->equations->form.effect[term].is_jump;
}

static void system_operate(const System *system, int term, const double *from, double *to) {
    const Sparse *sparse = &system->equations->operators;
    int size = system->equations->form.components;
    uint32_t e = sparse_start(sparse, term * size);
    for (int i = 0; i < size; i++) {
        double sum = 0;
        for (; e < sparse->end[term * size + i]; e++)
            sum += sparse->entry[e].weight * from[sparse->entry[e].column];
        to[i] = sum;
    }
}

static void system_hear(const System *system, uint32_t trajectory, int term, double time) {
    if (system->listener)
        system->listener(system->context, trajectory,
                         system->equations->form.effect[term].source - FIRST_RATE, time);
}

#include "kernels/model/error_control.h"
#include "kernels/model/intervals.h"
#include "kernels/model/raise.h"
#include "kernels/model/trajectories.h"

typedef struct {
    Engine engine;
    System system;
    const ModelLanes *const *lanes; // single, then double
    void *memory;
    Expressions expressions;
} ThreadEngine;

static void cut_point_intervals(ThreadEngine *thread, uint32_t point) {
    const Batch *batch = &thread->engine.batch;
    expressions_bind(&thread->expressions, batch, point);
    cutting_round(batch, point, &thread->expressions, batch->plan.method == METHOD_JUMPS);
}

static void run_at_point(ThreadEngine *thread, ModelStage stage, uint32_t point) {
    const Batch *batch = &thread->engine.batch;
    const Team alone = {0, 1};
    double vectors[POWER_VECTORS * MAX_COMPONENTS];
    switch (stage) {
    case STAGE_BEGIN:
        expressions_bind(&thread->expressions, batch, point);
        evolution_begin(batch, point, &thread->expressions);
        break;
    case STAGE_CUT: cut_point_intervals(thread, point); break;
    case STAGE_RAISE: raise_map(alone, &thread->system, batch, point, vectors, NULL); break;
    case STAGE_FINISH: evolution_finish(batch, point); break;
    case STAGE_TABULATE: thread->system.lanes->tabulate(thread->system.equations, batch, point); break;
    case STAGE_MULTIPLY: table_multiply(alone, batch, point); break;
    case STAGE_ADVANCE:
        for (size_t t = 0; t < batch->tile.trajectories; t++)
            trajectory_round(&thread->system, batch, (size_t)point * batch->tile.trajectories + t);
        break;
    default: {
        Tally tally = tally_share(alone, &thread->system, batch, point);
        tally_merge((Tally *)batch->cells + point, &tally);
    }
    }
}

static bool run_stage(Engine *engine, ModelStage stage, Error *error) {
    (void)error;
    ThreadEngine *thread = (ThreadEngine *)engine;
    if (stage == STAGE_STEP)
        thread->lanes[engine->batch.in_double]->step(thread->system.equations, &engine->batch);
    else
        for (uint32_t point = 0; point < engine->batch.tile.count; point++)
            run_at_point(thread, stage, point);
    return true;
}

static bool take_report(Engine *engine, StageReport *report, Error *error) {
    (void)error;
    *report = *engine->batch.report;
    *engine->batch.report = (StageReport){0};
    return true;
}

Engine *thread_engine_create(const ModelSetup *setup, uint32_t points, uint32_t trajectories, Error *error) {
    static const ModelLanes *const lanes[ISA_COUNT][2] = {LANES_TABLE(model_lanes)};
    enum { CACHE_LINE = 64 };
    const Equations *equations = setup->equations;
    Batch batch = setup->batch;
    size_t bytes = batch_place(&batch, batch.form, NULL, points, trajectories);
    ThreadEngine *thread = malloc(sizeof *thread);
    char *memory = calloc(1, bytes + CACHE_LINE);
    if (!thread || !memory) {
        free(thread), free(memory);
        error_set(error, STATUS_FAILED, "out of memory: %.0f MB more are needed", (double)bytes / 1e6);
        return NULL;
    }
    batch_place(&batch, batch.form, memory + (CACHE_LINE - (uintptr_t)memory % CACHE_LINE), points,
                trajectories);
    thread->engine = (Engine){run_stage, take_report, setup, batch, NULL, 0, 0};
    thread->lanes = lanes[isa_in_use()];
    thread->system = (System){equations, thread->lanes[true], NULL, NULL};
    thread->memory = memory;
    Expressions *expressions = &thread->expressions;
    expressions->equations = equations;
    expressions->varying_count = 0;
    for (int i = 0; i < equations->model->instructions; i++)
        if (model_instructions(equations->model)[i].follows)
            expressions->varying[expressions->varying_count++] = (int16_t)i;
    return &thread->engine;
}

void thread_engine_destroy(Engine *engine) {
    if (engine)
        free(((ThreadEngine *)engine)->memory);
    free(engine);
}

void thread_engine_listen(Engine *engine, TermListener listener, void *context) {
    System *system = &((ThreadEngine *)engine)->system;
    system->listener = listener;
    system->context = context;
}

double thread_engine_rounding(const Engine *engine, uint32_t point) {
    const Evolution *evolution = &engine->batch.evolutions[point];
    double steps = evolution->steps[LEG_TAIL] + evolution->counted * evolution->steps[LEG_PERIOD];
    return engine->batch.plan.observable_norm * step_rounding(&engine->batch, evolution) * steps;
}

void thread_engine_schedule(Engine *engine, uint32_t point, double start, double length, StageReport *needs) {
    Evolution *evolution = &engine->batch.evolutions[point];
    evolution_schedule(&engine->batch, evolution, start, 0, length / evolution->period);
    evolution_announce(&engine->batch, evolution);
    take_report(engine, needs, NULL);
}

StageReport thread_engine_cut_intervals(Engine *engine, uint32_t point, ModelLeg leg) {
    Expressions *expressions = &((ThreadEngine *)engine)->expressions;
    expressions_bind(expressions, &engine->batch, point);
    evolution_cut_intervals(&engine->batch, point, expressions, leg, UINT32_MAX);
    StageReport report;
    take_report(engine, &report, NULL);
    return report;
}
