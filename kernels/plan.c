#include "kernels/plan.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Plan *plan_create(const void *payload, size_t payload_bytes) {
    Plan *plan = calloc(1, sizeof *plan + payload_bytes);
    if (!plan)
        return NULL;
    plan->bytes = sizeof *plan + payload_bytes;
    plan->observable_norm = 1;
    for (int a = 0; a < MAX_AXES; a++)
        plan->axis[a].points = 1;
    if (payload)
        memcpy(plan + 1, payload, payload_bytes);
    return plan;
}

Plan *plan_copy(const Plan *plan) {
    Plan *copy = malloc(plan->bytes);
    return copy ? memcpy(copy, plan, plan->bytes) : NULL;
}

bool plan_equal(const Plan *a, const Plan *b) {
    return a && b && a->bytes == b->bytes && memcmp(a, b, a->bytes) == 0;
}

double axis_value(const Axis *axis, uint32_t index) {
    if (index == 0 || axis->from == axis->to)
        return axis->from;
    uint32_t last = axis->points - 1;
    if (index >= last)
        return axis->to;
    // Long doubles keep round values round: 0.3, not 0.30000000000000004.
    long double from = (long double)axis->from, to = (long double)axis->to;
    if (axis->logarithmic)
        return (double)(from * powl(to / from, (long double)index / last));
    double value = (double)((from * (last - index) + to * index) / last);
    return fabs(value) <= 2 * DBL_EPSILON * fmin(fabs(axis->from), fabs(axis->to)) ? 0 : value;
}
