#include "kernels/plain/qubit.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#include "kernels/sweep.h"

#define IMAGINARY ((double complex)I)

typedef struct {
    double complex m[2][2];
} Matrix;

typedef struct {
    double complex first[2], second[2];
    double gap;
} Pair;

// In the equations' units.
typedef struct {
    const Plan *plan;
    double delta, epsilon, amplitude, amplitude2, frequency, temperature, phase, phase2;
    double relaxation, dephasing, duration;
    double step_error;
    double inside; // a time between the two corners of the drive that are being integrated between
} Qubit;

typedef struct {
    Matrix rho;
    double integral;
} State;

static Matrix product(Matrix a, Matrix b) {
    Matrix c;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            c.m[i][j] = a.m[i][0] * b.m[0][j] + a.m[i][1] * b.m[1][j];
    return c;
}

static Matrix plus(Matrix a, double complex factor, Matrix b) {
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            a.m[i][j] += factor * b.m[i][j];
    return a;
}

static Matrix adjoint(Matrix a) {
    return (Matrix){{{conj(a.m[0][0]), conj(a.m[1][0])}, {conj(a.m[0][1]), conj(a.m[1][1])}}};
}

// |a⟩⟨b|
static Matrix outer(const double complex *a, const double complex *b) {
    return (Matrix){{{a[0] * conj(b[0]), a[0] * conj(b[1])}, {a[1] * conj(b[0]), a[1] * conj(b[1])}}};
}

// (w + xσx + yσy + zσz)/2
static Matrix from_bloch(double w, double x, double y, double z) {
    return (Matrix){{{(w + z) / 2, (x - y * IMAGINARY) / 2}, {(x + y * IMAGINARY) / 2, (w - z) / 2}}};
}

static double expectation(Matrix observable, Matrix rho) {
    Matrix both = product(observable, rho);
    return creal(both.m[0][0] + both.m[1][1]);
}

// Corners of the shape lie at multiples of a turn over this.
static double corners_a_turn(const QubitSettings *qubit) {
    return qubit->shape == SHAPE_SAMPLES ? qubit->sample_count : 4;
}

static double shape_at(const Qubit *q, double t) {
    const QubitSettings *qubit = &q->plan->qubit;
    double theta = q->frequency * t + q->phase, count = corners_a_turn(qubit);
    double corner = floor((q->frequency * q->inside + q->phase) / TWO_PI * count);
    int k = (int)(corner - count * floor(corner / count));
    const double *samples = plan_section(q->plan, SECTION_SYSTEM);
    switch (qubit->shape) {
    case SHAPE_COSINE: return cos(theta);
    case SHAPE_SINE: return sin(theta);
    case SHAPE_TRIANGLE: return 1 - 2 * fabs(remainder(theta, TWO_PI)) / PI;
    case SHAPE_SQUARE: return k == 0 || k == 3 ? 1 : -1;
    case SHAPE_SAMPLES: break;
    }
    if (qubit->interpolation == INTERPOLATION_STEP)
        return samples[k];
    return samples[k] + (samples[(k + 1) % (int)count] - samples[k]) * (theta / TWO_PI * count - corner);
}

static void field_at(const Qubit *q, double t, double *epsilon, double *delta) {
    double second = cos(q->plan->qubit.harmonic * (q->frequency * t + q->phase) + q->phase2);
    double drive = q->amplitude * shape_at(q, t) + q->amplitude2 * second;
    bool along_z = q->plan->qubit.drive_axis == DRIVE_ALONG_Z;
    *epsilon = q->epsilon + (along_z ? drive : 0);
    *delta = q->delta + (along_z ? 0 : drive);
}

static Pair pair_at(const Qubit *q, Basis basis, double t) {
    double epsilon = q->epsilon, delta = basis == BASIS_FIXED ? 0 : q->delta;
    if (basis == BASIS_INSTANTANEOUS)
        field_at(q, t, &epsilon, &delta);
    double gap = hypot(epsilon, delta),
           half = basis == BASIS_FIXED || gap == 0 ? 0 : atan2(delta, epsilon) / 2;
    return (Pair){{cos(half), sin(half)}, {-sin(half), cos(half)}, gap};
}

