// A trace by the master equation. It is solved by both tries, at ever higher levels until they agree.
#include "kernels/propagator/tracer.h"

#include "kernels/propagator/lanes/route_in_time.h"

static void record_state(PointTracer *tracer, Room room, uint32_t sample, const Complex *basis,
                         const real *state) {
    SCRATCH_MATRIX(&tracer->work, room, Complex, density);
    leave_basis(&tracer->work, room, basis, state, density);
    tracer_record(tracer, room, sample, density, 1);
}

typedef struct {
    Integration integration;
    Room room;
} Stepper;

static void step_on(PointTracer *tracer, const Panels *panels, void *context) {
    Stepper *stepper = context;
    evolve_state(&tracer->work, stepper->room, panels, &stepper->integration);
}

static void follow_in_time(PointTracer *tracer, Try which) {
    const PointWork *work = &tracer->work;
    Room room = tracer->room;
    SCRATCH_MATRIX(work, room, Complex, basis);
    SCRATCH_MATRIX(work, room, real, state);
    begin_stepping(work, basis, state);
    Stepper stepper = {{.basis = basis, .state = state}, room};
    for (uint32_t sample = 0; sample < tracer->trace->samples && !work_is_cancelled(work); sample++) {
        tracer_reach_sample(tracer, which, sample, step_on, &stepper);
        record_state(tracer, room, sample, basis, state);
    }
}

typedef struct {
    double rest;
    uint32_t sample;
} Stop;

static int by_time_in_period(const void *first, const void *second) {
    const Stop *a = first, *b = second;
    return (a->rest > b->rest) - (a->rest < b->rest);
}

// `squares` holds P − 1, P² − 1, P⁴ − 1… where there is a bath.
static void state_after_periods(const PointWork *work, Room room, const Modes *modes, const real *squares,
                                uint64_t periods, real *state) {
    SCRATCH_MATRIX(work, room, real, sum);
    SCRATCH_MATRIX(work, room, real, last);
    if (!squares)
        raise_phases(work, room, modes, (double)periods, 0, (Starts){state, sum, last});
    for (; squares && periods; periods /= 2, squares += ENTRIES(work) * ENTRIES(work))
        apply_power(work, room, squares, periods % 2, 1, 1, state);
}

// One pass through the period serves every sample, in the order of their times within it.
static void visit_stops(PointTracer *tracer, Room room, Try which, const Modes *modes, const real *squares,
                        const Stop *stop) {
    const PointWork *work = &tracer->work;
    const int entries = ENTRIES(work);
    SCRATCH_MATRIX(work, room, Complex, basis);
    SCRATCH_MATRIX(work, room, real, start);
    SCRATCH_MATRIX(work, room, real, state);
    SCRATCH_FOR(work, room, real, change, 0, squares ? entries * entries : entries);
    copy_entries(work, basis, modes->vectors, entries);
    start_in_modes(work, room, modes, start);
    clear_reals(work, change, squares ? entries * entries : entries);
    Integration integration = {.basis = basis, .state = change, .turns = modes->turns};
    for (uint32_t i = 0; i < tracer->trace->samples && !work_is_cancelled(work); i++) {
        const double from = i ? stop[i - 1].rest : 0;
        const Panels panels = tracer_panels(tracer, which, from, stop[i].rest);
        evolve_either(work, room, &panels, &integration, squares != NULL);
        copy_reals(work, state, start, entries);
        state_after_periods(work, room, modes, squares, sample_span_time(tracer, stop[i].sample).whole,
                            state);
        if (squares)
            apply_power(work, room, change, true, 1, 1, state);
        record_state(tracer, room, stop[i].sample, basis, state);
    }
}

static bool follow_by_modes(PointTracer *tracer, Room room, Try which, const Modes *modes, Error *error) {
    const PointWork *work = &tracer->work;
    const uint32_t samples = tracer->trace->samples;
    const int map_size = ENTRIES(work) * ENTRIES(work),
              powers = work->problem->route == ROUTE_MAP ? ilogb(tracer->spans + 1) + 1 : 0;
    Stop *stop = malloc(samples * sizeof *stop);
    real *squares = powers ? malloc((size_t)powers * (size_t)map_size * sizeof *squares) : NULL;
    if (!stop || (powers && !squares))
        return free(stop), free(squares), error_out_of_memory(error);
    for (uint32_t sample = 0; sample < samples; sample++)
        stop[sample] = (Stop){sample_span_time(tracer, sample).rest, sample};
    qsort(stop, samples, sizeof *stop, by_time_in_period);
    find_modes(work, room, which, modes);
    SCRATCH_MATRIX(work, room, real, decay);
    if (powers)
        find_period_map(work, room, which, modes, &(PeriodMap){.change = squares, .decay = decay});
    for (int bit = 1; bit < powers; bit++) {
        copy_reals(work, squares + bit * map_size, squares + (bit - 1) * map_size, map_size);
        square_map(work, room, squares + bit * map_size);
    }
    visit_stops(tracer, room, which, modes, squares, stop);
    free(stop);
    free(squares);
    return true;
}

// Those of the trace but its times, and then the Bloch vector's.
typedef struct {
    double *at[2];
    size_t count[2];
} Records;

// Keeps the fine try's numbers, and gives their largest difference from the coarse one's.
static bool try_both(PointTracer *tracer, Records records, double *fine, double *difference, Error *error) {
    const PointWork *work = &tracer->work;
    Room room = tracer->room;
    SCRATCH_MODES(work, room, modes);
    *difference = 0;
    for (Try which = TRY_FINE; which < TRIES; which++) {
        for (int r = 0; r < 2 && records.count[r]; r++)
            memset(records.at[r], 0, records.count[r] * sizeof(double));
        if (work->problem->route == ROUTE_STEPPING)
            follow_in_time(tracer, which);
        else if (!follow_by_modes(tracer, room, which, &modes, error))
            return false;
        double *kept = fine;
        for (int r = 0; r < 2; r++)
            for (double *number = records.at[r];
                 records.count[r] && number < records.at[r] + records.count[r]; number++, kept++) {
                *kept = which == TRY_FINE ? *number : *kept;
                *difference = worse_of(*difference, fabs(*number - *kept));
                *number = *kept;
            }
    }
    return tracer_check(tracer, error);
}

bool trace_by_master(PointTracer *tracer, int level, Error *error) {
    enum { MOST_TRIES = 8 };
    Trace *trace = tracer->trace;
    const Problem *problem = &tracer->launch.problem;
    const Records records = {{trace->column[1], tracer->bloch},
                             {(size_t)trace->samples * (size_t)(trace->columns - 1),
                              tracer->bloch ? 2 * (size_t)trace->samples : 0}};
    double *fine = host_allocate((records.count[0] + records.count[1]) * sizeof *fine, error), difference = 0;
    bool traced = fine != NULL;
    for (const int last = level + MOST_TRIES; traced; level++) {
        if (!(traced =
                  tracer_begin(tracer, level, error) && try_both(tracer, records, fine, &difference, error)))
            break;
        const double rounding =
            problem->norm * (tracer->rounding_of_start + tracer->work.rounding * (1 + tracer->spans));
        // Two tries whose phases have drifted far apart may agree by chance, but not at every sample.
        trace->error_estimate = difference + rounding;
        if (trace->error_estimate <= problem->tolerance || difference < rounding || level == last ||
            level >= most_level(problem, tracer->work.timetable[0], true))
            break;
    }
    free(fine);
    if (traced && !isfinite(difference))
        return error_set(error, STATUS_FAILED,
                         "the trace grows without bound; weaken the bath, or shorten the duration");
    return traced;
}
