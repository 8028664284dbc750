// A scene at any points.
#include <math.h>
#include <stdlib.h>

#include "sim/evaluator/accuracy.h"
#include "sim/expression/expression.h"
#include "sim/library/library.h"
#include "sim/scene/parameters.h"
#include "sim/scene/points.h"

enum { QUICKLY_PLANNED_POINTS = 1 << 14 };

typedef struct {
    qf_evaluator *owner;
    const qf_parameter *given;
    int count;
    size_t points;
    Setting first[MAX_PARAMETERS]; // the given parameters at the first point
    uint64_t named;                // a bit for each of them
    const Scene *point_scene;
    Evaluator *evaluator;
    Plan *plan;
    Cost cost;
    Solution solution;
} Request;

static uint64_t bit(int parameter) {
    return parameter < 0 ? 0 : parameter_bit(parameter);
}

// In the reader's words, which name the nearest parameter.
static bool refuse_name(const Scene *scene, const char *name, Error *error) {
    error_set(error, STATUS_BAD_INPUT, "the scene has no parameter \"%s\"", name);
    Phrase edit = phrase("parameters.%s=1", name);
    if (expression_is_name(name))
        scene_release(scene_edit(scene, (Edits){.text = &(const char *){edit.text}, .count = 1}, error));
    return false;
}

static bool check_values(const qf_parameter *given, size_t points, Error *error) {
    if (given->count != 1 && given->count != points)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has %zu values, but needs 1, or one for each of the %zu points", given->name,
                         given->count, points);
    if (given->count > 0 && !check_given(given->values, "a parameter's values", error))
        return false;
    // The plan checks them all, but the first is also written into a scene.
    return given->count == 0 || isfinite(given->values[0]) ||
           error_set(error, STATUS_BAD_INPUT, "%s is %s%s, but must be a number", given->name,
                     number_phrase(given->values[0]).text, given->count > 1 ? " at point 0" : "");
}

static bool take_parameter(Request *request, const Scene *scene, Error *error) {
    const qf_parameter *given = &request->given[request->count];
    if (!check_given(given->name, "a parameter's name", error))
        return false;
    int parameter = scene_find_parameter(scene, given->name), partner = parameter_partner(parameter);
    if (parameter < 0)
        return refuse_name(scene, given->name, error);
    if (request->named & (bit(parameter) | bit(partner)))
        return error_set(error, STATUS_BAD_INPUT, "%s and %s both set the same thing; keep one",
                         scene->parameter[request->named & bit(parameter) ? parameter : partner].name,
                         given->name);
    if (!check_values(given, request->points, error))
        return false;
    request->named |= bit(parameter);
    request->first[request->count++] = (Setting){parameter, given->count ? given->values[0] : 0};
    return true;
}

static bool take_parameters(Request *request, const Scene *scene, size_t count, Error *error) {
    if (request->points > MAX_POINTS)
        return error_set(error, STATUS_BAD_INPUT, "there are %zu points, but may be at most %d (2^30)",
                         request->points, MAX_POINTS);
    if ((count > 0 && !check_given(request->given, "parameters", error)) ||
        (request->points > 0 && !check_given(request->solution.values, "values", error)))
        return false;
    while ((size_t)request->count < count)
        if (!take_parameter(request, scene, error))
            return false;
    return true;
}

// A value in place of an expression may have left a swept parameter with no effect.
static bool check_swept(const Request *request, const Scene *scene, Error *error) {
    for (int a = 0; a < scene->plan->axis_count; a++) {
        int swept = scene->plan->axis[a].parameter;
        const char *name = scene->parameter[swept].name;
        int at_point = scene_find_parameter(request->point_scene, name);
        if (scene_only_sweeps(scene, swept) && !(request->named & bit(swept)) && at_point >= 0 &&
            scene_uses_parameter(request->point_scene, at_point))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s needs a value, since the scene only sweeps it and the sweep is ignored here",
                             name);
    }
    return true;
}

void point_scene_forget(PointScene *kept) {
    scene_release(kept->source);
    scene_release(kept->point);
    *kept = (PointScene){0};
}

// Which parameters are named decides the equations: t1 takes the place of relaxation, and a value that of an
// expression. Their numbers do not, so the scene is read again only for other names.
static const Scene *point_scene(const Request *request, const Scene *scene, Error *error) {
    qf_evaluator *owner = request->owner;
    for (const PointScene *kept = owner->kept; kept < owner->kept + KEPT_POINT_SCENES; kept++)
        if (kept->source == scene && kept->named == request->named)
            return kept->point;
    const Scene *point = scene_at_point(scene, request->first, request->count, error);
    if (point) {
        PointScene *oldest = &owner->kept[owner->point_scenes_made++ % KEPT_POINT_SCENES];
        point_scene_forget(oldest);
        *oldest = (PointScene){scene_retain(scene), point, request->named};
    }
    return point;
}

static bool make_plan(Request *request, Error *error) {
    ParameterValues lists[MAX_PARAMETERS];
    for (int i = 0; i < request->count; i++) {
        const qf_parameter *given = &request->given[i];
        lists[i] = (ParameterValues){scene_find_parameter(request->point_scene, given->name), given->values,
                                     given->count};
        if (lists[i].parameter < 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s has no effect, since the expressions that use it are replaced by values",
                             given->name);
    }
    Plan *plan = request->plan = plan_of_points(request->point_scene, lists, request->count, error);
    if (!plan)
        return false;
    if (plan->precision == PRECISION_AUTO)
        plan->precision = PRECISION_DOUBLE;
    if (!plan_check_limits(plan, error) || !(request->evaluator = evaluator_for(request->owner, plan, error)))
        return false;
    request->cost = plan_cost(plan);
    return true;
}

// Where every parameter has one value, so has the plan.
static bool solve_points(void *context, Progress *progress, Error *error) {
    Request *request = context;
    Solution *solution = &request->solution;
    if ((!request->plan && !make_plan(request, error)) ||
        !evaluator_solve(request->evaluator, request->plan, request->cost, solution, progress, error))
        return false;
    for (size_t i = plan_points(request->plan); i < request->points; i++) {
        solution->values[i] = solution->values[0];
        if (solution->errors)
            solution->errors[i] = solution->errors[0];
    }
    return true;
}

static bool solve(Request *request, const Scene *scene, Call *call) {
    Error *error = &call->error;
    qf_evaluator *owner = request->owner;
    bool few = request->points <= QUICKLY_PLANNED_POINTS;
    if (!(request->point_scene = point_scene(request, scene, error)) || !check_swept(request, scene, error) ||
        (few && !make_plan(request, error)))
        return false;
    pass_on_warnings(owner, request->point_scene);
    bool quick = few && evaluator_is_quick(request->evaluator, request->plan, request->cost);
    bool solved = work_watched(owner, quick, solve_points, request, call);
    note_findings(owner, request->solution.error_estimate, request->solution.cautions);
    return solved && check_accuracy(request->plan, owner->error_estimate, "the values are computed", error);
}

qf_status qf_solve(qf_evaluator *evaluator, const qf_scene *scene, const qf_parameter *parameters,
                   size_t parameter_count, size_t points, double *values, double *standard_errors,
                   qf_error *error) {
    Call call = call_begin();
    Request request = {.owner = evaluator,
                       .given = parameters,
                       .points = points,
                       .solution = {values, standard_errors, 0, 0}};
    bool done = begin_computing(evaluator, scene, &call.error) &&
                take_parameters(&request, scene->scene, parameter_count, &call.error) &&
                (points == 0 || solve(&request, scene->scene, &call));
    free(request.plan);
    return call_end(&call, done, error);
}
