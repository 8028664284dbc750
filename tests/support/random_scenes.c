#include "tests/support/random_scenes.h"

#include "tests/support/dice.h"

static double random_value(GRand *random, const char *name, const SceneLimits *limits, bool steady) {
    if (g_str_equal(name, "delta"))
        return chance(random, 0.04) ? 0 : spread(random, 0.02, 6) * (chance(random, 0.2) ? -1 : 1);
    if (g_str_equal(name, "epsilon"))
        return chance(random, 0.05) ? 0 : g_rand_double_range(random, -1, 1) * spread(random, 1, 12);
    if (g_str_equal(name, "amplitude"))
        return chance(random, 0.04) ? 0 : spread(random, 0.05, 12);
    if (g_str_equal(name, "amplitude2"))
        return chance(random, 0.8) ? 0 : g_rand_double_range(random, -3, 3);
    if (g_str_equal(name, "frequency"))
        return chance(random, 0.5) ? 1 : spread(random, 0.3, 4);
    if (g_str_equal(name, "temperature"))
        return chance(random, 0.6) ? 0 : spread(random, 0.05, 5);
    if (g_str_has_prefix(name, "phase"))
        return chance(random, 0.5) ? 0 : g_rand_double_range(random, -7, 7);
    if (g_str_equal(name, "relaxation") || g_str_equal(name, "dephasing"))
        return chance(random, 0.2) && !(steady && name[0] == 'r') ? 0
                                                                  : spread(random, limits->weakest_rate, 3);
    double periods = spread(random, 0.05, limits->most_periods);
    return chance(random, 0.3) ? ceil(periods) : periods;
}

static void add_drive(GRand *random, GString *text) {
    const char *shape = PICK(random, "cosine", "cosine", "sine", "triangle", "square", "samples");
    g_string_append_printf(text, "'drive': {'shape': '%s', ", shape);
    if (g_str_equal(shape, "samples")) {
        g_string_append_printf(text, "'interpolation': '%s', 'samples': [1", PICK(random, "linear", "step"));
        for (int left = (int)spread(random, 1, 40); left > 0; left--)
            g_string_append_printf(text, ", %.3f", g_rand_double_range(random, -1.5, 1));
        g_string_append(text, "], ");
    }
    g_string_append_printf(text, "'axis': '%s', ", PICK(random, "z", "z", "x"));
    g_string_append_printf(text, "'harmonic': %d}, ", g_rand_int_range(random, 1, 6));
}

static void add_parameters(GRand *random, GString *text, const SceneLimits *limits, bool steady) {
    const char *const names[] = {"epsilon",
                                 "amplitude",
                                 "delta",
                                 "amplitude2",
                                 "frequency",
                                 "temperature",
                                 "phase",
                                 "phase2",
                                 "relaxation",
                                 "dephasing",
                                 PICK(random, "periods", "time")};
    g_string_append(text, "'parameters': {");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        g_string_append_printf(text, "%s'%s': %.6g", i ? ", " : "", names[i],
                               random_value(random, names[i], limits, steady));
    int x = chance(random, 0.5) ? 0 : g_rand_int_range(random, 0, COUNT_OF(names));
    int y = (x + g_rand_int_range(random, 1, COUNT_OF(names))) % (int)COUNT_OF(names);
    g_string_append(text, "}, 'sweep': {");
    for (int a = 0; a < 2; a++) {
        const char *name = names[a ? y : x];
        double from = random_value(random, name, limits, steady),
               to = random_value(random, name, limits, steady);
        g_string_append_printf(text, "'%c': {'parameter': '%s', 'from': %.6g, 'to': %.6g, 'points': %u}%s",
                               "xy"[a], name, from, to, a ? 2 : limits->points, a ? "}, " : ", ");
    }
}

char *random_scene(uint32_t seed, const SceneLimits *limits) {
    GRand *random = g_rand_new_with_seed(seed);
    GString *text = g_string_new("{");
    bool jumps = limits->method == METHOD_JUMPS;
    const char *mode = PICK(random, "final", "mean", jumps ? "final" : "steady");
    add_parameters(random, text, limits, g_str_equal(mode, "steady"));
    add_drive(random, text);
    const char *basis = PICK(random, "fixed", "fixed", "static", "instantaneous");
    const char *noise = chance(random, 0.7) ? basis : PICK(random, "fixed", "static", "instantaneous");
    g_string_append_printf(text, "'bath': {'basis': '%s', 'dephasing_basis': '%s'}, ", basis, noise);
    g_string_append_printf(text, "'initial': %s, ",
                           PICK(random, "'0'", "'0'", "'1'", "'ground'", "'excited'", "'lower'", "'upper'",
                                "[0.6, 0, -0.8]", "[0.3, -0.4, 0.5]", "[0, 1, 0]"));
    g_string_append_printf(
        text, "'measure': {'mode': '%s', 'observable': '%s'", mode,
        PICK(random, "p1", "p1", "p0", "sx", "sy", "sz", "ground", "excited", "lower", "upper"));
    if (g_str_equal(mode, "mean") && chance(random, 0.5))
        g_string_append_printf(text, ", 'skip': %.3f", g_rand_double_range(random, 0, 0.99));
    g_string_append_printf(text,
                           "}, 'solver': {'method': '%s', 'tolerance': %g, 'trajectories': %u, 'seed': %u}}",
                           jumps ? "jumps" : "master", limits->tolerance, MAX(limits->trajectories, 1), seed);
    g_rand_free(random);
    return g_string_free(text, false);
}
