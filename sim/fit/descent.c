#include "sim/fit/descent.h"

#include <cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A derivative's step changes the theory by this share of its contrast. That is far more than the jumps that
// a solver makes where its number of steps changes, and still nearly linear.
static const double DIFFERENCE_CONTRAST = 0.005;
static const double FIRST_DIFFERENCE = 1e-3, LEAST_DIFFERENCE = 1e-8, GREATEST_DIFFERENCE = 0.02;
// The trust region is a ball in the shares, so the parameters that matter most settle first, and the others
// do not run off to where the theory is flat.
static const double FIRST_RADIUS = 0.15, GREATEST_RADIUS = 0.6;
enum { MOST_TRIALS = 6 }; // of one step

typedef struct {
    Descent *descent;
    const Objective *objective;
    Candidate *candidate;
    Error *error;
    size_t points, numbers;
    double radius;
    double *trial, *flattened, *trial_residual; // a theory, the same less its background, and its residual
    double *minpack;                            // its residuals, work space and Jacobian

    // Of the present step.
    Position start;
    FreeSet stepping; // the moving parameters, less those that press against an end of their range
    int trials, jacobians;
    bool failed;
} Walk;

bool descent_create(Descent *descent, const Objective *objective, Error *error) {
    size_t points = objective->regression->points, numbers = regression_numbers(objective->regression);
    size_t moving = (size_t)free_set_size(objective->moving);
    *descent = (Descent){.theory = malloc((points + numbers + moving * points) * sizeof(double)),
                         .scratch = malloc((2 * points + (3 + moving) * numbers) * sizeof(double))};
    if (!descent->theory || !descent->scratch)
        return error_out_of_memory(error);
    descent->residual = descent->theory + points;
    descent->slopes = descent->residual + numbers;
    return true;
}

void descent_free(Descent *descent) {
    free(descent->theory);
    free(descent->scratch);
    *descent = (Descent){0};
}

static Match match_theory(const Walk *walk, const double *theory, double *residual) {
    memcpy(walk->flattened, theory, walk->points * sizeof *theory);
    return regression_match(walk->objective->regression, walk->flattened, residual);
}

static void take_match(Walk *walk, Match match) {
    walk->descent->match = match;
    walk->candidate->squares = match.squares;
    double least_noise = hypot(match.gain[0], match.gain[1]) * walk->objective->theory_error;
    const Regression *regression = walk->objective->regression;
    walk->candidate->variance =
        fmax(match.squares / (double)(regression->present * regression->parts), least_noise * least_noise);
}

static bool solve(const Walk *walk, const Position *positions, int count, double *theories) {
    return walk->objective->theories(walk->objective->context, positions, count, theories, walk->error);
}

static Position shifted(const Position *from, int parameter, double by) {
    Position position = *from;
    position.share[parameter] += by;
    return position;
}

// By one-sided differences, in one batch. A side that breaks a limit gives way to the other.
static bool find_slopes(Walk *walk) {
    const Position *here = &walk->candidate->position;
    Position beside[MAX_FREE_PARAMETERS];
    int count = 0;
    FOR_EACH_PARAMETER(i, walk->objective->moving) {
        double difference =
            walk->candidate->difference[i] > 0 ? walk->candidate->difference[i] : FIRST_DIFFERENCE;
        beside[count++] = shifted(here, i, here->share[i] + difference <= 1 ? difference : -difference);
    }
    if (!solve(walk, beside, count, walk->descent->slopes))
        return false;
    double *slope = walk->descent->slopes;
    Position *next = beside;
    FOR_EACH_PARAMETER(i, walk->objective->moving) {
        double difference = next->share[i] - here->share[i];
        if (isnan(*slope)) {
            *next = shifted(here, i, difference = -difference);
            if (!solve(walk, next, 1, slope))
                return false;
        }
        bool hemmed_in = isnan(*slope);
        for (size_t k = 0; k < walk->points; k++)
            slope[k] = hemmed_in ? 0 : (slope[k] - walk->descent->theory[k]) / difference;
        slope += walk->points;
        next++;
    }
    return true;
}

static double *slope_of(const Walk *walk, int parameter) {
    return walk->descent->slopes +
           (size_t)free_set_size(walk->objective->moving & (parameter_bit(parameter) - 1)) * walk->points;
}

