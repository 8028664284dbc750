#include "kernels/propagator/waveforms.h"

#define REAL_BITS 64
#include "kernels/model/disc.h"
#include "kernels/model/series.h"
#include "kernels/propagator/first_guess.h"

enum { MOST_SLIVERS = 200, MOST_FITTED_NUMBERS = 1 << 24 };
static const double FIT_ERROR = 1e-12; // of the last terms of a series; the fit is a hundred times better

// One waveform on one interval, in u from −1 to 1.
typedef struct {
    double power[SERIES_LENGTH];
    double integral;       // from 0 to the interval's middle
    double fourth, eighth; // bounds on those derivatives by u
} Polynomial;

// A waveform, or an expression whose zeros are corners.
typedef struct {
    int32_t root, source;
    Disc near;
    ChebyshevSeries series;
    double allowed, lowest, highest;
} Curve;

struct Waveforms {
    const PropagatorSetup *setup;
    int count, curves;
    Curve *curve;
    int32_t *needed;
    int needed_count;
    double *value, *peak;
    Disc *disc;
    bool follows_theta;

    double parameter[MAX_PARAMETERS];
    double span, turns, phase; // its time, and θ/2π at a time u is turns·u + phase
    GrowingArray intervals, polynomials;
    WaveShape shape;
    int last_found;
};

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
            (Curve){.root = roots[w] = factor->root, .source = factor->source};
        waveforms->follows_theta |= separation->instruction[factor->root].follows & FOLLOWS_THETA;
    }
    waveforms->needed_count = separation_list(separation, roots, waveforms->count, waveforms->needed);
    free(roots);
    for (int i = 0; i < waveforms->needed_count; i++) {
        int32_t corner = separation->instruction[waveforms->needed[i]].corner;
        if (corner != NO_INSTRUCTION)
            waveforms->curve[waveforms->curves++] = (Curve){.root = corner, .source = waveforms->needed[i]};
    }
    return true;
}

Waveforms *waveforms_create(const PropagatorSetup *setup, Error *error) {
    Waveforms *waveforms = malloc(sizeof *waveforms);
    size_t count = (size_t)setup->problem.waveforms, instructions = (size_t)setup->separation.count;
    if (waveforms)
        *waveforms = (Waveforms){.setup = setup,
                                 .count = (int)count,
                                 .curve = calloc(count + MAX_CORNERS, sizeof(Curve)),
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
        const Curve *curve = &waveforms->curve[attempt->culprit = c];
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
        for (Curve *curve = waveforms->curve; curve < waveforms->curve + waveforms->curves; curve++)
            for (int m = 0; m < SERIES_LENGTH; m++)
                curve->series.chebyshev[m] += weight[m] * waveforms->value[curve->root];
    }
    return true;
}

static double curve_noise(const Waveforms *waveforms, const Attempt *attempt, const Curve *curve) {
    double reach = attempt->start + attempt->half + (waveforms->follows_theta ? 1 / waveforms->turns : 0);
    return disc_noise(curve->near, attempt->half, reach);
}

