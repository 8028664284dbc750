// The steady state of a period's map P: the limit of the mean over ever more periods.
//
// Where P forgets the start, squaring finds it. Otherwise the limit keeps part of the start, if something is
// conserved exactly; or that something leaks away too slowly to be seen, and the limit is quite another.
#pragma once

#include "kernels/model/power.h"

typedef struct {
    double tolerance, most_periods;
    double rounding; // of a state in one period, at most
    double period;
    const double *rate; // by term; positive for the jump operators that ever act
    bool averaging;     // the mean over time is wanted if P never forgets
} Settling;

typedef struct {
    bool mixed;
    double periods;          // that were looked ahead
    double unsettled, creep; // as in Evolution
} Settled;

typedef struct {
    double re, im;
} MatrixEntry;

// Of the Hermitian matrix that a vector stands for. A row that gives tr(Jρ) holds twice J's coherences.
LANEWISE MatrixEntry matrix_entry(const ModelForm *form, const double *vector, double coherence_weight, int i,
                                  int j) {
    int place = i >= j ? form->place[i][j] : form->place[j][i];
    MatrixEntry entry = {0, 0};
    if (place >= 0 && i == j)
        entry.re = vector[place];
    else if (place >= 0)
        entry.re = coherence_weight * vector[place],
        entry.im = (i > j ? 1 : -1) * coherence_weight * vector[place + 1];
    return entry;
}

LANEWISE void add_product(MatrixEntry *sum, double sign, MatrixEntry a, MatrixEntry b) {
    sum->re += sign * (a.re * b.re - a.im * b.im);
    sum->im += sign * (a.re * b.im + a.im * b.re);
}

LANEWISE MatrixEntry jump_entry(const ModelForm *form, int jump, int i, int j) {
    MatrixEntry entry = {form->jump[jump][i][j][0], form->jump[jump][i][j][1]};
    return entry;
}

// The squared length of row i of [L, J]ρ.
LANEWISE_CALLED double commutator_row(const ModelForm *form, int jump, const double *conserved,
                                      const double *state, int i) {
    MatrixEntry row[ROOM(levels)];
    ROLLED
    for (int j = 0; j < SIZE(form, levels); j++) {
        row[j].re = row[j].im = 0;
        ROLLED
        for (int k = 0; k < SIZE(form, levels); k++) {
            add_product(&row[j], 1, jump_entry(form, jump, i, k), matrix_entry(form, conserved, 0.5, k, j));
            add_product(&row[j], -1, matrix_entry(form, conserved, 0.5, i, k), jump_entry(form, jump, k, j));
        }
    }
    double squares = 0;
    ROLLED
    for (int j = 0; j < SIZE(form, levels); j++) {
        MatrixEntry sum = {0, 0};
        ROLLED
        for (int k = 0; k < SIZE(form, levels); k++)
            add_product(&sum, 1, row[k], matrix_entry(form, state, 1, k, j));
        squares += sum.re * sum.re + sum.im * sum.im;
    }
    return squares;
}

// If J is conserved and ρ is steady, then [L, J]ρ = 0 for every jump operator L, since tr(ρJ²) would
// otherwise grow. Returns its size for operators of norm 1. A coupling m shows in it as m, although it leaks
// only at the rate m², and a weak rate shows in full.
LANEWISE double conservation_defect(const Powers *powers, const double *rate, const double *conserved) {
    const ModelForm *form = powers->form;
    FOR_EACH_OF(powers->team, i, SIZE(form, levels)) {
        double squares = 0;
        ROLLED
        for (int k = 0, jump = 0; k < SIZE(form, terms); jump += form->effect[k++].is_jump)
            if (form->effect[k].is_jump && rate[k] * form->effect[k].mixing > 0)
                squares += commutator_row(form, jump, conserved, powers->state, i) / form->effect[k].mixing;
        powers->scratch[i] = squares;
    }
    team_wait(powers->team);
    double squares = 0;
    for (int i = 0; i < SIZE(form, levels); i++)
        squares += powers->scratch[i];
    team_wait(powers->team);
    return sqrt(squares);
}

// row ← (row + row · map)/2
LANEWISE void blend_row(const Powers *powers, double *row) {
    FOR_EACH_OF(powers->team, c, SIZE(powers->form, components)) {
        double sum = row[c];
        for (int i = 0; i < SIZE(powers->form, components); i++)
            sum += row[i] * powers->map[c * SIZE(powers->form, stride) + i];
        powers->scratch[c] = sum / 2;
    }
    team_wait(powers->team);
    FOR_EACH_OF(powers->team, c, SIZE(powers->form, components)) {
        row[c] = powers->scratch[c];
    }
    team_wait(powers->team);
}

// With the map at Pᵐ, applies ((1 + Pᵐ)/2)⁴ to the state and to the row. Over all the powers so far, that
// shrinks each part that turns or decays as (m · its rate)⁻⁴. Returns how far the state has moved.
LANEWISE double filter_motion(const Powers *powers, double *row) {
    enum { FILTER_ORDER = 4 };
    double *before = powers->sum;
    FOR_EACH_OF(powers->team, i, SIZE(powers->form, components)) {
        before[i] = powers->state[i];
    }
    ROLLED
    for (int pass = 0; pass < FILTER_ORDER; pass++) {
        powers_blend(powers, powers->state, 0.5);
        blend_row(powers, row);
    }
    double moved = state_distance(powers->form, powers->state, before);
    team_wait(powers->team);
    return moved;
}

// The evidence of a slow drift: `seen` where that stands out from rounding. Otherwise the earlier evidence,
// `standing`, holds until `seen` falls below a quarter of it.
LANEWISE double standing_sign(double standing, double seen, double rounding) {
    return seen > 16 * rounding ? seen : seen < standing / 4 ? 0 : standing;
}

// Leaves the limit, as far as it is known, in powers->state.
LANEWISE Settled powers_settle(Powers *powers, const Settling *settling) {
    const ModelForm *form = powers->form;
    double *conserved = powers->block; // the value in the limit, as a function of the start
    double norm = fmax(fabs(form->lowest), fabs(form->highest));
    FOR_EACH_OF(powers->team, i, SIZE(form, components)) {
        conserved[i] = norm > 0 ? powers->row[i] / (settling->period * norm) : 0;
    }
    team_wait(powers->team);
    Settled settled = {false, 1, 0, 0};
    double moved = 0, defect = 0;
    for (; !powers_have_mixed(powers); settled.periods *= 2) {
        if (settling->averaging) {
            double before = moved, rounding = settling->rounding * settled.periods;
            moved = filter_motion(powers, conserved);
            defect = standing_sign(defect, conservation_defect(powers, settling->rate, conserved), rounding);
            settled.unsettled = fmax(moved, before / 4);
            settled.creep = defect + (moved > 1.2 * before && moved > 16 * rounding ? moved : 0);
        }
        if (settled.periods >= settling->most_periods)
            return settled;
        powers_square(powers);
    }
    ROLLED
    for (int halvings = (int)log2(256 / settling->tolerance); halvings > 0; halvings--)
        powers_apply(powers, powers->state, 1);
    Settled unique = {true, settled.periods, 0, 0};
    return unique;
}
