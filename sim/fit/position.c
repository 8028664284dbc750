#include "sim/fit/position.h"

#include <math.h>

static double log_width(const FreeParameter *range) {
    return log(range->greatest) - log(range->least);
}

double free_value(const FreeParameter *range, double share) {
    if (share <= 0 || share >= 1)
        return share <= 0 ? range->least : range->greatest;
    double value = range->logarithmic ? range->least * exp(share * log_width(range))
                                      : range->least * (1 - share) + range->greatest * share;
    return fmin(fmax(value, range->least), range->greatest);
}

double free_value_slope(const FreeParameter *range, double share) {
    return range->logarithmic ? free_value(range, share) * log_width(range) : range->greatest - range->least;
}

void position_values(const FitSettings *settings, const Position *position, double *value) {
    for (int i = 0; i < settings->free_count; i++)
        value[i] = free_value(&settings->free[i], position->share[i]);
}

Position position_of_scene(const Scene *scene) {
    Position position = {0};
    for (int i = 0; i < scene->fit.free_count; i++) {
        const FreeParameter *range = &scene->fit.free[i];
        double value = fmin(fmax(scene->plan->parameter[range->parameter], range->least), range->greatest);
        position.share[i] = !scene_uses_parameter(scene, range->parameter) ? 0.5
                            : range->logarithmic ? (log(value) - log(range->least)) / log_width(range)
                                                 : (value - range->least) / (range->greatest - range->least);
    }
    return position;
}

Position position_in_middle(void) {
    Position position;
    for (int i = 0; i < MAX_FREE_PARAMETERS; i++)
        position.share[i] = 0.5;
    return position;
}

double position_distance(const Position *a, const Position *b, FreeSet among) {
    double distance = 0;
    FOR_EACH_PARAMETER(i, among) {
        distance = fmax(distance, fabs(a->share[i] - b->share[i]));
    }
    return distance;
}

bool position_at_an_end(const Position *position, FreeSet among) {
    Position middle = position_in_middle();
    return position_distance(position, &middle, among) >= 0.5; // a descent stops exactly there
}

// Kronecker's sequence, first + index · stride modulo 1. In d dimensions the strides are the powers of 1/φ,
// where φ^(d+1) = φ + 1. The seed says where it starts.
Spread spread_create(FreeSet parameters, uint64_t seed) {
    Spread spread = {.parameters = parameters};
    double root = 2, stride = 1, start = (double)(seed % 1000003) * 10007;
    for (int turn = 0; turn < 60; turn++)
        root = pow(1 + root, 1.0 / (free_set_size(parameters) + 1));
    FOR_EACH_PARAMETER(i, parameters) {
        spread.stride[i] = stride /= root;
        spread.first[i] = fmod(start * stride, 1);
    }
    return spread;
}

Position spread_at(const Spread *spread, size_t index, const Position *rest) {
    Position position = *rest;
    FOR_EACH_PARAMETER(i, spread->parameters) {
        double turns = spread->first[i] + (double)index * spread->stride[i];
        position.share[i] = turns - floor(turns);
    }
    return position;
}