// The projector on state `which` of the six, in the order of Start.
static Matrix projector(const Qubit *q, int which, double t) {
    Pair pair = pair_at(q, (Basis)(which / 2), t);
    return which % 2 ? outer(pair.second, pair.second) : outer(pair.first, pair.first);
}

static Matrix observable_at(const Qubit *q, double t) {
    Observable observable = q->plan->qubit.observable;
    if (observable == OBSERVE_P0 || observable == OBSERVE_P1)
        return projector(q, observable == OBSERVE_P1 ? START_1 : START_0, t);
    if (observable >= OBSERVE_GROUND)
        return projector(q, START_GROUND + (int)observable - OBSERVE_GROUND, t);
    return from_bloch(0, 2 * (observable == OBSERVE_SX), 2 * (observable == OBSERVE_SY),
                      2 * (observable == OBSERVE_SZ));
}

static Matrix add_dissipator(Matrix change, double rate, Matrix jump, Matrix rho) {
    Matrix loss = product(adjoint(jump), jump);
    change = plus(change, rate, product(product(jump, rho), adjoint(jump)));
    return plus(change, -rate / 2, plus(product(loss, rho), 1, product(rho, loss)));
}

static State derivative(const Qubit *q, double t, State state) {
    double epsilon, delta;
    field_at(q, t, &epsilon, &delta);
    Matrix h = from_bloch(0, -delta, 0, -epsilon), rho = state.rho;
    Matrix change = plus((Matrix){0}, -IMAGINARY, plus(product(h, rho), -1, product(rho, h)));
    Pair bath = pair_at(q, q->plan->qubit.relaxation_basis, t),
         noise = pair_at(q, q->plan->qubit.dephasing_basis, t);
    double p = q->temperature > 0 ? tanh(bath.gap / (2 * q->temperature)) : 1;
    change = add_dissipator(change, q->relaxation * (1 + p) / 2, outer(bath.first, bath.second), rho);
    change = add_dissipator(change, q->relaxation * (1 - p) / 2, outer(bath.second, bath.first), rho);
    Matrix flip = plus(outer(noise.first, noise.first), -1, outer(noise.second, noise.second));
    return (State){add_dissipator(change, q->dephasing / 2, flip, rho),
                   expectation(observable_at(q, t), rho)};
}

static State moved(State state, double by, State change) {
    return (State){plus(state.rho, by, change.rho), state.integral + by * change.integral};
}

