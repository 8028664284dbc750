// PASS_INTEGRATE on a GPU. A block sums the series of one strip of one piece at one node. A team takes a row,
// and so a warp takes a band. The blocks of a task are along y, and the tasks along x.
#pragma once

#include "kernels/patches/lanes/series.h"

enum {
    GENERATOR_THREADS = 64,
    MOST_SERIES_THREADS = (MOST_COMPONENTS + BAND) * STRIP_THREADS,
    HELD_ENTRIES = 8,           // of a row, in registers
    MOST_HOLDING_THREADS = 512, // of a block that has enough registers for those
};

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

// The terms are reached by their addresses in the shared memory, which the compiler would otherwise work out
// anew for each load.
using SharedAddress = uint32_t;
enum { DOUBLE_BYTES = sizeof(double) };

LANEWISE double2 &columns_at(SharedAddress address) {
    return *(double2 *)__cvta_shared_to_generic(address);
}

// A row's entries lie BAND apart.
struct GeneratorRow {
    const double *entry;
    const int32_t *column;
    SharedAddress terms; // of the thread's own columns in the first row
};

LANEWISE Strip add_entry(Strip sum, double entry, SharedAddress address) {
    const double2 term = columns_at(address);
    return strip_add(sum, entry, {{term.x, term.y}});
}

// Adds the row's entries from `first` up to `end`, times the term at `now`.
LANEWISE Strip add_entries(Strip sum, GeneratorRow row, int first, int end, int now) {
    const double *entry = row.entry + first;
    const int32_t *column = row.column + first;
#pragma unroll 4
    for (int left = end - first; left > 0; left -= BAND, entry += BAND, column += BAND)
        sum = add_entry(sum, __ldg(entry), row.terms + now + __ldg(column) * DOUBLE_BYTES);
    return sum;
}

// A row's entries in one block, with the first few in registers. A sparse row has no others.
template <int most> struct HeldEntries {
    double entry[most];
    SharedAddress term[most];
    int count, end;
};

template <int most> LANEWISE HeldEntries<most> hold_entries(GeneratorRow row, int first, int end) {
    HeldEntries<most> held = {{}, {}, (end - first) / BAND, end};
    UNROLLED
    for (int i = 0; i < most; i++) {
        held.entry[i] = i < held.count ? row.entry[first + i * BAND] : 0;
        held.term[i] = row.terms + (i < held.count ? row.column[first + i * BAND] * DOUBLE_BYTES : 0);
    }
    return held;
}

// Each even count has its own run of loads with no branch between them, so that they overlap.
template <int most, int count = most>
LANEWISE Strip add_held(Strip sum, GeneratorRow row, const HeldEntries<most> &held, int now) {
    if constexpr (count > 2)
        if (held.count <= count - 2)
            return add_held<most, count - 2>(sum, row, held, now);
    UNROLLED
    for (int i = 0; i < count; i++)
        sum = add_entry(sum, held.entry[i], held.term[i] + now);
    if (count == most && held.count > most)
        sum = add_entries(sum, row, held.end - (held.count - most) * BAND, held.end, now);
    return sum;
}

// A row's blocks are those with a waveform, of which the first is `driven`, and then the constant one.
template <int most_held> struct RowBlocks {
    GeneratorRow row;
    const GeneratorBlock *first;
    int with_waveforms;
    HeldEntries<1> driven;
    HeldEntries<most_held> constant;
};

template <int most_held>
LANEWISE RowBlocks<most_held> blocks_of_row(const PatchSystem *system, const double *entries,
                                            SharedAddress terms, int number) {
    const GeneratorBand band = ((const GeneratorBand *)system->array[PATCH_BANDS])[number / BAND];
    const GeneratorBlock *first = (const GeneratorBlock *)system->array[PATCH_BLOCKS] + band.first_block;
    const GeneratorRow row = {entries + number % BAND,
                              (const int32_t *)system->array[PATCH_COLUMNS] + number % BAND, terms};
    int count = 0;
    while (first[count].waveform >= 0)
        count++;
    return {row, first, count, hold_entries<1>(row, band.first_entry, first->end),
            hold_entries<most_held>(row, count ? first[count - 1].end : band.first_entry, first[count].end)};
}

