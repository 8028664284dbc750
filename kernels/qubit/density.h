// Hermitian 2×2 matrices: a state as |ψ⟩⟨ψ|, and what is measured on it.
#pragma once

#include "kernels/qubit/propagator.h"

// The diagonal, and √2 times the entry below it, so that the trace of a product is a plain dot product.
typedef struct {
    real up, down, re, im;
} Hermitian;

// The two states along an axis, as they are seen from the start of a propagator. Their traces with a density
// at that start are the populations at its end, up to one scale.
typedef struct {
    Hermitian first, second;
} Projectors;

LANEWISE Hermitian density_of(Spinor psi) {
    Hermitian rho = {size_squared(psi.up), size_squared(psi.down),
                     K(M_SQRT2) * (psi.up.re * psi.down.re + psi.up.im * psi.down.im),
                     K(M_SQRT2) * (psi.up.re * psi.down.im - psi.up.im * psi.down.re)};
    return rho;
}

// The nearest pure state.
LANEWISE Spinor spinor_of(Hermitian rho) {
    Vector r = {K(M_SQRT2) * rho.re, K(M_SQRT2) * rho.im, rho.up - rho.down};
    return spinor_along(scaled(r, real_rsqrt(dot(r, r))));
}

LANEWISE real trace_of_product(Hermitian a, Hermitian b) {
    return a.up * b.up + a.down * b.down + a.re * b.re + a.im * b.im;
}

// Of a pure state, the state orthogonal to it.
LANEWISE Hermitian adjugate(Hermitian a) {
    Hermitian swapped = {a.down, a.up, -a.re, -a.im};
    return swapped;
}

LANEWISE Hermitian scaled_hermitian(Hermitian a, real factor) {
    Hermitian product = {a.up * factor, a.down * factor, a.re * factor, a.im * factor};
    return product;
}

LANEWISE Hermitian add_hermitian(Hermitian sum, Hermitian term, real factor) {
    Hermitian total = {sum.up + term.up * factor, sum.down + term.down * factor, sum.re + term.re * factor,
                       sum.im + term.im * factor};
    return total;
}

// The same as adding a multiple of adjugate(term), without the changes of sign.
LANEWISE Hermitian add_adjugate(Hermitian sum, Hermitian term, real factor) {
    Hermitian total = {sum.up + term.down * factor, sum.down + term.up * factor, sum.re - term.re * factor,
                       sum.im - term.im * factor};
    return total;
}

LANEWISE Hermitian choose_hermitian(mask m, Hermitian a, Hermitian b) {
    Hermitian chosen = {choose(m, a.up, b.up), choose(m, a.down, b.down), choose(m, a.re, b.re),
                        choose(m, a.im, b.im)};
    return chosen;
}

// Scaled so that the trace of first · adjugate(second) is 2.
LANEWISE Projectors projectors_through(Propagator u, Vector axis) {
    Propagator back = adjoint(u);
    Hermitian first = density_of(propagate(back, spinor_along(axis)));
    Hermitian second = density_of(propagate(back, spinor_along(scaled(axis, splat(-1)))));
    real scale = real_rsqrt(K(0.5) * trace_of_product(first, adjugate(second)));
    Projectors projectors = {scaled_hermitian(first, scale), scaled_hermitian(second, scale)};
    return projectors;
}
