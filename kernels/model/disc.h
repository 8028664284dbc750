// Bounds an expression over a disc of complex times. A function that is analytic and moderate on a disc
// cannot hide a pulse between samples on its diameter, so these bounds say when samples can be trusted.
//
// step, sign, floor, abs, min and max keep the branch that holds at the centre; their corners are found
// apart.
#pragma once

#include "kernels/instruction.h"
#include "kernels/math/lanes.h"

typedef struct {
    double centre, radius; // every value lies within `radius` of `centre`
    double least;          // and none is smaller than this in size
    bool analytic;
} Disc;

LANEWISE Disc disc_bounded(double centre, double radius, double least, bool analytic) {
    Disc disc = {centre, isnan(radius) ? HUGE_VAL : radius, fmax(fmax(least, fabs(centre) - radius), 0.0),
                 analytic};
    return disc;
}

LANEWISE Disc disc_around(double centre, double radius) {
    return disc_bounded(centre, radius, 0, true);
}

LANEWISE double disc_most(Disc a) {
    return fabs(a.centre) + a.radius;
}

LANEWISE Disc disc_negate(Disc a) {
    a.centre = -a.centre;
    return a;
}

LANEWISE Disc disc_add(Disc a, Disc b) {
    return disc_bounded(a.centre + b.centre, a.radius + b.radius,
                        fmax(a.least - disc_most(b), b.least - disc_most(a)), a.analytic && b.analytic);
}

// |ab − a₀b₀| ≤ |a₀|·r_b + r_a·(|b₀| + r_b), for centres a₀ and b₀ and radii r_a and r_b.
LANEWISE Disc disc_multiply(Disc a, Disc b) {
    if (disc_most(a) == 0 || disc_most(b) == 0)
        return disc_around(a.centre * b.centre, 0);
    return disc_bounded(a.centre * b.centre, fabs(a.centre) * b.radius + a.radius * disc_most(b),
                        a.least * b.least, a.analytic && b.analytic);
}

// |a/b − a₀/b₀| ≤ (r_a + |a₀/b₀|·r_b)/min |b|
LANEWISE_CALLED Disc disc_divide(Disc a, Disc b) {
    double centre = a.centre / b.centre;
    double radius =
        fmin((a.radius + fabs(centre) * b.radius) / b.least, disc_most(a) / b.least + fabs(centre));
    return disc_bounded(centre, disc_most(a) == 0 ? 0 : radius, a.least / disc_most(b),
                        a.analytic && b.analytic);
}

// For f = sin or cos, with `value` at the centre, |f − value| ≤ √(1 − value²)·sinh r + |value|·(cosh r − 1).
// Simple bounds on those two save an exponential.
LANEWISE_CALLED Disc disc_wave(double value, Disc a) {
    double r = a.radius, even = r < 1 ? 0.55 * r * r : exp(r) / 2;
    double odd = r < 1 ? r + 0.18 * r * r * r : even;
    return disc_bounded(value, sqrt(1 - value * value) * odd + fabs(value) * even, 0, a.analytic);
}

// |f − value| ≤ slope·tan r/(1 − |value|·tan r) for f = tan or tanh, with `slope` the derivative at the
// centre.
LANEWISE_CALLED Disc disc_tangent(double value, double slope, Disc a) {
    double reach = a.radius < 1.5 ? tan(a.radius) : HUGE_VAL, margin = 1 - fabs(value) * reach;
    return disc_bounded(value, margin > 0 ? slope * reach / margin : HUGE_VAL, 0, a.analytic);
}

LANEWISE_CALLED Disc disc_tanh(Disc a) {
    double value = tanh(a.centre), clearance = isinf(a.least) ? a.least : fabs(a.centre) - a.radius;
    if (clearance > 1) // |tanh z ∓ 1| < 2.4·e^(−2·|Re z|)
        return disc_bounded(value, 4.8 * exp(-2 * clearance) * fmin(a.radius, 1.0), 0, a.analytic);
    return disc_tangent(value, 1 - value * value, a);
}

// The slope is (2/√π)·exp(−z²), and `depth` the least that Re z² is on the disc.
LANEWISE_CALLED Disc disc_erf(Disc a) {
    double x = fabs(a.centre), r = isinf(a.least) ? 0 : a.radius;
    double depth = x > 2 * r ? (x - r) * (x - r) : x * x / 2 - r * r;
    return disc_bounded(erf(a.centre), 1.13 * r * exp(-depth), 0, a.analytic);
}

// For f = sinh or cosh, |f − value| ≤ |slope|·sinh r + |value|·(cosh r − 1), and |f(z)| ≥ sinh |Re z|.
LANEWISE_CALLED Disc disc_hyperbolic(double value, double slope, Disc a) {
    double half = sinh(a.radius / 2);
    return disc_bounded(value, fabs(slope) * sinh(a.radius) + fabs(value) * 2 * half * half,
                        sinh(fabs(a.centre) - a.radius), a.analytic);
}

// |atan a − atan a₀| ≤ r/(d·(d − r)), where d is the distance from a₀ to the poles at ±i.
LANEWISE_CALLED Disc disc_atan(Disc a) {
    double distance = hypot(a.centre, 1.0), r = isinf(a.least) ? 0 : a.radius;
    return disc_bounded(atan(a.centre), r < distance ? r / distance / (distance - r) : HUGE_VAL, 0,
                        a.analytic);
}

