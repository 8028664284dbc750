#include "render/figure/ticks.h"

#include <math.h>

#include "render/figure/text.h"

// In units of the font's size.
#define EASY_SPACING_ACROSS 3.2
#define EASY_SPACING_UP 2.6
#define LEAST_MINOR_SPACING 0.55

enum { MOST_EASY_TICKS = 9 };

static double low_end(Ruler ruler) {
    return fmin(ruler.range.from, ruler.range.to);
}

static double high_end(Ruler ruler) {
    return fmax(ruler.range.from, ruler.range.to);
}

// False for a value that is off the ruler by more than rounding.
static bool locate(Ruler ruler, double value, double *at) {
    double fraction = range_fraction(ruler.range, value);
    *at = fraction * ruler.length;
    return fraction > -1e-9 && fraction < 1 + 1e-9;
}

static void add_major(Ticks *ticks, Ruler ruler, double value, Numeral label) {
    int i = ticks->count;
    if (i == MAX_MAJOR_TICKS || !locate(ruler, value, &ticks->at[i]))
        return;
    ticks->label[i] = label;
    ticks->width[i] = text_measure((Label){.text = label.text, .size = ruler.font_size}).width;
    ticks->widest = fmax(ticks->widest, ticks->width[i]);
    ticks->count++;
}

static void add_minor(Ticks *ticks, Ruler ruler, double value) {
    if (ticks->minor_count < MAX_MINOR_TICKS && locate(ruler, value, &ticks->minor_at[ticks->minor_count]))
        ticks->minor_count++;
}

// Labels that are merely apart will do where the alternative is to have too few.
static bool has_room(const Ticks *ticks, Ruler ruler, bool with_ease) {
    double em = ruler.font_size, easy = (ruler.horizontal ? EASY_SPACING_ACROSS : EASY_SPACING_UP) * em;
    for (int i = 1; i < ticks->count; i++) {
        double apart = ruler.horizontal ? (ticks->width[i - 1] + ticks->width[i]) / 2 + 0.8 * em : 1.3 * em;
        if (fabs(ticks->at[i] - ticks->at[i - 1]) < (with_ease ? fmax(apart + 0.7 * em, easy) : apart))
            return false;
    }
    return ticks->count <= (with_ease && !ruler.horizontal ? MOST_EASY_TICKS - 2 : MOST_EASY_TICKS);
}

// Steps run …, 0.5, 1, 2, 5, 10, … with their rank, which is 0 for 1.
static int decade_of_rank(int rank) {
    return (int)floor(rank / 3.0);
}

static double digit_of_rank(int rank) {
    static const double digits[] = {1, 2, 5};
    return digits[rank - 3 * decade_of_rank(rank)];
}

static double step_of_rank(int rank) {
    return digit_of_rank(rank) * pow(10, decade_of_rank(rank));
}

static void add_even_minors(Ticks *ticks, Ruler ruler, int rank) {
    double step = step_of_rank(rank), digit = digit_of_rank(rank);
    double parts = digit == 5 ? 5 : 2,
           spacing = ruler.length * (step / parts) / (high_end(ruler) - low_end(ruler));
    double first = floor(low_end(ruler) / step) * parts;
    for (int i = 0; spacing >= LEAST_MINOR_SPACING * ruler.font_size && i < (ticks->count + 2) * parts; i++)
        add_minor(ticks, ruler, (first + i) * step / parts);
}

static Ticks even_ticks(Ruler ruler, int rank) {
    Ticks ticks = {0};
    double step = step_of_rank(rank);
    double first = ceil(low_end(ruler) / step - 1e-9), last = floor(high_end(ruler) / step + 1e-9);
    double magnitude = fmax(fabs(first), fabs(last)) * step;
    for (int i = 0; i <= last - first && i < MAX_MAJOR_TICKS; i++) {
        double value = (first + i) * step;
        add_major(&ticks, ruler, value, numeral_in_row(value, decade_of_rank(rank), magnitude));
    }
    add_even_minors(&ticks, ruler, rank);
    return ticks;
}

static Ticks linear_ticks(Ruler ruler) {
    Ticks best = {0};
    int coarsest = 3 * (decade_of(high_end(ruler) / 2 - low_end(ruler) / 2) + 1);
    double finest_step = 1e-15 * fmax(fabs(ruler.range.from), fabs(ruler.range.to));
    for (int rank = coarsest; rank > coarsest - 8 && step_of_rank(rank) > finest_step; rank--) {
        Ticks finer = even_ticks(ruler, rank);
        if (!has_room(&finer, ruler, best.count >= 3))
            break;
        best = finer;
    }
    return best;
}

static void add_logarithmic_minors(Ticks *ticks, Ruler ruler, int stride) {
    int first = decade_of(low_end(ruler)), last = decade_of(high_end(ruler));
    double decade = ruler.length / (log10(high_end(ruler)) - log10(low_end(ruler)));
    int digits = stride == 1 && decade >= 2.5 * ruler.font_size ? 9 : 1;
    for (int exponent = first; decade >= LEAST_MINOR_SPACING * ruler.font_size && exponent <= last;
         exponent++)
        for (int digit = 1; digit <= digits; digit++)
            add_minor(ticks, ruler, digit * pow(10, exponent));
}

static Ticks decade_ticks(Ruler ruler) {
    int first = decade_of(low_end(ruler)), last = decade_of(high_end(ruler));
    for (int stride = 1 + (last - first) / (MOST_EASY_TICKS + 1);; stride++) {
        Ticks ticks = {0};
        for (int exponent = first; exponent <= last; exponent++)
            if (exponent % stride == 0)
                add_major(&ticks, ruler, pow(10, exponent), numeral_power(exponent));
        if (has_room(&ticks, ruler, false)) {
            add_logarithmic_minors(&ticks, ruler, stride);
            return ticks;
        }
    }
}

static Ticks one_two_five_ticks(Ruler ruler) {
    Ticks ticks = {0};
    for (int rank = 3 * decade_of(low_end(ruler)); rank < 3 * (decade_of(high_end(ruler)) + 1); rank++)
        add_major(&ticks, ruler, step_of_rank(rank), numeral_of(step_of_rank(rank), 1));
    add_logarithmic_minors(&ticks, ruler, 1);
    return ticks;
}

static Ticks logarithmic_ticks(Ruler ruler) {
    double ratio = high_end(ruler) / low_end(ruler);
    if (ratio < 8)
        return linear_ticks(ruler);
    if (ratio < 99) {
        Ticks ticks = one_two_five_ticks(ruler);
        if (has_room(&ticks, ruler, false))
            return ticks;
    }
    Ticks ticks = decade_ticks(ruler);
    return ticks.count < 2 && ratio < 99 ? linear_ticks(ruler) : ticks;
}

Ticks ticks_choose(Ruler ruler) {
    if (!(fabs(range_fraction(ruler.range, ruler.range.to) - 1) < 0.5))
        return (Ticks){0}; // the range is empty or not finite
    return ruler.range.logarithmic ? logarithmic_ticks(ruler) : linear_ticks(ruler);
}
