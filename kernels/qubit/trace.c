// One point of the qubit through time, with the maps' own arithmetic in one lane of doubles.
#include "kernels/qubit/trace.h"

#include <stdlib.h>

#define REAL_BITS 64
#include "kernels/family.h"
#include "kernels/qubit/jump.h"
#include "kernels/qubit/master.h"
#include "kernels/qubit/prepare.h"
#include "kernels/qubit/table_serial.h"

enum { TIME, P0, P1, SX, SY, SZ, UPPER, EPSILON, DELTA, TRACE_COLUMNS };

// Both solvers leave the Bloch vector of the kernels' frame in the columns SX, SY and SZ.
typedef struct {
    const Program *program;
    Point point;
    Timeline timeline;
    Trace *trace;
    double duration; // in the scene's units
} Tracer;

static double share_at(const Tracer *tracer, uint32_t sample) {
    return (double)sample / (tracer->trace->samples - 1);
}

// The drive's θ = phase + 2π·periods·share, counted in segments of its period.
static double position_at(const Tracer *tracer, uint32_t sample) {
    const Program *program = tracer->program;
    return position_after(program->source[QUANTITY_PHASE].value,
                          tracer->timeline.periods * share_at(tracer, sample), program->segments);
}

static Vector stored_vector(const Trace *trace, uint32_t sample) {
    return (Vector){trace->column[SX][sample], trace->column[SY][sample], trace->column[SZ][sample]};
}

static void store_vector(Trace *trace, uint32_t sample, Vector r) {
    trace->column[SX][sample] = r.x;
    trace->column[SY][sample] = r.y;
    trace->column[SZ][sample] = r.z;
}

// Goes from sample to sample by r(i) = Pᵢ·r(i − 1), and returns the largest bound on a sample's error. That
// obeys e(i) = exp(−Γτ)·e(i − 1) + the leg's own, for the slowest decay Γ and the time τ between samples.
static ErrorBound follow_master(const Tracer *tracer, Stepping stepping) {
    const Program *program = tracer->program;
    Point leg = tracer->point;
    State state = state_of(start_vector(program, &leg));
    double periods = tracer->timeline.periods * share_at(tracer, 1), length;
    leg.periods = periods;
    leg.whole_periods = floor(periods);
    leg.tail = (periods - floor(periods)) * program->segments;
    const double kept = exp(-slowest_decay(program, &leg) * periods * program->segments);
    const double step_rounding = 4 * DBL_EPSILON;
    ErrorBound carried = {0, 0}, largest = {0, 0};
    store_vector(tracer->trace, 0, vector_of(state));
    for (uint32_t i = 1; i < tracer->trace->samples && !interrupted(program); i++) {
        leg.start = position_at(tracer, i - 1);
        QubitSystem system =
            system_at(program, &leg, program->form, stepping, usual_map_errors(program, &leg, stepping));
        BlochMap period = repeated_map(&system);
        double rounding = system.rounding * fmin(periods, 1) + step_rounding;
        double magnification = transient_magnification(&leg, system.remembered, &period, true);
        state = advance_to_end(&system, period, state, &length);
        store_vector(tracer->trace, i, vector_of(state));
        ErrorBound added = error_bound(system.errors, rounding, magnification);
        carried = (ErrorBound){kept * carried.steps + added.steps, kept * carried.rounding + added.rounding};
        largest = (ErrorBound){fmax(largest.steps, carried.steps), fmax(largest.rounding, carried.rounding)};
    }
    largest.rounding += DBL_EPSILON * rounding_of_ends(program, &tracer->point);
    return largest;
}

// Shortens the steps until the bound on the error, which falls as their fourth power, is met. Returns it.
static double trace_master(const Tracer *tracer) {
    for (Stepping stepping = master_stepping(tracer->program, &tracer->point);;) {
        ErrorBound bound = follow_master(tracer, stepping);
        double factor = refinement_wanted(tracer->program, stepping, bound);
        if (factor == 1 || interrupted(tracer->program))
            return fmin(total_error(tracer->program, bound), 2);
        stepping = refined_stepping(stepping, factor);
    }
}