static State runge_kutta(const Qubit *q, double t, double h, State state) {
    State k1 = derivative(q, t, state), k2 = derivative(q, t + h / 2, moved(state, h / 2, k1));
    State k3 = derivative(q, t + h / 2, moved(state, h / 2, k2)),
          k4 = derivative(q, t + h, moved(state, h, k3));
    return moved(moved(moved(moved(state, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
}

// Each step is compared with two half steps.
static State between_corners(Qubit *q, double from, double to, State state) {
    double longest = 0.1 / (q->frequency * q->plan->qubit.harmonic), h = longest;
    q->inside = (from + to) / 2;
    for (double t = from; t < to;) {
        h = fmin(h, to - t);
        State coarse = runge_kutta(q, t, h, state);
        State fine = runge_kutta(q, t + h / 2, h / 2, runge_kutta(q, t, h / 2, state));
        State difference = moved(fine, -1, coarse);
        double error = cabs(difference.rho.m[0][0]) + cabs(difference.rho.m[0][1]) +
                       fabs(difference.integral) * q->frequency;
        double allowed = q->step_error * fmax(1, fabs(fine.integral) * q->frequency / 100);
        if (error <= allowed || h <= 1e-12 * to) {
            state = moved(fine, 1.0 / 15, difference);
            t = h < to - t ? t + h : to;
        }
        h = fmin(longest, h * fmin(2, fmax(0.2, 0.8 * pow(allowed / error, 0.2))));
    }
    return state;
}

static State integrate(Qubit *q, double from, double to, State state) {
    double spacing = TWO_PI / corners_a_turn(&q->plan->qubit);
    for (int64_t k = (int64_t)floor((q->frequency * from + q->phase) / spacing) + 1; from < to; k++) {
        double corner = fmax(from, fmin(to, ((double)k * spacing - q->phase) / q->frequency));
        state = between_corners(q, from, corner, state);
        from = corner;
    }
    return state;
}

// Solves r = c + Mr for the Bloch vector that a period leaves alone, by Gauss-Jordan elimination.
static double steady_value(Qubit *q) {
    double period = TWO_PI / q->frequency, a[3][4];
    for (int j = 0; j < 4; j++) {
        Matrix image = integrate(q, 0, period, (State){from_bloch(j == 3, j == 0, j == 1, j == 2), 0}).rho;
        for (int i = 0; i < 3; i++) {
            double component = expectation(from_bloch(0, 2 * (i == 0), 2 * (i == 1), 2 * (i == 2)), image);
            a[i][j] = j == 3 ? component : (i == j) - component;
        }
    }
    for (int pivot = 0; pivot < 3; pivot++)
        for (int i = 0; i < 3; i++) {
            double factor = i == pivot ? 0 : a[i][pivot] / a[pivot][pivot];
            for (int j = 0; j < 4; j++)
                a[i][j] -= factor * a[pivot][j];
        }
    Matrix rho = from_bloch(1, a[0][3] / a[0][0], a[1][3] / a[1][1], a[2][3] / a[2][2]);
    return integrate(q, 0, period, (State){rho, 0}).integral / period;
}

static Qubit qubit_at(const Plan *plan, MapPoint at) {
    double p[MAX_PARAMETERS], scale = plan->energy_scale;
    parameters_at_point(plan, point_index(at, plan->axis[AXIS_Y].points), p);
    Qubit q = {
        .plan = plan,
        .delta = scale * p[PARAMETER_DELTA],
        .epsilon = scale * p[PARAMETER_EPSILON],
        .amplitude = scale * p[PARAMETER_AMPLITUDE],
        .amplitude2 = scale * p[PARAMETER_AMPLITUDE2],
        .frequency = scale * p[PARAMETER_FREQUENCY],
        .temperature = scale * p[PARAMETER_TEMPERATURE],
        .phase = p[PARAMETER_PHASE],
        .phase2 = p[PARAMETER_PHASE2],
        .relaxation = plan->uses_t1 ? 1 / p[PARAMETER_T1] : p[PARAMETER_RELAXATION],
    };
    q.dephasing = plan->uses_t2 ? 1 / p[PARAMETER_T2] - q.relaxation / 2 : p[PARAMETER_DEPHASING];
    q.duration = plan->uses_time ? p[PARAMETER_TIME] : p[PARAMETER_PERIODS] * TWO_PI / q.frequency;
    return q;
}

double plain_qubit_value(const Plan *plan, MapPoint at, double step_error) {
    Qubit q = qubit_at(plan, at);
    q.step_error = step_error;
    if (plan->mode == MODE_STEADY)
        return steady_value(&q);
    const double *r = plan->qubit.bloch, just_after = 1e-12 / q.frequency;
    q.inside = just_after;
    State state = {plan->qubit.start == START_BLOCH ? from_bloch(1, r[0], r[1], r[2])
                                                    : projector(&q, (int)plan->qubit.start, 0),
                   0};
    double opens = plan->mode == MODE_MEAN ? plan->skip * q.duration : 0;
    state = integrate(&q, 0, opens, state);
    state = integrate(&q, opens, q.duration, (State){state.rho, 0});
    if (plan->mode == MODE_MEAN && q.duration > 0)
        return state.integral / (q.duration - opens);
    q.inside = q.duration + just_after;
    return expectation(observable_at(&q, q.duration), state.rho);
}
