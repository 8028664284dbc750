// States as densities |ψ⟩⟨ψ|, which need not be normalised.
#pragma once

#include "kernels/qubit/propagator.h"

// The diagonal, and √2 times the entry below it, which keeps factors of 2 out of the traces of products.
typedef struct {
    real up, down, re, im;
} Hermitian;

// The densities at the start of a propagator that end as the two states along an axis.
typedef struct {
    Hermitian first, second;
} Poles;

// ρ = |ψ⟩⟨ψ|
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

LANEWISE Hermitian scaled_hermitian(Hermitian a, real factor) {
    Hermitian product = {a.up * factor, a.down * factor, a.re * factor, a.im * factor};
    return product;
}

LANEWISE Hermitian add_hermitian(Hermitian sum, Hermitian term, real factor) {
    Hermitian total = {sum.up + term.up * factor, sum.down + term.down * factor, sum.re + term.re * factor,
                       sum.im + term.im * factor};
    return total;
}

LANEWISE Hermitian choose_hermitian(mask m, Hermitian a, Hermitian b) {
    Hermitian chosen = {choose(m, a.up, b.up), choose(m, a.down, b.down), choose(m, a.re, b.re),
                        choose(m, a.im, b.im)};
    return chosen;
}

// tr(adj(pole)·ρ). Up to a scale that both poles share, that is the population of the state that is
// orthogonal to `pole` at the propagator's end.
LANEWISE real population_opposite(Hermitian pole, Hermitian rho) {
    return pole.down * rho.up + pole.up * rho.down - pole.re * rho.re - pole.im * rho.im;
}

// U⁻¹|±⟩⟨±|U⁻¹†, for the two states |±⟩ along the axis, scaled so that a pole has a population of 2 in its
// own state.
LANEWISE Poles poles_through(Propagator u, Vector axis) {
    Hermitian first = density_of(propagate(backwards(u), spinor_along(axis)));
    Hermitian second = density_of(propagate(backwards(u), spinor_along(scaled(axis, splat(-1)))));
    real scale = real_rsqrt(K(0.5) * population_opposite(second, first));
    Poles poles = {scaled_hermitian(first, scale), scaled_hermitian(second, scale)};
    return poles;
}