// The share of the interval to keep: 1 accepts it, and 0 asks for half. Inner corners come first.
static double share_to_keep(const Waveforms *waveforms, Attempt *attempt) {
    for (int c = waveforms->count; c < waveforms->curves; c++) {
        const Curve *curve = &waveforms->curve[attempt->culprit = c];
        double share = disc_avoids_zero(curve->near)
                           ? 1
                           : share_before_zero(curve->series, curve_noise(waveforms, attempt, curve),
                                               attempt->resolution / (2 * attempt->half));
        if (share < 1)
            return share;
    }
    attempt->easy = true;
    for (int w = 0; w < waveforms->count; w++) {
        const Curve *curve = &waveforms->curve[attempt->culprit = w];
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
        const Curve *curve = &waveforms->curve[w];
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

static Polynomial *polynomial_at(const Waveforms *waveforms, int interval, int waveform) {
    return (Polynomial *)waveforms->polynomials.data + (size_t)interval * (size_t)waveforms->count + waveform;
}

// The m-th derivative of Tₘ is 2^(m − 1)·m!.
static double derivative_bound(const Curve *curve, int m, double factor) {
    double size = fabs(curve->series.chebyshev[m]) + 2 * (m + 1) * fabs(curve->series.chebyshev[m + 1]);
    return size > 10 * curve->allowed ? factor * size : 0;
}

static bool record(Waveforms *waveforms, const Attempt *attempt) {
    int index = waveforms->shape.intervals++;
    array_append(&waveforms->intervals, &(WaveInterval){.start = attempt->start, .half = attempt->half},
                 sizeof(WaveInterval));
    Polynomial *polynomial =
        array_grow(&waveforms->polynomials, (size_t)waveforms->count * sizeof *polynomial);
    if (!polynomial || waveforms->intervals.failed)
        return false;
    waveforms->shape.interval = (const WaveInterval *)waveforms->intervals.data;
    for (int w = 0; w < waveforms->count; w++, polynomial++) {
        Curve *curve = &waveforms->curve[w];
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

// The m-th derivative by u, at u = ±1.
static double derivative_at_end(const Polynomial *polynomial, int m, double end) {
    double sum = 0;
    for (int k = SERIES_LENGTH - 1; k >= m; k--) {
        double term = polynomial->power[k];
        for (int factor = k; factor > k - m; factor--)
            term *= factor;
        sum = sum * end + term;
    }
    return sum;
}

// Whether a waveform or one of its first three derivatives jumps between two intervals.
static bool is_corner(const Waveforms *waveforms, int before, int after) {
    const WaveInterval *interval = waveforms->shape.interval;
    double shorter = fmin(interval[before].half, interval[after].half);
    for (int w = 0; w < waveforms->count; w++) {
        double left = 1, right = 1;
        for (int m = 0; m <= 3;
             m++, left *= shorter / interval[before].half, right *= shorter / interval[after].half)
            if (fabs(left * derivative_at_end(polynomial_at(waveforms, before, w), m, 1) -
                     right * derivative_at_end(polynomial_at(waveforms, after, w), m, -1)) >
                (m ? 1e5 : 100) * waveforms->curve[w].allowed)
                return true;
    }
    return false;
}

static bool is_even(Waveforms *waveforms) {
    for (int i = 0; i < waveforms->shape.intervals; i++)
        for (int j = 1; j < SERIES_LENGTH; j += 3) {
            double time =
                waveforms->shape.interval[i].start + waveforms->shape.interval[i].half * (1 + series_node(j));
            int mirrored = waveforms_find(waveforms, 1 - time);
            for (int w = 0; w < waveforms->setup->problem.hamiltonian_waveforms; w++)
                if (!(fabs(waveform_value(waveforms, i, w, time) -
                           waveform_value(waveforms, mirrored, w, 1 - time)) <=
                      waveforms->curve[w].allowed / 10))
                    return false;
        }
    return true;
}

// A cosine of frequency ν and size a has an m-th derivative of a·νᵐ. The eighth shows a faint, fast ripple.
static void describe(Waveforms *waveforms) {
    WaveShape *shape = &waveforms->shape;
    WaveInterval *interval = (WaveInterval *)waveforms->intervals.data;
    for (int i = 0; i < shape->intervals; i++) {
        for (int w = 0; w < waveforms->count; w++) {
            const Polynomial *polynomial = polynomial_at(waveforms, i, w);
            double size = fmax((waveforms->curve[w].highest - waveforms->curve[w].lowest) / 2, DBL_MIN);
            double frequency = sqrt(sqrt(fmax(polynomial->fourth / size, sqrt(polynomial->eighth / size))));
            interval[i].sharpness = fmax(interval[i].sharpness, frequency / interval[i].half);
        }
        shape->frequency += interval[i].sharpness * 2 * interval[i].half;
    }
    shape->frequency = fmax(shape->frequency, waveforms->count ? TWO_PI : 0);
    for (int i = 0; i < shape->intervals && waveforms->count; i++)
        interval[i].sharpness /= 2 * shape->frequency;
    for (int i = 0; i < shape->intervals; i++) {
        int before = (i ? i : shape->intervals) - 1;
        bool corner = is_corner(waveforms, before, i);
        shape->has_corners |= corner;
        interval[i].is_cut = corner || fmax(interval[before].sharpness, interval[i].sharpness) > 1;
    }
    shape->is_even = waveforms->setup->periodic && is_even(waveforms);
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
        Curve *curve = &waveforms->curve[w];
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
    describe(waveforms);
    return true;
}

WaveShape waveforms_shape(const Waveforms *waveforms) {
    return waveforms->shape;
}

int waveforms_find(Waveforms *waveforms, double time) {
    const WaveInterval *interval = waveforms->shape.interval;
    int found = waveforms->last_found;
    while (found > 0 && time < interval[found].start)
        found--;
    while (found + 1 < waveforms->shape.intervals && time >= interval[found + 1].start)
        found++;
    return waveforms->last_found = found;
}

static double place_in(const WaveInterval *interval, double time) {
    return (time - interval->start) / interval->half - 1;
}

double waveform_value(const Waveforms *waveforms, int interval, int waveform, double time) {
    const double *power = polynomial_at(waveforms, interval, waveform)->power;
    double u = place_in(&waveforms->shape.interval[interval], time), sum = 0;
    for (int m = SERIES_LENGTH - 1; m >= 0; m--)
        sum = sum * u + power[m];
    return sum;
}

double waveform_integral(const Waveforms *waveforms, int interval, int waveform, double time) {
    const Polynomial *polynomial = polynomial_at(waveforms, interval, waveform);
    double u = place_in(&waveforms->shape.interval[interval], time), sum = 0;
    UNROLLED
    for (int m = SERIES_LENGTH - 1; m >= 0; m--)
        sum = sum * u + polynomial->power[m] * (1.0 / (m + 1));
    return polynomial->integral + waveforms->shape.interval[interval].half * u * sum;
}

void waveform_powers(const Waveforms *waveforms, int interval, int waveform, double start, double length,
                     double *powers) {
    const WaveInterval *within = &waveforms->shape.interval[interval];
    memcpy(powers, polynomial_at(waveforms, interval, waveform)->power, SERIES_LENGTH * sizeof *powers);
    double u = place_in(within, start), scale = 1;
    for (int m = 0; m < SERIES_LENGTH; m++, scale *= length / within->half) {
        for (int k = SERIES_LENGTH - 2; k >= m; k--)
            powers[k] += u * powers[k + 1];
        powers[m] *= scale;
    }
}

void waveforms_at(Waveforms *waveforms, double time, double *values) {
    evaluate_anywhere(waveforms, time);
    for (int w = 0; w < waveforms->count; w++) {
        double value = waveforms->value[waveforms->curve[w].root];
        values[w] =
            isfinite(value) ? value : waveform_value(waveforms, waveforms_find(waveforms, time), w, time);
    }
}
