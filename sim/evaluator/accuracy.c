#include "sim/evaluator/accuracy.h"

#include "kernels/solver.h"

bool is_accurate(const Plan *plan, double error_estimate) {
    return error_estimate <= plan_allowed_error(plan);
}

// Rounding turns an instantaneous basis, the more the narrower the gap.
static bool may_sit_on_crossing(const Plan *plan) {
    const QubitSettings *qubit = &plan->qubit;
    return plan->model == MODEL_QUBIT &&
           (qubit->start == START_LOWER || qubit->start == START_UPPER ||
            qubit->observable == OBSERVE_LOWER || qubit->observable == OBSERVE_UPPER);
}

static const char *remedy(const Plan *plan, bool is_trace) {
    if (plan->precision == PRECISION_SINGLE && !is_trace)
        return "set solver.precision to auto";
    if (plan->mode == MODE_FLOQUET && !is_trace)
        return "where two quasienergies all but coincide, rounding mixes their modes, so move the points off "
               "that crossing";
    if (plan->mode == MODE_STEADY && !is_trace)
        return "the state settles too slowly to be told from rounding, so raise the weakest rate or "
               "coupling, or "
               "set measure.mode to mean over the time that you would wait";
    return may_sit_on_crossing(plan) ? "shorten the duration, or widen the gap at the crossing"
                                     : "shorten the duration";
}

// A looser tolerance is no help where next to nothing is known.
static bool miss_tolerance(const Plan *plan, double estimate, const char *opening, bool is_trace,
                           Error *error) {
    return error_set(
        error, STATUS_INACCURATE, "%s, but %s error may reach %.2g, above the tolerance of %.2g; %s%s",
        opening, is_trace ? "its" : "their", estimate, plan_allowed_error(plan), remedy(plan, is_trace),
        estimate < 0.05 * plan->observable_norm ? "; or raise solver.tolerance above that error" : "");
}

bool check_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error) {
    return is_accurate(plan, error_estimate) || miss_tolerance(plan, error_estimate, opening, false, error);
}

bool check_trace_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error) {
    return is_accurate(plan, error_estimate) || miss_tolerance(plan, error_estimate, opening, true, error);
}
