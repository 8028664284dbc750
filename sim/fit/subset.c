#include "sim/fit/subset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fit/trial_plans.h"

// Rows go first, since the points of a row share work. A kept point is the mean of its neighbours within so
// small a part of the axis that no feature is likely to be finer, which saves some of the signal.
enum { FEWEST_ROWS = 20, FEWEST_COLUMNS = 48, FINEST_PART = 200 };
enum { BATCH = MAX_FREE_PARAMETERS };
static const double USUAL_ERROR = 0.03; // of the values, over the tolerance
static const double GOLDEN_SECTION = 0.6180339887498949;

bool host_process(HostProcessor *host, const Scene *scene, const Grid *grid, double *values, Error *error) {
    if (scene->step_count == 0)
        return true;
    size_t bytes = grid_frame_points(grid) * sizeof *values;
    if (!host->device) {
        if (!(host->device = device_open_processors(1, error)))
            return false;
        host->processor = processor_create(host->device);
        host->raw = malloc(bytes);
    }
    const char *warning; // the fitted map's own run gives it
    return host->raw ? processor_run(host->processor, (Steps){scene->step, scene->step_count}, grid,
                                     memcpy(host->raw, values, bytes), values, &warning, error)
                     : error_out_of_memory(error);
}

void host_processor_free(HostProcessor *host) {
    processor_destroy(host->processor);
    if (host->device)
        device_close(host->device);
    free(host->raw);
    *host = (HostProcessor){0};
}

static void report(const Fitter *fitter) {
    if (fitter->request->on_progress)
        fitter->request->on_progress(fitter->request->context, &fitter->progress);
}

static bool are_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

bool fitter_solve(Fitter *fitter, PlanToSolve *batch, int count, Error *error) {
    const FitRequest *request = fitter->request;
    if (!cancel_check(request->cancel, error) ||
        (count > 0 && !request->solve(request->solver, batch, count, request->cancel, error)))
        return false;
    for (PlanToSolve *each = batch; each < batch + count; each++) {
        if (each->refused)
            fitter->refusal = *error;
        else if ((each->refused = !are_finite(each->values, plan_points(each->plan))))
            error_set(&fitter->refusal, STATUS_BAD_INPUT, "the theory is not a number at some points");
    }
    fitter->progress.solves += count;
    fitter->progress.done += (fitter->stage_end - fitter->progress.done) * 0.1;
    report(fitter);
    return true;
}

static bool process_mixes_along(const Scene *scene, int axis) {
    for (int i = 0; i < scene->step_count; i++)
        if (scene->step[i].op == STEP_WINDOW || scene->step[i].given[axis])
            return true;
    return false;
}

static uint32_t kept_along(const Fitter *fitter, int axis, double wanted, uint32_t fewest) {
    uint32_t all = fitter->scene->data->grid.axis[axis].points;
    wanted = fmax(wanted, fewest);
    return process_mixes_along(fitter->scene, axis) || wanted > 0.7 * all ? all : (uint32_t)wanted;
}

// One index from each of `kept` equal parts, at uneven places, which no fringe can keep step with.
typedef struct {
    uint32_t middle, reach; // the neighbours up to `reach` away are averaged
} Pick;

static Pick pick(uint32_t index, uint32_t kept, uint32_t all) {
    uint32_t first = (uint32_t)((uint64_t)index * all / kept),
             end = (uint32_t)((uint64_t)(index + 1) * all / kept);
    uint32_t reach =
        (uint32_t)fmin((end - first - 1) / 2, all / FINEST_PART / 2); // NOLINT(*integer-division)
    return (Pick){first + reach + (uint32_t)(fmod(index * GOLDEN_SECTION, 1) * (end - first - 2 * reach)),
                  reach};
}

