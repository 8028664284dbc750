// Whether a model's top level is where a longer ladder was cut off, or a state like any other.
#include "kernels/model/model.h"
#include "kernels/solver.h"

enum { FEWEST_LADDER_LEVELS = 5 }; // fewer are kept on purpose, as in a qutrit

static double rung(const Amplitude *matrix, int levels, int below) {
    const Amplitude entry = matrix[below * levels + below + 1];
    return hypot(entry.re, entry.im);
}

// An oscillator's couplings grow about as √n. A spin's do so at first, but end as they began.
static bool is_ladder(const Amplitude *matrix, int levels) {
    const double first = rung(matrix, levels, 0), second = rung(matrix, levels, 1);
    return first > 0 && second > 1.2 * first && rung(matrix, levels, 2) > 1.05 * second &&
           fabs(rung(matrix, levels, levels - 2) - first) > 0.01 * first;
}

// As a product of I, X, Y, Z, - and + is: no row has two entries, and all entries are of size 1.
static bool is_product(const Amplitude *matrix, int levels) {
    for (int row = 0; row < levels; row++)
        for (int column = 0, entries = 0; column < levels; column++) {
            double size = hypot(matrix[row * levels + column].re, matrix[row * levels + column].im);
            if (size > 0 && (size != 1 || ++entries > 1))
                return false;
        }
    return (levels & (levels - 1)) == 0;
}

static bool is_truncated(const Model *model) {
    for (int k = 0; model->levels >= FEWEST_LADDER_LEVELS && k < model->hamiltonian.count; k++) {
        const Amplitude *matrix = model_matrix(model, k);
        if (model->levels > MAX_SPARSE_LEVELS ? !is_product(matrix, model->levels)
                                              : is_ladder(matrix, model->levels))
            return true;
    }
    return false;
}

double model_top_limit(const Plan *plan) {
    return plan->model == MODEL_LEVELS && is_truncated(plan_model(plan)) ? fmax(0.01, plan->tolerance)
                                                                         : HUGE_VAL;
}

void model_trace_watch_top(const Plan *plan, Trace *trace) {
    const double limit = model_top_limit(plan);
    for (uint32_t sample = 0; isfinite(limit) && sample < trace->samples; sample++)
        if (trace->column[plan_model(plan)->levels][sample] > limit)
            trace->cautions |= CAUTION_TOP_LEVEL;
}
