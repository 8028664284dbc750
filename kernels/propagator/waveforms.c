// Cuts a span into intervals, and fits the waveforms on each.
#include "kernels/propagator/waveform_fits.h"

enum { MOST_SLIVERS = 200, MOST_FITTED_NUMBERS = 1 << 24 };
static const double FIT_ERROR = 1e-12; // of the last terms of a series; the fit is a hundred times better

typedef struct {
    double start, half, wraps, resolution;
    int culprit;
    bool easy;
} Attempt;

void waveforms_destroy(Waveforms *waveforms) {
    if (!waveforms)
        return;
    void *held[] = {waveforms->curve,
                    waveforms->needed,
                    waveforms->value,
                    waveforms->peak,
                    waveforms->disc,
                    waveforms->intervals.data,
                    waveforms->polynomials.data,
                    waveforms};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        free(held[i]);
}

static bool list_curves(Waveforms *waveforms) {
    const Separation *separation = &waveforms->setup->separation;
    int32_t *roots = calloc((size_t)waveforms->count + 1, sizeof *roots);
    if (!roots)
        return false;
    for (int w = 0; w < waveforms->count; w++) {
        const Factor *factor = setup_factors(&waveforms->setup->waveforms) + w;
        waveforms->curve[waveforms->curves++] =
            (FittedCurve){.root = roots[w] = factor->root, .source = factor->source};
        waveforms->follows_theta |= separation->instruction[factor->root].follows & FOLLOWS_THETA;
    }
    waveforms->needed_count = separation_list(separation, roots, waveforms->count, waveforms->needed);
    free(roots);
    for (int i = 0; i < waveforms->needed_count; i++) {
        int32_t corner = separation->instruction[waveforms->needed[i]].corner;
        if (corner != NO_INSTRUCTION)
            waveforms->curve[waveforms->curves++] =
                (FittedCurve){.root = corner, .source = waveforms->needed[i]};
    }
    return true;
}

Waveforms *waveforms_create(const PropagatorSetup *setup, Error *error) {
    Waveforms *waveforms = malloc(sizeof *waveforms);
    size_t count = (size_t)setup->problem.waveforms, instructions = (size_t)setup->separation.count;
    if (waveforms)
        *waveforms = (Waveforms){.setup = setup,
                                 .count = (int)count,
                                 .curve = calloc(count + MAX_CORNERS, sizeof(FittedCurve)),
                                 .needed = malloc(instructions * sizeof(int32_t)),
                                 .value = calloc(instructions, sizeof(double)),
                                 .peak = calloc(count + 1, sizeof(double)),
                                 .disc = calloc(instructions, sizeof(Disc))};
    if (waveforms && waveforms->curve && waveforms->needed && waveforms->value && waveforms->peak &&
        waveforms->disc && list_curves(waveforms))
        return waveforms;
    waveforms_destroy(waveforms);
    return error_out_of_memory(error), NULL;
}

static double theta_of(const Waveforms *waveforms, double time, double wraps) {
    return TWO_PI * (waveforms->turns * time + (waveforms->phase - wraps));
}

static void evaluate(Waveforms *waveforms, double time, double wraps) {
    Arguments arguments = {waveforms->parameter, waveforms->span * time, theta_of(waveforms, time, wraps), 0};
    separation_evaluate(&waveforms->setup->separation, waveforms->needed, waveforms->needed_count, arguments,
                        waveforms->value);
}

static void evaluate_anywhere(Waveforms *waveforms, double time) {
    evaluate(waveforms, time, floor(waveforms->turns * time + waveforms->phase));
}

// An interval lies between two of the drive's samples, where that is a line.
static Disc disc_of_samples(const Plan *plan, Disc theta) {
    double rise = drive_sample(plan, theta.centre + theta.radius / 4) -
                  drive_sample(plan, theta.centre - theta.radius / 4);
    return disc_around(drive_sample(plan, theta.centre), 2 * fabs(rise));
}

