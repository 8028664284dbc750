#include "sim/fit/trial_plans.h"

#include <string.h>

#include "kernels/solver.h"
#include "sim/scene/finish_model.h"
#include "sim/scene/ranges.h"

bool plan_set_position(Plan *plan, const Scene *scene, const Position *position, Error *error) {
    for (int i = 0; i < scene->fit.free_count; i++)
        plan->parameter[scene->fit.free[i].parameter] = free_value(&scene->fit.free[i], position->share[i]);
    plan_derive(plan);
    return check_ranges(scene, plan, error);
}

bool plan_prepare_position(Plan *plan, const Scene *scene, const Position *position, Error *error) {
    return plan_set_position(plan, scene, position, error) && finish_model(plan, error) &&
           plan_check_limits(plan, error);
}

bool plan_sweep_list(Plan **plan, int axis, int parameter, const double *values, uint32_t count) {
    double *list = plan_list_axis(plan, axis, parameter_bit(parameter), count);
    if (!list)
        return false;
    memcpy(list, values, count * sizeof *values);
    (*plan)->axis[axis].parameter = parameter;
    (*plan)->axis[axis].logarithmic = false;
    (*plan)->derived &= ~parameter_bit(parameter);
    plan_bound_axis(*plan, axis);
    return true;
}

double plan_work(const Plan *plan) {
    return plan_cost(plan).per_point * (double)plan_points(plan);
}
