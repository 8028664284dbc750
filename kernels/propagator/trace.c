#include "kernels/propagator/trace.h"

#include "kernels/propagator/limits.h"
#include "kernels/propagator/tracer.h"
#include "kernels/qubit/trace.h"

enum {
    STEPPED_AS_FOR = 10000, // trajectories at least, since a single one is looked at closely
    TRACE_MATRICES = 12,    // beside those of a map's point
};
static const PointIndex ONLY_POINT = {{0}};

static bool write_timetable(PointTracer *tracer, int stage, Error *error) {
    uint32_t number;
    if (!timetables_begin(&tracer->timetables, stage, error) ||
        !timetables_add(&tracer->timetables, ONLY_POINT, &number, error))
        return false;
    tracer->kept_bytes = tracer->timetables.numbers.bytes;
    tracer->launch.stage = stage, tracer->launch.twiddles = tracer->timetables.twiddles;
    tracer->launch.headers = tracer->timetables.headers.data,
    tracer->launch.numbers = tracer->timetables.numbers.data;
    return true;
}

bool tracer_begin(PointTracer *tracer, int level, Error *error) {
    const Problem *problem = &tracer->launch.problem;
    const size_t far = far_reals(problem, level, tracer->request->trajectories),
                 entries = (size_t)problem->levels * (size_t)problem->levels;
    const size_t maps = problem->route == ROUTE_MAP ? 2 * entries * entries : 0;
    free(tracer->memory);
    tracer->memory = host_allocate(
        (far + near_reals(problem, level) + 2 * entries * TRACE_MATRICES + maps) * sizeof(real), error);
    if (!tracer->memory || !write_timetable(tracer, STAGE_IN_DOUBLE + level, error))
        return false;
    PointWork *work = &tracer->work;
    tracer->room.next = tracer->memory + far;
    work_begin(work, &tracer->launch, 0, 1, one_thread(), tracer->memory);
    SCRATCH_MATRIX(work, tracer->room, Complex, start);
    SCRATCH_MATRIX(work, tracer->room, Complex, projector);
    tracer->rounding_of_start = find_start(work, tracer->room, start, projector);
    return true;
}

bool tracer_check(PointTracer *tracer, Error *error) {
    if (tracer->timetables.numbers.failed)
        return error_out_of_memory(error);
    return cancel_check(tracer->launch.cancel, error) &&
           (!tracer->report.faulty ||
            explain_launch_fault(&tracer->timetables, ONLY_POINT, &tracer->report, error));
}

SpanTime sample_span_time(const PointTracer *tracer, uint32_t sample) {
    const double time = tracer->spans * ((double)sample / (tracer->trace->samples - 1));
    const double whole = tracer->timetables.setup->periodic ? floor(time) : 0;
    return (SpanTime){(uint64_t)whole, time - whole};
}

Panels tracer_panels(PointTracer *tracer, Try which, double from, double to) {
    Timetables *timetables = &tracer->timetables;
    timetables->numbers.bytes = tracer->kept_bytes;
    Stretch stretch = to < 0 ? timetables_add_instant(timetables, from)
                             : timetables_add_stretch(timetables, which, from, to);
    tracer->launch.numbers = timetables->numbers.data;
    stretch.panels *= !timetables->numbers.failed;
    return (Panels){which, stretch.panels, {stretch}};
}

void tracer_reach_sample(PointTracer *tracer, Try which, uint32_t sample, StretchVisitor *advance,
                         void *context) {
    const SpanTime to = sample_span_time(tracer, sample);
    for (SpanTime at = sample_span_time(tracer, sample ? sample - 1 : 0);
         at.whole <= to.whole && !work_is_cancelled(&tracer->work); at = (SpanTime){at.whole + 1, 0}) {
        const Panels panels = at.whole < to.whole && at.rest == 0
                                  ? panels_of(&tracer->work, which, STRETCH_WHOLE, NULL, 0)
                                  : tracer_panels(tracer, which, at.rest, at.whole < to.whole ? 1 : to.rest);
        advance(tracer, &panels, context);
    }
}

void tracer_record(PointTracer *tracer, Room room, uint32_t sample, const Complex *density, double weight) {
    const PointWork *work = &tracer->work;
    const int levels = LEVELS(work);
    const Panels instant = tracer_panels(tracer, TRY_FINE, sample_span_time(tracer, sample).rest, -1);
    const StepPanel panel = panel_at(work, &instant, 0);
    SCRATCH_MATRIX(work, room, Complex, observable);
    if (work->problem->observed_eigenstate == NO_EIGENSTATE)
        assemble(work, work->problem->observable, moment_of_node(work, &panel, 0), observable, true);
    else
        copy_entries(work, observable, work->projector, ENTRIES(work));
    for (int i = 0; i < levels; i++)
        tracer->trace->column[1 + i][sample] += weight * density[i * (levels + 1)].re;
    tracer->trace->column[1 + levels][sample] +=
        weight * inner_product(observable, density, ENTRIES(work)).re;
    if (tracer->bloch) // ρ₁₀ = (x + iy)/2
        tracer->bloch[2 * (size_t)sample] += 2 * weight * density[1].re,
            tracer->bloch[2 * (size_t)sample + 1] += 2 * weight * density[1].im;
}

