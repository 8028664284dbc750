// The rules of accuracy.h choose the steps. This checks them on the plan at hand, against steps half as long
// in double precision. Jumps use the same splitting with steps no longer, so the master equation checks both.
#include "kernels/qubit/calibrate.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/cpu/qubit.h"
#include "kernels/qubit/prepare.h"

enum { SAMPLE_SIDE = 8, SAMPLE_POINTS = SAMPLE_SIDE * SAMPLE_SIDE, MOST_ATTEMPTS = 4 };

// A sample can miss the worst point, so it must pass with room to spare.
static const double SAMPLE_SHARE = 0.5;

// Spreads up to `wanted` indices evenly over `points`, ending on the last. Returns how many.
static uint32_t spread(uint32_t points, uint32_t wanted, uint32_t *first, uint32_t *step) {
    uint32_t count = points < wanted ? points : wanted;
    *step = count > 1 ? (points - 1) / (count - 1) : 1;
    *first = points - 1 - (count - 1) * *step;
    return count;
}

static Tile sample_of(const Plan *plan) {
    uint32_t rows = plan_rows(plan);
    Tile tile = {0};
    tile.columns = spread(plan->axis[AXIS_X].points, rows < SAMPLE_SIDE ? SAMPLE_POINTS / rows : SAMPLE_SIDE,
                          &tile.x0, &tile.x_step);
    tile.count = tile.columns * spread(rows, SAMPLE_POINTS / tile.columns, &tile.row0, &tile.row_step);
    return tile;
}

static double sample_error(const Program *program, const Tile *sample) {
    double values[SAMPLE_POINTS], finer_values[SAMPLE_POINTS], worst = 0;
    Program finer = *program;
    finer.refinement *= 2;
    finer.double_precision = true;
    qubit_lanes(isa_in_use(), program->double_precision).master(program, sample, 0, sample->count, values);
    qubit_lanes(isa_in_use(), true).master(&finer, sample, 0, sample->count, finer_values);
    for (uint32_t i = 0; i < sample->count && !cancel_raised(program->cancel); i++)
        worst = fmax(worst, fabs(values[i] - finer_values[i]));
    return worst * 16 / 15; // the finer solution keeps a sixteenth of a fourth-order error
}

bool qubit_calibrate(Plan *plan, const Cancel *cancel, Error *error) {
    const Tile sample = sample_of(plan);
    Plan *trial = plan_copy(plan);
    if (!trial)
        return error_set(error, STATUS_FAILED, "out of memory");
    trial->refinement = 1;
    bool prepared_well = true;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !cancel_raised(cancel); attempt++) {
        Prepared prepared;
        if (!(prepared_well = qubit_prepare(trial, &prepared, error)))
            break;
        prepared.program.cancel = cancel;
        bool allowed = attempt == 0 || qubit_steps_allowed(&prepared);
        double found = allowed ? sample_error(&prepared.program, &sample) : 0;
        double target = SAMPLE_SHARE * prepared.program.tolerance;
        program_free(&prepared.program);
        if (!allowed)
            break;
        plan->refinement = trial->refinement;
        plan->precision = trial->precision;
        plan->error_estimate =
            fmin(fmax(hypot(found, prepared.survey.snapping + prepared.interpolating), prepared.rounding), 1);
        if (found <= target || found <= prepared.rounding)
            break;
        trial->refinement *= fmin(pow(2 * found / target, 0.25), 4);
        if (trial->precision == PRECISION_AUTO)
            trial->precision = PRECISION_DOUBLE;
    }
    free(trial);
    return prepared_well && cancel_check(cancel, error);
}
