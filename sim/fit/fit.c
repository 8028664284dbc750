// The stages of a fit: a search on a few thousand points, descents on more and more of them, and the errors.
#include "sim/fit/fit.h"

#include <math.h>
#include <stdlib.h>

#include "sim/evaluator/cautions.h"
#include "sim/fit/doubts.h"
#include "sim/fit/residuals.h"
#include "sim/fit/search.h"
#include "sim/scene/parameters.h"
#include "sim/text/phrase.h"

enum { SEARCH_POINTS = 3500, GROWTH = 8, MOST_SUBSETS = 6 };
// True errors lie far below a tolerance, so a loose one usually serves until the last check.
static const double LOOSEST_TOLERANCE = 0.01, LOOSENING = 100;
static const double STILL_A_RIVAL = 100, SETTLED = 0.03, SETTLED_ON_A_SUBSET = 0.5; // in χ²

static bool check_data(const Regression *whole, int free_count, Error *error) {
    size_t unknowns = background_terms(&whole->background) + 1 + (size_t)free_count;
    if (whole->present <= unknowns)
        return error_set(
            error, STATUS_BAD_INPUT,
            "the data has %zu points, but a fit needs more than its %zu unknowns, with the gain, the "
            "offset and the background",
            whole->present, unknowns);
    double largest = 0;
    for (size_t i = 0; i < whole->points; i++)
        largest = fmax(largest,
                       hypot(whole->data->real[i], whole->data->imaginary ? whole->data->imaginary[i] : 0));
    if (largest > 1e100 || (largest > 0 && largest < 1e-100))
        return error_set(error, STATUS_BAD_INPUT,
                         "the data's largest value is %.3g, but a fit needs one from 1e-100 to 1e100",
                         largest);
    return sqrt(whole->signal_squares / (double)whole->present) > 1e-14 * largest ||
           error_set(
               error, STATUS_BAD_INPUT,
               "the data is flat once its offset and background are taken out, so there is nothing to fit");
}

// Only the parameters in the set get their values.
static const Scene *scene_with_values(const Scene *scene, FreeSet set, const double *value, Error *error) {
    Phrase edit[MAX_FREE_PARAMETERS];
    const char *text[MAX_FREE_PARAMETERS];
    size_t count = 0;
    FOR_EACH_PARAMETER(i, set) {
        edit[count] = phrase("parameters.%s=%s", fit_parameter_name(scene, i), number_phrase(value[i]).text);
        text[count] = edit[count].text;
        count++;
    }
    uint64_t may_vary = 0;
    for (int i = 0; i < scene->fit.free_count; i++)
        may_vary |= parameter_bit(scene->fit.free[i].parameter);
    return scene_edit(scene, (Edits){.text = text, .count = count, .may_vary = may_vary}, error);
}

const Scene *scene_with_free_values(const Scene *scene, const double *value, Error *error) {
    return scene_with_values(scene, all_free(&scene->fit), value, error);
}

// A free t1 takes the place of the scene's relaxation, and so on. The largest t1 and the least t2 go
// together.
static const Scene *scene_using_free_parameters(const Scene *scene, Error *error) {
    FreeSet replacing = 0;
    double value[MAX_FREE_PARAMETERS];
    for (int i = 0; i < scene->fit.free_count; i++) {
        const FreeParameter *range = &scene->fit.free[i];
        int partner = parameter_partner(range->parameter);
        if (partner >= 0 && !scene_uses_parameter(scene, range->parameter))
            replacing |= parameter_bit(i);
        value[i] = range->parameter == PARAMETER_T2           ? range->least
                   : range->parameter == PARAMETER_RELAXATION ? range->least
                   : range->parameter == PARAMETER_T1         ? range->greatest
                                                              : free_value(range, 0.5);
    }
    return scene_with_values(scene, replacing, value, error);
}

typedef struct {
    Fitter fitter;
    Subset subset[MOST_SUBSETS]; // the first is searched, and the last has all the data
    int subsets;
    Finalists finalists;
    Descent descent; // of the best finalist, on the last subset that it was refined on
    double error_estimate;
    uint32_t cautions;
    Fit *fit;
    Error *error;
} Fitting;

