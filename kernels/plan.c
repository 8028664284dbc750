#include "kernels/plan.h"

#include <stdlib.h>
#include <string.h>

Plan *plan_create(void) {
    Plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->bytes = sizeof *plan;
    plan->observable_norm = 1;
    for (int a = 0; a < MAX_AXES; a++)
        plan->axis[a].points = 1;
    return plan;
}

Plan *plan_copy(const Plan *plan) {
    Plan *copy = malloc(plan->bytes);
    return copy ? memcpy(copy, plan, plan->bytes) : NULL;
}

bool plan_equal(const Plan *a, const Plan *b) {
    return a && b && a->bytes == b->bytes && memcmp(a, b, a->bytes) == 0;
}

void *plan_add_section(Plan **plan, SectionName name, size_t bytes) {
    size_t offset = (*plan)->bytes, room = (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    Plan *longer = realloc(*plan, offset + room);
    if (!longer)
        return NULL;
    longer->bytes = offset + room;
    longer->section[name] = (Section){offset, bytes};
    *plan = longer;
    return memset((char *)longer + offset, 0, room);
}

double *plan_list_axis(Plan **plan, int axis, uint64_t parameters, uint32_t points) {
    size_t lists = (size_t)__builtin_popcountll(parameters);
    double *values = plan_add_section(plan, (SectionName)(SECTION_X + axis), lists * points * sizeof *values);
    if (values) {
        (*plan)->axis[axis].listed = parameters;
        (*plan)->axis[axis].points = points;
    }
    return values;
}
