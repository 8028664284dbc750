#include "kernels/qubit/survey.h"

#include <stdio.h>

#define REAL_BITS 64
#include "kernels/qubit/span_length.h"
#include "kernels/qubit/trajectory.h"

// docs/methods.md states these limits.
static const double MOST_STEPS = 1 << 22, MOST_CELLS = 1 << 21, MOST_CANDIDATES = 1e7;
// Far more than a scene may ask for.
static const double MOST_LAPS = 1e12;
// A place in single precision must resolve a small part of a cell.
static const double MOST_CELLS_IN_SINGLE = 1 << 18;
// A table that holds the whole duration saves crossing laps, up to what fits well in a GPU's shared memory.
static const double ROOMY_TABLE = 736;

enum { SURVEYED = 5 };

// The start or the final reading, where it lies along the instantaneous basis. Rounding in the field turns
// that basis by the field's reach over the gap, which is most where the map takes the field through zero.
typedef struct {
    bool above, below;
    double as_surveyed, at_crossing;
} End;

typedef struct {
    End end[2];
    double steps, cells, all_cells, candidates, snapping, rounding_growth, memory, periods;
    double weight, total_steps, total_cells, total_events;
} Survey;

// The second point matters where the first is a rate of zero.
static int surveyed_indices(uint32_t points, uint32_t *index) {
    const uint32_t wanted[SURVEYED] = {0, 1, points / 2, points - 2, points - 1};
    int count = 0;
    for (int i = 0; i < SURVEYED; i++)
        if (wanted[i] < points && (count == 0 || wanted[i] > index[count - 1]))
            index[count++] = wanted[i];
    return count;
}

// The part of its axis that the i-th of the surveyed indices stands for, by the trapezoid rule.
static double span_of(const uint32_t *index, int count, int i) {
    return count == 1 ? 1 : index[i + 1 < count ? i + 1 : i] - index[i > 0 ? i - 1 : i];
}

// Unlike fmax, this keeps a NaN, which no limit then passes.
static void raise_to(double *most, double value) {
    if (!(value <= *most) && !isnan(*most))
        *most = value;
}

static void survey_jumps(const Program *program, const Point *point, Stepping stepping, double weight,
                         Survey *survey) {
    double cells = cells_wanted(program, point, stepping, point->periods), laps = fmax(point->periods, 1);
    double width = program->segments * fmin(point->periods, 1) / cells;
    double candidates = (0.5 * point->dephasing + point->relaxation) * duration_of(program, point);
    raise_to(&survey->cells, cells);
    raise_to(&survey->all_cells, cells * laps);
    raise_to(&survey->candidates, candidates);
    raise_to(&survey->snapping, snapping_factor(program, point) * width * width);
    survey->total_cells += weight * cells;
    survey->total_events +=
        weight * (program->mode == MODE_MEAN ? FEWEST_READINGS + 2 * candidates : 1 + candidates);
}

// The cells of a table are most at a duration of one period, which may lie between the points surveyed.
static void survey_one_period(const Plan *plan, const Program *program, MapPoint at, Survey *survey) {
    int axis = program->source[QUANTITY_DURATION].axis;
    if (axis == NOT_SWEPT)
        return;
    double swept[MAX_AXES], periods[2];
    load_swept(program, at, swept);
    for (uint32_t end = 0; end < 2; end++) {
        swept[axis] = program->numbers[program->axis_offset[axis] + end * (plan->axis[axis].points - 1)];
        periods[end] = timeline_at(program, swept).periods;
    }
    if ((periods[0] < 1) == (periods[1] < 1))
        return;
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    point.periods = 1;
    raise_to(&survey->cells, cells_wanted(program, &point,
                                          stepping_for(program, &point, coherence_time(program, &point)), 1));
}

