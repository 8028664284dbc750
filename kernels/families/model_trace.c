// Follows one point from sample to sample, with the stages that solve a map.
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/model_engine.h"
#include "kernels/families/model_survey.h"
#include "kernels/model/jump_log.h"

enum {
    TRAJECTORIES_AT_ONCE = 4096,
    STEPPED_AS_FOR = 10000, // trajectories at least, since a single one is looked at closely
};

typedef struct {
    const TraceRequest *request;
    Trace *trace;
    ModelSetup *setup;
    Engine *engine;
    JumpLog jumps;
    double rounding; // a bound on its error over the samples so far
} Tracer;

// pₙ = ρₙₙ, and the value is tr(Oρ), a sum over the state's real components.
static void record_density(const Tracer *tracer, uint32_t sample) {
    const Equations *equations = tracer->setup->equations;
    const ModelForm *form = &equations->form;
    const double *state = batch_numbers(&tracer->engine->batch, 0) + state_offset(form);
    double value = 0;
    for (int i = 0; i < form->components; i++)
        value += form->observable[i] * state[i];
    for (int i = 0; i < form->populations; i++)
        tracer->trace->column[1 + equations->population_level[i]][sample] = fmin(fmax(state[i], 0), 1);
    tracer->trace->column[1 + form->levels][sample] = value;
}

// Adds each trajectory's |ψₙ|²/⟨ψ|ψ⟩ and ⟨ψ|O|ψ⟩/⟨ψ|ψ⟩.
static void record_trajectories(const Tracer *tracer, uint32_t sample) {
    const Batch *batch = &tracer->engine->batch;
    const Model *model = tracer->setup->equations->model;
    const Amplitude *observable = model_matrix(model, model->observable.first);
    for (uint32_t t = 0; t < batch->tile.trajectories; t++) {
        const Amplitude *state = (const Amplitude *)batch->amplitudes + (size_t)t * (size_t)model->levels;
        double population[MAX_SPARSE_LEVELS], norm = 0, value = 0;
        for (int i = 0; i < model->levels; i++) {
            norm += population[i] = state[i].re * state[i].re + state[i].im * state[i].im;
            for (int j = 0; j < model->levels; j++) {
                Amplitude entry = observable[i * model->levels + j], a = state[i], b = state[j];
                value += entry.re * (a.re * b.re + a.im * b.im) + entry.im * (a.im * b.re - a.re * b.im);
            }
        }
        for (int i = 0; i <= model->levels; i++)
            tracer->trace->column[1 + i][sample] += (i < model->levels ? population[i] : value) / norm;
    }
}

// Sample k of n lies at t = duration·k/(n − 1), and each leg starts from the state that the last one left.
static bool follow_samples(Tracer *tracer, Error *error) {
    Engine *engine = tracer->engine;
    Trace *trace = tracer->trace;
    double *times = trace->column[0];
    StageReport needs;
    if (!engine_begin(engine, &needs, error))
        return false;
    const Plan *plan = &engine->batch.plan;
    double duration = plan->uses_time ? plan->parameter[PARAMETER_TIME] : engine->batch.evolutions->window;
    engine->batch.evolutions->memory = duration; // no single leg shows when the start is forgotten
    tracer->rounding = 0;
    for (uint32_t sample = 0; sample < trace->samples; sample++) {
        double before = sample ? times[sample - 1] : 0;
        times[sample] = sample + 1 == trace->samples ? duration : duration * sample / (trace->samples - 1);
        thread_engine_schedule(engine, 0, before, times[sample] - before, &needs);
        if (plan->method == METHOD_JUMPS ? !engine_run_trajectories(engine, error)
                                         : !engine_follow_legs(engine, &needs, error))
            return false;
        tracer->rounding += thread_engine_rounding(engine, 0);
        (plan->method == METHOD_JUMPS ? record_trajectories : record_density)(tracer, sample);
    }
    return true;
}

