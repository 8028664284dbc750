#include "kernels/model/jump_log.h"

#include "kernels/model/model.h"

typedef struct {
    double time;
    uint32_t trajectory;
    int jump;
} LoggedJump;

void jump_log_add(void *log, uint32_t trajectory, int jump, double time) {
    GrowingArray *list = &((JumpLog *)log)->list;
    // A second jump within a step may be timed before the first.
    LoggedJump *last = list->bytes ? (LoggedJump *)(list->data + list->bytes) - 1 : NULL;
    if (last && last->trajectory == trajectory && last->time >= time) {
        double later = last->time;
        last->time = time < later ? time : nextafter(later, 0);
        time = later;
    }
    array_append(list, &(LoggedJump){time, trajectory, jump}, sizeof(LoggedJump));
}

static int by_trajectory_and_time(const void *first, const void *second) {
    const LoggedJump *a = first, *b = second;
    return a->trajectory != b->trajectory ? (a->trajectory < b->trajectory ? -1 : 1)
                                          : (a->time > b->time) - (a->time < b->time);
}

bool jump_log_tell(JumpLog *log, const Plan *plan, const TraceRequest *request, Error *error) {
    if (log->list.failed)
        return error_set(error, STATUS_FAILED,
                         "out of memory for the list of jumps; lower solver.trajectories");
    LoggedJump *jumps = (LoggedJump *)log->list.data;
    const size_t count = log->list.bytes / sizeof *jumps;
    if (count)
        qsort(jumps, count, sizeof *jumps, by_trajectory_and_time);
    for (size_t i = 0; i < count; i++)
        request->on_jump(request->context, jumps[i].trajectory, jumps[i].time,
                         model_channel_name(plan, jumps[i].jump));
    log->list.bytes = 0;
    return true;
}