static void find_discs(Waveforms *waveforms, const Attempt *attempt, double radius) {
    double middle = attempt->start + attempt->half;
    Disc *disc = waveforms->disc,
         theta = disc_around(theta_of(waveforms, middle, attempt->wraps), TWO_PI * waveforms->turns * radius);
    for (const int32_t *i = waveforms->needed; i < waveforms->needed + waveforms->needed_count; i++) {
        const Instruction *step = &waveforms->setup->separation.instruction[*i];
        disc[*i] = !step->follows ? disc_around(waveforms->value[*i], 0)
                   : step->operation == OPERATION_TIME
                       ? disc_around(waveforms->span * middle, waveforms->span * radius)
                   : step->operation == OPERATION_THETA ? theta
                   : step->operation == OPERATION_DRIVE_SAMPLES
                       ? disc_of_samples(waveforms->setup->plan, theta)
                       : disc_operate(step->operation, disc[step->left], disc[step->right]);
    }
}

static bool is_tame(Waveforms *waveforms, Attempt *attempt) {
    find_discs(waveforms, attempt, attempt->half);
    for (int c = 0; c < waveforms->curves; c++)
        waveforms->curve[c].near = waveforms->disc[waveforms->curve[c].root];
    find_discs(waveforms, attempt, 2 * attempt->half);
    for (int c = 0; c < waveforms->curves; c++) {
        const FittedCurve *curve = &waveforms->curve[attempt->culprit = c];
        bool harmless =
            c < waveforms->count ? curve->near.radius <= curve->allowed : disc_avoids_zero(curve->near);
        if (!harmless && !discs_hide_nothing(curve->near, waveforms->disc[curve->root]))
            return false;
    }
    return true;
}

static bool explain(const Waveforms *waveforms, FaultKind kind, int curve, double time, Error *error) {
    return model_explain(waveforms->setup->plan, waveforms->parameter, kind, waveforms->curve[curve].source,
                         waveforms->span * time, error);
}

static bool sample(Waveforms *waveforms, const Attempt *attempt, double time, Error *error) {
    evaluate(waveforms, time, attempt->wraps);
    for (int w = 0; w < waveforms->count; w++)
        if (!isfinite(waveforms->value[waveforms->curve[w].root]))
            return explain(waveforms, FAULT_NOT_FINITE, w, time, error);
    return true;
}

static bool fit_series(Waveforms *waveforms, const Attempt *attempt, Error *error) {
    for (int c = 0; c < waveforms->curves; c++)
        waveforms->curve[c].series = series_constant(0);
    for (int j = 0; j < SERIES_LENGTH; j++) {
        double weight[SERIES_LENGTH];
        if (!sample(waveforms, attempt, attempt->start + attempt->half * (1 + series_node(j)), error))
            return false;
        series_weights(series_node(j), weight);
        for (FittedCurve *curve = waveforms->curve; curve < waveforms->curve + waveforms->curves; curve++)
            for (int m = 0; m < SERIES_LENGTH; m++)
                curve->series.chebyshev[m] += weight[m] * waveforms->value[curve->root];
    }
    return true;
}

static double curve_noise(const Waveforms *waveforms, const Attempt *attempt, const FittedCurve *curve) {
    double reach = attempt->start + attempt->half + (waveforms->follows_theta ? 1 / waveforms->turns : 0);
    return disc_noise(curve->near, attempt->half, reach);
}

// The share of the interval to keep: 1 accepts it, and 0 asks for half. Inner corners come first.
static double share_to_keep(const Waveforms *waveforms, Attempt *attempt) {
    for (int c = waveforms->count; c < waveforms->curves; c++) {
        const FittedCurve *curve = &waveforms->curve[attempt->culprit = c];
        double share = disc_avoids_zero(curve->near)
                           ? 1
                           : share_before_zero(curve->series, curve_noise(waveforms, attempt, curve),
                                               attempt->resolution / (2 * attempt->half));
        if (share < 1)
            return share;
    }
    attempt->easy = true;
    for (int w = 0; w < waveforms->count; w++) {
        const FittedCurve *curve = &waveforms->curve[attempt->culprit = w];
        double tail = series_tail(&curve->series), noise = curve_noise(waveforms, attempt, curve);
        if (!(tail <= curve->allowed + noise))
            return 0;
        attempt->easy = attempt->easy && tail <= curve->allowed / 500 + noise;
    }
    return 1;
}

