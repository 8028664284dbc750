#include "kernels/noise/families.h"

#include "kernels/noise/ranges.h"

static double step_tolerance(const Plan *plan) {
    return family_without_noise(plan)->step_tolerance(plan);
}

const Family noise_master_family = {{sizeof(double), .samples = false},
                                    noise_check_limits,
                                    step_tolerance,
                                    quadrature_cost,
                                    quadrature_solver,
                                    quadrature_trace};
const Family noise_jumps_family = {{sizeof(Tally), .samples = true},
                                   noise_check_limits,
                                   step_tolerance,
                                   drawing_cost,
                                   drawing_solver,
                                   drawing_trace};
