// With X the model's derivatives and ψ = weight · residual, a change in the data moves the fit by
// (XᵀX)⁻¹ Xᵀψ. For independent points its variance is σ²(XᵀX)⁻¹. Summed over each row, the same moves give a
// second estimate, which needs only rows to be independent (a sandwich estimate), and their correlation from
// row to row widens that. Each unknown gets the larger of the two.
#include "sim/fit/covariance.h"

#include <cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fit/median.h"

enum { MOST_UNKNOWNS = MAX_FREE_PARAMETERS + 1 }; // the gain is the last
// With fewer rows than this, the groups are runs of points instead.
enum { FEWEST_GROUPS = 12, RUNS = 64 };
enum { FEWEST_STRETCHES = 6 };          // of groups that move together
static const double PRIOR_WIDTH = 1000; // in ranges; it keeps XᵀX invertible

typedef struct {
    double at[MOST_UNKNOWNS][MOST_UNKNOWNS];
} Square;

typedef struct {
    const Regression *regression;
    const Descent *descent;
    int unknowns;
    size_t points, group_points, groups;
    double gain;                // its modulus
    double *derivative;         // X: for each unknown in turn, less the background
    double *pull;               // ψ
    double *stiffness;          // dψ/d(residual): 0 where the robust loss has capped it
    double *move;               // of each unknown in turn, by each group
    double mean[MOST_UNKNOWNS]; // of each derivative, before the background is taken out
    double variance;            // σ²
    Square inverse;             // (XᵀX)⁻¹
} Linearised;

// Only the residual's part along the gain moves the fit; the other only turns the gain.
static void find_pulls(Linearised *fit) {
    const Regression *regression = fit->regression;
    const double *gain = fit->descent->match.gain, *residual = fit->descent->residual;
    double cosine = fit->gain > 0 ? gain[0] / fit->gain : 1, sine = fit->gain > 0 ? gain[1] / fit->gain : 0;
    double pulls = 0, stiffnesses = 0;
    for (size_t i = 0; i < fit->points; i++) {
        double real = residual[i], imaginary = regression->parts == 2 ? residual[fit->points + i] : 0;
        double along = real * cosine + imaginary * sine, weight = regression->weight[i];
        fit->pull[i] = weight * along;
        fit->stiffness[i] = weight == 0 || weight == 1
                                ? weight
                                : weight * fmax(0, 1 - along * along / (real * real + imaginary * imaginary));
        pulls += fit->pull[i] * fit->pull[i];
        stiffnesses += fit->stiffness[i];
    }
    double present = (double)regression->present;
    double left_free = present - (double)background_terms(&regression->background) - fit->unknowns;
    fit->variance = pulls / stiffnesses * present / fmax(left_free, 1);
}

static void find_derivatives(Linearised *fit) {
    const Regression *regression = fit->regression;
    for (int k = 0; k < fit->unknowns; k++) {
        bool is_gain = k + 1 == fit->unknowns;
        const double *from = is_gain ? fit->descent->theory : fit->descent->slopes + k * fit->points;
        double *derivative = fit->derivative + k * fit->points;
        for (size_t i = 0; i < fit->points; i++) {
            derivative[i] = (is_gain ? 1 : fit->gain) * from[i];
            fit->mean[k] += regression->weight[i] * derivative[i] / regression->background.total_weight;
        }
        background_remove(&regression->background, derivative);
    }
}

// From the QR factors of X, below which the prior stands as a row for each unknown.
static bool invert(Linearised *fit, Error *error) {
    size_t rows = fit->points + (size_t)fit->unknowns;
    double *factors = calloc(rows * (size_t)fit->unknowns, sizeof *factors);
    if (!factors)
        return error_out_of_memory(error);
    for (int k = 0; k < fit->unknowns; k++) {
        double *column = factors + k * rows;
        for (size_t i = 0; i < fit->points; i++)
            column[i] = sqrt(fit->stiffness[i]) * fit->derivative[k * fit->points + i];
        double prior = k + 1 < fit->unknowns ? sqrt(fit->variance) / PRIOR_WIDTH : 0;
        column[fit->points + (size_t)k] = fmax(prior, 1e-12 * enorm((int)fit->points, column));
    }
    int pivot[MOST_UNKNOWNS];
    double diagonal[MOST_UNKNOWNS], norms[MOST_UNKNOWNS], work[MOST_UNKNOWNS];
    qrfac((int)rows, fit->unknowns, factors, (int)rows, true, pivot, fit->unknowns, diagonal, norms, work);
    for (int k = 0; k < fit->unknowns; k++)
        factors[k * rows + (size_t)k] = diagonal[k];
    covar(fit->unknowns, factors, (int)rows, pivot, 0, work);
    for (int k = 0; k < fit->unknowns; k++)
        memcpy(fit->inverse.at[k], factors + k * rows, (size_t)fit->unknowns * sizeof *factors);
    free(factors);
    return true;
}