// Only Redfield's equation may leave the physical range.
static void finish_columns(const PointTracer *tracer) {
    const Problem *problem = &tracer->launch.problem;
    Trace *trace = tracer->trace;
    for (uint32_t sample = 0; sample < trace->samples; sample++) {
        trace->column[0][sample] = tracer->span * tracer->spans * ((double)sample / (trace->samples - 1));
        for (int i = 1; i <= problem->levels; i++) {
            double *population = &trace->column[i][sample], bounded = fmin(fmax(*population, 0), 1);
            if (problem->spectra && fabs(*population - bounded) > trace->error_estimate)
                trace->cautions |= CAUTION_UNPHYSICAL;
            *population = problem->spectra ? *population : bounded;
        }
    }
    model_trace_watch_top(tracer->timetables.setup->plan, trace);
}

static bool follow_point(PointTracer *tracer, Error *error) {
    const PropagatorSetup *setup = tracer->timetables.setup;
    const Problem *problem = &setup->problem;
    PropagatorSurvey survey;
    tracer->launch = (Launch){.problem = *problem,
                              .tile = tile_of_plan(setup->plan),
                              .count = 1,
                              .points = &tracer->only_point,
                              .report = &tracer->report,
                              .cancel = tracer->launch.cancel};
    if (!propagator_survey(setup, &survey, error) || !write_timetable(tracer, STAGE_FIRST_GUESS, error))
        return false;
    const Timetable *timetable = launch_timetable(&tracer->launch, 0);
    tracer->span = problem_amplitude(problem, problem->span, ONLY_POINT), tracer->spans = timetable->periods;
    if (!(problem->route == ROUTE_TRAJECTORIES ? trace_by_jumps : trace_by_master)(
            tracer, stage_level(first_stage(problem, timetable, ONLY_POINT)), error))
        return false;
    finish_columns(tracer);
    return true;
}

static bool trace_model(const Plan *plan, const TraceRequest *request, Trace *trace, double *bloch,
                        const Cancel *cancel, Error *error) {
    PropagatorSetup *setup = model_trace_allocate(plan, request->samples, trace, error)
                                 ? propagator_setup_create(plan, FOR_TRACE, error)
                                 : NULL;
    PointTracer *tracer = setup ? calloc(1, sizeof *tracer) : NULL;
    if (!tracer)
        return propagator_setup_destroy(setup), setup && error_out_of_memory(error);
    tracer->request = request, tracer->trace = trace, tracer->bloch = bloch;
    tracer->timetables.setup = setup, tracer->launch.cancel = cancel;
    bool traced = follow_point(tracer, error);
    timetables_free(&tracer->timetables);
    free(tracer->memory);
    free(tracer);
    propagator_setup_destroy(setup);
    return traced;
}

// The qubit's own trace knows nothing of spectra, but gives the times and the drive.
static bool add_spectra(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                        Error *error) {
    Trace levels = {0};
    double *bloch = calloc(2 * (size_t)request->samples, sizeof *bloch);
    bool traced =
        bloch ? trace_model(plan, request, &levels, bloch, cancel, error) : error_out_of_memory(error);
    for (uint32_t i = 0; traced && i < request->samples; i++)
        qubit_trace_set_state(trace, i, bloch[2 * (size_t)i], bloch[2 * (size_t)i + 1],
                              levels.column[1][i] - levels.column[2][i]);
    trace->error_estimate = levels.error_estimate, trace->cautions = levels.cautions;
    trace_free(&levels);
    free(bloch);
    return traced;
}

bool propagator_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                      Error *error) {
    const Model *model = plan_model(plan);
    if (model->spectra && model->levels > MOST_MAPPED_LEVELS)
        return error_set(error, STATUS_BAD_INPUT,
                         "a trace with bath.spectra needs Redfield's equation, which takes at most %d "
                         "levels; lower model.levels, or leave out the spectra",
                         MOST_MAPPED_LEVELS);
    Plan *whole = plan_copy(plan);
    if (!whole)
        return error_out_of_memory(error);
    whole->mode = MODE_FINAL, whole->approximation = APPROXIMATION_REDFIELD,
    whole->precision = PRECISION_DOUBLE;
    whole->trajectories = whole->trajectories < STEPPED_AS_FOR ? STEPPED_AS_FOR : whole->trajectories;
    whole->observable_norm = plan->model == MODEL_QUBIT
                                 ? 1
                                 : fmax(model_observable_bound(whole), 1); // the populations are traced too
    bool traced = plan->model == MODEL_QUBIT
                      ? qubit_trace(whole, request, trace, cancel, error) &&
                            (!model->spectra || add_spectra(whole, request, trace, cancel, error))
                      : trace_model(whole, request, trace, NULL, cancel, error);
    free(whole);
    return traced;
}