static bool trace_jumps(Tracer *tracer, Error *error) {
    const TraceRequest *request = tracer->request;
    Tile *tile = &tracer->engine->batch.tile;
    Trace *trace = tracer->trace;
    if (request->on_jump)
        thread_engine_listen(tracer->engine, jump_log_add, &tracer->jumps);
    for (uint32_t done = 0; done < request->trajectories; done += tile->trajectories) {
        uint32_t left = request->trajectories - done;
        tile->first_trajectory = request->first_trajectory + done;
        tile->trajectories = left < TRAJECTORIES_AT_ONCE ? left : TRAJECTORIES_AT_ONCE;
        if (!follow_samples(tracer, error) ||
            !jump_log_tell(&tracer->jumps, tracer->setup->plan, request, error))
            return false;
        if (request->on_progress)
            request->on_progress(request->context,
                                 (double)(done + tile->trajectories) / request->trajectories);
    }
    for (int c = 1; c < trace->columns && request->trajectories > 0; c++)
        for (uint32_t sample = 0; sample < trace->samples; sample++)
            trace->column[c][sample] /= request->trajectories;
    trace->error_estimate = tracer->engine->error_estimate;
    return true;
}

// Halves the steps until two solutions agree, and keeps the finer. Its estimate is max|finer − coarser| over
// all samples and columns, plus the bound on rounding.
static bool trace_master(Tracer *tracer, Error *error) {
    enum { MOST_TRIES = 4 };
    Trace *trace = tracer->trace;
    size_t count = (size_t)trace->samples * (size_t)trace->columns;
    double *numbers = trace->column[0], *coarser = malloc(count * sizeof *coarser);
    bool traced = coarser ? follow_samples(tracer, error) : error_set(error, STATUS_FAILED, "out of memory");
    for (int tries = 0; traced && coarser && tries < MOST_TRIES; tries++) {
        memcpy(coarser, numbers, count * sizeof *coarser);
        tracer->engine->batch.refinement *= 2;
        traced = follow_samples(tracer, error);
        trace->error_estimate = 0;
        for (size_t i = 0; traced && i < count; i++) {
            if (!isfinite(numbers[i]))
                traced =
                    error_set(error, STATUS_FAILED, "rounding overwhelmed the trace; shorten its duration");
            trace->error_estimate = fmax(trace->error_estimate, fabs(numbers[i] - coarser[i]));
        }
        double of_steps = trace->error_estimate;
        trace->error_estimate += tracer->rounding;
        if (trace->error_estimate <= tracer->setup->plan->tolerance || of_steps < tracer->rounding)
            break;
    }
    free(coarser);
    return traced;
}

bool model_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error) {
    Plan *whole = plan_copy(plan);
    if (!whole)
        return error_set(error, STATUS_FAILED, "out of memory");
    whole->mode = MODE_FINAL;
    whole->precision = PRECISION_DOUBLE;
    if (whole->trajectories < STEPPED_AS_FOR)
        whole->trajectories = STEPPED_AS_FOR;
    whole->observable_norm = fmax(whole->observable_norm, 1); // the populations are traced too
    Tracer tracer = {.request = request, .trace = trace};
    ModelSurvey survey;
    if (model_survey(whole, &survey, error) && model_trace_allocate(plan, request->samples, trace, error))
        tracer.setup = setup_create(whole, false, error);
    if (tracer.setup) {
        if (plan->method == METHOD_JUMPS)
            setup_size_tables(tracer.setup, survey.capacity);
        tracer.setup->batch.tile = tile_of_plan(whole);
        tracer.engine = thread_engine_create(tracer.setup, 1, TRAJECTORIES_AT_ONCE, error);
    }
    if (tracer.engine)
        tracer.engine->cancel = cancel;
    bool traced =
        tracer.engine && (plan->method == METHOD_JUMPS ? trace_jumps : trace_master)(&tracer, error);
    if (traced)
        model_trace_watch_top(plan, trace);
    free(tracer.jumps.list.data);
    thread_engine_destroy(tracer.engine);
    setup_destroy(tracer.setup);
    free(whole);
    return traced;
}
