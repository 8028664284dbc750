// The values along an axis. They are worked out to twice a double's digits and rounded once, which keeps
// round values round: 0.3, not 0.30000000000000004.
#include <float.h>
#include <math.h>

#include "kernels/plan.h"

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

// (from·(last − index) + to·index)/last
static double even_value(double from, double to, uint32_t index, uint32_t last) {
    double scale = fmax(fabs(from), fabs(to)) > 0x1p900 ? 0x1p64 : 1; // so that no product overflows
    Unrounded a = exact_product(from / scale, last - index), b = exact_product(to / scale, index);
    Unrounded sum = exact_sum(a.high, b.high);
    double quotient = sum.high / last;
    double remainder = fma(-quotient, last, sum.high) + (sum.low + a.low + b.low);
    return (quotient + remainder / last) * scale;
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
    double value = even_value(swept->from, swept->to, index, last);
    return fabs(value) <= 2 * DBL_EPSILON * fmin(fabs(swept->from), fabs(swept->to)) ? 0 : value;
}

const double *axis_list(const Plan *plan, int axis, int parameter) {
    const Axis *swept = &plan->axis[axis];
    size_t before = 0;
    for (uint64_t lower = swept->listed & (parameter_bit(parameter) - 1); lower; lower &= lower - 1)
        before += swept->points;
    return (const double *)plan_section(plan, (SectionName)(SECTION_X + axis)) + before;
}
