#include "kernels/noise/inner_plan.h"

#include <stdlib.h>
#include <string.h>

static uint64_t swept_parameters(const Plan *plan, int first_axis, int end_axis) {
    uint64_t swept = 0;
    for (int a = first_axis; a < end_axis && a < plan->axis_count; a++)
        swept |= axis_parameters(&plan->axis[a]);
    return swept;
}

static uint64_t taken_parameters(const SlowNoise *noise, int taken) {
    uint64_t noisy = 0;
    for (int k = 0; k < taken; k++)
        noisy |= parameter_bit(noise->source[k].parameter);
    return noisy;
}

static uint64_t sigmas(const SlowNoise *noise, int first) {
    uint64_t all = 0;
    for (int k = first; k < noise->sources; k++)
        all |= parameter_bit(noise->source[k].sigma);
    return all;
}

static bool copy_section(Plan **to, const Plan *from, SectionName name) {
    size_t bytes = from->section[name].bytes;
    void *section = bytes ? plan_add_section(to, name, bytes) : NULL;
    if (section)
        memcpy(section, plan_section(from, name), bytes);
    return section || !bytes;
}

static Plan *out_of_memory(Plan *plan, Error *error) {
    free(plan);
    return error_out_of_memory(error), NULL;
}

Plan *plan_without_sources(const Plan *plan, int taken, Error *error) {
    const SlowNoise *noise = plan_noise(plan);
    Plan *inner = malloc(sizeof *inner);
    if (!inner)
        return out_of_memory(inner, error);
    memcpy(inner, plan, sizeof *inner);
    inner->bytes = sizeof *inner;
    memset(inner->section, 0, sizeof inner->section);
    inner->axis_count = 0;
    for (int a = 0; a < MAX_AXES; a++)
        inner->axis[a] = (Axis){.points = 1};
    parameters_at_point(plan, (PointIndex){{0, 0, 0}}, inner->parameter);
    inner->derived &= ~(taken_parameters(noise, taken) | sigmas(noise, 0));
    inner->point_by_point = false;
    for (SectionName name = SECTION_Z + 1; name < SECTIONS; name++)
        if ((name != SECTION_SLOW_NOISE || taken < noise->sources) && !copy_section(&inner, plan, name))
            return out_of_memory(inner, error);
    if (plan_has_noise(inner)) {
        SlowNoise *rest = (SlowNoise *)plan_noise(inner);
        rest->sources -= taken;
        memmove(rest->source, rest->source + taken, (size_t)rest->sources * sizeof *rest->source);
    }
    return inner;
}

Plan *plan_without_noise(const Plan *plan, Error *error) {
    Plan *quiet = plan_copy(plan);
    if (!quiet)
        return out_of_memory(quiet, error);
    quiet->section[SECTION_SLOW_NOISE] = (Section){0};
    return quiet;
}

static double *add_axis(Plan **plan, uint64_t parameters, int named, uint32_t points) {
    int axis = (*plan)->axis_count++;
    (*plan)->axis[axis].parameter = named;
    return plan_list_axis(plan, axis, parameters, points);
}

Plan *point_list_create(const Plan *plan, int taken, uint32_t count, Error *error) {
    const SlowNoise *noise = plan_noise(plan);
    uint64_t listed = swept_parameters(plan, AXIS_X, MAX_AXES) | taken_parameters(noise, taken);
    FOR_EACH_PARAMETER(p, sigmas(noise, taken)) {
        listed |= parameter_dependence(plan, p).axes ? parameter_bit(p) : 0;
    }
    Plan *list = plan_without_sources(plan, taken, error);
    if (list && !add_axis(&list, listed, noise->source[0].parameter, count))
        return out_of_memory(list, error);
    return list;
}

void point_list_set(Plan *list, uint32_t index, const double *parameter) {
    double *entry = (double *)plan_section(list, SECTION_X) + index;
    FOR_EACH_PARAMETER(p, list->axis[AXIS_X].listed) {
        *entry = parameter[p];
        entry += list->axis[AXIS_X].points;
    }
}

