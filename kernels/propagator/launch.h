// Points go through stages, each of which is a number of steps and a precision. A point leaves a stage with
// its value or with a later stage, so the points of one launch all take the same path.
#pragma once

#include "kernels/propagator/timetable.h"

enum {
    STAGE_FIRST_GUESS = 0, // which only chooses a stage
    STAGE_IN_DOUBLE = 32,  // is added to a level
    STAGE_REFUSED = 1,     // no point has so few steps
    STAGE_GIVEN = 2,       // which takes no steps, since the launch has each point's U(T)
    STAGE_SOLVED = 255,
};

PORTABLE int stage_level(int stage) {
    return stage % STAGE_IN_DOUBLE;
}

// A given U(T) has its real part by rows, and then its imaginary part. A bound on its error follows.
PORTABLE size_t propagator_doubles(int levels) {
    return 2 * (size_t)levels * (size_t)levels + 1;
}

// What the launches tell the host. Each field only rises.
typedef struct {
    uint64_t wanted;         // a bit for each stage that a point has moved to
    uint64_t error_estimate; // the bits of a double
    uint64_t cautions;
    uint64_t faulty;
    FaultKind fault;
    int32_t fault_channel;
    uint32_t fault_point;
    uint32_t listed;    // where a GPU counts the points of a stage
    double fault_place; // a time in spans, or a spectrum's w
} LaunchReport;

typedef struct {
    Problem problem;
    Tile tile;
    int32_t stage;
    uint32_t count;
    const uint32_t *points;     // their places in the tile
    const uint32_t *timetables; // the number of each one's, or NULL where there is only one
    const char *headers;        // the timetables
    const void *numbers;        // their panels, in the stage's precision
    uint64_t twiddles;          // among those, exp(−2πi·k/2^level) for k below 2^level/2

    const double *given; // U(T) of the tile's points, or NULL
    uint8_t *stages;     // of the tile's points
    void *cells;
    LaunchReport *report;
    const Cancel *cancel; // on processors
} Launch;

// The two-level build of the arithmetic leaves out what is rarely asked for.
PORTABLE bool problem_suits_two_levels(const Problem *problem) {
    return problem->levels == 2 && problem->route != ROUTE_TRAJECTORIES && !problem->every_mode;
}

PORTABLE const Timetable *launch_timetable(const Launch *launch, uint32_t entry) {
    size_t number = launch->timetables ? launch->timetables[entry] : 0;
    return (const Timetable *)(launch->headers + number * timetable_bytes(&launch->problem));
}

PORTABLE PointIndex launch_point(const Launch *launch, uint32_t entry) {
    return point_index(tile_point(&launch->tile, launch->points[entry]), launch->problem.points[AXIS_Y]);
}

enum {
    MOST_TEAM_THREADS = 256,
    PANELS_A_HOP = 16,             // of a trajectory, where it makes no jump in them
    TRAJECTORY_NUMBERS = 6,        // room beside the amplitudes of each
    MOST_HELD_TRAJECTORIES = 2048, // of a point, which share its propagators
};

// The reals that a point in flight needs, or a vector of points. Near ones are its matrices, in a GPU's
// shared memory if they fit. These follow the deepest chain of SCRATCH in each route.
PORTABLE size_t near_reals(const Problem *problem, int stage) {
    size_t levels = (size_t)problem->levels, entries = levels * levels, matrix = 2 * entries,
           vectors = 24 * levels;
    size_t stepping = problem->has_one_coupling && problem->route != ROUTE_TRAJECTORIES ? 1 : 4;
    size_t state = problem->observed_eigenstate == NO_EIGENSTATE ? 1 : 2;
    vectors += problem->route == ROUTE_TRAJECTORIES ? MOST_TEAM_THREADS : 0;
    size_t generator = levels <= MOST_MAPPED_LEVELS ? entries * entries : 0;
    if (stage_level(stage) == STAGE_GIVEN)
        return vectors / 2 + matrix * (state + 2);
    switch (problem->route) {
    case ROUTE_MODE:
        return vectors + matrix * (state + (problem_needs_rates(problem) ? 6 : 5) + (stepping > 3));
    case ROUTE_SECULAR: return vectors + matrix * (state + 8);
    case ROUTE_MAP: return vectors + matrix * (state + 14) + 5 * generator;
    case ROUTE_TRAJECTORIES: return vectors + matrix * (state + 6);
    default: return vectors + matrix * (state + 16) + generator;
    }
}

// The amplitudes, H's diagonal and coupling for each waveform, and the Fourier series or the trajectories.
PORTABLE size_t far_constants(const Problem *problem) {
    size_t count = (size_t)problem->amplitudes +
                   (size_t)(problem->hamiltonian_waveforms + 1) * (size_t)(problem->levels + 1);
    return count + count % 2; // complex numbers follow
}

PORTABLE size_t far_reals(const Problem *problem, int level, uint32_t trajectories) {
    size_t levels = (size_t)problem->levels;
    size_t held = trajectories < MOST_HELD_TRAJECTORIES ? trajectories : (uint32_t)MOST_HELD_TRAJECTORIES;
    return far_constants(problem) +
           (problem->route == ROUTE_TRAJECTORIES
                ? (2 * PANELS_A_HOP + 1) * 2 * levels * levels + held * (2 * levels + TRAJECTORY_NUMBERS)
                : (size_t)(2 * problem_series(problem)) << level);
}