// Halving has reached the resolution of time, which is harmless where the waveforms are no larger than
// nearby.
static bool cross_sliver(Waveforms *waveforms, Attempt *attempt, Error *error) {
    attempt->half = attempt->resolution;
    attempt->easy = true;
    double time = attempt->start + 0.7 * attempt->half, away = 1e4 * attempt->resolution;
    find_discs(waveforms, attempt, 2 * attempt->half);
    if (!sample(waveforms, attempt, time, error))
        return false;
    for (int w = 0; w < waveforms->count; w++)
        waveforms->curve[w].series = series_constant(waveforms->value[waveforms->curve[w].root]);
    evaluate_anywhere(waveforms, time + away < 1 ? time + away : time - away);
    for (int w = 0; w < waveforms->count; w++) {
        const FittedCurve *curve = &waveforms->curve[w];
        if (isinf(waveforms->disc[curve->root].radius) &&
            fabs(curve->series.chebyshev[0]) > 1.2 * fabs(waveforms->value[curve->root]))
            return explain(waveforms, FAULT_NOT_FINITE, w, time, error);
    }
    return true;
}

// Shortens the attempt until it is accepted, and leaves in *width the length to try next.
static bool settle(Waveforms *waveforms, Attempt *attempt, double *width, int *slivers, Error *error) {
    while (attempt->half > attempt->resolution) {
        double share = 0;
        if (is_tame(waveforms, attempt)) {
            if (!fit_series(waveforms, attempt, error))
                return false;
            share = share_to_keep(waveforms, attempt);
        }
        if (share == 1)
            return *slivers = 0, true;
        if (share == 0)
            *width = attempt->half;
        attempt->half *= share == 0 ? 0.5 : share;
    }
    return ++*slivers <= MOST_SLIVERS
               ? cross_sliver(waveforms, attempt, error)
               : explain(waveforms, FAULT_ROUGH, attempt->culprit, attempt->start, error);
}

// No interval passes a wrap of theta, or one of the drive's samples.
static Attempt open_attempt(const Waveforms *waveforms, double start, double *width) {
    const Plan *plan = waveforms->setup->plan;
    double wrapping = waveforms->follows_theta ? fmin(1 / waveforms->turns, 1) : 0, limit = 1;
    Attempt attempt = {.start = start, .resolution = 16 * DBL_EPSILON * fmax(fmax(start, 0x1p-20), wrapping)};
    if (waveforms->follows_theta) {
        double parts =
            plan->model == MODEL_QUBIT && plan->qubit.shape == SHAPE_SAMPLES ? plan->qubit.sample_count : 1;
        double part = floor((waveforms->turns * (start + 2 * attempt.resolution) + waveforms->phase) * parts);
        attempt.wraps = floor(part / parts);
        limit = fmin(1, ((part + 1) / parts - waveforms->phase) / waveforms->turns);
        *width = fmin(*width, 0.5 / waveforms->turns);
    }
    *width = fmax(*width, 8 * attempt.resolution);
    attempt.half = (limit - start) / ceil(0.999 * (limit - start) / *width) / 2;
    return attempt;
}

// The m-th derivative of Tₘ is 2^(m − 1)·m!.
static double derivative_bound(const FittedCurve *curve, int m, double factor) {
    double size = fabs(curve->series.chebyshev[m]) + 2 * (m + 1) * fabs(curve->series.chebyshev[m + 1]);
    return size > 10 * curve->allowed ? factor * size : 0;
}