static bool make_subsets(Fitting *fitting) {
    Fitter *fitter = &fitting->fitter;
    size_t all = measured_points(fitter->scene->data), points = SEARCH_POINTS;
    double tolerance = fmin(LOOSENING * fitter->scene->plan->tolerance, LOOSEST_TOLERANCE);
    for (bool last = false; !last; points *= GROWTH) {
        last = fitting->subsets > 0 && 2 * points > all;
        if (!subset_create(&fitting->subset[fitting->subsets++], fitter, last ? all : points, tolerance,
                           fitting->error))
            return false;
    }
    return check_data(&fitting->subset[fitting->subsets - 1].regression, fitter->scene->fit.free_count,
                      fitting->error);
}

static bool descend_on(Fitting *fitting, Subset *subset, const Objective *objective, Descent *descent,
                       Candidate *finalist, double *best) {
    bool is_last = subset == &fitting->subset[fitting->subsets - 1];
    DescentLimits limits = {
        .most_steps = 60, .settled = is_last ? SETTLED : SETTLED_ON_A_SUBSET, .rival = *best};
    if (!descend(descent, objective, limits, finalist, fitting->error))
        return false;
    if (finalist->squares < *best) {
        Descent worse = fitting->descent;
        fitting->descent = *descent;
        *descent = worse;
        fitting->error_estimate = subset->error_estimate;
        fitting->cautions = subset->cautions;
        *best = finalist->squares;
    }
    return true;
}

static bool refine(Fitting *fitting, Subset *subset) {
    Finalists *finalists = &fitting->finalists;
    Objective objective = subset_objective(subset);
    objective.reweighs = true;
    descent_free(&fitting->descent);
    Descent spare = {0};
    double best = HUGE_VAL;
    bool refined = true;
    for (int i = 0; refined && i < finalists->count; i++)
        refined = (spare.theory || descent_create(&spare, &objective, fitting->error)) &&
                  descend_on(fitting, subset, &objective, &spare, &finalists->candidate[i], &best);
    descent_free(&spare);
    if (refined && !isfinite(best)) {
        *fitting->error = fitting->fitter.refusal;
        return error_prefix(fitting->error, "the best values are not allowed at every point");
    }
    return refined && regression_reweigh(&subset->regression, fitting->descent.theory, fitting->error) &&
           choose_finalists(subset, finalists->candidate, finalists->count, STILL_A_RIVAL, finalists,
                            fitting->error);
}

// A change δ in the theory moves no value by more errors than the root of its χ², Σ|gain · δ|²/σ². Where that
// is not small, the finalists descend again within the scene's own tolerance.
static bool meet_tolerance(Fitting *fitting, Subset *whole) {
    const Candidate *best = fitting->finalists.candidate;
    const Descent *descent = &fitting->descent;
    const Regression *regression = &whole->regression;
    whole->plan->tolerance = fmin(whole->plan->tolerance, fitting->fitter.scene->plan->tolerance);
    Objective objective = subset_objective(whole);
    double *change = descent->scratch;
    if (!objective.theories(objective.context, &best->position, 1, change, fitting->error))
        return false;
    fitting->error_estimate = whole->error_estimate;
    fitting->cautions = whole->cautions;
    for (size_t i = 0; i < regression->points; i++)
        change[i] = hypot(descent->match.gain[0], descent->match.gain[1]) * (change[i] - descent->theory[i]);
    double variance = best->squares / (double)(regression->present * regression->parts);
    return weighted_dot(regression->weight, change, change, regression->points) < SETTLED * variance ||
           refine(fitting, whole);
}

static bool take_values(Fitting *fitting, const Subset *subset, const Position *position,
                        const double *theory) {
    const Scene *scene = fitting->fitter.scene;
    Fit *fit = fitting->fit;
    fit->count = scene->fit.free_count;
    fit->solves = fitting->fitter.progress.solves;
    position_values(&scene->fit, position, fit->value);
    return (fit->scene = scene_with_free_values(scene, fit->value, fitting->error)) &&
           linear_terms_solve(subset->data, &scene->fit, theory, &fit->terms, NULL, NULL, fitting->error);
}

static void take_errors(Fit *fit, const Position *position, const Covariance *covariance) {
    double slope[MAX_FREE_PARAMETERS];
    for (int i = 0; i < fit->count; i++)
        slope[i] = free_value_slope(&fit->scene->fit.free[i], position->share[i]);
    for (int i = 0; i < fit->count; i++) {
        for (int other = 0; other <= i; other++)
            fit->covariance[i * fit->count + other] = fit->covariance[other * fit->count + i] =
                slope[i] * slope[other] * covariance->of_shares[i][other];
        fit->standard_error[i] = sqrt(fit->covariance[i * fit->count + i]);
    }
    fit->gain_error = covariance->gain_error;
    fit->offset_error = covariance->offset_error;
}

