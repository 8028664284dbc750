// How many steps a point needs, and how far rounding can move its value. docs/methods.md explains the rules.
#pragma once

#include "kernels/qubit/point.h"

// Keeps a divisor away from zero; its square is still a normal number.
#define TINY BY_PRECISION(K(1e-18), K(1e-150))

// Radians of the fastest motion in a step. Above the range, stages leave small_turn's domain and steps
// come near to resonating with the motion; below it, rounding outweighs what is gained.
#define LONGEST_STEP 4.4
#define SHORTEST_STEP 0.01

typedef struct {
    real density; // steps a segment
    // With a moving basis, a step spans at most `grading` of the time in which the field turns.
    real grading, shortest;
} Stepping;

// The largest size of the field along z.
LANEWISE real field_reach(const Program *program, const Point *point) {
    real high = point->bias + point->amplitude * (scalar)program->highest_sample;
    real low = point->bias + point->amplitude * (scalar)program->lowest_sample;
    return real_max(real_abs(high), real_abs(low)) + real_abs(point->amplitude2);
}

// The angular frequency of the drive's fastest tone.
LANEWISE real drive_rate(const Program *program, const Point *point) {
    scalar first = K(TWO_PI) / (scalar)program->segments;
    return choose(point->amplitude2 != 0, splat(first * (scalar)program->harmonic), splat(first));
}

// A bound on the frequencies in the motion. Rates count three times, which keeps their series short.
LANEWISE real motion_rate(const Program *program, const Point *point) {
    real damping = 3 * (point->relaxation + point->dephasing);
    return real_sqrt(square(field_reach(program, point)) + square(point->transverse) + square(damping)) +
           2 * drive_rate(program, point);
}

LANEWISE real duration_of(const Program *program, const Point *point) {
    return program->mode == MODE_STEADY ? splat(1 / TINY) : point->periods * (scalar)program->segments;
}

// How long errors of phase add up. With no relaxation, a steady state is found without waiting for it.
LANEWISE real coherence_time(const Program *program, const Point *point) {
    real time = real_min(duration_of(program, point), 1 / (decoherence(point) + TINY));
    if (program->mode == MODE_STEADY)
        return choose(point->relaxation == 0, splat(10 * (scalar)program->segments), time);
    return time;
}

// How long errors of population add up.
LANEWISE real memory_time(const Program *program, const Point *point) {
    real time =
        real_min(duration_of(program, point), 1 / (real_min(point->relaxation, decoherence(point)) + TINY));
    if (program->mode == MODE_STEADY)
        return choose(point->relaxation == 0, splat(0), time);
    return time;
}

// With steps of c radians, the error of a Bloch component is below c⁴ times this. The terms follow from the
// ways in which a step's error adds up, and the weights are an envelope over random scenes.
LANEWISE real error_factor(const Program *program, const Point *point, real rate, real coherence) {
    real damping = point->relaxation + point->dephasing, memory = memory_time(program, point);
    // The splitting is exact if either of its two parts vanishes, so the smaller one sets the error.
    real transverse = real_abs(point->transverse) + (program->form == FORM_ALIGNED ? splat(0) : damping);
    real coupling = real_min(transverse, field_reach(program, point) + damping), mixing = coupling / rate;
    // A wrong shift of the levels builds up as a phase. A wrong coupling flops or leaks population.
    real drift = mixing * transverse * coherence, flop = coupling * coherence;
    real leak = mixing * real_sqrt(coherence * memory) / (scalar)program->segments;
    if (program->form == FORM_ALIGNED && program->cosine && program->mode != MODE_FINAL)
        return K(1e-6) * (7 + 200 * square(mixing) + K(0.5) * drift + K(0.1) * flop + leak);
    real factor = 9 + 90 * mixing + 2 * drift + 3 * flop + 15 * leak;
    // Dephasing in a basis of eigenstates should leave their populations alone, and the steps stir them.
    if (program->dephasing_basis != BASIS_FIXED)
        factor += 45 * point->dephasing * memory * square(mixing);
    return K(1e-6) * factor;
}

LANEWISE Stepping stepping_for(const Program *program, const Point *point, real coherence) {
    scalar budget = (scalar)program->step_budget, refinement = (scalar)program->refinement;
    real rate = motion_rate(program, point);
    real radians = real_sqrt(real_sqrt(budget / error_factor(program, point, rate, coherence)));
    radians = real_clamp(radians, splat(K(SHORTEST_STEP)), splat(K(LONGEST_STEP)));

    Stepping stepping;
    // A turn about x is kept as its tangent, so it must stay well short of a right angle.
    stepping.density = real_max(rate / radians, real_abs(point->transverse) * K(1.0 / 3)) * refinement;
    stepping.grading = stepping.shortest = splat(0);
    if (program->form == FORM_MOVING) {
        real period = splat((scalar)program->segments);
        real window = duration_of(program, point) * (scalar)(1 - program->skip);
        real briefest = real_min(real_min(period, window), 1 / (point->relaxation + point->dephasing + TINY));
        stepping.grading = real_min(radians * K(0.2), splat(K(0.6))) / refinement;
        stepping.shortest = briefest * (K(0.1) * budget / refinement) + TINY;
    }
    return stepping;
}

LANEWISE real steps_per_period(const Program *program, Stepping stepping) {
    real corners = splat(program->cosine ? 0 : (scalar)program->segments);
    return stepping.density * (scalar)program->segments + corners + K(program->form == FORM_MOVING ? 40 : 2);
}

// Rounding repeats in every period, and adds up for as long as the qubit remembers. In units of epsilon.
LANEWISE real rounding_growth(const Program *program, Stepping stepping, real memory) {
    return (scalar)(4 * fabs(program->observable_gain)) * steps_per_period(program, stepping) *
           real_max(memory / (scalar)program->segments, splat(1));
}

// Rounding in the field turns the instantaneous basis, the more the narrower the gap. In units of epsilon.
LANEWISE real basis_rounding(const Program *program, const Point *point, real field) {
    real turned =
        field_reach(program, point) * real_rsqrt(square(point->transverse) + square(field) + TINY * TINY);
    return choose(point->transverse == 0, splat(0), (scalar)(4 * fabs(program->observable_gain)) * turned);
}
