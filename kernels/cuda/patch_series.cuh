// PASS_INTEGRATE on a GPU. A task is one node, and a block sums the series of one strip of one piece.
// A team takes a row, and so a warp takes a band. The blocks of a task are along y, and the tasks along x.
#pragma once

#include "kernels/patches/lanes/series.h"

enum { GENERATOR_THREADS = 64, MOST_SERIES_THREADS = (MOST_COMPONENTS + BAND) * STRIP_THREADS };

// The generator, and then each step's number of terms.
PORTABLE size_t series_task_doubles(const PatchSystem *system) {
    return generator_doubles(system) + size_t(system->piece_end[system->pieces - 1] + 1) / 2;
}

static __global__ void __launch_bounds__(GENERATOR_THREADS)
    assemble_generators(const __grid_constant__ Pass pass, uint32_t first_task, double *memory) {
    const PatchTask task = patch_task(&pass, PASS_INTEGRATE, first_task + blockIdx.x);
    const PatchSystem *system = &pass.system;
    const Team block = {int(threadIdx.x), GENERATOR_THREADS};
    if (task.count[AXIS_X] == 0)
        return;
    memory += blockIdx.x * series_task_doubles(system);
    const NodeGenerator generator = assemble_generator(&task, block, memory);
    FOR_EACH_OF(block, step, system->piece_end[system->pieces - 1]) {
        ((int *)(memory + generator_doubles(system)))[step] = terms_needed(system, generator, step);
    }
}

// A team's row of the generator. Its entries lie BAND apart.
struct GeneratorRow {
    const double *entry;
    const int32_t *column;
    const GeneratorBlock *later_blocks;
    GeneratorBlock first_block;
    int first_entry;
};

// The row's entries from `entry` up to the block's end, times the term.
LANEWISE Strip add_block(Strip sum, const GeneratorRow &row, int &entry, GeneratorBlock block,
                         const double *term) {
#pragma unroll TU
    for (int e = entry; e < block.end; e += BAND)
        sum = strip_add(sum, __ldg(row.entry + e), strip_at(term + __ldg(row.column + e)));
    entry = block.end;
    return sum;
}

// The bracket of the recurrence for xₘ = `term`. ahead[q] is what the terms so far add to the bracket q + 1
// terms on. That stays in registers where a ring of past terms could not, since the first block also shifts it.
LANEWISE Strip next_bracket(const GeneratorRow &row, const double *powers, const double *term,
                            Strip (&ahead)[SERIES_LENGTH]) {
    int entry = row.first_entry;
    GeneratorBlock block = row.first_block;
    if (block.waveform < 0)
        return add_block(strip_zero(), row, entry, block, term);
    Strip driven = add_block(strip_zero(), row, entry, block, term);
    const double *power = (const double *)__builtin_assume_aligned(powers + block.waveform * SERIES_LENGTH, 16);
    Strip sum = strip_add(ahead[0], power[0], driven);
    UNROLLED
    for (int q = 1; q < SERIES_LENGTH; q++)
        ahead[q - 1] = strip_add(ahead[q], power[q], driven);
    for (const GeneratorBlock *later = row.later_blocks; (block = *later).waveform >= 0; later++) {
        driven = add_block(strip_zero(), row, entry, block, term);
        power = powers + block.waveform * SERIES_LENGTH;
        sum = strip_add(sum, power[0], driven);
        UNROLLED
        for (int q = 1; q < SERIES_LENGTH; q++)
            ahead[q - 1] = strip_add(ahead[q - 1], power[q], driven);
    }
    return add_block(sum, row, entry, block, term);
}

// The shared memory has two terms of banded_rows strips.
static __global__ void __launch_bounds__(MOST_SERIES_THREADS)
    sum_series(const __grid_constant__ Pass pass, uint32_t first_task, const double *memory) {
    extern __shared__ __align__(16) double shared[];
    __shared__ double reciprocal[MOST_SERIES_TERMS];
    const PatchTask task = patch_task(&pass, PASS_INTEGRATE, first_task + blockIdx.x);
    const PatchSystem *system = &pass.system;
    if (task.count[AXIS_X] == 0)
        return;
    for (int m = threadIdx.x; m < MOST_SERIES_TERMS; m += blockDim.x)
        reciprocal[m] = 1.0 / (m + 1);
    memory += blockIdx.x * series_task_doubles(system);
    const int own = threadIdx.x / STRIP_THREADS, strip = blockIdx.y, across = system->width / STRIP;
    const GeneratorBand band = ((const GeneratorBand *)system->array[PATCH_BANDS])[own / BAND];
    const GeneratorBlock *blocks = (const GeneratorBlock *)system->array[PATCH_BLOCKS] + band.first_block;
    const GeneratorRow row = {memory + own % BAND, (const int32_t *)system->array[PATCH_COLUMNS] + own % BAND,
                              blocks + 1, *blocks, band.first_entry};
    Strip state = own < system->components ? strip_of_identity(own, strip % across * STRIP) : strip_zero();
    int now = 0; // the place of the term that is written next
    for (int s = first_step(system, strip / across); s < system->piece_end[strip / across]; s++) {
        const double length = step_at(system, s).length, *powers = step_powers(system, s);
        const int terms = ((const int *)(memory + generator_doubles(system)))[s];
        Strip term = state, ahead[SERIES_LENGTH] = {};
        for (int m = 0; m < terms; m++, now = banded_rows(system) * STRIP - now) {
            strip_store(shared + now + own * STRIP, term);
            __syncthreads();
            term = strip_times(length * reciprocal[m], next_bracket(row, powers, shared + now, ahead));
            state = strip_add(state, 1, term);
        }
    }
    if (own <= system->components)
        strip_store(row_of_piece(&task, strip, own), state);
}
