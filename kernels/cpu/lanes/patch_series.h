// PASS_INTEGRATE on processors: a thread sums the series of one strip, and keeps its past terms in a ring.
#pragma once

#include "kernels/cpu/patch_lanes.h"
#include "kernels/patches/lanes/series.h"

// One term of a step's series.
typedef struct {
    const double *entry, *powers;
    double scale;         // h/(m + 1)
    int now, reach;       // xₘ's place in the ring of past terms, and how many before it count
    const double *term;   // xₘ
    double *next, *state; // xₘ₊₁, and the sum
    double *past;         // A_f·x, for each block with a waveform
} SeriesTerm;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `row` is declared
#define EACH_SHARING(row) UNROLLED for (int row = 0; row < SHARING_SUMS; row++)

// sum ← Σ f_q·(its value q terms ago)
LANEWISE void convolve(const SeriesTerm *at, int history, const double *power, double *past, Strip *sum) {
    EACH_SHARING(r) {
        strip_store(past + (at->now * BAND + r) * STRIP, sum[r]);
        sum[r] = strip_times(power[0], sum[r]);
    }
    for (int q = 1; q <= at->reach; q++) {
        const double *earlier = past + (at->now - q + (q > at->now ? history : 0)) * BAND * STRIP;
        EACH_SHARING(r) {
            sum[r] = strip_add(sum[r], power[q], strip_at(earlier + r * STRIP));
        }
    }
}

// As many rows of a band as fit in the registers, from the generator's row `first`.
LANEWISE void next_term(const PatchSystem *system, const SeriesTerm *at, int first) {
    const GeneratorBand band = ((const GeneratorBand *)system->array[PATCH_BANDS])[first / BAND];
    const GeneratorBlock *block = (const GeneratorBlock *)system->array[PATCH_BLOCKS] + band.first_block;
    const int32_t *column = (const int32_t *)system->array[PATCH_COLUMNS] + first % BAND;
    const double *entry = at->entry + first % BAND, *term = at->term;
    double *past = at->past + (band.varying_before * system->history * BAND + first % BAND) * STRIP;
    Strip sum[SHARING_SUMS];
    for (int e = band.first_entry;; block++, past += system->history * BAND * STRIP) {
        const GeneratorBlock own = *block;
        const bool adds_on = e > band.first_entry;
        EACH_SHARING(r) {
            sum[r] = strip_zero();
        }
        for (; e < own.end; e += BAND) {
            EACH_SHARING(r) {
                sum[r] = strip_add(sum[r], entry[e + r], strip_at(term + column[e + r]));
            }
        }
        if (own.waveform >= 0)
            convolve(at, system->history, at->powers + own.waveform * SERIES_LENGTH, past, sum);
        EACH_SHARING(r) {
            sum[r] = adds_on ? strip_add(strip_at(at->next + (first + r) * STRIP), at->scale, sum[r])
                             : strip_times(at->scale, sum[r]);
        }
        EACH_SHARING(r) {
            strip_store(at->next + (first + r) * STRIP, sum[r]);
        }
        if (own.waveform < 0)
            break;
    }
    EACH_SHARING(r) {
        sum[r] = strip_add(strip_at(at->state + (first + r) * STRIP), 1, sum[r]);
    }
    EACH_SHARING(r) {
        strip_store(at->state + (first + r) * STRIP, sum[r]);
    }
}

// Leaves the strip at the start of `memory`. The terms follow it.
LANEWISE void integrate_strip(const PatchTask *task, NodeGenerator generator, int piece, int first_column,
                              double *memory) {
    const PatchSystem *system = task->system;
    const int rows = banded_rows(system);
    double *state = memory, *term = state + rows * STRIP, *next = term + rows * STRIP,
           *past = next + rows * STRIP;
    for (int r = 0; r < rows; r++)
        strip_store(state + r * STRIP,
                    r < system->components ? strip_of_identity(r, first_column) : strip_zero());
    for (int s = first_step(system, piece);
         s < system->piece_end[piece] && !cancel_raised(task->pass->cancel); s++) {
        const TaylorStep step = step_at(system, s);
        for (int r = 0; r < rows; r++)
            strip_store(term + r * STRIP, strip_at(state + r * STRIP));
        for (int m = 0, terms = terms_needed(system, generator, s); m < terms; m++) {
            const SeriesTerm at = {generator.entry,
                                   step_powers(system, s),
                                   step.length / (m + 1),
                                   m % system->history,
                                   m < step.degree ? m : step.degree,
                                   term,
                                   next,
                                   state,
                                   past};
            for (int first = 0; first < rows; first += SHARING_SUMS)
                next_term(system, &at, first);
            double *used = term;
            term = next, next = used;
        }
    }
}

LANEWISE void integrate_pieces(const PatchTask *task, double *memory) {
    const PatchSystem *system = task->system;
    const int across = system->width / STRIP;
    const NodeGenerator generator = assemble_generator(task, strip_team(), memory);
    double *strip = memory + generator_doubles(system);
    for (int s = task->first[AXIS_X]; s < task->first[AXIS_X] + task->count[AXIS_X]; s++) {
        integrate_strip(task, generator, s / across, s % across * STRIP, strip);
        for (int r = 0; r <= system->components; r++)
            strip_store(row_of_piece(task, s, r), strip_at(strip + r * STRIP));
    }
}
