// Wave functions, and their evolution between jumps.
#pragma once

#include "kernels/qubit/bath.h"
#include "kernels/qubit/splitting.h"

typedef struct {
    real re, im;
} Complex;

// The amplitudes of the states with z = +1 and z = −1.
typedef struct {
    Complex up, down;
} Spinor;

// A 2×2 matrix, as the images of those two states. Its scale does not matter, since states are normalised.
typedef struct {
    Spinor of_up, of_down;
} Propagator;

// ax + by
LANEWISE Complex complex_combination(Complex a, Complex x, Complex b, Complex y) {
    Complex sum = {a.re * x.re - a.im * x.im + b.re * y.re - b.im * y.im,
                   a.re * x.im + a.im * x.re + b.re * y.im + b.im * y.re};
    return sum;
}

LANEWISE Complex real_combination(real a, Complex x, real b, Complex y) {
    Complex sum = {a * x.re + b * y.re, a * x.im + b * y.im};
    return sum;
}

LANEWISE Complex negated(Complex a) {
    Complex negative = {-a.re, -a.im};
    return negative;
}

LANEWISE real size_squared(Complex a) {
    return a.re * a.re + a.im * a.im;
}

LANEWISE Spinor scaled_spinor(Spinor psi, real factor) {
    Spinor product = {{psi.up.re * factor, psi.up.im * factor}, {psi.down.re * factor, psi.down.im * factor}};
    return product;
}

LANEWISE real norm_squared(Spinor psi) {
    return size_squared(psi.up) + size_squared(psi.down);
}

LANEWISE Spinor choose_spinor(mask m, Spinor a, Spinor b) {
    Spinor chosen = {{choose(m, a.up.re, b.up.re), choose(m, a.up.im, b.up.im)},
                     {choose(m, a.down.re, b.down.re), choose(m, a.down.im, b.down.im)}};
    return chosen;
}

// (1 + z, x + iy) in the north and (x − iy, 1 − z) in the south, so that it never vanishes. Not normalised.
LANEWISE Spinor spinor_along(Vector unit) {
    Spinor north = {{1 + unit.z, splat(0)}, {unit.x, unit.y}},
           south = {{unit.x, -unit.y}, {1 - unit.z, splat(0)}};
    return choose_spinor(unit.z >= 0, north, south);
}

// ⟨ψ|σ|ψ⟩: the Bloch vector, times the norm squared.
LANEWISE Vector bloch_vector(Spinor psi) {
    Vector r = {2 * (psi.up.re * psi.down.re + psi.up.im * psi.down.im),
                2 * (psi.up.re * psi.down.im - psi.up.im * psi.down.re),
                size_squared(psi.up) - size_squared(psi.down)};
    return r;
}

// (a + b·n·σ) ψ, for a pair's axis n.
LANEWISE Spinor apply_pair(real a, real b, Pair n, Spinor psi) {
    Spinor image = {real_combination(a + b * n.z, psi.up, b * n.x, psi.down),
                    real_combination(b * n.x, psi.up, a - b * n.z, psi.down)};
    return image;
}

LANEWISE Spinor propagate(Propagator u, Spinor psi) {
    Spinor image = {complex_combination(u.of_up.up, psi.up, u.of_down.up, psi.down),
                    complex_combination(u.of_up.down, psi.up, u.of_down.down, psi.down)};
    return image;
}

LANEWISE Propagator identity_propagator(void) {
    real o = splat(0), l = splat(1);
    Propagator identity = {{{l, o}, {o, o}}, {{o, o}, {l, o}}};
    return identity;
}

// later · earlier
LANEWISE Propagator then(Propagator earlier, Propagator later) {
    Propagator both = {propagate(later, earlier.of_up), propagate(later, earlier.of_down)};
    return both;
}

// The adjugate, det(U)·U⁻¹.
LANEWISE Propagator backwards(Propagator u) {
    Propagator adjugate = {{u.of_down.down, negated(u.of_up.down)}, {negated(u.of_down.up), u.of_up.up}};
    return adjugate;
}