static void weigh(const Walk *walk, const double *residual, double *weighted) {
    const double *weight = walk->objective->regression->weight;
    for (size_t first = 0; first < walk->numbers; first += walk->points)
        for (size_t k = 0; k < walk->points; k++)
            weighted[first + k] = (weight[k] == 1 ? 1 : sqrt(weight[k])) * residual[first + k];
}

// Kaufman's: −gain times the part of each slope that the linear terms cannot follow. It also sizes the next
// differences.
static void fill_jacobian(Walk *walk, double *jacobian) {
    const Regression *regression = walk->objective->regression;
    double *theory = memcpy(walk->flattened, walk->descent->theory, walk->points * sizeof *theory);
    background_remove(&regression->background, theory);
    double contrast = weighted_dot(regression->weight, theory, theory, walk->points);
    FOR_EACH_PARAMETER(i, walk->stepping) {
        double *slope = memcpy(walk->trial, slope_of(walk, i), walk->points * sizeof *slope);
        background_remove(&regression->background, slope);
        double steepness = weighted_dot(regression->weight, slope, slope, walk->points);
        walk->candidate->difference[i] = fmax(
            LEAST_DIFFERENCE, fmin(DIFFERENCE_CONTRAST * sqrt(contrast / steepness), GREATEST_DIFFERENCE));
        double along =
            contrast > 0 ? weighted_dot(regression->weight, slope, theory, walk->points) / contrast : 0;
        for (int part = 0; part < regression->parts; part++)
            for (size_t k = 0; k < walk->points; k++)
                jacobian[part * walk->points + k] =
                    walk->descent->match.gain[part] * (along * theory[k] - slope[k]);
        weigh(walk, jacobian, jacobian);
        jacobian += walk->numbers;
    }
}

static bool leaves_range(double share, double direction) {
    return (share <= 0 && direction < 0) || (share >= 1 && direction > 0);
}

// The parameters that the gradient does not push out of their range.
static FreeSet unpinned(const Walk *walk) {
    const Regression *regression = walk->objective->regression;
    FreeSet set = walk->objective->moving;
    FOR_EACH_PARAMETER(i, walk->objective->moving) {
        double downhill = 0;
        for (int part = 0; part < regression->parts; part++)
            downhill += walk->descent->match.gain[part] *
                        weighted_dot(regression->weight, slope_of(walk, i),
                                     walk->descent->residual + part * walk->points, walk->points);
        if (leaves_range(walk->start.share[i], downhill))
            set &= ~parameter_bit(i);
    }
    return set;
}

// False where the step would take a parameter on from the end of its range. That one is then pinned.
static bool position_after(Walk *walk, const double *step, Position *position) {
    *position = walk->start;
    FOR_EACH_PARAMETER(i, walk->stepping) {
        if (leaves_range(position->share[i], *step)) {
            walk->stepping &= ~parameter_bit(i);
            return false;
        }
        position->share[i] = fmin(fmax(position->share[i] + *step++, 0), 1);
    }
    return true;
}

static bool try_position(Walk *walk, const Position *position, double *weighted) {
    walk->trials++;
    if ((walk->failed = !solve(walk, position, 1, walk->trial)))
        return false;
    if (isnan(*walk->trial)) { // twice the squares make Minpack halve its step, or more
        for (size_t k = 0; k < walk->numbers; k++)
            weighted[k] = sqrt(2 * walk->candidate->squares / (double)walk->numbers);
        return true;
    }
    Match match = match_theory(walk, walk->trial, walk->trial_residual);
    weigh(walk, walk->trial_residual, weighted);
    if (!(match.squares < walk->candidate->squares))
        return true;
    walk->candidate->position = *position;
    memcpy(walk->descent->theory, walk->trial, walk->points * sizeof(double));
    memcpy(walk->descent->residual, walk->trial_residual, walk->numbers * sizeof(double));
    take_match(walk, match);
    return false;
}

// Minpack's unknowns are the step. It is stopped at the first trial that is better, since the weights and the
// pinned parameters may then change.
static int answer_minpack(void *context, int rows, int columns, const double *step, double *weighted,
                          double *jacobian, int stride, int wanted) {
    (void)rows, (void)columns, (void)stride;
    Walk *walk = context;
    Position position;
    if (wanted == 2)
        fill_jacobian(walk, jacobian), walk->jacobians++;
    else if (walk->jacobians == 0)
        weigh(walk, walk->descent->residual, weighted);
    else if (!position_after(walk, step, &position) || !try_position(walk, &position, weighted))
        return -1;
    return 0;
}

