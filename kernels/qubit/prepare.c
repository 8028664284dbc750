#include "kernels/qubit/prepare.h"

#include <stdio.h>

#define REAL_BITS 64
#include "kernels/math/records.h"
#include "kernels/qubit/grid.h"
#include "kernels/qubit/span_length.h"

// docs/methods.md states these limits.
static const double MOST_CELLS = 1 << 21, MOST_CANDIDATES = 1e7;
// Far more than a scene may ask for.
static const double MOST_LAPS = 1e12;
// A place in single precision must resolve a small part of a cell.
static const double MOST_CELLS_IN_SINGLE = 1 << 18;
// A table that holds the whole duration saves crossing laps, up to what fits well in a GPU's shared memory.
static const double ROOMY_TABLE = 736;

// Whether ε·|gain|·growth fits rounding's share of the tolerance, where ε is a float's rounding and the
// growth is the most that a duration and its two ends magnify it.
static bool single_is_enough(const Program *program, const QubitSurvey *survey) {
    double growth = survey->rounding_growth;
    for (const End *end = survey->end; end < survey->end + COUNT_OF(survey->end); end++)
        growth += end->above && end->below ? end->at_crossing : end->as_surveyed;
    return (double)FLT_EPSILON * fabs(program->observable_gain) * growth <=
               ROUNDING_SHARE * program->tolerance &&
           survey->all_cells <= MOST_CELLS_IN_SINGLE;
}

// Multiplies, adds and fused multiply-adds: counted in the aligned form's compiled loops, and rough
// otherwise. A point costs a + b·steps alone, and a + that·(nodes/points) in a span. With jumps it costs a
// table of a + b·cells, and a trajectory c·events.
static Cost cost_of(const Program *program, Method method, const QubitSurvey *survey) {
    static const double a_step[FORMS] = {350, 760, 1500};
    double an_event = program->one_basis ? 35 : program->form == FORM_MOVING ? 150 : 80;
    an_event += program->mode == MODE_MEAN ? 35 : 0;
    double slowness = program->double_precision ? 3 : 1;
    if (method == METHOD_JUMPS)
        return (Cost){.per_point = slowness * (15000 + 1000 * survey->total_cells / survey->weight),
                      .per_trajectory = slowness * an_event * survey->total_events / survey->weight};
    double steps = survey->total_steps / survey->weight * (program->mirrored ? 0.5 : 1);
    double alone = slowness * (700 + a_step[program->form] * steps);
    if (!program->span_points)
        return (Cost){.per_point = alone};
    double nodes_a_point = (double)SPAN_NODES * spans_in_a_row(program) / program->x_points;
    double own = slowness * 700;
    if (spans_are_durations(program)) { // knots are not mirrored, and a point takes a few steps after its own
        own += slowness * a_step[program->form] * 4 + alone / KNOTS;
        nodes_a_point *= program->mirrored ? 3 : 1.5;
    }
    return (Cost){.per_point = own + alone * nodes_a_point,
                  .sharing_points = program->span_points,
                  .point_by_point = alone};
}

// Interpolating adds its error in each of the `memory` periods that a state remembers.
static void choose_spans(const Plan *plan, Prepared *prepared) {
    program_cut_spans(&prepared->program, prepared->survey.memory);
    if (prepared->program.span_points) // each point now takes the steps of its span's harder end
        prepared->survey = survey_plan(plan, &prepared->program);
}

// √(gain²·(steps² + rounding²) + snapping²), where snapping moves each jump to the grid. The grid's cells and
// the steps are sized at each point to keep within their shares, unless the steps are at their shortest.
static double error_of_jumps(const Program *program, const QubitSurvey *survey) {
    double epsilon = program->double_precision ? DBL_EPSILON : (double)FLT_EPSILON;
    double gain = fabs(program->observable_gain);
    double in_bloch_vector =
        hypot(fmax(survey->step_error, program->step_budget), epsilon * survey->rounding_growth);
    return fmin(hypot(gain * in_bloch_vector, SNAPPING_SHARE * program->tolerance), 2 * gain);
}

