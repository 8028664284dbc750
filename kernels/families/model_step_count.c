#include "kernels/families/model_step_count.h"

#include "kernels/cpu/model_engine.h"

enum { FEW_ROUNDS = 16, MANY_ROUNDS = 1024, PROBE_ROUNDS = 2, MOST_PROBES = 256 };

// A stretch of time whose steps are not counted yet, and the steps in a unit of time on either side of it.
typedef struct {
    double start, end;
    double before, after; // `after` is infinite at the end of the leg, and at a fault
} Gap;

typedef struct {
    Engine *engine;
    uint32_t point;
    ModelLeg leg;
    double limit, length;
    double counted;
    StageReport fault; // the earliest that was found
    int gaps;
    Gap gap[MOST_PROBES + 1]; // in order of time
} Count;

static double fewest_steps(const Gap *gap) {
    return isinf(gap->after) ? 0 : fmin(gap->before, gap->after) * (gap->end - gap->start);
}

static double most_steps(const Gap *gap) {
    return fmax(gap->before, gap->after) * (gap->end - gap->start);
}

static bool explain(const Count *count, const StageReport *report, Error *error) {
    return setup_explain(count->engine->setup, &count->engine->batch.tile, report, error);
}

static bool refuse_steps(const Count *count, double time, Error *error) {
    FaultKind fault = step_fault(&count->engine->batch.plan, count->leg);
    return explain(count, &(StageReport){.fault = fault, .fault_point = count->point, .fault_time = time},
                   error);
}

// Counts a little of a gap's inside, and leaves a gap on either side. Nothing after a fault is ever reached.
static void probe(Count *count, int g) {
    const double share = 0.4472135955; // irrational, so as not to keep time with a drive
    Evolution *evolution = &count->engine->batch.evolutions[count->point];
    Gap *gap = &count->gap[g], whole = *gap;
    double start = whole.start + share * (whole.end - whole.start);
    evolution->time = start, evolution->end = whole.end, evolution->width = whole.end - start;
    evolution->slivers = 0, evolution->steps[count->leg] = 0;
    StageReport report = {0};
    for (int round = 0; round < PROBE_ROUNDS && !report.faulty; round++)
        report = thread_engine_cut_intervals(count->engine, count->point, count->leg);
    if (report.faulty) {
        count->fault = report;
        *gap = (Gap){whole.start, start, whole.before, HUGE_VAL};
        count->gaps = g + 1;
        return;
    }
    double density = evolution->time > start ? evolution->steps[count->leg] / (evolution->time - start) : 0;
    count->counted += evolution->steps[count->leg];
    for (int later = count->gaps++; later > g + 1; later--)
        count->gap[later] = count->gap[later - 1];
    gap[0] = (Gap){whole.start, start, whole.before, density};
    gap[1] = (Gap){evolution->time, whole.end, density, evolution->time < whole.end ? whole.after : density};
}

// The gap that may hold the most steps, or -1 once the leg is seen to be well within its limit.
static int gap_to_probe(const Count *count) {
    enum { FEWEST_GAPS = 8 };
    double fewest = count->counted, most = count->counted, largest = 0;
    int chosen = -1;
    for (int g = 0; g < count->gaps; g++) {
        const Gap *gap = &count->gap[g];
        double width = gap->end - gap->start;
        if (width > count->length / FEWEST_GAPS)
            return g;
        if (width <= 1e-9 * count->length) // as near to a fault as a message can tell
            continue;
        fewest += fewest_steps(gap), most += most_steps(gap);
        if (most_steps(gap) > largest)
            largest = most_steps(gap), chosen = g;
    }
    return most <= fmin(count->limit, 2 * fewest) ? -1 : chosen;
}

// The first steps say nothing of a coefficient that speeds up later, and a run would take half a minute to
// meet the limit. So the rest of the leg is sampled, most closely where its steps are.
static bool look_ahead(Count *count, Error *error) {
    const double margin = 1.5; // a probe's intervals may be shorter than the run's
    for (int probes = 0, g; probes < MOST_PROBES && (g = gap_to_probe(count)) >= 0; probes++)
        probe(count, g);
    double steps = count->counted;
    for (const Gap *gap = count->gap; gap < count->gap + count->gaps; gap++) {
        steps += fewest_steps(gap);
        if (steps > margin * count->limit)
            return refuse_steps(count, gap->end, error);
    }
    return !count->fault.faulty || explain(count, &count->fault, error);
}

// Cutting intervals without stepping is quick, so the count goes on longer where it would refuse the point.
bool count_steps(Engine *engine, uint32_t point, double *steps, Error *error) {
    Evolution *evolution = &engine->batch.evolutions[point];
    ModelLeg leg = evolution->mapped ? LEG_PERIOD : LEG_TAIL;
    double start = evolution->time = evolution->mapped ? evolution->time : 0;
    Count count = {engine, point, leg, step_limit(&engine->batch.plan, leg),
                   .length = evolution->end - start};
    *steps = 0;
    for (int round = 0;
         evolution->time < evolution->end && round < (*steps > count.limit ? MANY_ROUNDS : FEW_ROUNDS);
         round++) {
        StageReport report = thread_engine_cut_intervals(engine, point, leg);
        if (report.faulty)
            return explain(&count, &report, error);
        *steps = evolution->steps[leg] * (count.length / (evolution->time - start));
    }
    if (*steps > count.limit)
        return refuse_steps(&count, evolution->time, error);
    if (evolution->time >= evolution->end)
        return true;
    count.counted = evolution->steps[leg];
    count.gap[count.gaps++] = (Gap){evolution->time, evolution->end, *steps / count.length, HUGE_VAL};
    Evolution reached = *evolution;
    bool within_limit = look_ahead(&count, error);
    *evolution = reached;
    return within_limit;
}
