// With X the model's derivatives and ψ = weight · residual, a change in the data moves the fit by
// (XᵀX)⁻¹ Xᵀψ. For independent points its variance is σ²(XᵀX)⁻¹. Summed over each row, the same moves give a
// second estimate, which needs only rows to be independent (a sandwich estimate), and their correlation from
// row to row widens that. A third is for an unknown that wanders too slowly for those correlations to show it
// all. Each unknown gets the largest of them.
#include "sim/fit/covariance.h"

#include <cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fit/median.h"
#include "sim/fit/residuals.h"
#include "sim/fit/wander.h"

enum { MOST_UNKNOWNS = MAX_FREE_PARAMETERS + 1 }; // the gain is the last
// With fewer rows than this, the groups are runs of points instead.
enum { FEWEST_GROUPS = 12, RUNS = 64 };
enum { FEWEST_STRETCHES = 6 };          // of groups that move together
static const double CLEARLY_MORE = 2;   // of the columns' disagreement than the rows'
static const double PRIOR_WIDTH = 1000; // in ranges; it keeps XᵀX invertible

typedef struct {
    double at[MOST_UNKNOWNS][MOST_UNKNOWNS];
} Square;

typedef struct {
    const Regression *regression;
    const Descent *descent;
    int unknowns;
    size_t points;
    double gain, direction[2];  // its modulus, and the cosine and sine of its phase
    double *derivative;         // X: for each unknown in turn, less the background
    double *pull;               // ψ
    double *stiffness;          // dψ/d(residual): 0 where the robust loss has capped it
    double mean[MOST_UNKNOWNS]; // of each derivative, before the background is taken out
    double variance;            // σ²
    Square inverse;             // (XᵀX)⁻¹
    Square total;               // the sum of all the estimates, which gives the correlations
    double largest[MOST_UNKNOWNS];
} Linearised;

// Rows, columns or runs of points. Each array has the groups of each unknown in turn.
typedef struct {
    size_t span, count;    // point i is in group i / span % count
    double *pull, *weight; // Σ X ψ and Σ X², as if that unknown were the only one
    double *move, *leverage;
    int wanderer;     // the unknown that explains the most where each group has a value of its own for it
    double explained; // how much the squares then fall
} Groups;

static size_t group_of(const Groups *groups, size_t point) {
    return point / groups->span % groups->count;
}