static void report_jump(const Tracer *tracer, const TraceRequest *request, uint32_t trajectory, double share,
                        JumpOutcome outcome) {
    const char *channel = outcome.dephased  ? "dephasing"
                          : outcome.relaxed ? "relaxation"
                          : outcome.excited ? "excitation"
                                            : NULL;
    if (channel && request->on_jump)
        request->on_jump(request->context, trajectory, share * tracer->duration, channel);
}

// Adds one trajectory's Bloch vectors ⟨ψ|σ|ψ⟩/⟨ψ|ψ⟩ to the trace. ψ(t) = U(t)·state, where U is the table's
// entry at a candidate for a jump, and the exact one in `to_sample` at a sample.
static void follow_trajectory(const Tracer *tracer, const TraceRequest *request, const Ensemble *ensemble,
                              const TimeGrid *grid, const Propagator *to_sample, uint32_t number) {
    TrajectoryState now = state_at_start(ensemble, number);
    for (uint32_t sample = 0, draw = 0; sample < request->samples && !interrupted(tracer->program); draw++) {
        Words4 random = draw_random(ensemble, number, draw);
        bool candidate = hop(ensemble, &now, grid->end * share_at(tracer, sample) + 0.5,
                             wait_for_candidate(ensemble, random.w[0]));
        Propagator u = candidate ? propagator_from(nearest_entry(ensemble, &now).field) : to_sample[sample];
        Spinor psi = propagate(u, now.state);
        if (candidate) {
            JumpOutcome outcome = jump_in_any_basis(ensemble, &now, true, u, psi, uniform(random.w[1]));
            report_jump(tracer, request, number, (now.place - 0.5) / grid->end, outcome);
        } else {
            Vector r = bloch_vector(psi), sum = stored_vector(tracer->trace, sample);
            double norm = norm_squared(psi);
            store_vector(tracer->trace, sample++,
                         (Vector){sum.x + r.x / norm, sum.y + r.y / norm, sum.z + r.z / norm});
        }
    }
}

static bool trace_jumps(const Tracer *tracer, const TraceRequest *request, size_t table_bytes, Error *error) {
    const Program *program = tracer->program;
    const Point *point = &tracer->point;
    Records table = calloc(1, table_bytes);
    Propagator *to_sample = calloc(request->samples, sizeof *to_sample);
    bool allocated = table && to_sample;
    if (allocated) {
        Stepping stepping = jumps_stepping(program, point);
        TimeGrid grid = grid_for(program, point, tracer->timeline.periods);
        fill_table(program, point, stepping, &grid, table);
        for (uint32_t i = 0; i < request->samples; i++)
            to_sample[i] =
                exact_entry(program, point, stepping, &grid, table, grid.end * share_at(tracer, i));
        Ensemble ensemble = ensemble_for(program, point, &grid, table, (MapPoint){0, 0});
        for (uint32_t i = 0; i < request->trajectories && !interrupted(program); i++) {
            follow_trajectory(tracer, request, &ensemble, &grid, to_sample, request->first_trajectory + i);
            if (request->on_progress)
                request->on_progress(request->context, (i + 1.0) / request->trajectories);
        }
        for (uint32_t i = 0; i < request->samples; i++) {
            Vector sum = stored_vector(tracer->trace, i);
            double count = request->trajectories;
            store_vector(tracer->trace, i, (Vector){sum.x / count, sum.y / count, sum.z / count});
        }
    }
    free(table);
    free(to_sample);
    return allocated || error_set(error, STATUS_FAILED, "out of memory for the trace");
}

