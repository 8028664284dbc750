#include "kernels/model/point_sample.h"

#include <string.h>

#include "kernels/sweep.h"

// The inner points are uneven, to avoid the round values at which a model is special.
static uint32_t sampled_index(uint32_t points, uint32_t kept, uint32_t k) {
    if (kept == points || k == 0)
        return k;
    double nudge = k + 1 < kept ? 0.6 * (fmod(0.6180339887 * k, 1) - 0.5) : 0;
    return (uint32_t)lround((points - 1) * (k + nudge) / (kept - 1));
}

static void add_to_sample(PointSample *sample, PointIndex at) {
    for (uint32_t i = 0; i < sample->count; i++)
        if (memcmp(&sample->at[i], &at, sizeof at) == 0)
            return;
    sample->at[sample->count++] = at;
}

// The ends of an even or log axis hold its extremes, but those of a list or an expression may lie anywhere.
void sample_points(const Plan *plan, uint64_t parameters, PointSample *sample) {
    static const uint32_t most[MAX_AXES + 1][MAX_AXES] = {{1, 1, 1}, {16, 1, 1}, {4, 4, 1}, {3, 3, 2}};
    uint32_t kept[MAX_AXES], count = 1;
    uint64_t irregular = plan->derived;
    for (int a = 0; a < MAX_AXES; a++) {
        count *= kept[a] = (uint32_t)fmin(plan->axis[a].points, most[plan->axis_count][a]);
        irregular |= plan->axis[a].listed;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t a = 0, rest = i; a < MAX_AXES; rest /= kept[a++])
            sample->at[i].along[a] = sampled_index(plan->axis[a].points, kept[a], rest % kept[a]);
    sample->count = count;
    FOR_EACH_PARAMETER(p, irregular & parameters) {
        Extremes extremes = parameter_extremes(plan, p);
        add_to_sample(sample, extremes.least_at);
        add_to_sample(sample, extremes.greatest_at);
    }
}
