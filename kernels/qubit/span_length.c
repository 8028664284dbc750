// With a span as −1 ≤ u ≤ 1, a map is analytic in u, which bounds the error of interpolating it at n nodes.
#include "kernels/qubit/span_length.h"

#include <math.h>

// Shorter spans save too little, and longer ones leave a GPU idle.
enum { SHORTEST_SPAN = 2 * SPAN_NODES, LONGEST_SPAN = 32 * SPAN_NODES };

// Of a quantity's size over the whole map. Every axis is monotonic.
typedef struct {
    double least, most;
} Sizes;

// What changes from one point of a row to the next, where that is most.
typedef struct {
    double radians; // of the motion over a leg
    double turning; // of a static basis: the change in one field over the least size of the other
    double damping; // the rates times a leg, where the basis turns
} Pace;

static Sizes sizes_of(const Plan *plan, const Program *program, Quantity quantity) {
    Source source = program->source[quantity];
    double from = source.value, to = source.value;
    if (source.axis != NOT_SWEPT) {
        from = program->numbers[program->axis_offset[source.axis]];
        to = program->numbers[program->axis_offset[source.axis] + plan->axis[source.axis].points - 1];
    }
    return (Sizes){from * to > 0 ? fmin(fabs(from), fabs(to)) : 0, fmax(fabs(from), fabs(to))};
}

// It is at one of the ends, whether the axis is even in the value, its logarithm or its inverse.
static double widest_step(const Program *program, bool inverse) {
    const double *x = program->numbers + program->axis_offset[AXIS_X], *last = x + program->x_points - 1;
    return inverse ? fmax(fabs(1 / x[1] - 1 / x[0]), fabs(1 / last[0] - 1 / last[-1]))
                   : fmax(fabs(x[1] - x[0]), fabs(last[0] - last[-1]));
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

static Pace pace_along(const Plan *plan, const Program *program, Quantity swept, double longest_leg) {
    if (swept == QUANTITY_FREQUENCY) {
        double norm = 0;
        for (Quantity q = 0; q < QUANTITY_FREQUENCY; q++)
            norm += weight_of(program, q) * sizes_of(plan, program, q).most;
        return (Pace){TWO_PI * longest_leg * norm * widest_step(program, true), 0, 0};
    }
    double time = TWO_PI * longest_leg / sizes_of(plan, program, QUANTITY_FREQUENCY).least;
    double step = widest_step(program, false);
    Pace pace = {weight_of(program, swept) * step * time, 0, 0};
    bool static_basis = program->relaxation_basis == BASIS_STATIC ||
                        program->dephasing_basis == BASIS_STATIC ||
                        (program->mode != MODE_FINAL && program->observable.basis == BASIS_STATIC);
    if (static_basis && (swept == QUANTITY_BIAS || swept == QUANTITY_TRANSVERSE)) {
        double other =
            sizes_of(plan, program, swept == QUANTITY_BIAS ? QUANTITY_TRANSVERSE : QUANTITY_BIAS).least;
        pace.turning = other > 0 ? step / other : HUGE_VAL;
        pace.damping = time * (sizes_of(plan, program, QUANTITY_RELAXATION).most +
                               sizes_of(plan, program, QUANTITY_DEPHASING).most);
    }
    return pace;
}

// Where the equation is linear in u, the map's n-th derivative is below Bⁿ, for B radians from the span's
// middle to an end. Lagrange's remainder is then below 4(B/2)ⁿ/n!.
static double linear_map_error(double radians) {
    return 4 * pow(radians / 2, SPAN_NODES) / tgamma(SPAN_NODES + 1);
}

// Of one leg's map. Where it is below M inside the ellipse with foci ±1 whose half axes add up to ρ, the
// error is below 4Mρ¹⁻ⁿ/(ρ − 1) (Trefethen, Approximation Theory and Approximation Practice, theorem 8.2). A
// turning basis is singular where the field that changes is ±i times the other. The ellipse stays within 0.7
// of that, where nnᵀ has a norm below 3 and the damping can grow at twice its rate.
static double map_error(Pace pace, uint32_t points) {
    double half = 0.5 * (points - 1), radians = half * pace.radians;
    if (pace.turning == 0)
        return linear_map_error(radians);
    double rho = fmin(fmin(2 * SPAN_NODES / radians, 1.4 / (half * pace.turning)), 100);
    double size = 3 * exp(radians * (rho + 1 / rho) / 2 + 2 * pace.damping);
    return rho > 2 ? 4 * size * pow(rho, 1 - SPAN_NODES) / (rho - 1) : HUGE_VAL;
}

// False where the maps are not smooth along a row, or its points do not share their legs.
static bool smooth_along(const Plan *plan, const Program *program, Quantity swept) {
    bool in_the_matrix = swept < QUANTITY_FREQUENCY || (swept == QUANTITY_FREQUENCY && !program->uses_time);
    bool settles = program->mode != MODE_STEADY || sizes_of(plan, program, QUANTITY_RELAXATION).least > 0;
    return in_the_matrix && settles && program->form != FORM_MOVING;
}

SpanLength span_length(const Plan *plan, const Program *program, double memory) {
    Quantity swept = 0;
    while (swept < QUANTITIES && program->source[swept].axis != AXIS_X)
        swept++;
    if (program->x_points < SHORTEST_SPAN || !smooth_along(plan, program, swept))
        return (SpanLength){0};
    Pace pace = pace_along(plan, program, swept, program->longest_leg);
    double weight = (memory + 1 + LEGS) * fabs(program->observable_gain);
    for (uint32_t longest = LONGEST_SPAN; longest >= SHORTEST_SPAN; longest -= WIDEST_VECTOR) {
        // As many spans as that takes, of equal lengths in whole vectors.
        uint32_t spans = (program->x_points - 1) / longest + 1;
        uint32_t points = ((program->x_points - 1) / (spans * WIDEST_VECTOR) + 1) * WIDEST_VECTOR;
        double error = map_error(pace, points < program->x_points ? points : program->x_points);
        if (weight * error <= INTERPOLATION_SHARE * program->tolerance)
            return (SpanLength){points, error};
    }
    return (SpanLength){0};
}