static double mean_around(const double *values, size_t columns, Pick x, Pick y) {
    double sum = 0, count = 0;
    for (size_t row = y.middle - y.reach; row <= y.middle + y.reach; row++)
        for (size_t column = x.middle - x.reach; column <= x.middle + x.reach; column++)
            if (!isnan(values[row * columns + column]))
                sum += values[row * columns + column], count++;
    return count > 0 ? sum / count : (double)NAN;
}

static bool thin(const Measured *data, uint32_t columns, uint32_t rows, Measured *thinned, Error *error) {
    const GridAxis *x = &data->grid.axis[AXIS_X], *y = &data->grid.axis[AXIS_Y];
    if (!measured_create(thinned, columns, y->at ? rows : 0, data->imaginary != NULL, error))
        return false;
    for (uint32_t row = 0, i = 0; row < rows; row++) {
        Pick along_y = pick(row, rows, y->points);
        if (y->at)
            thinned->grid.axis[AXIS_Y].at[row] = y->at[along_y.middle];
        for (uint32_t column = 0; column < columns; column++, i++) {
            Pick along_x = pick(column, columns, x->points);
            thinned->grid.axis[AXIS_X].at[column] = x->at[along_x.middle];
            thinned->real[i] = mean_around(data->real, x->points, along_x, along_y);
            if (data->imaginary)
                thinned->imaginary[i] = mean_around(data->imaginary, x->points, along_x, along_y);
        }
    }
    return true;
}

static bool choose_points(Subset *subset, size_t points, Error *error) {
    const Measured *data = subset->data = subset->fitter->scene->data;
    double all = (double)measured_points(data), present = all - (double)measured_missing_points(data);
    double wanted = (double)points * all / present;
    uint32_t rows = kept_along(subset->fitter, AXIS_Y, wanted / data->grid.axis[AXIS_X].points, FEWEST_ROWS);
    uint32_t columns = kept_along(subset->fitter, AXIS_X, wanted / rows, FEWEST_COLUMNS);
    if ((size_t)rows * columns == measured_points(data))
        return true;
    if (!thin(data, columns, rows, &subset->thinned, error))
        return false;
    // Data along a few lines of its grid may have slipped through.
    if (measured_points(&subset->thinned) - measured_missing_points(&subset->thinned) > points / 4)
        subset->data = &subset->thinned;
    return true;
}

static bool make_plan(Subset *subset, double tolerance, Error *error) {
    if (!(subset->plan = plan_copy(subset->fitter->scene->plan)))
        return error_out_of_memory(error);
    subset->plan->tolerance = tolerance;
    subset->plan->precision = PRECISION_DOUBLE; // rounding in single would swamp the derivatives
    for (int a = 0; a < subset->plan->axis_count; a++) {
        const GridAxis *axis = &subset->data->grid.axis[a];
        if (axis->points != subset->plan->axis[a].points &&
            !plan_sweep_list(&subset->plan, a, subset->plan->axis[a].parameter, axis->at, axis->points))
            return error_out_of_memory(error);
    }
    return true;
}

bool subset_create(Subset *subset, Fitter *fitter, size_t points, double tolerance, Error *error) {
    *subset = (Subset){.fitter = fitter, .best_squares = HUGE_VAL};
    if (!choose_points(subset, points, error) || !make_plan(subset, tolerance, error) ||
        !regression_create(&subset->regression, subset->data, &fitter->scene->fit, error))
        return false;
    subset->scratch = calloc(subset->regression.points, sizeof(double));
    subset->best_theory = malloc(subset->regression.points * sizeof(double));
    if (!subset->scratch || !subset->best_theory)
        return error_out_of_memory(error);
    // Until there is a theory, the robust loss doubts the points that stand out from the background.
    return regression_reweigh(&subset->regression, subset->scratch, error);
}

void subset_free(Subset *subset) {
    regression_free(&subset->regression);
    measured_free(&subset->thinned);
    host_processor_free(&subset->processor);
    free(subset->plan);
    free(subset->scratch);
    free(subset->best_theory);
}

