// A system that remembers a time τ, and whose levels move by S for one σ, has no line narrower than 1/(Sτ).
#include "kernels/noise/line_width.h"

#include <stdlib.h>

#include "kernels/model/model.h"
#include "kernels/noise/inner_plan.h"
#include "kernels/noise/ranges.h"

typedef struct {
    const Plan *plan;
    Plan *before, *after; // a small step apart
    LineWidths found;
    double norm[MAX_TERMS]; // of each matrix in a model's Hamiltonian
} Search;

static double rate_of(const Plan *point, bool is_inverse, int rate, int time) {
    return is_inverse ? 1 / point->parameter[time] : point->parameter[rate];
}

static double relaxation_of(const Plan *point) {
    return rate_of(point, point->uses_t1, PARAMETER_RELAXATION, PARAMETER_T1);
}

static double dephasing_of(const Plan *point) {
    return rate_of(point, point->uses_t2, PARAMETER_DEPHASING, PARAMETER_T2);
}

static double duration_of(const Plan *point) {
    const double *p = point->parameter;
    if (point->mode != MODE_FINAL && point->mode != MODE_MEAN)
        return HUGE_VAL;
    return point->uses_time ? p[PARAMETER_TIME]
                            : TWO_PI * p[PARAMETER_PERIODS] / (p[PARAMETER_FREQUENCY] * point->energy_scale);
}

static bool basis_turns(const QubitSettings *qubit) {
    return qubit->relaxation_basis != BASIS_FIXED || qubit->dephasing_basis != BASIS_FIXED ||
           qubit->observable >= OBSERVE_GROUND ||
           (qubit->start >= START_GROUND && qubit->start != START_BLOCH);
}

// In steps from `before` to `after`. Dephasing may leave one motion undamped. A field δ then damps that at a
// rate of δ²/γφ at most, so its line is no narrower than √(γφ/τ).
static LineWidths widths_of_qubit(const Plan *before, const Plan *after) {
    const double *p = before->parameter;
    double change[BUILT_IN_PARAMETERS], peak = 1;
    for (int i = 0; i < BUILT_IN_PARAMETERS; i++)
        change[i] = fabs(after->parameter[i] - p[i]);
    for (uint32_t i = 0; i < before->qubit.sample_count; i++)
        peak = fmax(peak, fabs(((const double *)plan_section(before, SECTION_SYSTEM))[i]));
    double fields = fabs(p[PARAMETER_EPSILON]) + fabs(p[PARAMETER_DELTA]) +
                    peak * fabs(p[PARAMETER_AMPLITUDE]) + fabs(p[PARAMETER_AMPLITUDE2]);
    double energies = change[PARAMETER_EPSILON] + change[PARAMETER_DELTA] +
                      peak * change[PARAMETER_AMPLITUDE] + change[PARAMETER_AMPLITUDE2] +
                      fabs(p[PARAMETER_AMPLITUDE2]) * change[PARAMETER_PHASE2] +
                      (1 + fields / p[PARAMETER_FREQUENCY]) * change[PARAMETER_FREQUENCY];
    double rates =
        fabs(relaxation_of(after) - relaxation_of(before)) + fabs(dephasing_of(after) - dephasing_of(before));
    double slowest = fmax(1 / duration_of(before), relaxation_of(before) / 2);
    double movement = before->energy_scale * energies + rates, dephasing = dephasing_of(before);
    LineWidths widths = {.narrowest = fmax(slowest, sqrt(slowest * dephasing / 2)) / movement,
                         .usual = (slowest + dephasing) / movement};
    // Such a basis turns over within the gap, where the other field changes its sign.
    if (basis_turns(&before->qubit))
        widths.narrowest =
            change[PARAMETER_DELTA] > 0 ? 0 : fmin(widths.narrowest, fabs(p[PARAMETER_DELTA]) / energies);
    return widths;
}

// The largest sum of a row's sizes.
static double norm_of(const Amplitude *matrix, int levels) {
    double norm = 0;
    for (int i = 0; i < levels; i++) {
        double sum = 0;
        for (int j = 0; j < levels; j++, matrix++)
            sum += hypot(matrix->re, matrix->im);
        norm = fmax(norm, sum);
    }
    return norm;
}

