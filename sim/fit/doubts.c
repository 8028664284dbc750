#include "sim/fit/doubts.h"

#include <math.h>

#include "sim/text/phrase.h"

// In shares of a range. A value drawn evenly from the whole range would have an error of 0.29.
static const double UNDETERMINED = 0.25;
static const double STRONG_CORRELATION = 0.95;
static const double RIVAL_ERRORS =
    3; // a rival is within so many errors in its fit, and beyond them in a value
// A wrong bath can double the gap and raise the residual by only 5%.
static const double WELL_ABOVE_NOISE = 1.02;
// The χ² that a search through noise alone may explain, and so much more for each free parameter.
static const double CHANCE = 20, CHANCE_A_PARAMETER = 2;

static void warn(Fit *fit, Phrase text) {
    warnings_add(&fit->warnings, text.text);
}

static double share_error(const Covariance *covariance, int index) {
    return sqrt(covariance->of_shares[index][index]);
}

void warn_of_parameters(Fit *fit, const Position *position, const Covariance *covariance) {
    for (int i = 0; i < fit->count; i++) {
        const char *name = fit_parameter_name(fit->scene, i);
        const FreeParameter *range = &fit->scene->fit.free[i];
        if (!(share_error(covariance, i) < UNDETERMINED))
            warn(fit,
                 phrase("%s is not determined by the data, since its error covers much of its range, %g to "
                        "%g; give it a value and take it out of fit.free",
                        name, range->least, range->greatest));
        if (position_at_an_end(position, parameter_bit(i)))
            warn(fit,
                 phrase("%s is at the %s end of its range, %g, so the best value may lie beyond; widen the "
                        "range, or take it as a limit",
                        name, position->share[i] < 0.5 ? "lower" : "upper", fit->value[i]));
    }
    for (int i = 0; i < fit->count; i++)
        for (int other = i + 1; other < fit->count; other++)
            if (fabs(fit_correlation(fit, i, other)) > STRONG_CORRELATION)
                warn(fit,
                     phrase("%s and %s are strongly correlated (%+.3f), so the data fixes a combination of "
                            "them better than either",
                            fit_parameter_name(fit->scene, i), fit_parameter_name(fit->scene, other),
                            fit_correlation(fit, i, other)));
}

void warn_of_rival(Fit *fit, const Candidate *best, const Candidate *rival, const Covariance *covariance) {
    double worse_by = (rival->squares - best->squares) / best->variance;
    Phrase where = {""};
    for (int i = 0; i < fit->count; i++)
        if (fabs(rival->position.share[i] - best->position.share[i]) >
            RIVAL_ERRORS * share_error(covariance, i))
            phrase_add(&where, "%s%s = %.6g", *where.text ? ", " : "", fit_parameter_name(fit->scene, i),
                       free_value(&fit->scene->fit.free[i], rival->position.share[i]));
    if (*where.text && worse_by < RIVAL_ERRORS * RIVAL_ERRORS * covariance->widening)
        warn(fit,
             phrase("a second minimum is nearly as good (χ² is higher by %.1f), at %s; narrow the ranges to "
                    "choose one",
                    worse_by, where.text));
}

void warn_of_residual(Fit *fit, double excess, bool has_pattern) {
    Phrase finding = excess > WELL_ABOVE_NOISE ? phrase("are %.3g times the noise", excess)
                                               : phrase("hold a faint pattern besides the noise");
    if (excess > WELL_ABOVE_NOISE || has_pattern)
        warn(
            fit,
            phrase("the residuals %s, so the scene misses something in the data and the values may be off by "
                   "more than their errors; look at the residual, and try another bath, background or range",
                   finding.text));
}

void warn_of_chance(Fit *fit, double explained) {
    if (explained < CHANCE + CHANCE_A_PARAMETER * fit->count)
        warn(fit, phrase("the theory explains no more of the data than chance would, so the values mean "
                         "nothing, whatever their errors; check the scene and its ranges"));
}
