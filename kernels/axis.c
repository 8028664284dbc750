// The values along an axis. They are worked out to twice a double's digits and rounded once, which keeps
// round values round: 0.3, not 0.30000000000000004.
#include <float.h>
#include <math.h>

#include "kernels/sweep.h"

// The number high + low, where low is what rounding has left out of high.
typedef struct {
    double high, low;
} Unrounded;

static Unrounded exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (Unrounded){sum, (a - (sum - from_b)) + (b - from_b)};
}

static Unrounded exact_product(double a, double b) {
    double product = a * b;
    return (Unrounded){product, fma(a, b, -product)};
}

// The same for a whole number below 2²⁶, by Veltkamp's halves of 26 bits. This is quicker than a call of fma.
static inline Unrounded exact_multiple(double a, double whole) {
    double spread = a * (0x1p27 + 1), upper = spread - (spread - a), product = a * whole;
    return (Unrounded){product, (upper * whole - product) + (a - upper) * whole};
}

// Ends above this are scaled down, so that no product overflows.
static const double HUGE_END = 0x1p900;

// (from·(last − index) + to·index)/last, or 0 where it is zero but for rounding.
static inline double even_value(double from, double to, double index, double last) {
    Unrounded a = exact_multiple(from, last - index), b = exact_multiple(to, index);
    Unrounded sum = exact_sum(a.high, b.high);
    double quotient = sum.high / last;
    Unrounded back = exact_multiple(quotient, last);
    double remainder = ((sum.high - back.high) - back.low) + (sum.low + a.low + b.low);
    double value = quotient + remainder / last, nearer_end = fabs(from) < fabs(to) ? fabs(from) : fabs(to);
    return fabs(value) <= 2 * DBL_EPSILON * nearer_end ? 0 : value;
}

// digits · 2^exponent, which cannot overflow.
typedef struct {
    Unrounded digits;
    int exponent;
} Scaled;

static Scaled scaled_product(Scaled a, Scaled b) {
    Unrounded product = exact_product(a.digits.high, b.digits.high);
    product =
        exact_sum(product.high, product.low + (a.digits.high * b.digits.low + a.digits.low * b.digits.high));
    int shift = product.high < 0.5;
    return (Scaled){{product.high * (1 + shift), product.low * (1 + shift)}, a.exponent + b.exponent - shift};
}

static Scaled scaled_power(double base, uint32_t power) {
    Scaled result = {{0.5, 0}, 1}, square = {{0, 0}, 0};
    square.digits.high = frexp(base, &square.exponent);
    for (; power > 0; power /= 2, square = scaled_product(square, square))
        if (power % 2)
            result = scaled_product(result, square);
    return result;
}

// The root of value^last = from^(last − index) · to^index: a guess, corrected by the ratio of the two sides.
static double geometric_value(double from, double to, uint32_t index, uint32_t last) {
    double guess = exp2((log2(from) * (last - index) + log2(to) * index) / last);
    guess = fmin(fmax(guess, fmin(from, to)), fmax(from, to));
    Scaled wanted = scaled_product(scaled_power(from, last - index), scaled_power(to, index));
    Scaled found = scaled_power(guess, last);
    double factor = ldexp(1, wanted.exponent - found.exponent);
    double excess = ((wanted.digits.high * factor - found.digits.high) +
                     (wanted.digits.low * factor - found.digits.low)) /
                    found.digits.high;
    return isnormal(guess) ? guess + guess * expm1(log1p(excess) / last) : guess;
}

double axis_value(const Plan *plan, int axis, uint32_t index) {
    const Axis *swept = &plan->axis[axis];
    uint32_t last = swept->points - 1;
    if (swept->listed)
        return axis_list(plan, axis, swept->parameter)[index < last ? index : last];
    if (index == 0 || swept->from == swept->to)
        return swept->from;
    if (index >= last)
        return swept->to;
    if (swept->logarithmic)
        return geometric_value(swept->from, swept->to, index, last);
    double scale = fmax(fabs(swept->from), fabs(swept->to)) > HUGE_END ? 0x1p64 : 1;
    return even_value(swept->from / scale, swept->to / scale, index, last) * scale;
}

// An even axis goes in blocks that the compiler turns into vectors, since its cost shows beside a GPU's map.
void axis_values(const Plan *plan, int axis, double *values) {
    enum { BLOCK = 8 };
    const Axis swept = plan->axis[axis];
    bool even = !swept.listed && !swept.logarithmic && swept.from != swept.to &&
                fmax(fabs(swept.from), fabs(swept.to)) <= HUGE_END;
    values[0] = axis_value(plan, axis, 0);
    uint32_t i = 1;
    for (; even && i + BLOCK < swept.points; i += BLOCK) {
        double *block = values + i;
        for (int k = 0; k < BLOCK; k++)
            block[k] = even_value(swept.from, swept.to, (double)i + k, swept.points - 1);
    }
    for (; i < swept.points; i++)
        values[i] = axis_value(plan, axis, i);
}

const double *axis_list(const Plan *plan, int axis, int parameter) {
    const Axis *swept = &plan->axis[axis];
    size_t before = 0;
    for (uint64_t lower = swept->listed & (parameter_bit(parameter) - 1); lower; lower &= lower - 1)
        before += swept->points;
    return (const double *)plan_section(plan, (SectionName)(SECTION_X + axis)) + before;
}
