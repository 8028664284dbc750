// A model whose points share their maps, as any device sees it.
//
// The map of ρ over a period is an analytic function of the coefficients. So a frame is cut into patches, the
// map is found at a grid of each patch's points, its nodes, and the other points interpolate it. The map over
// a short piece of the period varies still less. So only the pieces are integrated, at a few of the nodes,
// and each node multiplies its own interpolated pieces. Each point then takes its own powers, and no value is
// interpolated.
//
// For the mode `floquet` the map is that of the wave function, and a point only hands it on.
#pragma once

#include <stdalign.h>

#include "kernels/model/bounds.h"
#include "kernels/parameter_table.h"

enum {
    STRIP = 16, // columns of a map that are worked on together
    BAND = 4,   // rows of the generator, likewise
    MOST_COMPONENTS = 64,
    MOST_NODES = 64,   // of a patch, along an axis
    CHECKED_NODES = 2, // the last of those, which the others must predict
    MOST_PIECES = 34,
    MOST_PARTS = 3, // the period, and its parts up to where the window opens and where the duration ends
    NO_PART = -1,
    TERM_FACTORS = 4,
    PATCH_AXES = 2,
};

typedef enum { GRID_PIECES, GRID_PERIOD, GRIDS } NodeGrid;

// Σ weight·(the map at a node), over a patch's first nodes.
typedef struct {
    int32_t count;
    alignas(16) double weight[MOST_NODES]; // so that a GPU loads two at once
} Stencil;

// A run of an axis. Each grid has the first so many of its nodes.
typedef struct {
    uint32_t first, count;
    int32_t nodes[GRIDS];
    uint32_t node[MOST_NODES];
    double
        amplitude_miss; // the radians a span that interpolating the amplitudes gets wrong, at the worst point
    // What the nodes before them miss at a grid's last two. They are empty where every point is a node.
    Stencil residual[GRIDS][CHECKED_NODES];
    Stencil from_pieces[MOST_NODES]; // for each node
} AxisPatch;

// dx/dt = Σ coefficient·waveform·matrix·x, where x has the components of ρ and then the observable's
// integral.
typedef struct {
    int32_t factor[TERM_FACTORS]; // the amplitudes whose product is the coefficient; −1 ends them
    int32_t waveform;             // or −1
    double strength;              // a bound on the radians that a unit of the coefficient makes in a span
} GeneratorTerm;

// The entries that a band of rows has for one waveform, or for none: the first of each row, then the second,
// and so on. Shorter rows are padded with zeros. A band's block with no waveform is its last.
typedef struct {
    int32_t waveform, end; // of its entries
} GeneratorBlock;

typedef struct {
    int32_t first_block, first_entry;
    int32_t varying_before; // blocks with a waveform
} GeneratorBand;

typedef struct {
    double length;  // in spans
    int32_t degree; // of the waveforms' polynomials
} TaylorStep;

typedef enum {
    PATCH_TERMS,
    PATCH_BANDS,
    PATCH_BLOCKS,
    PATCH_COLUMNS, // of the entries, times STRIP
    PATCH_ENTRIES, // for each entry, its size in each term
    PATCH_VECTORS, // see StateVector
    PATCH_STEPS,
    PATCH_POWERS,                               // SERIES_LENGTH for each step and waveform
    PATCH_RUNS,                                 // the AxisPatches along x, and then along y
    PATCH_STENCILS = PATCH_RUNS + PATCH_AXES,   // for each point along x, and then along y
    PATCH_TABLES = PATCH_STENCILS + PATCH_AXES, // as in Problem
    PATCH_AMPLITUDES,
    PATCH_ARRAYS,
} PatchArray;

// Each has a map's width. The observable is divided by its norm.
typedef enum { VECTOR_START, VECTOR_TRACE, VECTOR_OBSERVABLE, VECTOR_TOP, STATE_VECTORS } StateVector;

typedef struct {
    Mode mode;
    double tolerance, norm, lowest, highest, top_limit;
    uint32_t y_points;

    // A map has a row for each component and one for the integral. Its columns are padded with zeros.
    int32_t levels, components, width;
    int32_t terms, blocks, entries, waveforms;
    int32_t varying_blocks, history; // those with a waveform, and how many of their past terms a step needs

    int32_t pieces, parts;
    int32_t piece_end[MOST_PIECES];  // among the steps
    int32_t piece_part[MOST_PIECES]; // the first part that holds it
    int32_t skipped_part, tail_part; // or NO_PART; the last part is the whole period
    uint64_t skipped, counted;       // as in Timetable
    double window;

    double truncation;    // of a step's series
    double least_error;   // of a map, from those and from rounding
    double magnification; // of a map's error over a duration

    uint32_t patches[PATCH_AXES];
    int32_t most_nodes[GRIDS][PATCH_AXES];
    const void *array[PATCH_ARRAYS];
} PatchSystem;

PORTABLE size_t map_doubles(const PatchSystem *system) {
    return (size_t)(system->components + 1) * (size_t)system->width;
}

PORTABLE size_t node_doubles(const PatchSystem *system, NodeGrid grid) {
    return (size_t)(grid == GRID_PIECES ? system->pieces : system->parts) * map_doubles(system);
}

PORTABLE size_t grid_row_doubles(const PatchSystem *system, NodeGrid grid) {
    return (size_t)system->most_nodes[grid][AXIS_X] * node_doubles(system, grid);
}

PORTABLE size_t grid_doubles(const PatchSystem *system, NodeGrid grid) {
    return (size_t)system->most_nodes[grid][AXIS_Y] * grid_row_doubles(system, grid);
}

// The place of one strip of a node's maps. Strips that are combined lie together: along y in a grid, and
// along x in one of its rows, which has only one y.
PORTABLE size_t place_in_row(const PatchSystem *system, NodeGrid grid, int strip, int x) {
    return ((size_t)strip * (size_t)system->most_nodes[grid][AXIS_X] + (size_t)x) * STRIP;
}

PORTABLE size_t place_in_grid(const PatchSystem *system, NodeGrid grid, int strip, int x, int y) {
    return place_in_row(system, grid, strip, x) * (size_t)system->most_nodes[grid][AXIS_Y] +
           (size_t)y * STRIP;
}

PORTABLE int banded_rows(const PatchSystem *system) {
    return (system->components / BAND + 1) * BAND;
}

// Of the generator at a node: its entries, its terms' coefficients and its sizes, in whole strips.
PORTABLE size_t generator_doubles(const PatchSystem *system) {
    return (size_t)((system->entries + system->terms + system->waveforms) / STRIP + 1) * STRIP;
}

PORTABLE int map_strips(const PatchSystem *system) {
    return (system->components + 1) * (system->width / STRIP);
}

PORTABLE const AxisPatch *axis_patch(const PatchSystem *system, int axis, uint32_t patch) {
    return (const AxisPatch *)system->array[PATCH_RUNS + axis] + patch;
}

PORTABLE const double *state_vector(const PatchSystem *system, StateVector vector) {
    return (const double *)system->array[PATCH_VECTORS] + (size_t)vector * (size_t)system->width;
}

// Squaring a map costs as much as applying it once for each component.
PORTABLE bool pays_to_square(const PatchSystem *system, uint64_t periods) {
    return periods >= 3 * (uint64_t)system->components;
}

// What a point needs beside its maps, as in Spare.
PORTABLE size_t spare_doubles(const PatchSystem *system) {
    const size_t maps = system->mode == MODE_STEADY                                 ? 1
                        : pays_to_square(system, system->skipped + system->counted) ? 2
                                                                                    : 0;
    return 3 * (size_t)system->width + maps * map_doubles(system);
}