static void survey_ends(const Program *program, const Point *point, Survey *survey) {
    const bool moves[2] = {program->start.basis == BASIS_INSTANTANEOUS,
                           program->mode == MODE_FINAL && program->observable.basis == BASIS_INSTANTANEOUS};
    // A phase that is swept can reach a crossing between any two of the points surveyed.
    bool phase_swept = program->source[QUANTITY_PHASE].axis != NOT_SWEPT ||
                       program->source[QUANTITY_PHASE2].axis != NOT_SWEPT;
    for (int e = 0; e < 2; e++) {
        if (!moves[e] || point->transverse == 0)
            continue;
        double slope, field = field_at(program, point, e ? point->end : point->start, &slope);
        bool anywhere = phase_swept || (e == 1 && program->timeline_varies);
        End *end = &survey->end[e];
        end->above |= anywhere || field >= 0;
        end->below |= anywhere || field <= 0;
        raise_to(&end->as_surveyed, field_reach(program, point) / hypot(point->transverse, field));
        raise_to(&end->at_crossing, field_reach(program, point) / fabs(point->transverse));
    }
}

// In units of epsilon, and no more than rules out single precision.
static double rounding_of_ends(const Program *program, const Survey *survey) {
    double sharpness = 0;
    for (const End *end = survey->end; end < survey->end + 2; end++)
        sharpness += end->above && end->below ? end->at_crossing : end->as_surveyed;
    return fmin(4 * fabs(program->observable_gain) * sharpness, 1 / (double)FLT_EPSILON);
}

static void survey_point(const Program *program, Method method, MapPoint at, double weight, Survey *survey) {
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    Stepping stepping = stepping_for(program, &point, coherence_time(program, &point));
    double share = program->mode == MODE_STEADY ? 1 : fmin(point.periods, 1);
    double steps = steps_per_period(program, stepping) * share;
    double memory = memory_time(program, &point), growth = rounding_growth(program, stepping, memory);
    // Without relaxation, a steady state hangs on small differences that only double precision holds.
    if (program->mode == MODE_STEADY && point.relaxation == 0)
        growth = fmax(growth, 1 / (double)FLT_EPSILON);
    if (method == METHOD_JUMPS)
        growth += 4 * exp(STRETCH_RELAXATION); // a reading goes through a stretch's propagator twice
    survey_ends(program, &point, survey);
    survey->weight += weight;
    raise_to(&survey->steps, steps);
    raise_to(&survey->rounding_growth, growth);
    raise_to(&survey->memory, memory / program->segments);
    raise_to(&survey->periods, point.periods);
    survey->total_steps += weight * steps;
    if (method == METHOD_JUMPS)
        survey_jumps(program, &point, stepping, weight, survey);
}

static Survey survey_plan(const Plan *plan, const Program *program) {
    uint32_t index[MAX_AXES][SURVEYED];
    int count[MAX_AXES];
    for (int a = 0; a < MAX_AXES; a++)
        count[a] = surveyed_indices(plan->axis[a].points, index[a]);
    Survey survey = {0};
    for (int z = 0; z < count[AXIS_Z]; z++)
        for (int y = 0; y < count[AXIS_Y]; y++)
            for (int x = 0; x < count[AXIS_X]; x++) {
                MapPoint at = {index[AXIS_X][x], index[AXIS_Z][z] * program->y_points + index[AXIS_Y][y]};
                double weight = span_of(index[AXIS_X], count[AXIS_X], x) *
                                span_of(index[AXIS_Y], count[AXIS_Y], y) *
                                span_of(index[AXIS_Z], count[AXIS_Z], z);
                survey_point(program, plan->method, at, weight, &survey);
                if (plan->method == METHOD_JUMPS)
                    survey_one_period(plan, program, at, &survey);
            }
    survey.rounding_growth += rounding_of_ends(program, &survey);
    return survey;
}

static bool single_is_enough(const Program *program, const Survey *survey) {
    return (double)FLT_EPSILON * survey->rounding_growth <= ROUNDING_SHARE * program->tolerance &&
           survey->all_cells <= MOST_CELLS_IN_SINGLE;
}

