#include "render/figure/formula_curves.h"

#include <glib.h>

#include "kernels/sweep.h"
#include "sim/process/process.h"

static void set_nearest(Plan *point, const Scene *scene, const GridAxis *axis, uint32_t index) {
    int parameter = axis->at ? scene_find_parameter(scene, axis->name) : -1;
    if (parameter >= 0)
        point->parameter[parameter] = axis->at[index];
}

// A cut among the steps has taken an axis away, and left its parameter at one value.
static bool follow_steps(Plan *point, const Scene *scene) {
    for (int i = 0; i < scene->step_count; i++) {
        const ProcessStep *step = &scene->step[i];
        if (step_changes_quantity(step->op))
            return false;
        if (step->op != STEP_CUT)
            continue;
        const int cut = step->given[AXIS_Y];
        Grid swept = grid_of_scene(scene), before = {0};
        Error impossible; // the steps were checked as the scene was read
        if (process_grid((Steps){scene->step, i}, &swept, &before, &impossible))
            set_nearest(point, scene, &before.axis[cut], grid_nearest(&before.axis[cut], step->value[cut]));
        grid_free(&swept);
        grid_free(&before);
    }
    return true;
}

FormulaCurves *formula_curves(const Scene *scene, DrawnLine line, Range range) {
    const Plan *plan = scene->plan;
    const int running = scene_find_parameter(scene, line.grid->axis[line.along].name);
    if (scene->drawn_formula_count == 0 || running < 0)
        return NULL;
    g_autofree Plan *point = g_memdup2(plan, plan->bytes);
    if (line.processed && !follow_steps(point, scene))
        return NULL;
    set_nearest(point, scene, &line.grid->axis[!line.along], line.through);
    if (plan->axis_count > AXIS_Z)
        point->parameter[plan->axis[AXIS_Z].parameter] = axis_value(plan, AXIS_Z, line.frame);
    point->axis_count = 0;
    for (int a = 0; a < MAX_AXES; a++)
        point->axis[a] = (Axis){.points = 1};

    FormulaCurves *curves = g_new0(FormulaCurves, 1);
    curves->count = scene->drawn_formula_count;
    for (int i = 0; i < FORMULA_SAMPLES; i++) {
        double parameter[MAX_PARAMETERS], values[MAX_DRAWN_FORMULAS];
        point->parameter[running] = curves->x[i] = range_value(range, (double)i / (FORMULA_SAMPLES - 1));
        parameters_at_point(point, (PointIndex){{0, 0, 0}}, parameter);
        scene_drawn_values(scene, parameter, values);
        for (int formula = 0; formula < curves->count; formula++)
            curves->y[formula][i] = values[formula];
    }
    return curves;
}
