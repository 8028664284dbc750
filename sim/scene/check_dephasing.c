// Dephasing at an angle α to the pair that relaxes also mixes that pair's populations, at the rate
// dephasing·sin²α and as if the temperature were infinite.
#include "sim/scene/document.h"
#include "sim/scene/ranges.h"

enum { EVEN_SAMPLES = 5, AXIS_SAMPLES = EVEN_SAMPLES + 1, PHASES = 32 };

typedef struct {
    PointIndex at;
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

// The last sample is the point nearest to ε = 0 along a line, since the angle peaks sharply there.
static uint32_t sample_index(const Plan *plan, int axis, int sample) {
    uint32_t last = plan->axis[axis].points - 1, nearest = 0;
    if (sample < EVEN_SAMPLES)
        return (uint32_t)round(sample / (EVEN_SAMPLES - 1.0) * last);
    double parameter[MAX_PARAMETERS], least = HUGE_VAL;
    int varied = parameter_dependence(plan, PARAMETER_EPSILON).axes >> axis & 1 ? PARAMETER_EPSILON
                                                                                : plan->axis[axis].parameter;
    for (PointIndex at = {{0, 0, 0}}; at.along[axis] <= last; at.along[axis]++) {
        parameters_at_point(plan, at, parameter);
        if (fabs(parameter[varied]) < least)
            least = fabs(parameter[varied]), nearest = at.along[axis];
    }
    return nearest;
}

void check_dephasing(SceneDocument *document) {
    const Plan *plan = document->plan;
    if (plan->qubit.dephasing_basis == plan->qubit.relaxation_basis)
        return;
    uint32_t index[MAX_AXES][AXIS_SAMPLES] = {{0}};
    int samples = 1;
    for (int a = 0; a < plan->axis_count; a++, samples *= AXIS_SAMPLES)
        for (int i = 0; i < AXIS_SAMPLES; i++)
            index[a][i] = sample_index(plan, a, i);
    Sample worst = {0};
    for (int i = 0; i < samples; i++) {
        Sample sample = {0};
        for (int a = plan->axis_count - 1, rest = i; a >= 0; a--, rest /= AXIS_SAMPLES)
            sample.at.along[a] = index[a][rest % AXIS_SAMPLES];
        double parameter[MAX_PARAMETERS];
        parameters_at_point(plan, sample.at, parameter);
        sample.mixing_over_relaxation = mixing_over_relaxation(plan, parameter);
        if (sample.mixing_over_relaxation > worst.mixing_over_relaxation)
            worst = sample;
    }
    if (worst.mixing_over_relaxation <= 1)
        return;
    const Scene *scene = &document->scene;
    document_warn(
        document,
        "dephasing in the %s basis mixes the %s pair about %.3g times as fast as it relaxes%s, so the "
        "qubit is hotter and its T1 shorter than the parameters say; leave out bath.dephasing_basis "
        "if they are measured values",
        scene_keyword(scene, "bath.dephasing_basis"), scene_keyword(scene, "bath.basis"),
        worst.mixing_over_relaxation, point_phrase(scene, plan, worst.at).text);
}