static bool conclude(Fitting *fitting) {
    Fit *fit = fitting->fit;
    const Subset *whole = &fitting->subset[fitting->subsets - 1];
    const Candidate *best = fitting->finalists.candidate;
    const Descent *descent = &fitting->descent;
    Covariance covariance;
    if (!take_values(fitting, whole, &best->position, descent->theory) ||
        !covariance_find(&whole->regression, descent, fit->count, &covariance, fitting->error))
        return false;
    take_errors(fit, &best->position, &covariance);
    fit->error_estimate = fitting->error_estimate;
    for (const char *warning; (warning = cautions_take(&fitting->cautions));)
        warnings_add(&fit->warnings, warning);
    warn_of_chance(fit, (whole->regression.signal_squares - best->squares) / best->variance);
    warn_of_parameters(fit, &best->position, &covariance);
    for (int i = 1; i < fitting->finalists.count; i++)
        warn_of_rival(fit, best, best + i, &covariance);
    double tolerance = whole->plan->tolerance;
    warn_of_residual(fit,
                     residual_over_noise(&whole->regression, descent->residual, descent->match, tolerance),
                     residual_has_faint_pattern(&whole->regression, descent->residual, descent->match,
                                                tolerance, descent->scratch));
    if (!descent->converged)
        warnings_add(&fit->warnings,
                     "the fit was still improving when it ran out of steps; fit the fitted scene "
                     "again, or free fewer parameters");
    return true;
}

static bool conclude_interrupted(Fitting *fitting) {
    const Subset *leading = fitting->fitter.leading;
    Fit *fit = fitting->fit;
    if (fitting->error->status != STATUS_INTERRUPTED || !leading ||
        !take_values(fitting, leading, &leading->best, leading->best_theory))
        return false;
    fit->interrupted = true;
    fit->gain_error = fit->offset_error = (double)NAN;
    for (int i = 0; i < fit->count * fit->count; i++)
        fit->standard_error[i % fit->count] = fit->covariance[i] = (double)NAN;
    return true;
}

static bool run_stages(Fitting *fitting) {
    if (!make_subsets(fitting) || !search_ranges(&fitting->subset[0], &fitting->finalists, fitting->error))
        return false;
    fitting->fitter.progress.stage = FIT_REFINING;
    for (int i = 1; i < fitting->subsets; i++) {
        fitting->fitter.progress.done = fmax(fitting->fitter.progress.done, fitting->fitter.stage_end);
        fitting->fitter.stage_end = 0.75 + 0.25 * i / (fitting->subsets - 1);
        if (!refine(fitting, &fitting->subset[i]))
            return false;
    }
    return meet_tolerance(fitting, &fitting->subset[fitting->subsets - 1]);
}

Fit *fit_scene(const FitRequest *request, Error *error) {
    if (!fit_check(request->scene, error))
        return NULL;
    Fitting fitting = {
        .fitter = {.request = request, .scene = scene_using_free_parameters(request->scene, error)},
        .fit = calloc(1, sizeof(Fit)),
        .error = error};
    bool fitted = fitting.fitter.scene && (fitting.fit || error_out_of_memory(error)) &&
                  (run_stages(&fitting) ? conclude(&fitting) : conclude_interrupted(&fitting));
    descent_free(&fitting.descent);
    for (int i = 0; i < fitting.subsets; i++)
        subset_free(&fitting.subset[i]);
    scene_release(fitting.fitter.scene);
    if (fitted)
        return fitting.fit;
    fit_free(fitting.fit);
    return NULL;
}

void fit_free(Fit *fit) {
    if (!fit)
        return;
    scene_release(fit->scene);
    warnings_clear(&fit->warnings);
    free(fit);
}

double fit_correlation(const Fit *fit, int first, int second) {
    double errors = fit->standard_error[first] * fit->standard_error[second];
    return errors == 0 ? first == second : fit->covariance[first * fit->count + second] / errors;
}

int fit_table(const Fit *fit, Estimated rows[MOST_ESTIMATED]) {
    int count = 0;
    for (; count < fit->count; count++)
        rows[count] =
            (Estimated){fit_parameter_name(fit->scene, count), fit->value[count], fit->standard_error[count]};
    rows[count++] = (Estimated){"fit.gain", fit->terms.gain, fit->gain_error};
    rows[count++] = (Estimated){"fit.offset", fit->terms.offset, fit->offset_error};
    rows[count++] = (Estimated){"fit.rms", fit->terms.rms, (double)NAN};
    return count;
}
