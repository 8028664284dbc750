// The plain methods, a point a lane.
#pragma once

#include "kernels/math/philox.h"
#include "kernels/plain/steps.h"
#include "kernels/plain/work.h"
#include "kernels/qubit/bloch_map.h"
#include "kernels/qubit/propagator.h"

LANEWISE Turn turned(Turn a, Turn by) {
    Turn sum = {a.cos * by.cos - a.sin * by.sin, a.sin * by.cos + a.cos * by.sin};
    return sum;
}

LANEWISE State bloch_equations(const Point *point, Turn drive, State r) {
    real field = point->bias + point->amplitude * drive.cos, damping = decoherence(point);
    State change = {field * r.y - damping * r.x, point->transverse * r.z - field * r.x - damping * r.y,
                    point->relaxation * (1 - r.z) - point->transverse * r.y, r.z};
    return change;
}

// Both methods return the Bloch vector's z.
LANEWISE real runge_kutta_through(const Program *program, const Point *point) {
    const real h = splat(K(1.0 / BASELINE_RK4_STEPS));
    const Turn half_step = turn_of(K(0.5) * h);
    State r = {splat(0), splat(0), splat(1), splat(0)};
    for (int period = 0; period < (int)program->timeline.periods; period++) {
        Turn drive = turn_of(point->start);
        for (int step = 0; step < BASELINE_RK4_STEPS; step++) {
            Turn middle = turned(drive, half_step), end = turned(middle, half_step);
            State k1 = bloch_equations(point, drive, r);
            State k2 = bloch_equations(point, middle, add_multiple(r, k1, K(0.5) * h));
            State k3 = bloch_equations(point, middle, add_multiple(r, k2, K(0.5) * h));
            State k4 = bloch_equations(point, end, add_multiple(r, k3, h));
            r = add_multiple(
                r, add_multiple(add_multiple(k1, k4, splat(1)), add_multiple(k2, k3, splat(1)), splat(2)),
                K(1.0 / 6) * h);
            drive = end;
        }
    }
    return program->mode == MODE_MEAN ? r.integral / point->periods : r.z;
}

// A jump comes when the norm has decayed to a random threshold.
LANEWISE real trajectory_through(const Program *program, const Point *point, word index, uint32_t number) {
    const real h = splat(K(1.0 / BASELINE_JUMP_STEPS)), o = splat(0);
    const Turn one_step = turn_of(h), flip = small_turn(K(0.25) * point->transverse * h);
    const real up_kept = real_exp(K(-0.25) * point->dephasing * h),
               down_kept = up_kept * real_exp(K(-0.5) * point->relaxation * h);
    const Spinor ground = {{splat(1), o}, {o, o}};
    const Pair along_z = {o, splat(1), o};
    Spinor psi = ground;
    word draws = splat_word(0);
    real threshold = uniform(trajectory_random(program->seed, index, splat_word(number), draws).w[0]);
    for (int period = 0; period < (int)program->timeline.periods; period++) {
        Turn drive = turn_of(point->start + K(0.5) * h);
        for (int step = 0; step < BASELINE_JUMP_STEPS; step++, drive = turned(drive, one_step)) {
            Turn precession = small_turn(K(0.5) * h * (point->bias + point->amplitude * drive.cos));
            psi = spin_about_x(flip, spin_about_z(precession, spin_about_x(flip, psi)));
            Spinor decayed = {scaled_spinor(psi, up_kept).up, scaled_spinor(psi, down_kept).down};
            real norm = norm_squared(psi = decayed);
            mask jumps = norm < threshold;
            if (!any(jumps))
                continue;
            draws = choose_word(jumps, draws + 1, draws);
            Words4 random = trajectory_random(program->seed, index, splat_word(number), draws);
            real relaxing = point->relaxation * size_squared(psi.down) / norm;
            mask relaxes = uniform(random.w[1]) * (relaxing + K(0.5) * point->dephasing) < relaxing;
            psi = choose_spinor(
                jumps, choose_spinor(relaxes, ground, apply_pair(o, real_rsqrt(norm), along_z, psi)), psi);
            threshold = choose(jumps, uniform(random.w[0]), threshold);
        }
    }
    return bloch_vector(psi).z / norm_squared(psi);
}

// What one trajectory, or the master equation, adds to the value of the points from `first` on.
LANEWISE real baseline_share(const BaselineWork *work, const Point *point, uint32_t first,
                             uint32_t trajectory) {
    const Program *program = &work->program;
    real z = work->trajectories
                 ? trajectory_through(program, point, first + word_of_real(lane_numbers()), trajectory)
                 : runge_kutta_through(program, point);
    real value = (scalar)program->observable_offset + (scalar)program->observable_gain * z;
    return work->trajectories ? value / (scalar)work->trajectories : value;
}

LANEWISE real multiply_add_chains(real seed) {
    real chain[MULTIPLY_ADD_CHAINS], sum = splat(0);
    UNROLLED
    for (int c = 0; c < MULTIPLY_ADD_CHAINS; c++)
        chain[c] = seed + (scalar)c;
    for (int round = 0; round < MULTIPLY_ADD_ROUNDS; round += 16) {
        UNROLLED
        for (int repeat = 0; repeat < 16; repeat++) {
            UNROLLED
            for (int c = 0; c < MULTIPLY_ADD_CHAINS; c++)
                chain[c] = c % 2 && c < 2 * ADDING_CHAINS ? chain[c] + seed : chain[c] * K(0.999) + seed;
        }
    }
    UNROLLED
    for (int c = 0; c < MULTIPLY_ADD_CHAINS; c++)
        sum += chain[c];
    return sum;
}
