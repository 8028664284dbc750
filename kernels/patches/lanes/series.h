// PASS_INTEGRATE: the generator at a node, and the length of Taylor's series for the maps of its pieces.
//
// In a step of length h, with x = Σ xₘ·sᵐ and each waveform f = Σ f_q·s^q for s from 0 to 1,
//
//     (m + 1)·xₘ₊₁ = h·(A·xₘ + Σ_f Σ_q f_q·A_f·xₘ₋_q).
//
// Each back end sums the series in its own way.
#pragma once

#include "kernels/patches/lanes/strip.h"

enum { MOST_SERIES_TERMS = 200 };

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

// The task's node, among its patch's along an axis.
LANEWISE int task_node(const PatchTask *task, int axis) {
    const int columns = task->along[AXIS_X]->nodes[GRID_PIECES];
    return axis == AXIS_X ? task->first[AXIS_Y] % columns : task->first[AXIS_Y] / columns;
}

// `memory` has generator_doubles, and starts with the entries.
LANEWISE NodeGenerator assemble_generator(const PatchTask *task, Team team, double *memory) {
    const PatchSystem *system = task->system;
    const GeneratorBlock *block = (const GeneratorBlock *)system->array[PATCH_BLOCKS];
    const PointIndex at = {{task->along[AXIS_X]->node[task_node(task, AXIS_X)],
                            task->along[AXIS_Y]->node[task_node(task, AXIS_Y)], task->job->frame}};
    double *entry = memory, *coefficient = entry + system->entries, *size = coefficient + system->terms;
    FOR_EACH_OF(team, t, system->terms) {
        coefficient[t] = term_coefficient(system, t, at);
    }
    team_wait(team);
    FOR_EACH_OF(team, e, system->entries) {
        double sum = 0;
        for (int t = 0; t < system->terms; t++)
            sum += coefficient[t] * ((const double *)system->array[PATCH_ENTRIES])[e * system->terms + t];
        entry[e] = sum;
    }
    team_wait(team);
    FOR_EACH_OF(team, form, system->waveforms + 1) {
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
    team_wait(team);
    const NodeGenerator generator = {entry, size};
    return generator;
}

LANEWISE int first_step(const PatchSystem *system, int piece) {
    return piece ? system->piece_end[piece - 1] : 0;
}

LANEWISE TaylorStep step_at(const PatchSystem *system, int step) {
    return ((const TaylorStep *)system->array[PATCH_STEPS])[step];
}

// SERIES_LENGTH for each waveform.
LANEWISE const double *step_powers(const PatchSystem *system, int step) {
    return (const double *)system->array[PATCH_POWERS] +
           (size_t)step * (size_t)system->waveforms * SERIES_LENGTH;
}

// The same recurrence in sizes bounds each term. The largest of the recent bounds stands for an older one, so
// that a gap in a waveform's powers cannot end the series early.
LANEWISE int terms_needed(const PatchSystem *system, NodeGenerator generator, int step) {
    const double *powers = step_powers(system, step), length = step_at(system, step).length;
    double gain[SERIES_LENGTH], recent[SERIES_LENGTH], whole = 0;
    UNROLLED
    for (int q = 0; q < SERIES_LENGTH; q++) {
        gain[q] = q ? 0 : generator.size[0];
        for (int w = 0; w < system->waveforms; w++)
            gain[q] += generator.size[1 + w] * fabs(powers[w * SERIES_LENGTH + q]);
        whole += gain[q] *= length, recent[q] = 1;
    }
    int m = 1;
    for (; m < MOST_SERIES_TERMS; m++) {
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

// Where a row of one of the pieces' strips goes, at the task's node.
LANEWISE double *row_of_piece(const PatchTask *task, int strip, int row) {
    const PatchSystem *system = task->system;
    const int across = system->width / STRIP;
    return task->pieces + place_in_grid(system, GRID_PIECES,
                                        strip / across * map_strips(system) + row * across + strip % across,
                                        task_node(task, AXIS_X), task_node(task, AXIS_Y));
}