// Only the residual's part along the gain moves the fit; the other only turns the gain.
static void find_pulls(Linearised *fit) {
    const Regression *regression = fit->regression;
    const double *gain = fit->descent->match.gain, *residual = fit->descent->residual;
    double cosine = fit->gain > 0 ? gain[0] / fit->gain : 1, sine = fit->gain > 0 ? gain[1] / fit->gain : 0;
    double pulls = 0, stiffnesses = 0;
    fit->direction[0] = cosine;
    fit->direction[1] = sine;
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

// How far the datum at a point moves an unknown.
static double response_of(const Linearised *fit, int unknown, size_t point) {
    double response = 0;
    for (int other = 0; other < fit->unknowns; other++)
        response += fit->inverse.at[unknown][other] * fit->derivative[other * fit->points + point];
    return response;
}

// A group that weighs heavily on an unknown has drawn the fit towards itself, and so hidden a part of its own
// pull. That part is its leverage h, and dividing by √(1 − h) restores the variance.
static void sum_groups(const Linearised *fit, Groups *groups) {
    for (size_t i = 0; i < fit->points; i++) {
        size_t at = group_of(groups, i);
        for (int k = 0; k < fit->unknowns; k++, at += groups->count) {
            double response = response_of(fit, k, i), derivative = fit->derivative[k * fit->points + i];
            groups->move[at] += response * fit->pull[i];
            groups->leverage[at] += response * response * fit->stiffness[i];
            groups->pull[at] += derivative * fit->pull[i];
            groups->weight[at] += derivative * derivative * fit->stiffness[i];
        }
    }
    for (int k = 0; k < fit->unknowns; k++)
        for (size_t at = k * groups->count; fit->inverse.at[k][k] > 0 && at < (k + 1) * groups->count; at++)
            groups->move[at] /= sqrt(1 - fmin(groups->leverage[at] / fit->inverse.at[k][k], 0.75));
}

static void find_wanderer(const Linearised *fit, Groups *groups) {
    for (int k = 0; k < fit->unknowns; k++) {
        double explained = 0;
        for (size_t at = k * groups->count; at < (k + 1) * groups->count; at++)
            explained +=
                groups->weight[at] > 0 ? groups->pull[at] * groups->pull[at] / groups->weight[at] : 0;
        if (explained > groups->explained) {
            groups->explained = explained;
            groups->wanderer = k;
        }
    }
}

// Their `pull` needs freeing.
static bool make_groups(const Linearised *fit, size_t span, size_t count, Groups *groups, Error *error) {
    size_t each = (size_t)fit->unknowns * count;
    *groups = (Groups){span, count, .pull = calloc(4 * each, sizeof(double))};
    if (!groups->pull)
        return error_out_of_memory(error);
    groups->weight = groups->pull + each;
    groups->move = groups->weight + each;
    groups->leverage = groups->move + each;
    sum_groups(fit, groups);
    find_wanderer(fit, groups);
    return true;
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

static void add_sandwich(Linearised *fit, const Groups *groups) {
    for (int k = 0; k < fit->unknowns; k++) {
        const double *move = groups->move + k * groups->count;
        for (int other = 0; other < fit->unknowns; other++)
            fit->total.at[k][other] +=
                lagged_product(move, groups->move + other * groups->count, groups->count, 0);
        fit->largest[k] = fmax(fit->largest[k], lagged_product(move, move, groups->count, 0) *
                                                    correlation_length(move, groups->count));
    }
}

// The groups also disagree where the scene is wrong, but then their own values leave much of the pattern.
static bool accounts_for_pattern(const Linearised *fit, const Groups *groups) {
    int unknown = groups->wanderer;
    const Regression *regression = fit->regression;
    double *left = fit->descent->scratch;
    Match match = {0};
    for (int part = 0; part < regression->parts; part++) {
        for (size_t i = 0, number = part * fit->points; i < fit->points; i++, number++) {
            size_t at = unknown * groups->count + group_of(groups, i);
            double own = groups->weight[at] > 0 ? groups->pull[at] / groups->weight[at] : 0;
            left[number] = fit->descent->residual[number] -
                           fit->direction[part] * own * fit->derivative[unknown * fit->points + i];
            match.squares += regression->weight[i] * left[number] * left[number];
        }
    }
    double pattern = match.squares * (1 - pow(residual_over_noise(regression, left, match, 0), -2));
    return 2 * pattern < groups->explained;
}

// Only one unknown is taken to wander, since the others would echo it.
static void add_wander(Linearised *fit, const Groups *groups) {
    size_t count = groups->count;
    int wanderer = groups->wanderer;
    Wander wander = wander_find(groups->pull + wanderer * count, groups->weight + wanderer * count, count);
    if (!(wander.variance > 0) || !accounts_for_pattern(fit, groups))
        return;
    // How far each group's value of it moves each unknown.
    double *share = memset(groups->leverage, 0, fit->unknowns * count * sizeof *share);
    for (size_t i = 0; i < fit->points; i++)
        for (int k = 0; k < fit->unknowns; k++)
            share[k * count + group_of(groups, i)] +=
                response_of(fit, k, i) * fit->stiffness[i] * fit->derivative[wanderer * fit->points + i];
    for (int k = 0; k < fit->unknowns; k++) {
        const double *own = share + k * count;
        for (int other = 0; other < fit->unknowns; other++)
            fit->total.at[k][other] += wander_covariance(wander, own, share + other * count, count);
        fit->largest[k] = fmax(fit->largest[k], fit->variance * fit->inverse.at[k][k] +
                                                    wander_covariance(wander, own, own, count));
    }
}

static Square combine(const Linearised *fit, double *widening) {
    Square total = {0};
    double scale[MOST_UNKNOWNS], ratio[MOST_UNKNOWNS];
    for (int k = 0; k < fit->unknowns; k++) {
        for (int other = 0; other < fit->unknowns; other++)
            total.at[k][other] = fit->variance * fit->inverse.at[k][other] + fit->total.at[k][other];
        double independent = fit->variance * fit->inverse.at[k][k];
        ratio[k] = independent > 0 ? fmax(fit->largest[k] / independent, 1) : 1;
        scale[k] = independent > 0 ? sqrt(ratio[k] * independent / total.at[k][k]) : 0;
    }
    for (int k = 0; k < fit->unknowns; k++)
        for (int other = 0; other < fit->unknowns; other++)
            total.at[k][other] *= scale[k] * scale[other];
    *widening = fit->unknowns > 1 ? median(ratio, (size_t)fit->unknowns - 1) : 1;
    return total;
}

// The offset is the data's mean less the model's.
static double offset_variance(const Linearised *fit, const Groups *groups, const Square *total) {
    double *pull = memset(fit->descent->scratch, 0, groups->count * sizeof *pull);
    for (size_t i = 0; i < fit->points; i++)
        pull[group_of(groups, i)] += fit->pull[i];
    double by_groups = lagged_product(pull, pull, groups->count, 0),
           weight = fit->regression->background.total_weight;
    double variance = fmax(fit->variance / weight, by_groups / (weight * weight));
    for (int k = 0; k < fit->unknowns; k++)
        for (int other = 0; other < fit->unknowns; other++)
            variance += fit->mean[k] * total->at[k][other] * fit->mean[other];
    return variance;
}

static void fill_in(Linearised *fit, const Groups *groups, Covariance *covariance) {
    add_sandwich(fit, groups);
    add_wander(fit, groups);
    Square total = combine(fit, &covariance->widening);
    int gain = fit->unknowns - 1;
    for (int k = 0; k < gain; k++) {
        memcpy(covariance->of_shares[k], total.at[k], (size_t)gain * sizeof(double));
        if (fit->inverse.at[k][k] == 0) // with no noise and no effect
            covariance->of_shares[k][k] = PRIOR_WIDTH * PRIOR_WIDTH;
    }
    covariance->gain_error = sqrt(total.at[gain][gain]);
    covariance->offset_error = sqrt(offset_variance(fit, groups, &total));
}

bool covariance_find(const Regression *regression, const Descent *descent, int count, Covariance *covariance,
                     Error *error) {
    const Background *shape = &regression->background;
    Linearised fit = {regression, descent, count + 1, regression->points,
                      .gain = hypot(descent->match.gain[0], descent->match.gain[1])};
    size_t unknowns = (size_t)fit.unknowns;
    if (!(fit.derivative = malloc((unknowns + 2) * fit.points * sizeof(double))))
        return error_out_of_memory(error);
    fit.pull = fit.derivative + unknowns * fit.points;
    fit.stiffness = fit.pull + fit.points;
    find_pulls(&fit);
    find_derivatives(&fit);
    size_t span = shape->rows >= FEWEST_GROUPS ? shape->columns : (fit.points - 1) / RUNS + 1;
    Groups rows = {0}, columns = {0};
    bool found = invert(&fit, error) && make_groups(&fit, span, (fit.points - 1) / span + 1, &rows, error) &&
                 (shape->rows == 1 || shape->columns < FEWEST_GROUPS ||
                  make_groups(&fit, 1, shape->columns, &columns, error));
    // An array does not say which of its axes was the inner loop.
    bool by_columns = columns.count && columns.explained * (double)rows.count >
                                           CLEARLY_MORE * rows.explained * (double)columns.count;
    if (found)
        fill_in(&fit, by_columns ? &columns : &rows, covariance);
    free(rows.pull);
    free(columns.pull);
    free(fit.derivative);
    return found;
}
