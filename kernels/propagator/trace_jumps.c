// A trace by quantum jumps. The trajectories advance together from sample to sample.
#include "kernels/propagator/tracer.h"

#include "kernels/model/jump_log.h"
#include "kernels/propagator/lanes/trajectories.h"

typedef struct {
    JumpLog log;
    double span;
} Listener;

static void hear(void *context, uint32_t trajectory, int jump, double time) {
    Listener *listener = context;
    jump_log_add(&listener->log, trajectory, jump, time * listener->span);
}

static void advance(PointTracer *tracer, const Panels *panels, void *group) {
    advance_group(&tracer->work, tracer->room, group, panels);
}

static void record_group(PointTracer *tracer, const TrajectoryGroup *group, uint32_t sample) {
    const PointWork *work = &tracer->work;
    const int levels = LEVELS(work);
    Room room = tracer->room;
    SCRATCH_MATRIX(work, room, Complex, density);
    memset(density, 0, (size_t)ENTRIES(work) * sizeof *density);
    for (uint32_t t = 0; t < group->count; t++) {
        const Complex *state = trajectory_state(work, t);
        const double scale = 1 / squared_norm(state, levels);
        for (int j = 0; j < levels; j++)
            for (int i = 0; i < levels; i++)
                density[j * levels + i] = plus_product(density[j * levels + i], state[i],
                                                       complex_scaled(scale, conjugate(state[j])));
    }
    tracer_record(tracer, room, sample, density, 1.0 / tracer->request->trajectories);
}

bool trace_by_jumps(PointTracer *tracer, int level, Error *error) {
    const TraceRequest *request = tracer->request;
    const Problem *problem = &tracer->launch.problem;
    if (!tracer_begin(tracer, level, error))
        return false;
    Listener listener = {.span = tracer->span};
    TrajectoryGroup group = {.hear = request->on_jump ? hear : NULL, .context = &listener};
    bool traced = true;
    for (uint32_t done = 0; traced && done < request->trajectories; done += group.count) {
        group.first = request->first_trajectory + done;
        group.count = (uint32_t)fmin(request->trajectories - done, MOST_HELD_TRAJECTORIES);
        start_group(&tracer->work, tracer->room, &group);
        for (uint32_t sample = 0; sample < request->samples && !work_is_cancelled(&tracer->work); sample++) {
            tracer_reach_sample(tracer, TRY_FINE, sample, advance, &group);
            record_group(tracer, &group, sample);
        }
        traced = tracer_check(tracer, error) &&
                 jump_log_tell(&listener.log, tracer->timetables.setup->plan, request, error);
        if (traced && request->on_progress)
            request->on_progress(request->context, (double)(done + group.count) / request->trajectories);
    }
    free(listener.log.list.data);
    tracer->trace->error_estimate =
        0.8 * problem->step_tolerance + problem->norm * tracer->work.rounding * (1 + tracer->spans);
    return traced;
}
