// A fit on one evaluator.
#include "sim/library/library.h"

typedef struct {
    const qf_evaluator *owner;
    Evaluator *evaluator;
    const Scene *scene;
    Fit **fit;
    Progress *progress;
} FitWork;

static bool solve_in_turn(void *context, PlanToSolve *batch, int count, const Cancel *cancel, Error *error) {
    (void)cancel; // which is the progress's
    const FitWork *work = context;
    for (PlanToSolve *each = batch; each < batch + count; each++) {
        Solution solution = {.values = each->values};
        if (!evaluator_solve(work->evaluator, each->plan, plan_cost(each->plan), &solution, work->progress,
                             error) &&
            !(each->refused = error->status == STATUS_BAD_INPUT))
            return false;
        each->error_estimate = solution.error_estimate;
        each->cautions = solution.cautions;
    }
    return true;
}

static void note_fit_progress(void *progress, const FitProgress *so_far) {
    ((Progress *)progress)->done = so_far->done;
}

static bool compute_fit(void *context, Progress *progress, Error *error) {
    FitWork *work = context;
    work->progress = progress;
    progress->of_many_plans = true;
    FitRequest request = {.scene = work->scene,
                          .solve = solve_in_turn,
                          .solver = work,
                          .threads = work->owner->threads,
                          .cancel = &progress->cancel,
                          .on_progress = note_fit_progress,
                          .context = progress};
    return (*work->fit = fit_scene(&request, error)) != NULL;
}

bool fit_on_evaluator(qf_evaluator *owner, const Scene *scene, Fit **fit, Call *call) {
    FitWork work = {owner, evaluator_for(owner, scene->plan, &call->error), scene, .fit = fit};
    return work.evaluator && work_watched(owner, false, compute_fit, &work, call);
}
