#include "sim/fit/linear_terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fit/median.h"

// In robust standard deviations. It keeps 95% of the efficiency of least squares on Gaussian noise.
static const double HUBER_LIMIT = 1.345;
// The median size of Gaussian noise over its root mean square, for a real and a complex number.
static const double MEDIAN_SIZE[2] = {0.6744897501960817, 0.8325546111576977};
static const double SETTLED_WEIGHT = 1e-4;
enum { MOST_REWEIGHINGS = 50 };

static const double *part_of(const Measured *data, int part) {
    return part == 0 ? data->real : data->imaginary;
}

static void take_weights(Regression *regression) {
    size_t points = regression->points;
    background_weigh(&regression->background, regression->weight);
    regression->signal_squares = 0;
    for (int part = 0; part < regression->parts; part++) {
        const double *measured = part_of(regression->data, part);
        double *signal = regression->signal + part * points;
        for (size_t i = 0; i < points; i++)
            signal[i] = isnan(measured[i]) ? 0 : measured[i];
        background_remove(&regression->background, signal);
        regression->signal_squares += weighted_dot(regression->weight, signal, signal, points);
    }
}

bool regression_create(Regression *regression, const Measured *data, const FitSettings *settings,
                       Error *error) {
    size_t points = measured_points(data);
    *regression = (Regression){.data = data,
                               .points = points,
                               .present = points - measured_missing_points(data),
                               .parts = data->imaginary ? 2 : 1,
                               .loss = settings->loss};
    if (regression->present == 0)
        return error_set(error, STATUS_BAD_INPUT, "every point of the data is missing"), false;
    regression->weight = malloc(points * sizeof(double));
    regression->signal = malloc(regression_numbers(regression) * sizeof(double));
    if (!regression->weight || !regression->signal)
        return error_out_of_memory(error);
    if (!background_create(&regression->background, &data->grid, settings->background, error))
        return false;
    for (size_t i = 0; i < points; i++)
        regression->weight[i] = !isnan(data->real[i]);
    take_weights(regression);
    return true;
}

void regression_free(Regression *regression) {
    background_free(&regression->background);
    free(regression->weight);
    free(regression->signal);
    *regression = (Regression){0};
}

Match regression_match(const Regression *regression, double *theory, double *residual) {
    size_t points = regression->points;
    const double *weight = regression->weight;
    double whole = weighted_dot(weight, theory, theory, points);
    background_remove(&regression->background, theory);
    double contrast = weighted_dot(weight, theory, theory, points);
    bool is_flat = !(contrast > 1e-22 * whole); // but for rounding, which no gain should magnify
    Match match = {.squares = residual ? 0 : regression->signal_squares};
    for (int part = 0; part < regression->parts; part++) {
        const double *signal = regression->signal + part * points;
        double gain = match.gain[part] =
            is_flat ? 0 : weighted_dot(weight, theory, signal, points) / contrast;
        if (!residual) {
            match.squares -= gain * gain * contrast;
            continue;
        }
        double *left = residual + part * points;
        for (size_t i = 0; i < points; i++)
            left[i] = signal[i] - gain * theory[i];
        match.squares += weighted_dot(weight, left, left, points);
    }
    return match;
}

static double size_at(const Regression *regression, const double *residual, size_t i) {
    double imaginary = regression->parts == 2 ? residual[regression->points + i] : 0;
    return sqrt(residual[i] * residual[i] + imaginary * imaginary);
}

// weight = min(1, limit/|residual|). Returns the largest change.
static double weigh_by_huber(Regression *regression, const double *residual, double *scratch) {
    size_t count = 0;
    for (size_t i = 0; i < regression->points; i++)
        if (regression->weight[i] > 0)
            scratch[count++] = size_at(regression, residual, i);
    double limit = HUBER_LIMIT * median(scratch, count) / MEDIAN_SIZE[regression->parts - 1], change = 0;
    for (size_t i = 0; limit > 0 && i < regression->points; i++) {
        if (regression->weight[i] == 0)
            continue;
        double size = size_at(regression, residual, i), weight = size > limit ? limit / size : 1;
        change = fmax(change, fabs(weight - regression->weight[i]));
        regression->weight[i] = weight;
    }
    take_weights(regression);
    return change;
}

bool regression_reweigh(Regression *regression, const double *theory, Error *error) {
    if (regression->loss != LOSS_ROBUST)
        return true;
    double *scratch = malloc((regression->points + regression_numbers(regression)) * sizeof *scratch);
    if (!scratch)
        return error_out_of_memory(error);
    double *residual = scratch + regression->points, change = 1;
    for (int turn = 0; turn < MOST_REWEIGHINGS && change > SETTLED_WEIGHT; turn++) {
        regression_match(regression, memcpy(scratch, theory, regression->points * sizeof *theory), residual);
        change = weigh_by_huber(regression, residual, scratch);
    }
    free(scratch);
    return true;
}

// The residual at a missing point is that of a measured 0, so the model comes out right there too.
static LinearTerms project_match(const Regression *regression, const double *theory, Match match,
                                 const double *left, double *model, double *residual) {
    const Measured *data = regression->data;
    Projection onto = measured_projection(data);
    LinearTerms terms = {.gain = project_difference(onto, match.gain[0], match.gain[1])};
    double squares = 0, offsets = 0;
    for (size_t i = 0; i < regression->points; i++) {
        bool missing = isnan(data->real[i]), has_imaginary = data->imaginary != NULL;
        double measured = project_value(onto, missing ? 0 : data->real[i],
                                        missing || !has_imaginary ? 0 : data->imaginary[i]);
        double difference =
            project_difference(onto, left[i], has_imaginary ? left[regression->points + i] : 0);
        if (!missing) {
            squares += difference * difference;
            offsets += measured - difference - terms.gain * theory[i];
        }
        if (model)
            model[i] = measured - difference;
        if (residual)
            residual[i] = missing ? (double)NAN : difference;
    }
    terms.offset = offsets / (double)regression->present;
    terms.rms = sqrt(squares / (double)regression->present);
    return terms;
}

bool linear_terms_solve(const Measured *data, const FitSettings *settings, const double *theory,
                        LinearTerms *terms, double *model, double *residual, Error *error) {
    Regression regression;
    double *scratch = NULL;
    bool solved =
        regression_create(&regression, data, settings, error) &&
        regression_reweigh(&regression, theory, error) &&
        ((scratch = malloc((regression.points + regression_numbers(&regression)) * sizeof *scratch)) ||
         error_out_of_memory(error));
    if (solved) {
        double *left = scratch + regression.points;
        Match match =
            regression_match(&regression, memcpy(scratch, theory, regression.points * sizeof *theory), left);
        *terms = project_match(&regression, theory, match, left, model, residual);
    }
    free(scratch);
    regression_free(&regression);
    return solved;
}
