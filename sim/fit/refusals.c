// Why a scene cannot be fitted.
#include "kernels/traits.h"
#include "sim/fit/fit.h"
#include "sim/scene/parameters.h"
#include "sim/text/phrase.h"

static bool check_free_parameter(const Scene *scene, int index, Error *error) {
    int parameter = scene->fit.free[index].parameter, partner = parameter_partner(parameter);
    const char *name = scene->parameter[parameter].name;
    int axis = scene_axis_of(scene, parameter);
    axis = axis >= 0 ? axis : scene_axis_of(scene, partner);
    if (axis >= 0)
        return error_set(
            error, STATUS_BAD_INPUT,
            "fit.free[%d] frees %s, but it is swept: sweep.%s varies %s. Free what turns the data's "
            "axis into it, as a in \"%s\": \"a*x\"",
            index, name, axis_key(axis), scene->parameter[scene->plan->axis[axis].parameter].name, name);
    int derived = scene_formula(scene, parameter) || partner < 0 ? parameter : partner;
    return !scene_formula(scene, derived) ||
           error_set(
               error, STATUS_BAD_INPUT,
               "fit.free[%d] frees %s, but parameters.%s is an expression; give it a number, or free the "
               "parameters in that expression",
               index, name, scene->parameter[derived].name);
}

bool fit_check(const Scene *scene, Error *error) {
    const char *file = scene_keyword(scene, "data.file");
    if (!scene->data)
        return error_set(error, STATUS_BAD_INPUT, "a fit needs a measured map%s; name its file in data.file",
                         file ? phrase(", but %s is not at hand", file).text : "");
    if (scene->fit.free_count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "a fit needs parameters to vary; list them in fit.free, each as "
                         "{\"parameter\": \"delta\", \"from\": 0.1, \"to\": 10}");
    if (plan_samples(scene->plan))
        return error_set(
            error, STATUS_BAD_INPUT,
            "a fit needs the master equation, since the noise of jumps would swamp its derivatives; "
            "set solver.method to master");
    for (int i = 0; i < scene->step_count; i++) {
        StepOp op = scene->step[i].op;
        if (!step_keeps_axes(op))
            return error_set(
                error, STATUS_BAD_INPUT,
                "process[%d] is \"%s\", which changes the axes, so its values cannot be fitted to the "
                "data's; take it out%s",
                i, step_names[op], op == STEP_CROP ? ", and use data.crop" : "");
    }
    for (int i = 0; i < scene->fit.free_count; i++)
        if (!check_free_parameter(scene, i, error))
            return false;
    return true;
}
