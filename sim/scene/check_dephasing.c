// Dephasing at an angle α to the pair that relaxes also mixes that pair's populations, at the rate
// dephasing·sin²α and as if the temperature were infinite.
#include <string.h>

#include "sim/scene/draft.h"

enum { EVEN_SAMPLES = 5, AXIS_SAMPLES = EVEN_SAMPLES + 1, PHASES = 32 };

typedef struct {
    double parameter[MAX_PARAMETERS];
    double mixing_over_relaxation;
} Sample;

// From the z axis. A cosine stands for every shape of drive.
static double pair_angle(const Plan *plan, const double *parameter, Basis basis, double theta) {
    if (basis == BASIS_FIXED)
        return 0;
    double drive =
        parameter[PARAMETER_AMPLITUDE] * cos(theta) +
        parameter[PARAMETER_AMPLITUDE2] * cos(plan->qubit.harmonic * theta + parameter[PARAMETER_PHASE2]);
    double delta = parameter[PARAMETER_DELTA], epsilon = parameter[PARAMETER_EPSILON];
    if (basis == BASIS_INSTANTANEOUS)
        *(plan->qubit.drive_axis == DRIVE_ALONG_Z ? &epsilon : &delta) += drive;
    return atan2(delta, epsilon);
}

static double mixing_over_relaxation(const Plan *plan, const double *parameter) {
    double relaxation = plan->uses_t1 ? 1 / parameter[PARAMETER_T1] : parameter[PARAMETER_RELAXATION];
    double dephasing =
        plan->uses_t2 ? 1 / parameter[PARAMETER_T2] - relaxation / 2 : parameter[PARAMETER_DEPHASING];
    if (relaxation == 0) // then the scene expects no equilibrium
        return 0;
    double mean_square = 0;
    for (int i = 0; i < PHASES; i++) {
        double theta = TWO_PI * (i + 0.5) / PHASES;
        double sine = sin(pair_angle(plan, parameter, plan->qubit.dephasing_basis, theta) -
                          pair_angle(plan, parameter, plan->qubit.relaxation_basis, theta));
        mean_square += sine * sine / PHASES;
    }
    return dephasing * mean_square / relaxation;
}

// The last sample is the point nearest to zero, since the angle peaks sharply at ε = 0.
static double sample_value(const Axis *axis, int sample) {
    bool crosses_zero = axis->from * axis->to < 0;
    double share = sample < EVEN_SAMPLES ? sample / (EVEN_SAMPLES - 1.0)
                   : crosses_zero        ? axis->from / (axis->from - axis->to)
                                         : 0;
    return axis_value(axis, (uint32_t)round(share * (axis->points - 1)));
}

static void find_worst(const Plan *plan, int axis, Sample *sample, Sample *worst) {
    if (axis == plan->axis_count) {
        sample->mixing_over_relaxation = mixing_over_relaxation(plan, sample->parameter);
        if (sample->mixing_over_relaxation > worst->mixing_over_relaxation)
            *worst = *sample;
        return;
    }
    for (int i = 0; i < AXIS_SAMPLES; i++) {
        sample->parameter[plan->axis[axis].parameter] = sample_value(&plan->axis[axis], i);
        find_worst(plan, axis + 1, sample, worst);
    }
}

void check_dephasing(Draft *draft) {
    const Plan *plan = draft->plan;
    if (plan->qubit.dephasing_basis == plan->qubit.relaxation_basis)
        return;
    Sample sample = {0}, worst = {0};
    memcpy(sample.parameter, plan->parameter, sizeof sample.parameter);
    find_worst(plan, 0, &sample, &worst);
    if (worst.mixing_over_relaxation <= 1)
        return;
    Phrase where = {""};
    for (int a = 0; a < plan->axis_count; a++) {
        int p = plan->axis[a].parameter;
        phrase_add(&where, "%s %s = %.6g", a ? "," : " where", draft->scene.parameter[p].name,
                   worst.parameter[p]);
    }
    const Scene *scene = &draft->scene;
    draft_warn(draft,
               "dephasing in the %s basis mixes the %s pair about %.3g times as fast as it relaxes%s, so the "
               "qubit is hotter and its T1 shorter than the parameters say; leave out bath.dephasing_basis "
               "if they are measured values",
               scene_keyword(scene, "bath.dephasing_basis"), scene_keyword(scene, "bath.basis"),
               worst.mixing_over_relaxation, where.text);
}
