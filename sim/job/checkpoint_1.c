#include "sim/job/checkpoint_1.h"

#include <string.h>

// This layout must never change. Its numbers for keywords and parameters, and the section that follows it,
// are still those of today's plans; tests/cli/test_released.py fails where they cease to be.
typedef struct {
    uint64_t bytes;
    uint32_t model;
    double parameter[64], energy_scale;
    bool uses_t1, uses_t2, uses_time;
    int32_t axis_count;
    struct {
        double from, to;
        int32_t parameter;
        uint32_t points;
        bool logarithmic;
    } axis[3];
    uint32_t mode;
    double skip, observable_norm;
    uint32_t method, precision;
    double tolerance;
    uint32_t trajectories;
    uint64_t seed;
    double calibration[2]; // zero in the first of a file's two plans
    uint32_t shape, interpolation, drive_axis;
    int32_t harmonic;
    uint32_t sample_count, relaxation_basis, dephasing_basis, observable, start;
    double bloch[3];
} Plan1;

// Field by field, so that the padding stays zero.
static void write_plan_1(const Plan *plan, Plan1 *old) {
    memset(old, 0, sizeof *old);
    old->bytes = sizeof *old + plan->section[SECTION_SYSTEM].bytes;
    memcpy(old->parameter, plan->parameter, sizeof old->parameter);
    memcpy(old->bloch, plan->qubit.bloch, sizeof old->bloch);
#define COPY(field) old->field = plan->field
    COPY(model), COPY(energy_scale), COPY(uses_t1), COPY(uses_t2), COPY(uses_time), COPY(axis_count);
    COPY(mode), COPY(skip), COPY(observable_norm), COPY(method), COPY(precision), COPY(tolerance), COPY(seed);
    for (size_t a = 0; a < COUNT_OF(old->axis); a++) {
        COPY(axis[a].from), COPY(axis[a].to), COPY(axis[a].parameter);
        COPY(axis[a].points), COPY(axis[a].logarithmic);
    }
#undef COPY
#define COPY(field) old->field = plan->qubit.field
    COPY(shape), COPY(interpolation), COPY(drive_axis), COPY(harmonic), COPY(sample_count);
    COPY(relaxation_basis), COPY(dephasing_basis), COPY(observable), COPY(start);
#undef COPY
}

bool format_1_holds_plan(const void *bytes, size_t size, const Plan *plan, uint32_t *trajectories) {
    Plan1 old;
    write_plan_1(plan, &old);
    bool has_later_features = plan->derived;
    for (int a = 0; a < MAX_AXES; a++)
        has_later_features |= plan->axis[a].listed != 0;
    if (has_later_features || size != old.bytes)
        return false;
    memcpy(&old.trajectories, (const char *)bytes + offsetof(Plan1, trajectories), sizeof old.trajectories);
    *trajectories = old.trajectories;
    return memcmp((const char *)&old, bytes, sizeof old) == 0 &&
           memcmp(plan_section(plan, SECTION_SYSTEM), (const char *)bytes + sizeof old, size - sizeof old) ==
               0;
}
