// By restricted maximum likelihood, which allows for the mean that the fit has taken out. The longest time
// tried is the whole measurement's. A random walk then gets about its variance from the value at its start.
#include "sim/fit/wander.h"

#include <math.h>

static const double BEYOND_CHANCE = 4, AS_LIKELY = 0.25; // in −2 ln(likelihood)
enum { SIZES = 30, MOST_TIMES = 10 };                    // each twice the one before

typedef struct {
    double deviance; // −2 ln(likelihood), but for a constant
    double noise;    // the variance of a row of weight 1
} Likelihood;

// Kalman's filter, on the rows' values and on a constant. The variance is in units of the noise.
static Likelihood likelihood_of(Wander wander, const double *pull, const double *weight, size_t rows) {
    double value = 0, constant = 0, doubt = wander.variance;
    double values = 0, mixed = 0, constants = 0, logarithms = 0, freedom = -1;
    for (size_t j = 0; j < rows; j++) {
        if (weight[j] > 0) {
            double spread = doubt + 1 / weight[j], gain = doubt / spread;
            double surprise = pull[j] / weight[j] - value, unmet = 1 - constant;
            values += surprise * surprise / spread;
            mixed += surprise * unmet / spread;
            constants += unmet * unmet / spread;
            logarithms += log(spread);
            freedom++;
            value += gain * surprise;
            constant += gain * unmet;
            doubt *= 1 - gain;
        }
        value *= wander.retention;
        constant *= wander.retention;
        doubt = wander.variance + wander.retention * wander.retention * (doubt - wander.variance);
    }
    double noise = (values - mixed * mixed / constants) / freedom;
    return (Likelihood){logarithms + log(constants) + freedom * log(noise), noise};
}

// Sizes start far below the noise of the rows' mean. Returns the least deviance.
static double fit_variance(Wander *wander, const double *pull, const double *weight, size_t rows) {
    double total = 0, least = HUGE_VAL;
    for (size_t j = 0; j < rows; j++)
        total += weight[j];
    for (int size = 0; size < SIZES; size++) {
        Wander tried = {ldexp(0.1 / total, size), wander->retention};
        Likelihood found = likelihood_of(tried, pull, weight, rows);
        if (found.deviance < least) {
            least = found.deviance;
            wander->variance = tried.variance * found.noise;
        }
    }
    return least;
}

// One measurement makes a slow drift look faster than it is, so a near tie goes to the longer time.
Wander wander_find(const double *pull, const double *weight, size_t rows) {
    Wander longest = {0};
    double least = HUGE_VAL;
    for (int halvings = MOST_TIMES - 1; halvings >= 0; halvings--) {
        if (!(rows >> halvings))
            continue;
        Wander tried = {.retention = exp(-ldexp(1 / (double)rows, halvings))};
        double deviance = fit_variance(&tried, pull, weight, rows);
        least = fmin(least, deviance);
        if (deviance < least + AS_LIKELY)
            longest = tried;
    }
    return least < fit_variance(&(Wander){0}, pull, weight, rows) - BEYOND_CHANCE ? longest : (Wander){0};
}

double wander_covariance(Wander wander, const double *first, const double *second, size_t rows) {
    double sum = 0, first_before = 0, second_before = 0;
    for (size_t j = 0; j < rows; j++) {
        sum += first[j] * (second[j] + second_before) + second[j] * first_before;
        first_before = wander.retention * (first_before + first[j]);
        second_before = wander.retention * (second_before + second[j]);
    }
    return wander.variance * sum;
}
