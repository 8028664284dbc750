#include "kernels/qubit/survey.h"

#define REAL_BITS 64
#include "kernels/qubit/span.h"
#include "kernels/qubit/trajectory.h"

enum { SURVEYED = 5 };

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
static double weight_along(const uint32_t *index, int count, int i) {
    return count == 1 ? 1 : index[i + 1 < count ? i + 1 : i] - index[i > 0 ? i - 1 : i];
}

// Unlike fmax, this keeps a NaN, which no limit then passes.
static void raise_to(double *most, double value) {
    if (!(value <= *most) && !isnan(*most))
        *most = value;
}

static void survey_jumps(const Program *program, const Point *point, Stepping stepping, double weight,
                         Survey *survey) {
    double cells = cells_wanted(program, point, point->periods), laps = fmax(point->periods, 1);
    double candidates = (0.5 * point->dephasing + point->relaxation) * duration_of(program, point);
    raise_to(&survey->cells, cells);
    raise_to(&survey->all_cells, cells * laps);
    raise_to(&survey->candidates, candidates);
    raise_to(&survey->step_error,
             largest_step_error(program, point) * pow(step_radians(program, point, stepping), 4));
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
    raise_to(&survey->cells, cells_wanted(program, &point, 1));
}

static void survey_ends(const Program *program, const Point *point, Survey *survey) {
    const bool moves[2] = {program->mode != MODE_STEADY && program->start.basis == BASIS_INSTANTANEOUS,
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
        raise_to(&end->as_surveyed, basis_rounding(program, point, field));
        raise_to(&end->at_crossing, basis_rounding(program, point, 0));
    }
}

static void survey_point(const Program *program, Method method, MapPoint at, double weight, Survey *survey) {
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    Stepping stepping = method == METHOD_JUMPS ? jumps_stepping(program, &point)
                        : program->span_points ? span_holding(program, at).stepping
                                               : master_stepping(program, &point);
    double share = program->mode == MODE_STEADY ? 1 : fmin(point.periods, 1);
    double steps = steps_per_period(program, coarser_stepping(stepping)) * share,
           memory = periods_remembered(program, &point);
    double growth = period_rounding(program, stepping) * memory + window_rounding(program, &point);
    // Without relaxation, a steady state hangs on small differences that only double precision holds.
    if (program->mode == MODE_STEADY && point.relaxation == 0)
        growth = fmax(growth, 2 / (double)FLT_EPSILON);
    if (method == METHOD_JUMPS)
        growth += 8 * exp(STRETCH_RELAXATION); // a reading goes through a stretch's propagator twice
    survey_ends(program, &point, survey);
    survey->weight += weight;
    raise_to(&survey->steps, steps);
    raise_to(&survey->rounding_growth, growth);
    raise_to(&survey->memory, memory);
    raise_to(&survey->periods, point.periods);
    survey->total_steps += weight * steps * (method == METHOD_JUMPS ? 1 : 1 + stepping.ratio);
    if (method == METHOD_JUMPS)
        survey_jumps(program, &point, stepping, weight, survey);
}

Survey survey_plan(const Plan *plan, const Program *program) {
    uint32_t index[MAX_AXES][SURVEYED];
    int count[MAX_AXES];
    for (int a = 0; a < MAX_AXES; a++)
        count[a] = surveyed_indices(plan->axis[a].points, index[a]);
    Survey survey = {0};
    for (int z = 0; z < count[AXIS_Z]; z++)
        for (int y = 0; y < count[AXIS_Y]; y++)
            for (int x = 0; x < count[AXIS_X]; x++) {
                MapPoint at = {index[AXIS_X][x], index[AXIS_Z][z] * program->y_points + index[AXIS_Y][y]};
                double weight = weight_along(index[AXIS_X], count[AXIS_X], x) *
                                weight_along(index[AXIS_Y], count[AXIS_Y], y) *
                                weight_along(index[AXIS_Z], count[AXIS_Z], z);
                survey_point(program, plan->method, at, weight, &survey);
                if (plan->method == METHOD_JUMPS)
                    survey_one_period(plan, program, at, &survey);
            }
    return survey;
}