// Multiplies, adds and fused multiply-adds: counted in the aligned form's compiled loops, and rough
// otherwise.
static Cost cost_of(const Program *program, Method method, const Survey *survey) {
    static const double a_step[FORMS] = {350, 760, 1500};
    double an_event = program->one_basis ? 35 : program->form == FORM_MOVING ? 150 : 80;
    double slowness = program->double_precision ? 3 : 1;
    if (method == METHOD_JUMPS)
        return (Cost){slowness * (15000 + 1000 * survey->total_cells / survey->weight),
                      slowness * an_event * survey->total_events / survey->weight, 0};
    double steps = survey->total_steps / survey->weight * (program->mirrored ? 0.5 : 1);
    double alone = slowness * (700 + a_step[program->form] * steps);
    if (!program->span_points)
        return (Cost){.per_point = alone};
    double nodes_a_point = (double)SPAN_NODES * spans_in_a_row(program) / program->x_points;
    return (Cost){.per_point = slowness * 700 + alone * nodes_a_point, .point_by_point = alone};
}

bool qubit_prepare(const Plan *plan, Prepared *prepared, Error *error) {
    *prepared = (Prepared){0};
    Program *program = &prepared->program;
    if (!program_compile(plan, program, &prepared->number_count, error))
        return false;
    Survey survey = survey_plan(plan, program);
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
        program->extra_entries = 1 + LAP_RADIX + (uint32_t)powers_for(fmin(survey.periods + 2, MOST_LAPS));
        program->table_entries = (uint32_t)entries + program->extra_entries;
        prepared->table_bytes = (size_t)program->table_entries * RECORD_FIELDS *
                                (program->double_precision ? sizeof(double) : sizeof(float));
    }
    if (plan->method == METHOD_MASTER && !plan->point_by_point) {
        SpanLength span = span_length(plan, program, survey.memory,
                                      plan->mode == MODE_STEADY ? 1 : fmin(survey.periods, 1));
        program->span_points = span.points;
        prepared->interpolating = span.error;
    }
    prepared->cost = cost_of(program, plan->method, &survey);
    prepared->mean_steps = survey.total_steps / survey.weight;
    prepared->steps = survey.steps;
    prepared->cells = survey.cells;
    prepared->candidates = survey.candidates;
    prepared->snapping = survey.snapping;
    prepared->rounding =
        fmin((program->double_precision ? DBL_EPSILON : (double)FLT_EPSILON) * survey.rounding_growth, 1);
    prepared->error_estimate = fmax(plan->error_estimate, prepared->rounding);
    return true;
}

bool qubit_steps_allowed(const Prepared *prepared) {
    return prepared->steps <= MOST_STEPS && prepared->cells <= MOST_CELLS;
}

bool qubit_check_limits(const Plan *plan, Error *error) {
    Prepared prepared;
    if (!qubit_prepare(plan, &prepared, error))
        return false;
    program_free(&prepared.program);
    if (!(prepared.candidates <= MOST_CANDIDATES))
        return error_set(
            error, STATUS_BAD_INPUT,
            "a trajectory would take up to %.3g jumps, and the limit is %.0e: shorten %s, lower relaxation "
            "and dephasing, or set solver.method to master",
            prepared.candidates, MOST_CANDIDATES, plan->uses_time ? "time" : "periods");
    if (qubit_steps_allowed(&prepared))
        return true;
    bool by_cells = prepared.steps <= MOST_STEPS;
    double steps = by_cells ? prepared.cells : prepared.steps;
    char many[32] = "too many";
    if (isfinite(steps))
        snprintf(many, sizeof many, "%.3g", steps);
    return error_set(
        error, STATUS_BAD_INPUT,
        "one period of the drive would take %s steps, and the limit is %.0f: raise frequency, lower the "
        "largest of epsilon, delta, amplitude and the rates, or loosen solver.tolerance%s",
        many, by_cells ? MOST_CELLS : MOST_STEPS, by_cells ? "; or set solver.method to master" : "");
}
