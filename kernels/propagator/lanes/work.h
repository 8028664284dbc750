// What the arithmetic of this folder works with. A lane is a point, and on a GPU a team of threads shares
// one. Every function returns with its team in step, and all of a team's threads take the same branches.
//
// With TWO_LEVELS defined, sizes are constants, matrices can stay in registers, and a team is one thread.
#pragma once

#include "kernels/math/team.h"
#include "kernels/math/trigonometry.h"
#include "kernels/propagator/first_guess.h"

// Memory that a function may use until it returns. It is passed by value, like the top of a stack.
typedef struct {
    real *next;
} Room;

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): `type`, `name` and `index` are
// declared, and `type` may be `real`
#ifdef TWO_LEVELS
#define LEVELS(work) (2 + 0 * (int)sizeof((work)->count))
#define COLUMNS(work) LEVELS(work)
#define ENTRIES(work) (2 * LEVELS(work))
#define TEAM(work) one_thread()
#define EACH(work, index, count) UNROLLED for (int index = 0; index < (count); index++)
#define IN_TURN UNROLLED
#define ON_MATRICES LANEWISE
#define SCRATCH_FOR(work, room, type, name, for_two_levels, count)                                           \
    type name[for_two_levels] = {0};                                                                         \
    (void)(room), (void)(work)
#else
#define LEVELS(work) ((work)->problem->levels)
#define COLUMNS(work) ((work)->problem->columns)
#define ENTRIES(work) (LEVELS(work) * LEVELS(work))
#define TEAM(work) ((work)->team)
#define EACH(work, index, count) FOR_EACH_OF(TEAM(work), index, count)
#define IN_TURN
#define ON_MATRICES LANEWISE_CALLED
#define SCRATCH_FOR(work, room, type, name, for_two_levels, count)                                           \
    type *name = (type *)(room).next;                                                                        \
    (room).next += ((size_t)(count) * (sizeof(type) / sizeof(real)) + 1) / 2 * 2
#endif
// Arrays with an item for each level, for each entry of a matrix, and for each entry of a map of matrices.
#define SCRATCH_VECTOR(work, room, type, name) SCRATCH_FOR(work, room, type, name, 2, LEVELS(work))
#define SCRATCH_MATRIX(work, room, type, name) SCRATCH_FOR(work, room, type, name, 4, ENTRIES(work))
#define SCRATCH_MAP(work, room, name) SCRATCH_FOR(work, room, real, name, 16, ENTRIES(work) * ENTRIES(work))
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

// Far memory is interleaved among a warp's threads where each has a point of its own.
#if defined(TWO_LEVELS) && defined(__CUDACC__)
enum { FAR_STRIDE = 32 };
#else
enum { FAR_STRIDE = 1 };
#endif
#define FAR(array, index) (array)[(size_t)(index)*FAR_STRIDE]

typedef struct
#ifdef __CUDACC__
    __align__(2 * sizeof(real))
#endif
{
    real re, im;
}
Complex;

typedef struct {
    const Launch *launch;
    const Problem *problem;
    const scalar *numbers; // the problem's
    Team team;
    int count; // of the lanes that hold a point; the others repeat the first
    uint32_t entry[LANES];
    const Timetable *timetable[LANES];
    bool shared; // all the lanes have one timetable

    real span, frequency;
    real rounding;                    // see span_rounding
    real step_angle;                  // of the fastest motion in a step of the fine try
    const Complex *start, *projector; // ρ(0), and the observed eigenstate's

    // In far memory.
    real *amplitude;
    real *energy; // in turns a span: for the constant part of H and each waveform, its diagonal and its
                  // coupling
    real *bulk;   // the Fourier series, or the trajectories
} PointWork;

LANEWISE Team one_thread(void) {
    Team team = {0, 1};
    return team;
}

LANEWISE void work_wait(const PointWork *work) {
#ifndef TWO_LEVELS
    team_wait(work->team);
#endif
    (void)work;
}

LANEWISE bool work_is_cancelled(const PointWork *work) {
#ifdef __CUDACC__
    return (void)work, false;
#else
    return cancel_raised(work->launch->cancel);
#endif
}

LANEWISE bool takes_no_steps(const PointWork *work) {
#ifdef TWO_LEVELS
    return (void)work, false;
#else
    return stage_level(work->launch->stage) == STAGE_GIVEN;
#endif
}

LANEWISE const double *given_propagator(const PointWork *work, int lane) {
    return work->launch->given + work->launch->points[work->entry[lane]] * propagator_doubles(LEVELS(work));
}

// Sums and maxima of what the team has just written. Every thread gets the same bits.
LANEWISE real total_of(const PointWork *work, const real *values, int count) {
    work_wait(work);
    real total = splat(0);
    IN_TURN
    for (int i = 0; i < count; i++)
        total += values[i];
    work_wait(work);
    return total;
}

