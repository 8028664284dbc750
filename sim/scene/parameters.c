#include "sim/scene/parameters.h"

#include "sim/text/ascii.h"

#define ANY -HUGE_VAL, HUGE_VAL
#define FROM_ZERO 0, HUGE_VAL
#define POSITIVE 0, HUGE_VAL, .above_minimum = true

const ParameterInfo built_in_parameters[BUILT_IN_PARAMETERS] = {
    [PARAMETER_DELTA] = {"delta", KIND_ENERGY, .symbol = "$\\Delta$", "Gap",
                         "The tunnel splitting: the gap at the avoided crossing", 1, ANY},
    [PARAMETER_EPSILON] = {"epsilon", KIND_ENERGY, .symbol = "$\\varepsilon$", "Detuning",
                           "The static bias from the avoided crossing", 0, ANY},
    [PARAMETER_AMPLITUDE] = {"amplitude", KIND_ENERGY, .symbol = "$A$", "Drive amplitude",
                             "The amplitude of the drive", 0, ANY},
    [PARAMETER_AMPLITUDE2] = {"amplitude2", KIND_ENERGY, .symbol = "$A_2$", "Second amplitude",
                              "The amplitude of the second tone", 0, ANY},
    [PARAMETER_FREQUENCY] = {"frequency", KIND_ENERGY, .symbol = "$\\omega$", "Drive frequency",
                             "The drive frequency: ω in natural units, and ω/2π in GHz units", 1, POSITIVE},
    [PARAMETER_TEMPERATURE] = {"temperature", KIND_ENERGY, .symbol = "$T$", "Temperature",
                               "The bath's temperature, as the energy kT", 0, FROM_ZERO},
    [PARAMETER_PHASE] = {"phase", KIND_ANGLE, .symbol = "$\\varphi$", "Drive phase",
                         "The drive's phase θ at time 0", 0, ANY},
    [PARAMETER_PHASE2] = {"phase2", KIND_ANGLE, .symbol = "$\\varphi_2$", "Second phase",
                          "The second tone's phase at θ = 0", 0, ANY},
    [PARAMETER_RELAXATION] = {"relaxation", KIND_RATE, .symbol = "$\\Gamma_1$", "Relaxation rate",
                              "The rate of energy relaxation, 1/T1", 0, FROM_ZERO},
    [PARAMETER_T1] = {"t1", KIND_TIME, .symbol = "$T_1$", "Relaxation time", "T1, in place of relaxation", 0,
                      POSITIVE},
    [PARAMETER_DEPHASING] = {"dephasing", KIND_RATE, .symbol = "$\\Gamma_\\varphi$", "Dephasing rate",
                             "The rate of pure dephasing: 1/T2 = relaxation/2 + dephasing", 0, FROM_ZERO},
    [PARAMETER_T2] = {"t2", KIND_TIME, .symbol = "$T_2$", "Coherence time",
                      "T2, in place of dephasing; at most 2·T1", 0, POSITIVE},
    [PARAMETER_PERIODS] = {"periods", KIND_NUMBER, .symbol = "$N$", "Drive periods",
                           "The duration in periods of the drive; may be fractional", 10, 0, 1e9},
    [PARAMETER_TIME] = {"time", KIND_TIME, .symbol = "$t$", "Time", "The duration, in place of periods", 0,
                        FROM_ZERO},
};

static const int pairs[][2] = {
    {PARAMETER_RELAXATION, PARAMETER_T1},
    {PARAMETER_DEPHASING, PARAMETER_T2},
    {PARAMETER_PERIODS, PARAMETER_TIME},
};

int built_in_parameter(const char *name) {
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        if (equal_any_case(built_in_parameters[p].name, name))
            return p;
    return -1;
}

int parameter_partner(int parameter) {
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        for (int side = 0; side < 2; side++)
            if (pairs[i][side] == parameter)
                return pairs[i][!side];
    return -1;
}

bool parameter_is_alternative(int parameter) {
    int partner = parameter_partner(parameter);
    return partner >= 0 && partner < parameter;
}

AllowedRange parameter_range(const ParameterInfo *parameter) {
    return (AllowedRange){parameter->minimum, parameter->maximum, .above_minimum = parameter->above_minimum};
}