static bool record(Waveforms *waveforms, const Attempt *attempt) {
    int index = waveforms->shape.intervals++;
    array_append(&waveforms->intervals, &(WaveInterval){.start = attempt->start, .half = attempt->half},
                 sizeof(WaveInterval));
    WavePolynomial *polynomial =
        array_grow(&waveforms->polynomials, (size_t)waveforms->count * sizeof *polynomial);
    if (!polynomial || waveforms->intervals.failed)
        return false;
    waveforms->shape.interval = (const WaveInterval *)waveforms->intervals.data;
    for (int w = 0; w < waveforms->count; w++, polynomial++) {
        FittedCurve *curve = &waveforms->curve[w];
        series_powers(&curve->series, polynomial->power);
        polynomial->integral = (index ? waveform_integral(waveforms, index - 1, w, attempt->start) : 0) -
                               waveform_integral(waveforms, index, w, attempt->start);
        polynomial->fourth = derivative_bound(curve, 4, 192),
        polynomial->eighth = derivative_bound(curve, 8, 5160960);
        double swing = series_swing(&curve->series), centre = curve->series.chebyshev[0];
        curve->lowest = fmin(curve->lowest, centre - swing),
        curve->highest = fmax(curve->highest, centre + swing);
        waveforms->peak[w] = fmax(-curve->lowest, curve->highest);
        curve->allowed = fmax(curve->allowed, FIT_ERROR * waveforms->peak[w]);
    }
    return true;
}

static void begin(Waveforms *waveforms, const double *parameter) {
    const PropagatorSetup *setup = waveforms->setup;
    memcpy(waveforms->parameter, parameter, sizeof waveforms->parameter);
    waveforms->turns = setup->periodic ? 1 : duration_in_periods(setup->plan, parameter);
    waveforms->span =
        !setup->periodic && setup->plan->uses_time
            ? parameter[PARAMETER_TIME]
            : waveforms->turns * TWO_PI / (setup->plan->energy_scale * parameter[PARAMETER_FREQUENCY]);
    waveforms->phase = parameter[PARAMETER_PHASE] / TWO_PI - floor(parameter[PARAMETER_PHASE] / TWO_PI);
    waveforms->intervals.bytes = waveforms->polynomials.bytes = 0;
    waveforms->shape = (WaveShape){.peak = waveforms->peak};
    waveforms->last_found = 0;
    evaluate_anywhere(waveforms, 0.381966); // for the constants, and a first idea of each waveform's size
    for (int w = 0; w < waveforms->count; w++) {
        FittedCurve *curve = &waveforms->curve[w];
        double size = waveforms->value[curve->root],
               faint = 0.01 / fmax(setup_factors(&setup->waveforms)[w].peak, 1e-100);
        curve->allowed = FIT_ERROR * fmax(isfinite(size) ? fabs(size) : 0, fmin(faint, 1));
        curve->lowest = HUGE_VAL, curve->highest = -HUGE_VAL;
        curve->series = series_constant(isfinite(size) ? size : 0);
    }
}

bool waveforms_fit(Waveforms *waveforms, const double *parameter, Error *error) {
    begin(waveforms, parameter);
    if (waveforms->span == 0) // nothing acts, so nothing need be finite
        return record(waveforms, &(Attempt){.half = 0.5}) || error_out_of_memory(error);
    int slivers = 0;
    for (double start = 0, width = 1; start < 1 - 32 * DBL_EPSILON;) {
        Attempt attempt = open_attempt(waveforms, start, &width);
        if (!settle(waveforms, &attempt, &width, &slivers, error))
            return false;
        if (!record(waveforms, &attempt))
            return error_out_of_memory(error);
        if (waveforms->polynomials.bytes > MOST_FITTED_NUMBERS * sizeof(double))
            return error_set(error, STATUS_BAD_INPUT,
                             "the model's coefficients change too often to follow; %s",
                             waveforms->setup->periodic
                                 ? "slow the fastest"
                                 : "shorten the duration, or write a periodic drive with theta alone");
        start += 2 * attempt.half;
        width *= attempt.easy && 4 * attempt.half > width ? 2 : 1;
    }
    describe_waveforms(waveforms);
    return true;
}

void waveforms_at(Waveforms *waveforms, double time, double *values) {
    evaluate_anywhere(waveforms, time);
    for (int w = 0; w < waveforms->count; w++) {
        double value = waveforms->value[waveforms->curve[w].root];
        values[w] =
            isfinite(value) ? value : waveform_value(waveforms, waveforms_find(waveforms, time), w, time);
    }
}
