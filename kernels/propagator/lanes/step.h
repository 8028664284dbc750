// One step of Schrödinger's equation, for some columns. The splitting S6 alternates exact turns by the
// diagonal of H with flows by the rest. A step of no length changes no bit.
#pragma once

#include "kernels/propagator/lanes/sums.h"

LANEWISE scalar turn_share(int stage) {
    int from_an_end = stage <= STAGES / 2 ? stage : STAGES - stage;
    return from_an_end == 0   ? K(TURN_1)
           : from_an_end == 1 ? K(TURN_2)
           : from_an_end == 2 ? K(TURN_3)
                              : K(1 - 2 * (TURN_1 + TURN_2 + TURN_3));
}

LANEWISE scalar flow_share(int stage) {
    int from_an_end = stage < STAGES / 2 ? stage : STAGES - 1 - stage;
    return from_an_end == 0 ? K(STAGE_1) : from_an_end == 1 ? K(STAGE_2) : K(STAGE_3);
}

// constant·(the constant part's item) + Σ (each waveform's number in the panel)·(its item), of work->energy.
LANEWISE real energy_sum(const PointWork *work, const StepPanel *panel, int offset, int item, real constant) {
    real sum = constant * FAR(energy_row(work, 0), item);
    for (int w = 0; w < work->problem->hamiltonian_waveforms; w++)
        sum += panel_number(panel, offset + w) * FAR(energy_row(work, 1 + w), item);
    return sum;
}

// exp(−i∫Eₗ dt) over one turn.
LANEWISE Complex level_phase(const PointWork *work, const StepPanel *panel, int step, int stage, real length,
                             int level) {
    return phase_of(-energy_sum(work, panel, stage_values(work->problem, step, 2 * stage), level,
                                length * turn_share(stage)));
}

LANEWISE void turn_levels(const PointWork *work, Room room, const StepPanel *panel, int step, int stage,
                          real length, Complex *x) {
    SCRATCH_VECTOR(work, room, Complex, phase);
    EACH(work, i, LEVELS(work)) {
        phase[i] = level_phase(work, panel, step, stage, length, i);
    }
    work_wait(work);
    EACH(work, e, LEVELS(work) * COLUMNS(work)) {
        x[e] = complex_product(phase[e % LEVELS(work)], x[e]);
    }
    work_wait(work);
}

#ifdef TWO_LEVELS

// The step is exp(−2πi·turns) times [[a, −b*], [b, a*]], whose own product of 13 rotations is cheap. A
// waveform's integrals over the turns add up to that over the step.
LANEWISE void step_by_coupling(const PointWork *work, Room room, const StepPanel *panel, int step,
                               real length, Complex *x) {
    (void)room;
    const int waveforms = work->problem->hamiltonian_waveforms, first = stage_values(work->problem, step, 0);
    real angle[2 * STAGES + 1] = {0}, turns = splat(0);
    ROLLED
    for (int row = 0; row <= waveforms; row++) {
        const real *energy = energy_row(work, row);
        real half_gap = K(0.5) * (FAR(energy, 0) - FAR(energy, 1)), coupling = length * FAR(energy, 2),
             area = splat(0);
        UNROLLED
        for (int s = 0; s <= 2 * STAGES; s++) {
            real number = row     ? panel_number(panel, first + s * waveforms + row - 1)
                          : s % 2 ? splat(1)
                                  : length * turn_share(s / 2);
            angle[s] -= number * (s % 2 ? coupling * flow_share(s / 2) : half_gap);
            area += s % 2 ? splat(0) : number;
        }
        turns += area * (K(0.5) * (FAR(energy, 0) + FAR(energy, 1)));
    }
    Complex a = phase_of(angle[0]), b = complex_zero();
    UNROLLED
    for (int s = 1; s < 2 * STAGES; s += 2) {
        Complex flow = phase_of(angle[s]), turn = phase_of(angle[s + 1]);
        Complex upper = complex_of(flow.re * a.re - flow.im * b.im, flow.re * a.im + flow.im * b.re);
        Complex lower = complex_of(flow.re * b.re - flow.im * a.im, flow.re * b.im + flow.im * a.re);
        a = complex_product(turn, upper), b = complex_product(conjugate(turn), lower);
    }
    Complex phase = phase_of(-turns);
    UNROLLED
    for (int c = 0; c < 4; c += 2) {
        Complex upper = complex_product(phase, x[c]), lower = complex_product(phase, x[c + 1]);
        x[c] = complex_difference(complex_product(a, upper), complex_product(conjugate(b), lower));
        x[c + 1] = plus_product(complex_product(b, upper), conjugate(a), lower);
    }
}

#else

typedef struct
#ifdef __CUDACC__
    __align__(16)
#endif
{
    scalar row[4];
}
FourRows;