// A group that weighs heavily on an unknown has drawn the fit towards itself, and so hidden a part of its own
// pull. That part is its leverage h, and dividing by √(1 − h) restores the variance.
static void find_moves(Linearised *fit) {
    for (size_t group = 0; group < fit->groups; group++) {
        size_t first = group * fit->group_points, end = first + fit->group_points;
        for (int k = 0; k < fit->unknowns; k++) {
            double move = 0, leverage = 0;
            for (size_t i = first; i < end && i < fit->points; i++) {
                double response = 0;
                for (int other = 0; other < fit->unknowns; other++)
                    response += fit->inverse.at[k][other] * fit->derivative[other * fit->points + i];
                move += response * fit->pull[i];
                leverage += response * response * fit->stiffness[i];
            }
            leverage = fit->inverse.at[k][k] > 0 ? leverage / fit->inverse.at[k][k] : 0;
            fit->move[k * fit->groups + group] = move / sqrt(1 - fmin(leverage, 0.75));
        }
    }
}

static double lagged_product(const double *a, const double *b, size_t count, size_t lag) {
    double sum = 0;
    for (size_t i = 0; i + lag < count; i++)
        sum += a[i] * b[i + lag];
    return sum;
}

// τ = 1 + 2 Σ correlations, up to the first lag at which they are down to chance. The moves add up to zero,
// which hides a share of about τ/count of the variance. A τ that fits into the groups only a few times cannot
// be measured from them.
static double correlation_length(const double *move, size_t count) {
    double squares = lagged_product(move, move, count, 0), length = 1;
    for (size_t lag = 1; squares > 0 && lag < count / 2; lag++) {
        double correlation = lagged_product(move, move, count, lag) / squares;
        if (correlation < (lag == 1 ? 1.5 / sqrt((double)count) : 0))
            break;
        length += 2 * correlation;
    }
    length /= fmax(1 - (length - 1) / (double)count, 0.5);
    return fmax(1, fmin(length, (double)count / FEWEST_STRETCHES));
}

// The correlations are those of the two estimates' sum.
static Square combine(const Linearised *fit, double *widening) {
    Square total = {0};
    double scale[MOST_UNKNOWNS], ratio[MOST_UNKNOWNS];
    for (int k = 0; k < fit->unknowns; k++) {
        const double *move = fit->move + k * fit->groups;
        for (int other = 0; other < fit->unknowns; other++)
            total.at[k][other] = fit->variance * fit->inverse.at[k][other] +
                                 lagged_product(move, fit->move + other * fit->groups, fit->groups, 0);
        double independent = fit->variance * fit->inverse.at[k][k];
        double by_groups = lagged_product(move, move, fit->groups, 0) * correlation_length(move, fit->groups);
        ratio[k] = independent > 0 ? fmax(by_groups / independent, 1) : 1;
        scale[k] = independent > 0 ? sqrt(ratio[k] * independent / total.at[k][k]) : 0;
    }
    for (int k = 0; k < fit->unknowns; k++)
        for (int other = 0; other < fit->unknowns; other++)
            total.at[k][other] *= scale[k] * scale[other];
    *widening = fit->unknowns > 1 ? median(ratio, (size_t)fit->unknowns - 1) : 1;
    return total;
}

// The offset is the data's mean less the model's.
static double offset_variance(const Linearised *fit, const Square *total) {
    double by_groups = 0, weight = fit->regression->background.total_weight;
    for (size_t first = 0; first < fit->points; first += fit->group_points) {
        double pull = 0;
        for (size_t i = first; i < first + fit->group_points && i < fit->points; i++)
            pull += fit->pull[i];
        by_groups += pull * pull;
    }
    double variance = fmax(fit->variance / weight, by_groups / (weight * weight));
    for (int k = 0; k < fit->unknowns; k++)
        for (int other = 0; other < fit->unknowns; other++)
            variance += fit->mean[k] * total->at[k][other] * fit->mean[other];
    return variance;
}

static void fill_in(const Linearised *fit, Covariance *covariance) {
    Square total = combine(fit, &covariance->widening);
    int gain = fit->unknowns - 1;
    for (int k = 0; k < gain; k++) {
        memcpy(covariance->of_shares[k], total.at[k], (size_t)gain * sizeof(double));
        if (fit->inverse.at[k][k] == 0) // with no noise and no effect
            covariance->of_shares[k][k] = PRIOR_WIDTH * PRIOR_WIDTH;
    }
    covariance->gain_error = sqrt(total.at[gain][gain]);
    covariance->offset_error = sqrt(offset_variance(fit, &total));
}

bool covariance_find(const Regression *regression, const Descent *descent, int count, Covariance *covariance,
                     Error *error) {
    const Background *shape = &regression->background;
    Linearised fit = {regression,
                      descent,
                      count + 1,
                      regression->points,
                      shape->rows >= FEWEST_GROUPS ? shape->columns : (regression->points - 1) / RUNS + 1,
                      .gain = hypot(descent->match.gain[0], descent->match.gain[1])};
    fit.groups = (fit.points - 1) / fit.group_points + 1;
    size_t unknowns = (size_t)fit.unknowns;
    if (!(fit.derivative = malloc(((unknowns + 2) * fit.points + unknowns * fit.groups) * sizeof(double))))
        return error_out_of_memory(error);
    fit.pull = fit.derivative + unknowns * fit.points;
    fit.stiffness = fit.pull + fit.points;
    fit.move = fit.stiffness + fit.points;
    find_pulls(&fit);
    find_derivatives(&fit);
    bool inverted = invert(&fit, error);
    if (inverted) {
        find_moves(&fit);
        fill_in(&fit, covariance);
    }
    free(fit.derivative);
    return inverted;
}
