#include "sim/evaluator/accuracy.h"

#include "kernels/solver.h"

bool is_accurate(const Plan *plan, double error_estimate) {
    return error_estimate <= plan_allowed_error(plan);
}

bool check_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error) {
    return is_accurate(plan, error_estimate) ||
           error_set(error, STATUS_INACCURATE,
                     "%s, but their error may reach %.2g, above the tolerance of %.2g; %s", opening,
                     error_estimate, plan_allowed_error(plan),
                     plan->precision == PRECISION_SINGLE
                         ? "set solver.precision to auto, or raise solver.tolerance"
                     : plan->mode == MODE_STEADY ? "raise solver.tolerance, or the weakest rate"
                                                 : "raise solver.tolerance, or shorten the duration");
}

bool check_trace_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error) {
    return is_accurate(plan, error_estimate) ||
           error_set(error, STATUS_INACCURATE,
                     "%s, but its error may be %.2g, above the %.2g allowed; raise solver.tolerance or "
                     "shorten the duration",
                     opening, error_estimate, plan_allowed_error(plan));
}
