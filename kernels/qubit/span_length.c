// With a span as −1 ≤ u ≤ 1, a map is analytic in u, which bounds the error of interpolating it at n nodes.
#include "kernels/qubit/span_length.h"

#include <math.h>

// Shorter spans save too little, and longer ones leave a GPU idle.
enum { SHORTEST_SPAN = 2 * SPAN_NODES, LONGEST_SPAN = 32 * SPAN_NODES };

// Of a quantity's size over the whole map.
typedef struct {
    double least, most;
} Sizes;

typedef struct {
    uint32_t points; // 0 where each point must be integrated by itself
    double error;    // a bound on what interpolating adds to a leg's map
    bool basis_turns;
} SpanLength;

// What changes from one point of a row to the next, where that is most.
typedef struct {
    double radians; // of the motion over a leg
    double turning; // of a basis: the change in its field over its least gap
    double turned;  // the share of a leg's map that follows the basis
} RowChange;

static Sizes sizes_of(const Program *program, Quantity quantity) {
    const QuantitySource *source = &program->source[quantity];
    const double *entry = source->table.axes ? program->numbers + source->table.offset : &source->value;
    double low = entry[0], high = entry[0];
    for (uint32_t i = 1; i < source->table.count; i++)
        low = entry[i] < low ? entry[i] : low, high = entry[i] > high ? entry[i] : high;
    return (Sizes){low * high > 0 ? fmin(fabs(low), fabs(high)) : 0, fmax(fabs(low), fabs(high))};
}

// A row's values, in which the equation is linear, or linear in their inverse if they are frequencies.
static const double *row_of(const Program *program) {
    return program->numbers + (program->rows_are_lines ? program->share_offset : program->coordinate_offset);
}

// A span's nodes lie between its first point and its last, and so must all its other points.
static bool row_is_monotonic(const Program *program) {
    const double *x = row_of(program);
    bool rises = false, falls = false;
    for (uint32_t i = 1; i < program->x_points; i++)
        rises |= x[i] > x[i - 1], falls |= x[i] < x[i - 1];
    return !(rises && falls);
}

static double widest_step(const Program *program) {
    const double *x = row_of(program);
    double widest = 0;
    for (uint32_t i = 1; i < program->x_points; i++) {
        double step =
            fabs(program->along_x == QUANTITY_FREQUENCY ? 1 / x[i] - 1 / x[i - 1] : x[i] - x[i - 1]);
        widest = step > widest ? step : widest;
    }
    return widest;
}

// The most that a quantity changes, in any row, for a unit of row_of.
static double slope_of(const Program *program, Quantity quantity) {
    const QuantitySource *source = &program->source[quantity];
    if (!program->rows_are_lines || !(source->table.axes & FOLLOWS_X))
        return quantity == program->along_x;
    const double *entry = program->numbers + source->table.offset;
    if (!source->by_row_ends) // the row is monotonic, so its shares run from end to end
        return fabs(entry[program->x_points - 1] - entry[0]);
    double steepest = 0;
    for (uint32_t i = 0; i < source->table.count; i += 2)
        steepest = fmax(steepest, fabs(entry[i + 1] - entry[i]));
    return steepest;
}

// The most that a unit of the quantity adds to the norm of the equation's matrix.
static double weight_of(const Program *program, Quantity quantity) {
    switch (quantity) {
    case QUANTITY_AMPLITUDE: return fmax(fabs(program->highest_sample), fabs(program->lowest_sample));
    case QUANTITY_TEMPERATURE: // it only sets the source's strength
        return 0;
    default: return 1;
    }
}

static bool map_uses_basis(const Program *program, Basis basis) {
    return program->relaxation_basis == basis || program->dephasing_basis == basis ||
           (program->mode != MODE_FINAL && program->observable.basis == basis);
}

// For a unit of row_of. A basis is singular where its gap is zero, which for complex u is where the field
// along z is ±i times the transverse one. The instantaneous gap may be as small as the transverse field.
static double turning_of(const Program *program) {
    bool moves = map_uses_basis(program, BASIS_INSTANTANEOUS);
    if (!moves && !map_uses_basis(program, BASIS_STATIC))
        return 0;
    double slope = 0;
    for (Quantity q = 0; (int)q < (moves ? FIELD_QUANTITIES : QUANTITY_AMPLITUDE); q++)
        slope += weight_of(program, q) * slope_of(program, q);
    double gap = hypot(sizes_of(program, QUANTITY_TRANSVERSE).least,
                       moves ? 0 : sizes_of(program, QUANTITY_BIAS).least);
    return slope == 0 ? 0 : gap > 0 ? slope / gap : HUGE_VAL;
}

