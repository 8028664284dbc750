#include "tests/support/solving.h"

#include <glib.h>
#include <math.h>

#include "sim/scene/scene.h"
#include "tests/support/check.h"

Plan *plan_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);
    Error error;
    const Scene *scene = scene_parse(text, strlen(text), text, (Edits){0}, &error);
    assert_succeeds(scene, &error);
    Plan *plan = plan_copy(scene->plan);
    scene_release(scene);
    return plan;
}

void *solve_tile(Device *device, const Plan *plan, const Tile *tile, double *error_estimate) {
    Error error;
    size_t bytes = tile->count * plan_cell_bytes(plan);
    void *cells = malloc(bytes), *on_device = device_allocate(device, bytes, &error);
    Solver *solver = solver_create(device, plan, &error);
    assert_succeeds(cells && on_device && solver, &error);
    memset(cells, 0xff, bytes); // NaN, wherever the solver writes nothing
    assert_succeeds(device_copy(device, on_device, cells, bytes, &error) &&
                        solver_run(solver, tile, on_device, error_estimate, NULL, &error) &&
                        device_copy(device, cells, on_device, bytes, &error),
                    &error);
    solver_destroy(solver);
    device_free(device, on_device);
    return cells;
}

static void summarise(const Tally *tally, double unit, double *value, double *error) {
    long double count = tally->count, mean = tally->sum / count;
    long double squares = ldexpl(tally->squares_high, 64) + tally->squares_low;
    *value = (double)mean * unit;
    *error = count > 1 ? (double)sqrtl(fmaxl(squares / count - mean * mean, 0) / (count - 1)) * unit : 0;
}

SolvedPlan solve_plan(Device *device, const Plan *plan) {
    Tile tile = tile_of_plan(plan);
    SolvedPlan solution = {tile.count, g_new0(double, tile.count), g_new0(double, tile.count), 0};
    void *cells = solve_tile(device, plan, &tile, &solution.error_estimate);
    for (size_t i = 0; i < solution.count; i++) {
        if (plan->method == METHOD_MASTER) {
            solution.values[i] = ((double *)cells)[i];
            continue;
        }
        const Tally *tally = (Tally *)cells + i;
        assert_int_equal(tally->count, plan->trajectories);
        summarise(tally, plan->observable_norm / TALLY_SCALE, &solution.values[i], &solution.errors[i]);
    }
    free(cells);
    return solution;
}

void solution_free(SolvedPlan *solution) {
    g_free(solution->values);
    g_free(solution->errors);
}

double allowed_difference(const Plan *plan, const SolvedPlan *solution, size_t point) {
    return plan->tolerance +
           (plan->method == METHOD_JUMPS ? 5 * solution->errors[point] + 10.0 / plan->trajectories : 0);
}