// The bracket of the recurrence, with xₘ at `now`. ahead[q] is what the terms so far add to the bracket q + 1
// terms on. Its indices are constants, unlike a ring's, so it stays in registers. The first block's loop
// also shifts it.
template <int most_held>
LANEWISE Strip next_bracket(const RowBlocks<most_held> &blocks, const double *first_powers, int now,
                            Strip (&ahead)[SERIES_LENGTH]) {
    Strip sum = add_held(ahead[0], blocks.row, blocks.constant, now);
    if (blocks.with_waveforms == 0)
        return sum;
    Strip driven = add_held(strip_zero(), blocks.row, blocks.driven, now);
    const double *power = (const double *)__builtin_assume_aligned(first_powers, 16);
    sum = strip_add(sum, power[0], driven);
    UNROLLED
    for (int q = 1; q < SERIES_LENGTH; q++)
        ahead[q - 1] = strip_add(ahead[q], power[q], driven);
    ROLLED
    for (int b = 1; b < blocks.with_waveforms; b++) {
        driven = add_entries(strip_zero(), blocks.row, blocks.first[b - 1].end, blocks.first[b].end, now);
        power = first_powers + (blocks.first[b].waveform - blocks.first->waveform) * SERIES_LENGTH;
        sum = strip_add(sum, power[0], driven);
        UNROLLED
        for (int q = 1; q < SERIES_LENGTH; q++)
            ahead[q - 1] = strip_add(ahead[q - 1], power[q], driven);
    }
    return sum;
}

struct Reciprocals {
    double of_next[MOST_SERIES_TERMS];
    constexpr Reciprocals() : of_next() {
        for (int m = 0; m < MOST_SERIES_TERMS; m++)
            of_next[m] = 1.0 / (m + 1);
    }
};
static __constant__ const Reciprocals RECIPROCALS;

// The shared memory has two terms of banded_rows strips, which are written by turns.
template <int most_held>
static __global__ void __launch_bounds__(most_held > 1 ? MOST_HOLDING_THREADS : MOST_SERIES_THREADS)
    sum_series(const __grid_constant__ Pass pass, uint32_t first_task, const double *memory) {
    extern __shared__ __align__(16) double shared[];
    const PatchTask task = patch_task(&pass, PASS_INTEGRATE, first_task + blockIdx.x);
    const PatchSystem *system = &pass.system;
    if (int(blockIdx.y) >= task.count[AXIS_X])
        return;
    memory += blockIdx.x * series_task_doubles(system);
    const int row = threadIdx.x / STRIP_THREADS, strip = task.first[AXIS_X] + blockIdx.y,
              across = system->width / STRIP;
    const SharedAddress first_row = __cvta_generic_to_shared(shared + RANK_IN_STRIP * STRIP_REALS);
    const RowBlocks<most_held> blocks = blocks_of_row<most_held>(system, memory, first_row, row);
    Strip state = row < system->components ? strip_of_identity(row, strip % across * STRIP) : strip_zero();
    int now = 0; // in bytes
    for (int s = first_step(system, strip / across); s < system->piece_end[strip / across]; s++) {
        const double length = step_at(system, s).length,
                     *powers = step_powers(system, s) + max(blocks.first->waveform, 0) * SERIES_LENGTH;
        const int terms = ((const int *)(memory + generator_doubles(system)))[s];
        Strip term = state, ahead[SERIES_LENGTH] = {};
        for (int m = 0; m < terms; m++, now = blockDim.x * sizeof(Strip) - now) {
            columns_at(first_row + now + row * STRIP * DOUBLE_BYTES) = {term.part[0], term.part[1]};
            __syncthreads();
            term = strip_times(length * RECIPROCALS.of_next[m], next_bracket(blocks, powers, now, ahead));
            state = strip_add(state, 1, term);
        }
    }
    if (row <= system->components)
        strip_store(row_of_piece(&task, strip, row), state);
}
