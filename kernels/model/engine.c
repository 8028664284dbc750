#include "kernels/model/engine.h"

#include <string.h>

static bool collect(Engine *engine, StageReport *report, Error *error) {
    if (!engine->collect(engine, report, error))
        return false;
    if (report->faulty)
        return setup_explain(engine->setup, &engine->batch.tile, report, error);
    double estimate;
    memcpy(&estimate, &report->error_estimate, sizeof estimate);
    engine->error_estimate = fmax(engine->error_estimate, estimate);
    engine->cautions |= report->passes_top_limit ? CAUTION_TOP_LEVEL : 0;
    return cancel_check(engine->cancel, error);
}

static bool run_and_collect(Engine *engine, ModelStage stage, StageReport *report, Error *error) {
    return engine->run(engine, stage, error) && collect(engine, report, error);
}

bool engine_begin(Engine *engine, StageReport *needs, Error *error) {
    engine->batch.fresh = true;
    return run_and_collect(engine, STAGE_BEGIN, needs, error);
}

static bool follow_leg(Engine *engine, const StageReport *needs, Error *error) {
    Batch *batch = &engine->batch;
    StageReport report = {.unfinished = true};
    for (batch->first = true; report.unfinished; batch->first = false) {
        if (!engine->run(engine, STAGE_CUT, error))
            return false;
        for (int in_double = 0; in_double < 2; in_double++) {
            batch->in_double = in_double;
            if (needs->wants[in_double] && !engine->run(engine, STAGE_STEP, error))
                return false;
        }
        if (!collect(engine, &report, error))
            return false;
    }
    return batch->leg != LEG_PERIOD || engine->run(engine, STAGE_RAISE, error);
}

bool engine_follow_legs(Engine *engine, const StageReport *needs, Error *error) {
    for (ModelLeg leg = LEG_LEAD; leg < LEGS; leg++) {
        engine->batch.leg = leg;
        if (needs->has_leg[leg] && !follow_leg(engine, needs, error))
            return false;
    }
    return true;
}

static bool fill_table(Engine *engine, bool *more_tables, Error *error) {
    StageReport report = {.unfinished = true};
    for (engine->batch.first = true; report.unfinished; engine->batch.first = false)
        if (!engine->run(engine, STAGE_CUT, error) ||
            !run_and_collect(engine, STAGE_TABULATE, &report, error))
            return false;
    *more_tables = report.has_leg[LEG_TAIL];
    return engine->run(engine, STAGE_MULTIPLY, error);
}

bool engine_run_trajectories(Engine *engine, Error *error) {
    for (bool more_tables = true; more_tables; engine->batch.fresh = false) {
        if (!fill_table(engine, &more_tables, error))
            return false;
        StageReport report = {.unfinished = true};
        for (engine->batch.first = true; report.unfinished; engine->batch.first = false)
            if (!run_and_collect(engine, STAGE_ADVANCE, &report, error))
                return false;
    }
    return true;
}

bool engine_solve(Engine *engine, Error *error) {
    StageReport needs;
    if (!engine_begin(engine, &needs, error))
        return false;
    if (engine->batch.plan.method == METHOD_JUMPS)
        return engine_run_trajectories(engine, error) && run_and_collect(engine, STAGE_TALLY, &needs, error);
    while (needs.wants[false] || needs.wants[true])
        if (!engine_follow_legs(engine, &needs, error) ||
            !run_and_collect(engine, STAGE_FINISH, &needs, error))
            return false;
    return true;
}
