#include "kernels/propagator/stages.h"

#include "kernels/propagator/limits.h"

enum { MOST_TIMETABLE_BYTES = 32 << 20 }; // of a launch, unless one point needs more

void *stages_buffer(Stages *stages, StageBuffer buffer, size_t bytes, Error *error) {
    return buffer_reserve(stages->gpu, &stages->buffer[buffer], bytes, error);
}

bool stages_open(Stages *stages, const StageCalls *calls, Device *gpu, const PropagatorSetup *setup,
                 Error *error) {
    stages->calls = calls, stages->gpu = gpu;
    stages->problem = setup->problem, stages->timetables.setup = setup;
    return buffer_publish(stages->gpu, &stages->buffer[BUFFER_PROBLEM], setup->array, PROBLEM_ARRAYS,
                          stages->problem.array, error);
}

void stages_close(Stages *stages) {
    for (int b = 0; b < STAGE_BUFFERS; b++)
        buffer_release(stages->gpu, &stages->buffer[b]);
    timetables_free(&stages->timetables);
}

static bool run_launch(Stages *stages, Launch launch, GrowingArray numbering, Error *error) {
    const GrowingArray arrays[] = {stages->timetables.headers, stages->timetables.numbers, numbering};
    const void *places[COUNT_OF(arrays)];
    if (!buffer_publish(stages->gpu, &stages->buffer[BUFFER_TIMETABLES], arrays, COUNT_OF(arrays), places,
                        error))
        return false;
    launch.headers = places[0], launch.numbers = places[1],
    launch.timetables = numbering.bytes ? places[2] : NULL;
    launch.twiddles = stages->timetables.twiddles;
    return stages->calls->run(stages, &launch, error);
}

// Each launch takes as many of the points as have room for their timetables. `list` has their places in the
// tile, and gets their timetables' numbers.
static bool run_in_parts(Stages *stages, Launch launch, uint32_t *list, Error *error) {
    Timetables *timetables = &stages->timetables;
    for (uint32_t left = launch.count; left > 0;
         left -= launch.count, list += launch.count, launch.points += launch.count) {
        if (!cancel_check(launch.cancel, error) || !timetables_begin(timetables, launch.stage, error))
            return false;
        for (launch.count = 0;
             launch.count < left &&
             (!launch.count || timetables->numbers.bytes + timetables->headers.bytes < MOST_TIMETABLE_BYTES);
             launch.count++) {
            PointIndex at =
                point_index(tile_point(&launch.tile, list[launch.count]), launch.problem.points[AXIS_Y]);
            if (!cancel_check(launch.cancel, error) ||
                !timetables_add(timetables, at, &list[launch.count], error))
                return false;
        }
        if (!run_launch(stages, launch,
                        (GrowingArray){.data = (char *)list, .bytes = launch.count * sizeof *list}, error))
            return false;
    }
    return true;
}

static bool run_stage(Stages *stages, Launch launch, Error *error) {
    uint32_t number;
    if (!stages->timetables.setup->timetable_axes)
        return timetables_begin(&stages->timetables, launch.stage, error) &&
               timetables_add(&stages->timetables,
                              point_index(tile_point(&launch.tile, 0), launch.problem.points[AXIS_Y]),
                              &number, error) &&
               run_launch(stages, launch, (GrowingArray){0}, error);
    uint32_t *list = host_allocate(launch.count * sizeof *list, error);
    bool done = list && buffer_copy(stages->gpu, list, launch.points, launch.count * sizeof *list, error) &&
                run_in_parts(stages, launch, list, error);
    free(list);
    return done;
}

static bool explain(Stages *stages, const Tile *tile, const LaunchReport *report, Error *error) {
    PointIndex at = point_index(tile_point(tile, report->fault_point), stages->problem.points[AXIS_Y]);
    return explain_launch_fault(&stages->timetables, at, report, error);
}

// A point only moves to a higher stage, so each is met once.
bool stages_solve(Stages *stages, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                  Error *error) {
    const size_t cleared = aligned_bytes(sizeof(LaunchReport)) + aligned_bytes(tile->count);
    char *lists = stages_buffer(stages, BUFFER_LISTS, cleared + tile->count * sizeof(uint32_t), error);
    if (!lists || !buffer_clear(stages->gpu, lists, cleared, error))
        return false;
    uint32_t *points = (uint32_t *)(lists + cleared);
    Launch launch = {.problem = stages->problem,
                     .tile = *tile,
                     .points = points,
                     .stages = (uint8_t *)lists + aligned_bytes(sizeof(LaunchReport)),
                     .cells = cells,
                     .report = (LaunchReport *)lists,
                     .cancel = cancel};
    const GivenPropagators *given = stages->timetables.setup->given;
    if (given)
        launch.given =
            given->propagators + (tile->first - given->first) * propagator_doubles(launch.problem.levels);
    LaunchReport report = {.wanted = tile->count > 0};
    for (launch.stage = STAGE_FIRST_GUESS; launch.stage < 2 * STAGE_IN_DOUBLE; launch.stage++) {
        if (!(report.wanted >> launch.stage & 1))
            continue;
        if (!stages->calls->list(stages, &launch, points, &launch.count, error) ||
            !run_stage(stages, launch, error) ||
            !buffer_copy(stages->gpu, &report, launch.report, sizeof report, error) ||
            !cancel_check(cancel, error))
            return false;
        if (report.faulty)
            return explain(stages, tile, &report, error);
    }
    memcpy(error_estimate, &report.error_estimate, sizeof *error_estimate);
    stages->cautions |= (uint32_t)report.cautions;
    return true;
}