// Turns the stored vectors r into the scene's frame, and derives the other columns: p0, p1 = (1 ± z)/2, and
// upper = (1 − n·r)/2 with n along (Δ(t), 0, ε(t)).
static void finish_columns(const Tracer *tracer, const Plan *plan) {
    const Program *program = tracer->program;
    Trace *trace = tracer->trace;
    double energy_unit = plan->parameter[PARAMETER_FREQUENCY] * program->segments / TWO_PI;
    int driven = program->transverse_drive ? DELTA : EPSILON;
    Point drive_alone = tracer->point;
    drive_alone.bias = 0;
    for (uint32_t i = 0; i < trace->samples; i++) {
        Vector r = stored_vector(trace, i);
        if (!(dot(r, r) <= square(1 + 2 * fmax(plan_allowed_error(plan), trace->error_estimate))))
            trace->error_estimate = 2;
        r = (Vector){real_clamp(r.x, -1, 1), real_clamp(r.y, -1, 1), real_clamp(r.z, -1, 1)};
        double slope, drive = field_at(program, &drive_alone, position_at(tracer, i), &slope);
        Pair levels = pair_of(program, &tracer->point, BASIS_INSTANTANEOUS, tracer->point.bias + drive);
        trace->column[UPPER][i] = real_clamp((1 - levels.x * r.x - levels.z * r.z) / 2, 0, 1);
        if (program->transverse_drive)
            r = (Vector){r.z, -r.y, r.x};
        store_vector(trace, i, (Vector){r.x + 0, r.y + 0, r.z + 0}); // adding zero turns −0 into 0
        trace->column[TIME][i] =
            i + 1 < trace->samples ? tracer->duration * i / (trace->samples - 1) : tracer->duration;
        trace->column[P0][i] = (1 + r.z) / 2;
        trace->column[P1][i] = (1 - r.z) / 2;
        trace->column[EPSILON][i] = plan->parameter[PARAMETER_EPSILON];
        trace->column[DELTA][i] = plan->parameter[PARAMETER_DELTA];
        trace->column[driven][i] += drive * energy_unit;
    }
}

static bool trace_to_the_end(const Plan *plan, const TraceRequest *request, Trace *trace,
                             const Cancel *cancel, Error *error) {
    static const char *const names[TRACE_COLUMNS] = {"time", "p0",    "p1",      "sx",   "sy",
                                                     "sz",   "upper", "epsilon", "delta"};
    Prepared prepared;
    if (!trace_allocate(trace, request->samples, names, TRACE_COLUMNS, error) ||
        !qubit_prepare(plan, &prepared, error))
        return false;
    prepared.program.cancel = cancel;
    prepared.program.one_basis = false; // a trace needs the whole state at each sample
    Tracer tracer = {.program = &prepared.program, .trace = trace};
    tracer.point = load_point(tracer.program, (MapPoint){0, 0}, &tracer.timeline);
    double period = TWO_PI / (plan->energy_scale * plan->parameter[PARAMETER_FREQUENCY]);
    tracer.duration =
        plan->uses_time ? plan->parameter[PARAMETER_TIME] : plan->parameter[PARAMETER_PERIODS] * period;

    bool traced = true;
    trace->error_estimate = prepared.error_estimate;
    if (plan->method == METHOD_JUMPS)
        traced = trace_jumps(&tracer, request, prepared.table_bytes, error);
    else
        trace->error_estimate = trace_master(&tracer);
    finish_columns(&tracer, plan);
    program_free(&prepared.program);
    return traced && cancel_check(cancel, error);
}

bool qubit_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error) {
    Plan *to_the_end = plan_copy(plan);
    if (!to_the_end)
        return error_set(error, STATUS_FAILED, "out of memory");
    to_the_end->mode = MODE_FINAL;
    to_the_end->qubit.observable = OBSERVE_SZ; // the tolerance is for the Bloch vector's components
    to_the_end->precision = PRECISION_DOUBLE;
    bool traced =
        qubit_check_limits(to_the_end, error) && trace_to_the_end(to_the_end, request, trace, cancel, error);
    free(to_the_end);
    return traced;
}

// The lower state lies along (Δ, 0, ε).
void qubit_trace_set_state(Trace *trace, uint32_t sample, double x, double y, double z) {
    const double epsilon = trace->column[EPSILON][sample], delta = trace->column[DELTA][sample];
    const double gap = hypot(epsilon, delta);
    store_vector(trace, sample, (Vector){x + 0, y + 0, z + 0});
    trace->column[P0][sample] = (1 + z) / 2;
    trace->column[P1][sample] = (1 - z) / 2;
    trace->column[UPPER][sample] = (1 - (gap > 0 ? (delta * x + epsilon * z) / gap : z)) / 2;
}