// Scaled to tr(U†U) = 2.
LANEWISE Propagator rescaled(Propagator u) {
    real factor = real_rsqrt(K(0.5) * (norm_squared(u.of_up) + norm_squared(u.of_down)));
    Propagator product = {scaled_spinor(u.of_up, factor), scaled_spinor(u.of_down, factor)};
    return product;
}

LANEWISE Propagator choose_propagator(mask m, Propagator a, Propagator b) {
    Propagator chosen = {choose_spinor(m, a.of_up, b.of_up), choose_spinor(m, a.of_down, b.of_down)};
    return chosen;
}

// exp(iφσz) ψ and exp(iφσx) ψ, with φ half the angle on the Bloch sphere.
LANEWISE Spinor spin_about_z(Turn half, Spinor psi) {
    Spinor image = {
        {half.cos * psi.up.re - half.sin * psi.up.im, half.cos * psi.up.im + half.sin * psi.up.re},
        {half.cos * psi.down.re + half.sin * psi.down.im, half.cos * psi.down.im - half.sin * psi.down.re}};
    return image;
}

LANEWISE Spinor spin_about_x(Turn half, Spinor psi) {
    Spinor image = {
        {half.cos * psi.up.re - half.sin * psi.down.im, half.cos * psi.up.im + half.sin * psi.down.re},
        {half.cos * psi.down.re - half.sin * psi.up.im, half.cos * psi.down.im + half.sin * psi.up.re}};
    return image;
}

// While no jump happens, dψ/dt = (i/2)(b·σ)ψ + (γ₁p/4)(n·σ)ψ, less a decay that is the same for all states.
LANEWISE Propagator no_jump_step(const Program *program, const Point *point, Profile field, real width,
                                 const SideTurns *side, Propagator u) {
    real angle[STAGES + 1];
    turn_angles(field, K(0.5) * width, angle);
    Pair n = {splat(0), splat(1), splat(0)};
    real drift = splat(0);
    UNROLLED_ON_GPU
    for (int j = 0; j <= STAGES; j++) {
        Turn turn = small_turn(angle[j]);
        u.of_up = spin_about_z(turn, u.of_up);
        u.of_down = spin_about_z(turn, u.of_down);
        if (j == STAGES)
            break;
        if (j == 0 || program->relaxation_basis == BASIS_INSTANTANEOUS) {
            n = pair_of(program, point, program->relaxation_basis, field_at_stage(field, j));
            drift = K(0.25) * point->relaxation * polarisation(point, n) * width;
        }
        real x = K(stage_share(j)) * drift, x2 = x * x;
        real cosh = 1 + x2 * (K(0.5) + x2 * K(1.0 / 24)),
             sinh = x + x * x2 * (K(1.0 / 6) + x2 * K(1.0 / 120));
        Turn opening = side->opening[j], closing = side->opening[STAGES - 1 - j];
        u.of_up = spin_about_x(closing, apply_pair(cosh, sinh, n, spin_about_x(opening, u.of_up)));
        u.of_down = spin_about_x(closing, apply_pair(cosh, sinh, n, spin_about_x(opening, u.of_down)));
    }
    return u;
}

LANEWISE_CALLED Propagator no_jump_propagator(const Program *program, const Point *point, Stepping stepping,
                                              real from, real to) {
    Propagator u = identity_propagator();
    bool graded = program->relaxation_basis == BASIS_INSTANTANEOUS;
    for (real at = from; any(at < to);) {
        Run run = take_run(program, point, stepping, graded, &at, to);
        SideTurns side = side_turns(K(0.5) * point->transverse * run.width);
        for (int step = 0; any((scalar)step < run.count); step++) {
            Profile field = step_field(program, point, &run, (scalar)step);
            u = choose_propagator((scalar)step < run.count,
                                  no_jump_step(program, point, field, run.width, &side, u), u);
        }
    }
    return u;
}