// |exp a − exp a₀| ≤ exp a₀·(exp r − 1)
LANEWISE_CALLED Disc disc_exp(Disc a) {
    double value = exp(a.centre), r = isinf(a.least) ? 0 : a.radius;
    double radius = r == 0 ? 0 : r < 1 ? value * r * (1 + 0.72 * r) : exp(a.centre + r);
    return disc_bounded(value, radius, exp(a.centre - r), a.analytic);
}

// |ln a − ln a₀| ≤ −ln(1 − r/|a₀|)
LANEWISE_CALLED Disc disc_log(Disc a) {
    return disc_bounded(log(a.centre), -log1p(-a.radius / fabs(a.centre)), 0, a.analytic);
}

// Whether samples of a root can be trusted. What is exactly 0 at the centre has either cancelled all along,
// as x + |x| does, or has its kink in the middle of the samples, where it cannot hide.
LANEWISE bool disc_has_tame_root(Disc a) {
    return a.analytic && (a.radius < a.centre || a.centre == 0);
}

// |aᵖ − a₀ᵖ| ≤ |a₀ᵖ|·((1 − r/|a₀|)^−|p| − 1), by the binomial series. A whole p > 0 has (1 + r/|a₀|)ᵖ
// instead.
LANEWISE_CALLED Disc disc_raise(Disc a, double exponent) {
    double value = pow(a.centre, exponent), share = a.radius / fabs(a.centre), power = fabs(exponent);
    bool whole = exponent == rint(exponent);
    double growth = expm1(power * (whole && exponent > 0 ? log1p(share) : -log1p(-share)));
    double most = pow(exponent > 0 ? disc_most(a) : a.least, exponent);
    double least = pow(exponent > 0 ? a.least : disc_most(a), exponent);
    double radius = fmin(growth < 1 ? fabs(value) * growth : HUGE_VAL, most + fabs(value));
    return disc_bounded(value, radius, least, whole ? a.analytic : disc_has_tame_root(a));
}

// |√a − √a₀| ≤ r/(√a₀ + √(a₀ − r)), where the disc is clear of 0.
LANEWISE Disc disc_sqrt(Disc a) {
    double value = sqrt(a.centre);
    bool clear = a.radius < a.centre;
    double radius = clear ? a.radius / (value + sqrt(a.centre - a.radius)) : value + sqrt(disc_most(a));
    return disc_bounded(value, radius, sqrt(a.least), disc_has_tame_root(a));
}

LANEWISE Disc disc_operate(Operation operation, Disc a, Disc b) {
    if (a.radius == 0 && b.radius == 0)
        return disc_around(operate(operation, a.centre, b.centre), 0);
    switch (operation) {
    case OPERATION_NEGATE: return disc_negate(a);
    case OPERATION_SIN:
    case OPERATION_COS: return disc_wave(operate(operation, a.centre, 0), a);
    case OPERATION_TAN: return disc_tangent(tan(a.centre), 1 + tan(a.centre) * tan(a.centre), a);
    case OPERATION_EXP: return disc_exp(a);
    case OPERATION_LOG: return disc_log(a);
    case OPERATION_SQRT: return disc_sqrt(a);
    case OPERATION_ABS: return a.centre < 0 ? disc_negate(a) : a;
    case OPERATION_TANH: return disc_tanh(a);
    case OPERATION_ERF: return disc_erf(a);
    case OPERATION_SINH: return disc_hyperbolic(sinh(a.centre), cosh(a.centre), a);
    case OPERATION_COSH: return disc_hyperbolic(cosh(a.centre), sinh(a.centre), a);
    case OPERATION_ATAN: return disc_atan(a);
    case OPERATION_MIN: return a.centre < b.centre ? a : b;
    case OPERATION_MAX: return a.centre > b.centre ? a : b;
    case OPERATION_ADD: return disc_add(a, b);
    case OPERATION_SUBTRACT: return disc_add(a, disc_negate(b));
    case OPERATION_MULTIPLY: return disc_multiply(a, b);
    case OPERATION_DIVIDE: return disc_divide(a, b);
    case OPERATION_POWER:
        return b.radius == 0 ? disc_raise(a, b.centre) : disc_exp(disc_multiply(b, disc_log(a)));
    default: return disc_around(operate(operation, a.centre, 0), 0);
    }
}

// Whether an expression is analytic on the `wide` disc, of twice an interval's width, and varies there at
// most 16 times as much as on the interval's own. A pulse hidden between the samples would fail that.
LANEWISE bool discs_hide_nothing(Disc near, Disc wide) {
    return wide.analytic && isfinite(wide.radius) && wide.radius <= 16 * near.radius;
}

// Whether it is sure not to pass through 0.
LANEWISE bool disc_avoids_zero(Disc a) {
    return a.least > 0 || a.radius == 0;
}

// What rounding does to a sample of an interval whose times are known to a share of `reach`.
LANEWISE double disc_noise(Disc a, double half, double reach) {
    double slope = isfinite(a.radius) ? a.radius / half : 0;
    return 16 * DBL_EPSILON * (fabs(a.centre) + slope * (half + reach));
}
