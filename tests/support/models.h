// Models for tests, as scenes written with ' for ", and a slow, plain solver to hold the real ones to.
#pragma once

#include "kernels/plan.h"

// The value of the key `model`: two coupled qubits with the parameters j, gap and loss.
#define TWO_QUBITS                                                                                           \
    "{'levels': 4, 'hamiltonian': ["                                                                         \
    "{'operator': 'ZI', 'coefficient': '-(epsilon + amplitude*cos(theta))/2'},"                              \
    "{'operator': 'IZ', 'coefficient': '-(0.8*epsilon + amplitude*cos(theta))/2'},"                          \
    "{'operator': 'XI', 'coefficient': '-gap/2'}, {'operator': 'IX', 'coefficient': '-0.3*gap'},"            \
    "{'operator': 'ZZ', 'coefficient': 'j'}],"                                                               \
    "'jumps': [{'operator': '-I', 'rate': 'loss'}, {'operator': 'I-', 'rate': '2*loss'},"                    \
    "{'operator': 'ZI', 'rate': 0.01}]}"

// A seeded, smooth model with complex operators, swept over `points` values of epsilon. `rest` holds the
// scene's solver key. Its mode is `final` or `mean`. For g_free.
char *random_model(uint32_t seed, int most_levels, double most_periods, uint32_t points, const char *rest);

// The master equation's value at a point along x, from even Runge-Kutta steps on the dense density matrix.
// `steps` times the plan's skip must be whole.
double plain_model_value(const Plan *plan, uint32_t x, int steps);
