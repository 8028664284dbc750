// The arithmetic that the processors and the GPU share for cells.h and extent.h, and each one's loops.
#pragma once

#include <math.h>

#include "kernels/frame/cells.h"

BEGIN_C

typedef struct {
    bool (*merge)(Device *device, const Cells *cells, const Tile *tile, const void *packed, Error *error);
    bool (*resolve)(Device *device, const Cells *cells, uint32_t finest_step, double *values, double *errors,
                    CellSummary *summary, Error *error);
    bool (*extent)(Device *device, const double *numbers, size_t count, Extent *extent, Error *error);
    bool (*read)(Device *device, const double *from, size_t count, size_t stride, double *to, Error *error);
} FrameBackend;

extern const FrameBackend processor_frames, gpu_frames;

PORTABLE Extent extent_empty(void) {
    Extent extent = {HUGE_VAL, -HUGE_VAL, HUGE_VAL};
    return extent;
}

PORTABLE CellSummary summary_empty(void) {
    CellSummary summary = {extent_empty(), extent_empty(), UINT32_MAX};
    return summary;
}

PORTABLE void extent_join(Extent *extent, Extent more) {
    extent->low = more.low < extent->low ? more.low : extent->low;
    extent->high = more.high > extent->high ? more.high : extent->high;
    extent->lowest_positive =
        more.lowest_positive < extent->lowest_positive ? more.lowest_positive : extent->lowest_positive;
}

PORTABLE void extent_include(Extent *extent, double number) {
    Extent alone = {number, number, number > 0 ? number : HUGE_VAL};
    extent_join(extent, alone);
}

PORTABLE void cell_merge(const Cells *cells, size_t index, const void *packed, size_t packed_index) {
    if (!cells->tallies)
        ((double *)cells->cells)[index] = ((const double *)packed)[packed_index];
    else if (cells->known && !cells->known[index])
        ((Tally *)cells->cells)[index] = ((const Tally *)packed)[packed_index];
    else
        tally_merge((Tally *)cells->cells + index, (const Tally *)packed + packed_index);
    if (cells->known)
        cells->known[index] = 1;
}

typedef struct {
    double value, error;
} Estimate;

// The squared standard error is (nΣq² − (Σq)²) / (n²(n − 1)). Its numerator, below 2¹²², is exact.
PORTABLE Estimate tally_estimate(const Tally *tally, double observable_norm) {
    uint64_t size = tally->sum < 0 ? -(uint64_t)tally->sum : (uint64_t)tally->sum;
    Squares spread = tally_squares(tally) * tally->count - (Squares)size * size;
    double numerator = (double)(uint64_t)(spread >> 64) * 0x1p64 + (double)(uint64_t)spread;
    double n = (double)(int64_t)tally->count, unit = observable_norm / TALLY_SCALE;
    Estimate estimate = {(double)tally->sum / n * unit,
                         n > 1 ? sqrt(numerator / (n * n * (n - 1))) * unit : 0};
    return estimate;
}

// Reads one cell, and counts it in the summary.
PORTABLE Estimate cell_estimate(const Cells *cells, size_t index, CellSummary *summary) {
    Estimate estimate = {0, 0};
    if (cells->tallies) {
        Tally tally = ((const Tally *)cells->cells)[index];
        estimate = tally_estimate(&tally, cells->observable_norm);
        extent_include(&summary->errors, estimate.error);
        if (tally.count < summary->fewest_trajectories)
            summary->fewest_trajectories = (uint32_t)tally.count;
    } else {
        estimate.value = ((const double *)cells->cells)[index];
    }
    extent_include(&summary->values, estimate.value);
    return estimate;
}

END_C