void point_list_finish(Plan *list) {
    plan_bound_axis(list, AXIS_X);
    plan_derive(list);
}

// Adds one axis that runs through some of the plan's, with the first of them fastest. The first source's own
// parameter is left out, and its σ, which nothing reads, stands in where no other is left.
static bool add_axes_as_one(Plan **inner, const Plan *plan, int first_axis, int end_axis) {
    const NoiseSource source = plan_noise(plan)->source[0];
    uint64_t listed = swept_parameters(plan, first_axis, end_axis) & ~parameter_bit(source.parameter);
    uint32_t points = 1, stride = 1;
    for (int a = first_axis; a < end_axis; a++)
        points *= plan->axis[a].points;
    uint64_t or_sigma = listed ? listed : parameter_bit(source.sigma);
    if (!add_axis(inner, or_sigma, lowest_parameter(or_sigma), points))
        return false;
    const int axis = (*inner)->axis_count - 1;
    for (int a = first_axis; a < end_axis; stride *= plan->axis[a++].points)
        FOR_EACH_PARAMETER(p, listed & swept_parameters(plan, a, a + 1)) {
            double *to = (double *)axis_list(*inner, axis, p);
            for (uint32_t i = 0; i < points; i++) {
                uint32_t at = i / stride % plan->axis[a].points;
                to[i] = plan->axis[a].listed ? axis_list(plan, a, p)[at] : axis_value(plan, a, at);
            }
        }
    plan_bound_axis(*inner, axis);
    return true;
}

Plan *plan_along_source(const Plan *plan, bool by_rows, uint32_t count, double **values, Error *error) {
    const SlowNoise *noise = plan_noise(plan);
    const int parameter = noise->source[0].parameter;
    Plan *inner = plan_without_sources(plan, 1, error);
    if (!inner)
        return NULL;
    inner->derived |= plan->derived & sigmas(noise, 1);
    if (!add_axis(&inner, parameter_bit(parameter), parameter, count) ||
        (!by_rows && !add_axes_as_one(&inner, plan, AXIS_X, AXIS_Y)) ||
        !add_axes_as_one(&inner, plan, AXIS_Y, MAX_AXES))
        return out_of_memory(inner, error);
    *values = (double *)axis_list(inner, AXIS_X, parameter);
    return inner;
}

void plan_move_to(Plan *point, const Plan *plan, const double *parameter, const double *z) {
    const SlowNoise *noise = plan_noise(plan);
    memcpy(point->parameter, parameter, sizeof point->parameter);
    point->derived = plan->derived & ~sigmas(noise, 0);
    for (int k = 0; k < noise->sources; k++) {
        const NoiseSource source = noise->source[k];
        point->derived &= ~parameter_bit(source.parameter);
        point->parameter[source.parameter] += z[k] * parameter[source.sigma];
        if (point->derived)
            plan_derive(point);
    }
}

bool run_inner(Solver *solver, const Tile *tile, void *cells, InnerReport *report, const Cancel *cancel,
               Error *error) {
    double estimate = 0;
    bool solved = solver_run(solver, tile, cells, &estimate, cancel, error);
    inner_report_add(report, (InnerReport){estimate, solver_cautions(solver)});
    return solved;
}

bool solve_into_host(Device *device, const Plan *plan, const Tile *tile, void *cells, InnerReport *report,
                     const Cancel *cancel, Error *error) {
    const size_t bytes = tile->count * plan_cell_bytes(plan);
    Solver *solver = solver_create(device, plan, error);
    void *on_device = solver ? device_allocate(device, bytes, error) : NULL;
    bool solved = on_device && run_inner(solver, tile, on_device, report, cancel, error) &&
                  device_copy(device, cells, on_device, bytes, error);
    device_free(device, on_device);
    solver_destroy(solver);
    return solved;
}