// to = factor·(Q·from), or to = factor·(to + Q·from), with a factor for each row and a real Q.
ON_MATRICES void change_basis(const PointWork *work, uint32_t matrix, const Complex *from,
                              const Complex *factor, Complex *to, bool add) {
    const int levels = LEVELS(work), columns = COLUMNS(work), down = padded_levels(levels) / 4;
    EACH(work, block, down * ((columns + 1) / 2)) {
        int first = block / down * 2, second = first + (first + 1 < columns), top = block % down * 4;
        const FourRows *entries = (const FourRows *)(work->numbers + matrix) + block % down;
        const Complex *left = from + first * levels, *right = from + second * levels;
        Complex sum[2][4];
        UNROLLED
        for (int r = 0; r < 4; r++)
            sum[0][r] = sum[1][r] = complex_zero();
        for (int k = 0; k < levels; k++) {
            FourRows q = entries[k * down];
            UNROLLED
            for (int r = 0; r < 4; r++)
                sum[0][r] = plus_scaled(sum[0][r], splat(q.row[r]), left[k]),
                sum[1][r] = plus_scaled(sum[1][r], splat(q.row[r]), right[k]);
        }
        UNROLLED
        for (int s = 0; s < 8; s++) {
            Complex *entry = to + (first + s / 4) * levels + top + s % 4;
            if (top + s % 4 < levels && first + s / 4 < columns)
                *entry = complex_product(factor[top + s % 4],
                                         add ? complex_sum(*entry, sum[s / 4][s % 4]) : sum[s / 4][s % 4]);
        }
    }
    work_wait(work);
}

// Each flow is exact: x += Q·(exp(−icλ) − 1)·Qᵀ·x, for the coupling c·Q·diag(λ)·Qᵀ.
LANEWISE void step_by_coupling(const PointWork *work, Room room, const StepPanel *panel, int step,
                               real length, Complex *x) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    turn_levels(work, room, panel, step, 0, length, x);
    SCRATCH_MATRIX(work, room, Complex, turned);
    SCRATCH_FOR(work, room, Complex, factor, 0, 2 * levels);
    for (int stage = 0; stage < STAGES; stage++) {
        real coupling = length * flow_share(stage) *
                        energy_sum(work, panel, stage_values(problem, step, 2 * stage + 1), levels, splat(1));
        EACH(work, i, 2 * levels) {
            factor[i] = i < levels ? phase_of(-coupling * work->numbers[problem->coupling_values + i])
                                   : level_phase(work, panel, step, stage + 1, length, i - levels);
            factor[i].re -= (scalar)(i < levels);
        }
        work_wait(work);
        change_basis(work, problem->coupling_inverse, x, factor, turned, false);
        change_basis(work, problem->coupling_basis, turned, factor + levels, x, true);
    }
}

#endif

// A bound on the size of a sum, or with `mixing` on what lies off its diagonal.
LANEWISE real sum_bound(const PointWork *work, ProductSum sum, Moment moment, bool mixing) {
    real bound = splat(0);
    for (int p = 0; p < sum.count; p++) {
        const Product *product = problem_products(work->problem, sum) + p;
        bound += real_abs(product_coefficient(work, product, moment)) *
                 (scalar)(mixing ? product->mixing : product->norm);
    }
    return bound;
}

// x ← exp(−i·time·V)·x for the part V of H off its diagonal, by Taylor's series down to rounding.
LANEWISE_CALLED void flow_by_series(const PointWork *work, Room room, Moment moment, real time, Complex *x) {
    enum { MOST_TERMS = 60 };
    const ProductSum sum = work->problem->hamiltonian;
    const int levels = LEVELS(work), count = levels * COLUMNS(work);
    SCRATCH_MATRIX(work, room, Complex, rest);
    SCRATCH_MATRIX(work, room, Complex, term);
    SCRATCH_MATRIX(work, room, Complex, next);
    assemble(work, sum, moment, rest, false);
    EACH(work, i, levels) {
        rest[i * (levels + 1)] = complex_zero();
    }
    copy_entries(work, term, x, count);
    real angle = real_abs(time) * sum_bound(work, sum, moment, true), bound = angle;
    for (int m = 1; m <= MOST_TERMS && any(bound > REAL_EPSILON / 8); bound *= angle / (scalar)++m) {
        real factor = choose(bound > REAL_EPSILON / 8, time / (scalar)m, splat(0));
        apply_sum(work, sum, as_it_is(rest, levels), as_it_is(term, levels), next, COLUMNS(work), false);
        EACH(work, e, count) {
            term[e] = complex_of(factor * next[e].im, -factor * next[e].re);
            x[e] = complex_sum(x[e], term[e]);
        }
        work_wait(work);
    }
}

LANEWISE_CALLED void step_by_series(const PointWork *work, Room room, const StepPanel *panel, int step,
                                    real length, Complex *x) {
    ROLLED
    for (int stage = 0; stage <= STAGES; stage++) {
        turn_levels(work, room, panel, step, stage, length, x);
        Moment moment = {panel, stage_values(work->problem, step, 2 * stage + 1)};
        if (stage < STAGES)
            flow_by_series(work, room, moment,
                           length * flow_share(stage) * work->span * (scalar)work->problem->energy_scale, x);
    }
}

// The panel's first or second step.
ON_MATRICES void take_step(const PointWork *work, Room room, const StepPanel *panel, int step, Complex *x) {
    real length = K(0.5) * panel_number(panel, PANEL_LENGTH);
    if (work->problem->has_one_coupling) {
        step_by_coupling(work, room, panel, step, length, x);
        return;
    }
#ifdef TWO_LEVELS // a copy lets x stay in registers
    Complex copy[4] = {x[0], x[1], x[2], x[3]};
    StepPanel same = *panel;
    step_by_series(work, room, &same, step, length, copy);
    copy_entries(work, x, copy, 4);
#else
    step_by_series(work, room, panel, step, length, x);
#endif
}
