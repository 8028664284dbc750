// The field along z through time, and the cutting of an interval into runs of equal steps.
#pragma once

#include "kernels/math/trigonometry.h"
#include "kernels/qubit/accuracy.h"

// The field over a step, as mean + tilt·P₁(s) + bend·P₂(s) in Legendre's polynomials, with s from −1 to 1.
typedef struct {
    real mean, tilt, bend;
} Profile;

// Equal steps with no corner of the drive inside them. A lane with nothing to do has a count and width of 0.
typedef struct {
    real from, width, count;
    real level, slope;   // the field at `from` and its rate of change, the tones aside
    Profile tone, tone2; // what multiplies each tone's cosine, sine and cosine at a step's middle
} Run;

// The straight part of the field at a position: the bias, and the samples if there are any.
LANEWISE real straight_field(const Program *program, const Point *point, real position, real *slope) {
    *slope = splat(0);
    if (program->cosine)
        return point->bias;
    real corner = real_floor(position), here = splat(0), next = splat(0);
    word segment = word_of_real(corner);
    for (int lane = 0; lane < LANES; lane++) {
        const double *sample = program->numbers + (uint32_t)LANE(segment, lane) % (uint32_t)program->segments;
        LANE(here, lane) = (scalar)sample[0];
        LANE(next, lane) = (scalar)sample[program->interpolate];
    }
    *slope = point->amplitude * (next - here);
    return point->bias + point->amplitude * here + *slope * (position - corner);
}

LANEWISE Turn second_tone(const Program *program, const Point *point, real position) {
    return turn_of(position * ((scalar)program->harmonic / (scalar)program->segments) + point->phase2);
}

// With no transverse field, the sign of a cosine that is zero but for rounding would choose the basis.
LANEWISE real snapped_cosine(const Point *point, Turn tone) {
    return choose((point->transverse == 0) & (real_abs(tone.cos) <= 2 * REAL_EPSILON), splat(0), tone.cos);
}

// b_z = bias + amplitude·d(θ) + amplitude2·cos(harmonic·θ + phase2), and its derivative in *slope.
LANEWISE real field_at(const Program *program, const Point *point, real position, real *slope) {
    real field = straight_field(program, point, position, slope);
    if (program->cosine) {
        Turn tone = turn_of(position);
        field += point->amplitude * snapped_cosine(point, tone);
        *slope -= K(TWO_PI) * point->amplitude * tone.sin;
    }
    if (program->harmonic) {
        Turn tone = second_tone(program, point, position);
        field += point->amplitude2 * snapped_cosine(point, tone);
        *slope -= drive_rate(program, point) * point->amplitude2 * tone.sin;
    }
    return field;
}

// Steps a segment that follow the field's direction, which turns at a rate of about
// (|b_z′| + √(|b_z″|·gap))/gap. They shrink geometrically towards a narrow crossing.
LANEWISE real graded_density(const Program *program, const Point *point, Stepping stepping, real position) {
    real slope, field = field_at(program, point, position, &slope);
    real gap = real_sqrt(square(field) + square(point->transverse)) + TINY;
    real curvature = real_abs(point->amplitude2) * square(drive_rate(program, point));
    if (program->cosine)
        curvature += real_abs(point->amplitude) * K(TWO_PI * TWO_PI);
    real turning = (real_abs(slope) + real_sqrt(curvature * gap)) / gap;
    real density = real_max(stepping.density, real_min(turning / stepping.grading, 1 / stepping.shortest));
    // A step must move the position. Where it would not, the bound on rounding puts the result in doubt.
    return real_min(density, splat(1 / (8 * REAL_EPSILON * (scalar)program->segments)));
}

// cos(θ + δs) = j₀(δ) cos θ − 3j₁(δ) sin θ·P₁(s) − 5j₂(δ) cos θ·P₂(s) + …, in spherical Bessel functions.
LANEWISE Profile tone_profile(real amplitude, real half_angle) {
    real u = square(half_angle);
    Profile profile = {amplitude * (1 + u * (K(-1.0 / 6) + u * (K(1.0 / 120) - u * K(1.0 / 5040)))),
                       amplitude * half_angle * (-1 + u * (K(1.0 / 10) - u * K(1.0 / 280))),
                       amplitude * u * (K(-1.0 / 3) + u * K(1.0 / 42))};
    return profile;
}

// The next run from *at towards `to`; moves *at to its end.
LANEWISE Run take_run(const Program *program, const Point *point, Stepping stepping, bool graded, real *at,
                      real to) {
    Run run;
    run.from = *at;
    real end = real_max(program->cosine ? to : real_min(to, real_floor(*at) + 1), *at);
    real density = graded ? graded_density(program, point, stepping, *at) : stepping.density;
    run.count = real_ceil((end - *at) * density);
    if (graded) {
        end = choose(run.count > 1, *at + (end - *at) / run.count, end);
        run.count = real_min(run.count, splat(1));
    }
    run.count = real_ceil(real_ceil(run.count * stepping.refinement) * stepping.ratio);
    run.width = (end - *at) / real_max(run.count, splat(1));
    *at = end;
    run.level = straight_field(program, point, run.from, &run.slope);
    run.tone = tone_profile(point->amplitude, K(PI) * run.width);
    run.tone2 = run.tone;
    if (program->harmonic)
        run.tone2 = tone_profile(point->amplitude2, K(0.5) * drive_rate(program, point) * run.width);
    return run;
}

LANEWISE void add_tone(Profile *field, Profile tone, Turn phase) {
    field->mean += tone.mean * phase.cos;
    field->tilt += tone.tilt * phase.sin;
    field->bend += tone.bend * phase.cos;
}

// The field's three Legendre coefficients over step number `step` of the run.
LANEWISE Profile step_field(const Program *program, const Point *point, const Run *run, scalar step) {
    real offset = (step + K(0.5)) * run->width, middle = run->from + offset;
    Profile field = {run->level, splat(0), splat(0)};
    if (program->cosine) {
        add_tone(&field, run->tone, turn_of(middle));
    } else {
        field.mean += run->slope * offset;
        field.tilt = K(0.5) * run->slope * run->width;
    }
    if (program->harmonic)
        add_tone(&field, run->tone2, second_tone(program, point, middle));
    return field;
}
