// Slow noise: Gaussian offsets of up to three parameters, constant during a run, over which values are
// averaged.
//
// The families of kernels/noise/ solve nothing themselves. They take the first source off the plan, and hand
// the rest to another solver as a plan of more points. docs/baths.md describes the method.
#pragma once

#include "kernels/plan.h"

enum { MAX_NOISE_SOURCES = 3, MAX_NOISE_NAME = 64 };

// Within so many σ, every parameter must stay in its range. Beyond, the noise is cut off where one leaves it.
#define GUARANTEED_SIGMAS 5.0

typedef struct {
    int32_t parameter;
    int32_t sigma; // a parameter that no expression reads. It is worked out without noise
} NoiseSource;

typedef struct {
    char name[MAX_NOISE_NAME]; // for messages
    double least, greatest;    // both allowed
} ParameterRange;

// SECTION_SLOW_NOISE.
typedef struct {
    int64_t sources;
    NoiseSource source[MAX_NOISE_SOURCES]; // each after those that its parameter's formula follows
    uint64_t read;                         // the parameters that the solvers read, and not only formulas
    ParameterRange range[MAX_PARAMETERS];
} SlowNoise;

static inline const SlowNoise *plan_noise(const Plan *plan) {
    return (const SlowNoise *)plan_section(plan, SECTION_SLOW_NOISE);
}
