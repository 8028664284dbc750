// PASS_INTEGRATE: the maps of the pieces, by Taylor's series down to rounding.
//
// In a step of length h, with x = Σ xₘ·sᵐ and each waveform f = Σ f_q·s^q for s from 0 to 1,
//
//     (m + 1)·xₘ₊₁ = h·(A·xₘ + Σ_f Σ_q f_q·A_f·xₘ₋_q).
#pragma once

#include "kernels/patches/lanes/strip.h"

// The generator at one node, in the crew's memory.
typedef struct {
    const double *entry;
    const double *size; // of A and then of each A_f, as the largest sum along a row
} NodeGenerator;

LANEWISE double term_coefficient(const PatchSystem *system, int term, PointIndex at) {
    const int32_t *factor = ((const GeneratorTerm *)system->array[PATCH_TERMS])[term].factor;
    double product = 1;
    for (int f = 0; f < TERM_FACTORS && factor[f] >= 0; f++)
        product *= ((const double *)system->array[PATCH_AMPLITUDES])[parameter_entry(
            (const ParameterTable *)system->array[PATCH_TABLES] + factor[f], at)];
    return product;
}

LANEWISE NodeGenerator assemble_generator(const CrewTask *task, PointIndex at) {
    const PatchSystem *system = task->system;
    const GeneratorBlock *block = (const GeneratorBlock *)system->array[PATCH_BLOCKS];
    const Team everyone = {task->crew.rank * task->team.size + task->team.rank,
                           task->crew.size * task->team.size};
    double *entry = task->shared, *coefficient = entry + system->entries, *size = coefficient + system->terms;
    FOR_EACH_OF(everyone, t, system->terms) {
        coefficient[t] = term_coefficient(system, t, at);
    }
    crew_wait();
    FOR_EACH_OF(everyone, e, system->entries) {
        double sum = 0;
        for (int t = 0; t < system->terms; t++)
            sum += coefficient[t] * ((const double *)system->array[PATCH_ENTRIES])[e * system->terms + t];
        entry[e] = sum;
    }
    crew_wait();
    FOR_EACH_OF(everyone, form, system->waveforms + 1) {
        double largest = 0;
        for (int row = 0; row < BAND * system->blocks; row++) {
            const GeneratorBlock *own = block + row / BAND;
            double sum = 0;
            for (int e = (row < BAND ? 0 : own[-1].end) + row % BAND;
                 own->waveform + 1 == form && e < own->end; e += BAND)
                sum += fabs(entry[e]);
            largest = sum > largest ? sum : largest;
        }
        size[form] = largest;
    }
    crew_wait();
    const NodeGenerator generator = {entry, size};
    return generator;
}

// The same recurrence in sizes bounds each term. The largest of the recent bounds stands for an older one, so
// that a gap in a waveform's powers cannot end the series early.
LANEWISE int terms_needed(const PatchSystem *system, NodeGenerator generator, const TaylorStep *step,
                          const double *powers) {
    enum { MOST_TERMS = 200 };
    double gain[SERIES_LENGTH], recent[SERIES_LENGTH], whole = 0;
    UNROLLED
    for (int q = 0; q < SERIES_LENGTH; q++) {
        gain[q] = q ? 0 : generator.size[0];
        for (int w = 0; w < system->waveforms; w++)
            gain[q] += generator.size[1 + w] * fabs(powers[w * SERIES_LENGTH + q]);
        whole += gain[q] *= step->length, recent[q] = 1;
    }
    int m = 1;
    for (; m < MOST_TERMS; m++) {
        double bound = 0;
        UNROLLED
        for (int q = 0; q < SERIES_LENGTH; q++)
            bound += gain[q] * recent[q];
        bound /= m;
        if (bound <= system->truncation && m > 2 * whole)
            break;
        UNROLLED
        for (int q = SERIES_LENGTH - 1; q >= 0; q--)
            recent[q] = q && recent[q - 1] > bound ? recent[q - 1] : bound;
    }
    return m - 1;
}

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

// The crew's teams share out the rows, and leave the strip at the start of their memory.
LANEWISE void integrate_strip(const CrewTask *task, NodeGenerator generator, int piece, int first_column) {
    const PatchSystem *system = task->system;
    const int rows = banded_rows(system);
    double *state = task->own, *term = state + rows * STRIP, *next = term + rows * STRIP,
           *past = next + rows * STRIP;
    FOR_EACH_OF(task->crew, r, rows) {
        strip_store(state + r * STRIP,
                    r < system->components ? strip_of_identity(r, first_column) : strip_zero());
    }
    for (int s = piece ? system->piece_end[piece - 1] : 0;
         s < system->piece_end[piece] && !task_is_cancelled(task); s++) {
        const TaylorStep step = ((const TaylorStep *)system->array[PATCH_STEPS])[s];
        const double *powers = (const double *)system->array[PATCH_POWERS] +
                               (size_t)s * (size_t)system->waveforms * SERIES_LENGTH;
        FOR_EACH_OF(task->crew, r, rows) {
            strip_store(term + r * STRIP, strip_at(state + r * STRIP));
        }
        crew_wait();
        for (int m = 0, terms = terms_needed(system, generator, &step, powers); m < terms; m++) {
            const SeriesTerm at = {generator.entry,
                                   powers,
                                   step.length / (m + 1),
                                   m % system->history,
                                   m < step.degree ? m : step.degree,
                                   term,
                                   next,
                                   state,
                                   past};
            FOR_EACH_OF(task->crew, part, rows / SHARING_SUMS) {
                next_term(system, &at, part * SHARING_SUMS);
            }
            crew_wait();
            double *used = term;
            term = next, next = used;
        }
    }
}

LANEWISE void integrate_pieces(const CrewTask *task, uint32_t number) {
    const PatchSystem *system = task->system;
    const int across = system->width / STRIP, strips = system->pieces * across;
    const uint32_t node = number / task->pass->column_tasks,
                   columns = (uint32_t)system->most_nodes[GRID_PIECES][AXIS_X];
    const int first = (int)(number % task->pass->column_tasks) * TASK_STRIPS, x = (int)(node % columns),
              y = (int)(node / columns);
    if (x >= task->along[AXIS_X]->nodes[GRID_PIECES] || y >= task->along[AXIS_Y]->nodes[GRID_PIECES])
        return;
    const PointIndex at = {{task->along[AXIS_X]->node[x], task->along[AXIS_Y]->node[y], task->job->frame}};
    const NodeGenerator generator = assemble_generator(task, at);
    for (int s = first; s < strips && s < first + TASK_STRIPS; s++) {
        integrate_strip(task, generator, s / across, s % across * STRIP);
        FOR_EACH_OF(task->crew, r, system->components + 1) {
            strip_store(task->pieces +
                            place_in_grid(system, GRID_PIECES,
                                          s / across * map_strips(system) + r * across + s % across, x, y),
                        strip_at(task->own + r * STRIP));
        }
    }
}
