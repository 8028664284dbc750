#include "sim/fit/residuals.h"

#include <math.h>
#include <string.h>

// In standard deviations of chance.
static const double SUSPICIOUS = 2.8, BEYOND_DOUBT = 5, FAINT_BUT_REAL = 4.5;
enum { FEWEST_PAIRS = 8, PATTERN_REACH = 4, FAINT_REACH = 16 };

// Of the weighted residuals at points some way apart along an axis.
typedef struct {
    double products, squares, pairs;
} PairSums;

static void add_pairs(PairSums *sums, const Regression *regression, const double *residual, int axis,
                      size_t lag) {
    size_t columns = regression->background.columns, apart = axis == AXIS_X ? lag : lag * columns;
    const double *weight = regression->weight;
    for (int part = 0; part < regression->parts; part++, residual += regression->points) {
        for (size_t i = 0; i + apart < regression->points; i++) {
            if ((axis == AXIS_X && i % columns + lag >= columns) || weight[i] == 0 || weight[i + apart] == 0)
                continue;
            double here = weight[i] * residual[i], there = weight[i + apart] * residual[i + apart];
            sums->products += here * there;
            sums->squares += (here * here + there * there) / 2;
            sums->pairs++;
        }
    }
}

// Taking out the mean of each row leaves its points with a correlation of −1/columns; columns likewise.
static double correlation_of(PairSums sums, const Regression *regression, int axis) {
    const Background *background = &regression->background;
    bool centred = background->kinds & (axis == AXIS_X ? BACKGROUND_ROWS : BACKGROUND_COLUMNS);
    return sums.products / sums.squares +
           (centred ? 1 / (double)(axis == AXIS_X ? background->columns : background->rows) : 0);
}

static bool is_within_tolerance(const Regression *regression, Match match, double theory_error) {
    return !(sqrt(match.squares / (double)regression->present) >
             hypot(match.gain[0], match.gain[1]) * theory_error);
}

bool residual_leaves_pattern(const Regression *regression, const double *residual, Match match,
                             double theory_error) {
    if (is_within_tolerance(regression, match, theory_error))
        return false;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        PairSums sums = {0};
        for (size_t lag = 1; lag <= PATTERN_REACH; lag++) {
            add_pairs(&sums, regression, residual, axis, lag);
            if (sums.pairs >= FEWEST_PAIRS &&
                correlation_of(sums, regression, axis) * sqrt(sums.pairs) > SUSPICIOUS)
                return true;
        }
    }
    return false;
}

// With a correlation ρ between neighbours, a share 1 − ρ of the squares is noise.
double residual_over_noise(const Regression *regression, const double *residual, Match match,
                           double theory_error) {
    double least = HUGE_VAL;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        PairSums sums = {0};
        add_pairs(&sums, regression, residual, axis, 1);
        double correlation = correlation_of(sums, regression, axis);
        if (sums.pairs >= FEWEST_PAIRS)
            least = fmin(least, correlation * sqrt(sums.pairs) > BEYOND_DOUBT ? correlation : 0);
    }
    return isfinite(least) && !is_within_tolerance(regression, match, theory_error)
               ? 1 / sqrt(fmax(1 - least, 1e-6))
               : 1;
}

// Each line along the axis, as its sums over stretches of that many points. Returns how many a line has.
static size_t sum_stretches(const Regression *regression, const double *residual, int axis, size_t stretch,
                            double *sums) {
    size_t columns = regression->background.columns, rows = regression->background.rows;
    size_t stretches = ((axis == AXIS_X ? columns : rows) - 1) / stretch + 1,
           each = regression->parts * stretches;
    memset(sums, 0, (axis == AXIS_X ? rows : columns) * each * sizeof *sums);
    for (int part = 0; part < regression->parts; part++)
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                sums[part * stretches +
                     (axis == AXIS_X ? row * each + column / stretch : column * each + row / stretch)] +=
                    regression->weight[row * columns + column] * *residual++;
    return each;
}

// The overlap of two independent lines has either sign, whatever the noise does along them. So the overlaps'
// sum is within a few times the root of their squares.
static bool lines_agree(const double *sums, size_t lines, size_t each) {
    double overlaps = 0, squares = 0;
    for (size_t lag = 1; lag <= FAINT_REACH; lag++) {
        for (size_t line = 0; line + lag < lines; line++) {
            double overlap = 0;
            for (size_t i = line * each; i < (line + 1) * each; i++)
                overlap += sums[i] * sums[i + lag * each];
            overlaps += overlap;
            squares += overlap * overlap;
        }
        if (overlaps > FAINT_BUT_REAL * sqrt(squares))
            return true;
    }
    return false;
}

bool residual_has_faint_pattern(const Regression *regression, const double *residual, Match match,
                                double theory_error, double *scratch) {
    bool agree = !is_within_tolerance(regression, match, theory_error);
    for (int axis = AXIS_X; agree && axis <= AXIS_Y; axis++) {
        size_t lines = axis == AXIS_X ? regression->background.rows : regression->background.columns;
        agree = false;
        for (size_t stretch = 1; !agree && stretch <= FAINT_REACH; stretch *= 4)
            agree = lines_agree(scratch, lines, sum_stretches(regression, residual, axis, stretch, scratch));
    }
    return agree;
}