static void run_minpack(Walk *walk) {
    enum { MOST = MAX_FREE_PARAMETERS, GIVEN_SCALES = 2 };
    double step[MOST] = {0}, scale[MOST], rotated[MOST], work[3][MOST];
    int pivot[MOST], evaluations, jacobians, rows = (int)walk->numbers;
    for (int i = 0; i < MOST; i++)
        scale[i] = 1;
    walk->jacobians = 0;
    double *weighted = walk->minpack, *long_work = weighted + rows, *jacobian = long_work + rows;
    lmder(answer_minpack, walk, rows, free_set_size(walk->stepping), step, weighted, jacobian, rows, 1e-15, 0,
          0, 1 + MOST_TRIALS, scale, GIVEN_SCALES, walk->radius, 0, &evaluations, &jacobians, pivot, rotated,
          work[0], work[1], work[2], long_work);
}

// Returns whether it went as far as it wished.
static bool adjust_radius(Walk *walk) {
    double squares = 0;
    FOR_EACH_PARAMETER(i, walk->objective->moving) {
        squares += pow(walk->candidate->position.share[i] - walk->start.share[i], 2);
    }
    double length = sqrt(squares);
    bool whole = walk->trials == 1 && length < 0.8 * walk->radius;
    walk->radius = fmin(walk->trials == 1 ? fmax(walk->radius, 2.5 * length) : 1.5 * length, GREATEST_RADIUS);
    return whole;
}

static bool take_step(Walk *walk) {
    walk->start = walk->candidate->position;
    walk->trials = 0;
    if (!find_slopes(walk))
        return false;
    walk->stepping = unpinned(walk);
    for (FreeSet tried = 0; walk->stepping && walk->stepping != tried;) {
        tried = walk->stepping;
        run_minpack(walk);
    }
    return !walk->failed;
}

static bool match_start(Walk *walk) {
    const Objective *objective = walk->objective;
    if (objective->reweighs && !regression_reweigh(objective->regression, walk->descent->theory, walk->error))
        return false;
    take_match(walk, match_theory(walk, walk->descent->theory, walk->descent->residual));
    return true;
}

// Gains are in χ². Where whole steps gain less and less, the rest is summed as a geometric series.
static bool has_settled(double gain, double gain_before, bool whole_step, double settled) {
    const double nearby = 10; // so that the slopes still hold
    return !(gain > settled) || (whole_step && gain < nearby && gain < gain_before &&
                                 gain * gain / (gain_before - gain) < settled);
}

static bool is_hopeless(const Candidate *candidate, double gain, double gain_before, double rival) {
    const double margin = 15; // in χ², for a second minimum that is nearly as good
    return gain_before > 0 &&
           (candidate->squares - rival) / candidate->variance > margin + 5 * fmax(gain, gain_before / 3);
}

bool descend(Descent *descent, const Objective *objective, DescentLimits limits, Candidate *candidate,
             Error *error) {
    size_t points = objective->regression->points, numbers = regression_numbers(objective->regression);
    Walk walk = {descent, objective, candidate,    error,
                 points,  numbers,   FIRST_RADIUS, .trial = descent->scratch};
    walk.flattened = walk.trial + points;
    walk.trial_residual = walk.flattened + points;
    walk.minpack = walk.trial_residual + numbers;
    candidate->squares = HUGE_VAL;
    descent->converged = false;
    if (!solve(&walk, &candidate->position, 1, descent->theory))
        return false;
    if (isnan(*descent->theory))
        return true;
    if (!match_start(&walk))
        return false;
    double gain_before = 0;
    for (int steps = 0; steps < limits.most_steps && !descent->converged; steps++) {
        double squares = candidate->squares;
        if (!take_step(&walk))
            return false;
        double gain = (squares - candidate->squares) / candidate->variance;
        descent->converged = has_settled(gain, gain_before, adjust_radius(&walk), limits.settled);
        if (objective->reweighs && !match_start(&walk))
            return false;
        if (is_hopeless(candidate, gain, gain_before, limits.rival))
            break;
        gain_before = gain;
    }
    return true;
}
