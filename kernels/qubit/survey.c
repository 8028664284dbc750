#include "kernels/qubit/survey.h"

#define REAL_BITS 64
#include "kernels/qubit/span.h"
#include "kernels/qubit/trajectory.h"

enum { SURVEYED = 6 };

// The points of an axis that stand for it: a few with their weights, or else all of them.
typedef struct {
    bool all;
    uint32_t count;
    uint32_t index[SURVEYED]; // the first and the last are the two extremes
    double weight[SURVEYED];
} Chosen;

// The second point matters where the first is a rate of zero. The weights are the trapezoid rule's.
static Chosen ends_and_middle(uint32_t points) {
    const uint32_t wanted[] = {0, 1, points / 2, points - 2, points - 1};
    Chosen chosen = {0};
    uint32_t *index = chosen.index;
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i] < points && (chosen.count == 0 || wanted[i] > index[chosen.count - 1]))
            index[chosen.count++] = wanted[i];
    for (uint32_t i = 0; i < chosen.count; i++)
        chosen.weight[i] =
            chosen.count == 1 ? 1 : index[i + 1 < chosen.count ? i + 1 : i] - index[i > 0 ? i - 1 : i];
    return chosen;
}

// The first of the values nearest to a target, leaving out those equal to `except` where there are others.
static uint32_t nearest_to(const double *value, uint32_t count, double target, double except) {
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (value[i] != except &&
            (value[nearest] == except || fabs(value[i] - target) < fabs(value[nearest] - target)))
            nearest = i;
    return nearest;
}

// The same points of values in any order, and the one nearest to zero.
static Chosen extremes_and_mean(const double *value, uint32_t count) {
    uint32_t low = 0, high = 0;
    double mean = 0;
    for (uint32_t i = 0; i < count; i++) {
        low = value[i] < value[low] ? i : low;
        high = value[i] > value[high] ? i : high;
        mean += value[i] / count;
    }
    return (Chosen){.count = SURVEYED,
                    .index = {low, nearest_to(value, count, value[low], value[low]),
                              nearest_to(value, count, mean, HUGE_VAL), nearest_to(value, count, 0, 0),
                              nearest_to(value, count, value[high], value[high]), high},
                    .weight = {1, 0, 2, 0, 0, 1}};
}

// Extremes serve where the axis moves one quantity that no other axis does, or moves the field along lines.
// Where it moves several together, the hardest point may be any.
static Chosen choose_points(const Program *program, int axis, uint32_t points) {
    const ParameterTable *moved = NULL;
    int count = 0;
    for (const QuantitySource *source = program->source; source < program->source + QUANTITIES; source++)
        if (source->table.axes >> axis & 1)
            moved = &source->table, count++;
    if (!(program->irregular_axes >> axis & 1) || count == 0)
        return ends_and_middle(points);
    if (points > SURVEYED && count == 1 && moved->axes == 1u << axis)
        return extremes_and_mean(program->numbers + moved->offset, points);
    if (points > SURVEYED && axis == AXIS_X && program->rows_are_lines)
        return extremes_and_mean(program->numbers + program->share_offset, points);
    return (Chosen){.all = true, .count = points};
}

// Unlike fmax, this keeps a NaN, which no limit then passes.
static void raise_to(double *most, double value) {
    if (!(value <= *most) && !isnan(*most))
        *most = value;
}

static void survey_jumps(const Program *program, const Point *point, Stepping stepping, double weight,
                         QubitSurvey *survey) {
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
static void survey_one_period(const Program *program, const Chosen *chosen, MapPoint at,
                              QubitSurvey *survey) {
    int axis = 0;
    while (axis < MAX_AXES && program->source[QUANTITY_DURATION].table.axes != 1u << axis)
        axis++;
    if (axis == MAX_AXES || chosen[axis].all)
        return;
    PointIndex moved = point_index(at, program->y_points);
    double periods[2];
    for (uint32_t end = 0; end < 2; end++) {
        moved.along[axis] = chosen[axis].index[end ? chosen[axis].count - 1 : 0];
        periods[end] = timeline_at(program, moved).periods;
    }
    if ((periods[0] < 1) == (periods[1] < 1))
        return;
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    point.periods = 1;
    raise_to(&survey->cells, cells_wanted(program, &point, 1));
}

static void survey_ends(const Program *program, const Point *point, QubitSurvey *survey) {
    const bool moves[2] = {program->mode != MODE_STEADY && program->start.basis == BASIS_INSTANTANEOUS,
                           program->mode == MODE_FINAL && program->observable.basis == BASIS_INSTANTANEOUS};
    // A phase that is swept can reach a crossing between any two of the points surveyed.
    bool phase_swept = quantity_varies(program, QUANTITY_PHASE) || quantity_varies(program, QUANTITY_PHASE2);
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

static void survey_point(const Program *program, Method method, MapPoint at, double weight,
                         QubitSurvey *survey) {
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

static uint32_t index_of(const Chosen *chosen, uint32_t i) {
    return chosen->all ? i : chosen->index[i];
}

static double weight_of(const Chosen *chosen, uint32_t i) {
    return chosen->all ? 1 : chosen->weight[i];
}

// Whether each quantity is within a twentieth of its value at a point that was surveyed. A field is measured
// against all the fields and the frequency together, since the steps follow their sum.
static bool is_close(const Program *program, PointIndex at, const double *surveyed) {
    double fields = surveyed[QUANTITY_FREQUENCY];
    for (int q = 0; q < FIELD_QUANTITIES; q++)
        fields += fabs(surveyed[q]);
    for (Quantity q = 0; q < QUANTITIES; q++)
        if (program->source[q].table.axes & FOLLOWS_X &&
            !(fabs(quantity_at(program, q, at) - surveyed[q]) <=
              0.05 * ((int)q < FIELD_QUANTITIES ? fields : fabs(surveyed[q]))))
            return false;
    return true;
}

// The master equation measures each point's error, so a close point may stand for another. Jumps size their
// tables by the survey, and leave out none.
static void survey_row(const Program *program, Method method, const Chosen *chosen, uint32_t row,
                       double row_weight, QubitSurvey *survey) {
    const Chosen *xs = &chosen[AXIS_X];
    const bool may_skip = xs->all && xs->count > SURVEYED && method == METHOD_MASTER;
    double surveyed[QUANTITIES] = {0}, weight = 0;
    for (uint32_t i = 0; i < xs->count; i++) {
        MapPoint at = {index_of(xs, i), row};
        PointIndex index = point_index(at, program->y_points);
        weight += weight_of(xs, i) * row_weight;
        if (may_skip && i > 0 && i + 1 < xs->count && is_close(program, index, surveyed))
            continue;
        if (may_skip)
            load_quantities(program, index, surveyed);
        survey_point(program, method, at, weight, survey);
        if (method == METHOD_JUMPS)
            survey_one_period(program, chosen, at, survey);
        weight = 0;
    }
}

QubitSurvey survey_plan(const Plan *plan, const Program *program) {
    Chosen chosen[MAX_AXES];
    for (int a = 0; a < MAX_AXES; a++)
        chosen[a] = choose_points(program, a, plan->axis[a].points);
    const Chosen *ys = &chosen[AXIS_Y], *zs = &chosen[AXIS_Z];
    QubitSurvey survey = {0};
    for (uint32_t z = 0; z < zs->count; z++)
        for (uint32_t y = 0; y < ys->count; y++)
            survey_row(program, plan->method, chosen, index_of(zs, z) * program->y_points + index_of(ys, y),
                       weight_of(ys, y) * weight_of(zs, z), &survey);
    return survey;
}