// A NaN wins.
LANEWISE real worse_of(real a, real b) {
    return choose((a > b) | (a != a), a, b); // NOLINT(misc-redundant-expression)
}

LANEWISE real largest_of(const PointWork *work, const real *values, int count) {
    work_wait(work);
    real largest = splat(0);
    IN_TURN
    for (int i = 0; i < count; i++)
        largest = worse_of(largest, values[i]);
    work_wait(work);
    return largest;
}

LANEWISE real one_where(mask m) {
    return choose(m, splat(1), splat(0));
}

LANEWISE bool lane_is(mask m, int lane) {
    return mask_bits(m) >> lane & 1;
}

// `value` is an expression of `lane`.
#define SET_LANES(result, value)                                                                             \
    (result) = splat(0);                                                                                     \
    for (int lane = 0; lane < LANES; lane++)                                                                 \
    LANE(result, lane) = (scalar)(value)

// `channel` is the one whose rate or spectrum is at fault in some lanes.
LANEWISE_CALLED void report_channel_fault(const PointWork *work, mask faulty, FaultKind kind, int channel,
                                          real place) {
    LaunchReport *report = work->launch->report;
    for (int lane = 0; lane < work->count; lane++)
        if (lane_is(faulty, lane) && report_raise(&report->faulty, 1)) {
            report->fault = kind;
            report->fault_channel = channel;
            report->fault_point = work->launch->points[work->entry[lane]];
            report->fault_place = (double)LANE(place, lane);
        }
}

LANEWISE void report_bits(uint64_t *field, uint64_t bits) {
    if ((*field & bits) == bits)
        return;
#ifdef __CUDACC__
    atomicOr((unsigned long long *)field, bits);
#else
    *field |= bits;
#endif
}

// The part of far memory after the amplitudes, for row 0 (constant) or 1 + a waveform.
LANEWISE real *energy_row(const PointWork *work, int row) {
    return &FAR(work->energy, row * (LEVELS(work) + 1));
}

LANEWISE void sum_energies(const PointWork *work) {
    const Problem *problem = work->problem;
    const int levels = LEVELS(work);
    FOR_EACH_OF(TEAM(work), item, (problem->hamiltonian_waveforms + 1) * (levels + 1)) {
        int row = item / (levels + 1), level = item % (levels + 1);
        real sum = splat(0);
        for (int p = 0; p < problem->hamiltonian.count; p++) {
            const Product *product = problem_products(problem, problem->hamiltonian) + p;
            if (product->waveform + 1 == row)
                sum += FAR(work->amplitude, product->amplitude) *
                       (level < levels ? work->numbers[product->matrix + 2 * level * (levels + 1)]
                                       : (scalar)product->coupling);
        }
        FAR(work->energy, item) = sum * work->span * (scalar)(problem->energy_scale / TWO_PI);
    }
    work_wait(work);
}

// Takes up `count` of a launch's points, from entry `first` on.
LANEWISE_CALLED void work_begin(PointWork *work, const Launch *launch, uint32_t first, int count, Team team,
                                real *far) {
    const Problem *problem = &launch->problem;
    work->launch = launch, work->problem = problem, work->team = team, work->count = count,
    work->shared = true;
    work->numbers = (const scalar *)problem->array[BY_PRECISION(ARRAY_SINGLES, ARRAY_DOUBLES)];
    work->amplitude = far, work->energy = &FAR(far, problem->amplitudes),
    work->bulk = &FAR(far, far_constants(problem));
    work->rounding = work->step_angle = splat(0);
    for (int lane = 0; lane < LANES; lane++) {
        work->entry[lane] = first + (lane < count ? (uint32_t)lane : 0);
        work->timetable[lane] = launch_timetable(launch, work->entry[lane]);
        work->shared = work->shared && work->timetable[lane] == work->timetable[0];
        PointIndex at = launch_point(launch, work->entry[lane]);
        FOR_EACH_OF(TEAM(work), a, problem->amplitudes) {
            LANE(FAR(work->amplitude, a), lane) = (scalar)problem_amplitude(problem, a, at);
        }
        MotionBounds motion = motion_at_point(problem, work->timetable[lane], at);
        int level = stage_level(launch->stage);
        // With no steps, the rounding is that of Jacobi's rotations.
        LANE(work->rounding, lane) =
            takes_no_steps(work) ? (scalar)given_propagator(work, lane)[2 * ENTRIES(work)] + 24 * REAL_EPSILON
                                 : (scalar)span_rounding(motion, level, REAL_BITS == 64);
        LANE(work->step_angle, lane) =
            (scalar)(fastest_motion(motion, work->timetable[lane]) / (double)(1u << level));
    }
    work_wait(work);
    work->span = FAR(work->amplitude, problem->span),
    work->frequency = FAR(work->amplitude, problem->frequency);
    sum_energies(work);
}
