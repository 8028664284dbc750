// The waveforms at every time that a solver needs them, for points that share them.
//
// A span is cut into about 2^level steps, and two steps make a panel. A panel's start, middle and end are its
// nodes, and no corner lies inside it. Each of the 2^level evenly spaced times is a node, for Fourier series.
// A point is solved by a fine try, and by a coarse one in which every panel is twice as long.
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/propagator/problem.h"

typedef enum { TRY_FINE, TRY_COARSE, TRIES } Try;

typedef enum {
    STRETCH_WHOLE,   // the period
    STRETCH_HALF,    // its first half, or all of it where H is not mirrored
    STRETCH_SKIPPED, // from a period's start to where the window of `mean` opens in it
    STRETCH_TAIL,    // from a period's start to where the duration ends in it
    STRETCH_END,     // one panel of no length, there
    STRETCHES,
} StretchName;

typedef struct {
    uint64_t first; // among the tables' numbers, which start with one panel of zeros
    uint32_t panels;
} Stretch;

// The largest size of each waveform follows it, as doubles.
typedef struct {
    double frequency;       // of the waveforms, in radians a span
    double periods, window; // the duration and the length of the window, in spans
    uint64_t skipped,
        counted;   // the whole periods before the one in which the window opens, and from there on
    bool mirrored; // H is real and even in time, so U(T) = U(T/2)ᵀ·U(T/2)
    bool has_corners;
    Stretch stretch[TRIES][STRETCHES];
} Timetable;

PORTABLE size_t timetable_bytes(const Problem *problem) {
    return sizeof(Timetable) + (size_t)problem->waveforms * sizeof(double);
}

PORTABLE const double *timetable_peaks(const Timetable *timetable) {
    return (const double *)(timetable + 1);
}

// A panel's numbers.
enum {
    PANEL_NODES = 3,
    PANEL_LENGTH = 0,
    PANEL_CONTINUES,                            // 1 where its first node repeats the last panel's last
    PANEL_CELL,                                 // for each node, the even time at or before it
    PANEL_FRACTION = PANEL_CELL + PANEL_NODES,  // and how far it is on to the next
    PANEL_VALUES = PANEL_FRACTION + PANEL_NODES // each waveform at each node, and then the steps
};

PORTABLE int node_values(const Problem *problem, int node) {
    return PANEL_VALUES + node * problem->waveforms;
}

// A step alternates the integrals of H's waveforms over its turns with their values in its flows.
PORTABLE int stage_values(const Problem *problem, int step, int stage) {
    return node_values(problem, PANEL_NODES) +
           (step * (2 * STAGES + 1) + stage) * problem->hamiltonian_waveforms;
}

PORTABLE int panel_numbers(const Problem *problem) {
    return stage_values(problem, 2, 0);
}