bool qubit_prepare(const Plan *plan, Prepared *prepared, Error *error) {
    *prepared = (Prepared){0};
    Program *program = &prepared->program;
    if (!program_compile(plan, program, &prepared->number_count, error))
        return false;
    prepared->survey = survey_plan(plan, program);
    if (plan->mode != MODE_STEADY)
        program->longest_leg = fmin(prepared->survey.periods, 1);
    if (plan->method == METHOD_MASTER && !plan->point_by_point)
        choose_spans(plan, prepared);
    const QubitSurvey survey = prepared->survey;
    bool single_enough = single_is_enough(program, &survey);
    program->double_precision =
        plan->precision == PRECISION_AUTO ? !single_enough : plan->precision == PRECISION_DOUBLE;
    // Places that single precision cannot tell apart would stall a trajectory, so there it is not on offer.
    program->double_precision |= survey.all_cells > MOST_CELLS_IN_SINGLE;

    if (plan->method == METHOD_JUMPS) {
        // Between the points surveyed, one may need somewhat more cells.
        double entries =
            fmax(2 * fmin(survey.cells, MOST_CELLS) + 8, fmin(1.02 * survey.all_cells + 4, ROOMY_TABLE));
        // A lap is at least a period. There is always room to write a vector of entries past the stretches.
        program->extra_entries =
            1 + WIDEST_VECTOR + (uint32_t)powers_for(fmin(survey.periods + 2, MOST_LAPS));
        program->table_entries = (uint32_t)entries + program->extra_entries;
        prepared->table_bytes = (size_t)program->table_entries * RECORD_FIELDS *
                                (program->double_precision ? sizeof(double) : sizeof(float));
        prepared->error_estimate = error_of_jumps(program, &survey);
    } else {
        prepared->may_turn_double = plan->precision == PRECISION_AUTO && !program->double_precision;
        program->has_second_pass = prepared->may_turn_double || program->span_points;
    }
    prepared->cost = cost_of(program, plan->method, &survey);
    return true;
}

Prepared qubit_second_pass(const Prepared *first) {
    Prepared second = *first;
    second.program.span_points = 0;
    second.program.double_precision |= first->may_turn_double;
    second.program.has_second_pass = second.may_turn_double = false;
    second.program.is_second_pass = true;
    second.cost = cost_of(&second.program, METHOD_MASTER, &second.survey);
    return second;
}

bool qubit_check_limits(const Plan *plan, Error *error) {
    Prepared prepared;
    if (!qubit_prepare(plan, &prepared, error))
        return false;
    program_free(&prepared.program);
    if (!(prepared.survey.candidates <= MOST_CANDIDATES))
        return error_set(
            error, STATUS_BAD_INPUT,
            "a trajectory would take up to %.3g jumps, and the limit is %.0e: shorten %s, lower relaxation "
            "and dephasing, or set solver.method to master",
            prepared.survey.candidates, MOST_CANDIDATES, plan->uses_time ? "time" : "periods");
    if (prepared.survey.steps <= MOST_STEPS && prepared.survey.cells <= MOST_CELLS)
        return true;
    bool by_cells = prepared.survey.steps <= MOST_STEPS;
    double steps = by_cells ? prepared.survey.cells : prepared.survey.steps;
    char many[32] = "too many";
    if (isfinite(steps))
        snprintf(many, sizeof many, "%.3g", steps);
    return error_set(
        error, STATUS_BAD_INPUT,
        "one period of the drive would take %s steps, and the limit is %.0f: raise frequency, lower the "
        "largest of epsilon, delta, amplitude and the rates, or loosen solver.tolerance%s",
        many, by_cells ? MOST_CELLS : MOST_STEPS, by_cells ? "; or set solver.method to master" : "");
}