// A model's slowest rate is not known, so only its duration counts.
static LineWidths widths_of_model(const Search *search) {
    enum { TIMES = 16 };
    const Plan *before = search->before, *after = search->after;
    const Model *model = plan_model(before);
    const double duration = duration_of(before), frequency = before->parameter[PARAMETER_FREQUENCY];
    double change = 0, size = 0, here[MAX_INSTRUCTIONS], there[MAX_INSTRUCTIONS];
    for (int i = 0; i < TIMES; i++) {
        double time = duration * (i + 0.5) / TIMES, theta = TWO_PI * fmod(0.6180339887 * i, 1);
        model_evaluate(before, before->parameter, time, theta, here);
        model_evaluate(after, after->parameter, time, theta, there);
        for (int k = 0; k < model->hamiltonian.count; k++) {
            int64_t root = model_terms(model)[k].coefficient;
            change += 2 * search->norm[k] * fabs(there[root] - here[root]) / TIMES;
            size += 2 * search->norm[k] * fabs(here[root]) / TIMES;
        }
    }
    change += (1 + size / frequency) * fabs(after->parameter[PARAMETER_FREQUENCY] - frequency);
    return (LineWidths){.narrowest = 1 / (duration * before->energy_scale * change), .usual = HUGE_VAL};
}

// Eigenstates turn over at an avoided crossing, and a bath's rates with them, however short the run.
static bool follows_eigenstates(const Plan *plan) {
    const Model *model = plan_model(plan);
    return plan->model == MODEL_QUBIT || model->spectra > 0 || model->initial >= INITIAL_EIGENSTATE ||
           model->observed_eigenstate != NO_EIGENSTATE;
}

static bool narrow_down(void *context, const double *parameter) {
    Search *search = context;
    const double step = 0.125;
    for (int side = -1; side <= 1; side++) {
        double z[MAX_NOISE_SOURCES] = {side * (GUARANTEED_SIGMAS - step)};
        plan_move_to(search->before, search->plan, parameter, z);
        z[0] += step;
        plan_move_to(search->after, search->plan, parameter, z);
        LineWidths here = search->plan->section[SECTION_MODEL].bytes
                              ? widths_of_model(search)
                              : widths_of_qubit(search->before, search->after);
        search->found.narrowest = fmin(search->found.narrowest, step * here.narrowest);
        search->found.usual = fmin(search->found.usual, step * here.usual);
    }
    return true;
}

// Where memory runs out, nothing is known.
static LineWidths search_widths(const Plan *plan, const Model *model) {
    Error ignored;
    const int sources = (int)plan_noise(plan)->sources;
    Search search = {plan, plan_without_sources(plan, sources, &ignored),
                     plan_without_sources(plan, sources, &ignored),
                     .found = {GUARANTEED_SIGMAS, HUGE_VAL, HUGE_VAL}};
    for (int k = 0; model && k < model->hamiltonian.count; k++)
        search.norm[k] = norm_of(model_matrix(model, k), model->levels);
    if (!search.before || !search.after || !visit_outstanding_points(plan, narrow_down, &search))
        search.found.narrowest = 0;
    free(search.before), free(search.after);
    return search.found;
}

// The lines of a smooth pulse have no tails, so a node must lie on each. Such a pulse takes a part of the
// duration, which makes them several times wider than the narrowest.
LineWidths line_widths(const Plan *plan) {
    const double lines_a_panel = 200;
    if (!plan->section[SECTION_MODEL].bytes)
        return search_widths(plan, NULL);
    const Model *model = plan_model(plan);
    if (!isfinite(duration_of(plan)))
        return (LineWidths){0, HUGE_VAL, HUGE_VAL};
    LineWidths widths = search_widths(plan, model);
    if (model_follows(model) & FOLLOWS_TIME)
        widths.widest_panel = lines_a_panel * widths.narrowest;
    if (follows_eigenstates(plan))
        widths.narrowest = 0;
    return widths;
}