static double squares_of(const Subset *subset, const double *theory) {
    memcpy(subset->scratch, theory, subset->regression.points * sizeof *theory);
    return regression_match(&subset->regression, subset->scratch, NULL).squares;
}

static void note_if_best(Subset *subset, const Position *position, const double *theory) {
    double squares = squares_of(subset, theory);
    if (!(squares < subset->best_squares))
        return;
    subset->best = *position;
    subset->best_squares = squares;
    memcpy(subset->best_theory, theory, subset->regression.points * sizeof *theory);
    Fitter *fitter = subset->fitter;
    fitter->leading = subset;
    fitter->progress.improvements++;
    fitter->progress.rms =
        sqrt(fmax(squares, 0) / (double)(subset->regression.present * subset->regression.parts));
    position_values(&fitter->scene->fit, position, fitter->progress.value);
}

// NULL where the position breaks a limit, or where memory runs out.
static Plan *plan_at(const Subset *subset, const Position *position, bool *lacks_memory) {
    Fitter *fitter = subset->fitter;
    Plan *plan = plan_copy(subset->plan);
    *lacks_memory |= !plan;
    if (plan && plan_prepare_position(plan, fitter->scene, position, &fitter->refusal))
        return plan;
    free(plan);
    return NULL;
}

double subset_work(const Subset *subset, const Position *position) {
    bool lacks_memory = false;
    Plan *plan = plan_at(subset, position, &lacks_memory);
    double work = plan_work(plan ? plan : subset->plan);
    free(plan);
    return work;
}

static bool solve_theories(void *context, const Position *positions, int count, double *theories,
                           Error *error) {
    Subset *subset = context;
    size_t points = subset->regression.points;
    PlanToSolve batch[BATCH];
    int allowed = 0;
    bool lacks_memory = false;
    for (int i = 0; i < count; i++) {
        theories[i * points] = (double)NAN;
        batch[allowed] = (PlanToSolve){.plan = plan_at(subset, &positions[i], &lacks_memory),
                                       .values = theories + i * points};
        allowed += batch[allowed].plan != NULL;
    }
    bool solved =
        lacks_memory ? error_out_of_memory(error) : fitter_solve(subset->fitter, batch, allowed, error);
    for (PlanToSolve *each = batch; each < batch + allowed; each++) {
        free((Plan *)each->plan);
        if (each->refused)
            *each->values = (double)NAN;
        else if ((solved = solved && host_process(&subset->processor, subset->fitter->scene,
                                                  &subset->data->grid, each->values, error)))
            note_if_best(subset, &positions[(size_t)(each->values - theories) / points], each->values);
        subset->error_estimate = fmax(each > batch ? subset->error_estimate : 0, each->error_estimate);
        subset->cautions = (each > batch ? subset->cautions : 0) | each->cautions;
    }
    return solved;
}

Objective subset_objective(Subset *subset) {
    return (Objective){.regression = &subset->regression,
                       .theories = solve_theories,
                       .context = subset,
                       .moving = all_free(&subset->fitter->scene->fit),
                       .theory_error = USUAL_ERROR * subset->plan->tolerance};
}

bool subset_score(Subset *subset, Candidate *candidates, int count, Error *error) {
    size_t points = subset->regression.points;
    double *theories = malloc((count < BATCH ? count : BATCH) * points * sizeof *theories);
    bool solved = theories || error_out_of_memory(error);
    for (; solved && count > 0; count -= BATCH, candidates += BATCH) {
        Position positions[BATCH];
        int taken = 0;
        for (; taken < count && taken < BATCH; taken++)
            positions[taken] = candidates[taken].position;
        solved = solve_theories(subset, positions, taken, theories, error);
        for (int i = 0; solved && i < taken; i++)
            candidates[i].squares =
                isnan(theories[i * points]) ? HUGE_VAL : squares_of(subset, theories + i * points);
    }
    free(theories);
    return solved;
}