static RowChange change_along_row(const Program *program, double longest_leg) {
    double step = widest_step(program), norm = 0;
    if (program->along_x == QUANTITY_FREQUENCY) {
        for (Quantity q = 0; q < QUANTITY_FREQUENCY; q++)
            norm += weight_of(program, q) * sizes_of(program, q).most;
        return (RowChange){TWO_PI * longest_leg * norm * step, 0, 0};
    }
    for (Quantity q = 0; q < QUANTITY_FREQUENCY; q++)
        norm += weight_of(program, q) * slope_of(program, q);
    double time = TWO_PI * longest_leg / sizes_of(program, QUANTITY_FREQUENCY).least;
    RowChange change = {norm * step * time, 0, 0};
    change.turning = step * turning_of(program);
    double damping =
        time * (sizes_of(program, QUANTITY_RELAXATION).most + sizes_of(program, QUANTITY_DEPHASING).most);
    change.turned =
        program->mode != MODE_FINAL && program->observable.basis != BASIS_FIXED ? 1 : fmin(damping, 1);
    return change;
}

// Where the equation is linear in u, the map's n-th derivative is below Bⁿ, for B radians from the span's
// middle to an end. Lagrange's remainder is then below 4(B/2)ⁿ/n!.
static double linear_map_error(double radians) {
    return 4 * pow(radians / 2, SPAN_NODES) / tgamma(SPAN_NODES + 1);
}

// Of one leg's map. Where a basis turns, this only foresees what each span will measure: the size of the term
// of degree m = n − 2 in the map's Chebyshev series. The motion gives it 3(B/2)ᵐ/m!. The basis is singular no
// nearer than d to the span, which gives it a part that falls as ρ⁻ᵐ, with ρ = d + √(d² + 1). With d ≥ 1, the
// terms that interpolating leaves out come to less than the last two that it keeps.
static double map_error(RowChange change, uint32_t points) {
    double half = 0.5 * (points - 1), radians = half * change.radians;
    if (change.turning == 0)
        return linear_map_error(radians);
    const double degree = SPAN_NODES - 2, distance = 1 / (half * change.turning);
    if (!(distance >= 1))
        return HUGE_VAL;
    return 3 * pow(radians / 2, degree) / tgamma(degree + 1) +
           4 * change.turned * pow(distance + hypot(distance, 1), -degree);
}

// False where the maps are not smooth along a row, or its points do not share their legs.
static bool smooth_along(const Program *program) {
    bool in_the_matrix = program->rows_are_lines || program->along_x < QUANTITY_FREQUENCY ||
                         (program->along_x == QUANTITY_FREQUENCY && !program->uses_time);
    // An instantaneous bath's polarisation is inside the map, and is not linear in the temperature.
    if (program->along_x == QUANTITY_TEMPERATURE && program->relaxation_basis == BASIS_INSTANTANEOUS)
        return false;
    return in_the_matrix &&
           (program->mode != MODE_STEADY || sizes_of(program, QUANTITY_RELAXATION).least > 0);
}

// For as many spans as a row takes, of equal lengths in whole vectors.
static uint32_t even_length(const Program *program, uint32_t longest) {
    uint32_t spans = (program->x_points - 1) / longest + 1;
    return ((program->x_points - 1) / (spans * WIDEST_VECTOR) + 1) * WIDEST_VECTOR;
}

static SpanLength span_length(const Program *program, double memory) {
    bool durations =
        program->along_x == QUANTITY_DURATION && program->mode != MODE_STEADY && program->skip == 0;
    if (program->x_points < SHORTEST_SPAN || !(durations || smooth_along(program)) ||
        !row_is_monotonic(program))
        return (SpanLength){0};
    if (durations)
        return (SpanLength){even_length(program, KNOT_SETS * LONGEST_SPAN), 0, false};
    RowChange change = change_along_row(program, program->longest_leg);
    double weight = (memory + 1 + LEGS) * fabs(program->observable_gain);
    for (uint32_t longest = LONGEST_SPAN; longest >= SHORTEST_SPAN; longest -= WIDEST_VECTOR) {
        uint32_t points = even_length(program, longest);
        double error = map_error(change, points < program->x_points ? points : program->x_points);
        if (weight * error <= INTERPOLATION_SHARE * program->tolerance)
            return (SpanLength){points, error, change.turning > 0};
    }
    return (SpanLength){0};
}

// In double precision, so that a narrow span of a wide row keeps all the digits of its places.
static void fill_places(const Program *program, double *place) {
    const double *share = row_of(program);
    for (uint32_t x = 0; x < program->x_points; x++) {
        uint32_t first = x - x % program->span_points, left = program->x_points - first;
        double width =
            share[first + (left < program->span_points ? left : program->span_points) - 1] - share[first];
        place[x] = width != 0 ? (share[x] - share[first]) / width : 0;
    }
}

void program_cut_spans(Program *program, double memory) {
    SpanLength span = span_length(program, memory);
    program->span_points = span.points;
    program->interpolation_error = span.error;
    program->basis_turns = span.basis_turns;
    if (span.points && program->rows_are_lines)
        fill_places(program, (double *)program->numbers + program->coordinate_offset);
}
