// Python, Julia and MATLAB notice an interrupt only on their own thread, and one point may take minutes. So
// the caller's thread stays free to ask them, and the work goes to another.
#include "kernels/clock.h"
#include "sim/evaluator/threads.h"
#include "sim/library/library.h"

static const double REPORT_SECONDS = 0.1;

typedef struct {
    Work work;
    void *context;
    Progress progress;
    Error *error;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool has_ended, succeeded;
} Watched;

static void *run_work(void *argument) {
    Watched *watched = argument;
    c_locale_enter();
    bool succeeded = watched->work(watched->context, &watched->progress, watched->error);
    pthread_mutex_lock(&watched->lock);
    watched->has_ended = true;
    watched->succeeded = succeeded;
    pthread_cond_signal(&watched->ended);
    pthread_mutex_unlock(&watched->lock);
    return NULL;
}

static bool ends_soon(Watched *watched) {
    double until = clock_seconds() + REPORT_SECONDS;
    pthread_mutex_lock(&watched->lock);
    for (double left; !watched->has_ended && (left = until - clock_seconds()) > 0;)
        condition_wait(&watched->ended, &watched->lock, left);
    bool has_ended = watched->has_ended;
    pthread_mutex_unlock(&watched->lock);
    return has_ended;
}

bool work_watched(const qf_evaluator *evaluator, bool quick, Work work, void *context, Call *call) {
    Watched watched = {work, context, .error = &call->error, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (quick || !evaluator->on_progress)
        return work(context, &watched.progress, &call->error);
    condition_init(&watched.ended);
    pthread_t thread;
    bool started = thread_start(&thread, run_work, &watched, &call->error);
    Cancel *cancel = &watched.progress.cancel;
    uselocale(call->callers_locale);
    while (started && !cancel_raised(cancel) && !ends_soon(&watched))
        if (evaluator->on_progress(watched.progress.done, evaluator->context))
            cancel_raise(cancel);
    c_locale_enter();
    if (started)
        pthread_join(thread, NULL);
    pthread_cond_destroy(&watched.ended);
    pthread_mutex_destroy(&watched.lock);
    return cancel_check(cancel, &call->error) && watched.succeeded;
}
