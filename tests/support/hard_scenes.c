#include "tests/support/hard_scenes.h"

#include "tests/support/check.h"
#include "tests/support/dice.h"
#include "tests/support/models.h"
#include "tests/support/random_scenes.h"

// Each draw has a statement of its own, since compilers differ in the order in which they work out arguments.

// Sets the scene's keys to those of the text, which has ' for " and no outer braces.
G_GNUC_PRINTF(2, 3) static void put(cJSON *scene, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *keys = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strdelimit(g_strdup_printf("{%s}", keys), "'", '"');
    cJSON *parsed = cJSON_Parse(text);
    assert_non_null(parsed);
    for (const cJSON *item = parsed->child; item; item = item->next) {
        cJSON_DeleteItemFromObject(scene, item->string);
        cJSON_AddItemToObject(scene, item->string, cJSON_Duplicate(item, true));
    }
    cJSON_Delete(parsed);
}

static cJSON *parse_and_free(char *text) {
    cJSON *scene = cJSON_Parse(g_strdelimit(text, "'", '"'));
    g_free(text);
    assert_non_null(scene);
    return scene;
}

static cJSON *section(cJSON *scene, const char *key) {
    cJSON *found = cJSON_GetObjectItem(scene, key);
    return found ? found : cJSON_AddObjectToObject(scene, key);
}

static double set(cJSON *scene, const char *parameter, double value) {
    put(section(scene, "parameters"), "'%s': %.6g", parameter, value);
    return value;
}

static void sweep(cJSON *scene, char axis, const char *parameter, double from, double to, int points) {
    put(section(scene, "sweep"), "'%c': {'parameter': '%s', 'from': %.6g, 'to': %.6g, 'points': %d}", axis,
        parameter, from, to, points);
}

static void sweep_ratios(cJSON *scene, char axis, const char *parameter, double from, double to, int points) {
    sweep(scene, axis, parameter, from, to, points);
    put(section(section(scene, "sweep"), (char[]){axis, 0}), "'scale': 'log'");
}

static void measure(cJSON *scene, GRand *random, const char *observable, bool may_be_steady) {
    const char *mode = PICK(random, "final", "mean", may_be_steady ? "steady" : "mean");
    put(scene, "'measure': {'observable': %s, 'mode': '%s'}", observable, mode);
    if (g_str_equal(mode, "mean") && chance(random, 0.4))
        put(section(scene, "measure"), "'skip': %.6g", 1 - spread(random, 1e-3, 1));
}

// The built-in qubit.

static cJSON *any_qubit(GRand *random, uint32_t points, double weakest_rate, double most_periods) {
    SceneLimits limits = {METHOD_MASTER, 1e-3, 0, points, weakest_rate, most_periods};
    return parse_and_free(random_scene(g_rand_int(random), &limits));
}

// Any drive, bath, start and observable, with the parameters and the sweep left to fill in.
static cJSON *any_qubit_settings(GRand *random) {
    cJSON *scene = any_qubit(random, 1, 1, 1);
    put(scene, "'parameters': {}, 'sweep': {}");
    return scene;
}

static cJSON *mixed_qubit(GRand *random) {
    return any_qubit(random, 48, 1e-4, 300);
}

static cJSON *long_qubit(GRand *random) {
    return any_qubit(random, 48, 1e-9, 1e7);
}

// A weak coupling watched for many Rabi periods, on a grid that lands on the lines at ε = nω.
static void land_on_lines(cJSON *scene, GRand *random, int rows) {
    double coupling = set(scene, "delta", spread(random, 1e-4, 0.1));
    double periods = set(scene, "periods", round(spread(random, 1, 300) / coupling));
    set(scene, "relaxation", chance(random, 0.3) ? 0 : spread(random, 0.01, 3) / periods);
    set(scene, "phase", chance(random, 0.5) ? 0 : g_rand_double_range(random, 0, TWO_PI));
    int lines = g_rand_int_range(random, 3, 21), between = g_rand_int_range(random, 1, 8);
    sweep(scene, 'x', "epsilon", 0, lines, lines * between + 1);
    double strongest = spread(random, 1, 1.6 * lines);
    sweep(scene, 'y', "amplitude", strongest * g_rand_double_range(random, 0.02, 0.3), strongest, rows);
}

static cJSON *qubit_lines(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    land_on_lines(scene, random, 24);
    set(scene, "dephasing", chance(random, 0.7) ? 0 : spread(random, 1e-7, 1e-3));
    put(scene, "'drive': {'shape': '%s'}", PICK(random, "cosine", "cosine", "sine", "triangle", "square"));
    put(scene, "'bath': {'basis': '%s'}", PICK(random, "fixed", "fixed", "static"));
    measure(scene, random, PICK(random, "'p1'", "'p1'", "'sz'", "'sx'", "'excited'"), true);
    return scene;
}

// A mean over so short a time that it averages no error away.
static cJSON *qubit_windows(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    land_on_lines(scene, random, 40);
    put(scene, "'measure': {'mode': 'mean', 'skip': %.8g}", 1 - spread(random, 1e-5, 0.1));
    return scene;
}

// Rows so dense that their points share period maps.
static cJSON *qubit_rows(GRand *random) {
    cJSON *scene = any_qubit_settings(random);
    put(scene, "'units': '%s'", PICK(random, "natural", "natural", "GHz"));
    put(scene, "'bath': {'basis': '%s'}", PICK(random, "fixed", "static", "instantaneous"));
    set(scene, "delta", spread(random, 3e-3, 2));
    set(scene, "epsilon", g_rand_int_range(random, 0, 6));
    set(scene, "amplitude", spread(random, 0.3, 10));
    set(scene, "periods", spread(random, 1, 1e5));
    set(scene, "temperature", chance(random, 0.7) ? 0 : spread(random, 0.05, 3));
    double t1 = set(scene, "t1", spread(random, 10, 1e7));
    set(scene, "t2", t1 * spread(random, 0.01, 1.9));
    const char *x =
        PICK(random, "epsilon", "epsilon", "epsilon", "amplitude", "delta", "temperature", "periods");
    double from = g_rand_int_range(random, 0, 5), width = spread(random, 0.01, 12);
    sweep(scene, 'x', x, from, from + width, g_rand_int_range(random, 64, 1200));
    return scene;
}

// Hundreds of radians in a period, or damping that is as fast as the motion.
static cJSON *qubit_extremes(GRand *random) {
    cJSON *scene = any_qubit_settings(random);
    bool slow = chance(random, 0.5);
    double reach = slow ? spread(random, 15, 150) : spread(random, 0.1, 15);
    set(scene, "delta", reach * spread(random, 1e-3, 1));
    set(scene, "amplitude", reach * spread(random, 0.2, 1.5));
    set(scene, "relaxation", slow ? spread(random, 1e-3, 1) : spread(random, 0.1, 60));
    set(scene, "dephasing", chance(random, 0.4) ? 0 : spread(random, 0.01, slow ? 1 : 60));
    set(scene, "periods", spread(random, 0.02, 50));
    sweep(scene, 'x', "epsilon", -reach / 3, reach, 90);
    return scene;
}

// Models. Their numbers are parameters, so that a climb can move them and a GPU compiles each model once.

static const char *periodic_shape(GRand *random) {
    return PICK(random, "cos(theta)", "cos(theta)", "cos(theta)", "sign(cos(theta))",
                "(2*abs(theta - pi)/pi - 1)", "(theta/pi - 1)", "(sin(theta) + cos(3*theta)/2)",
                "max(0, sin(theta))");
}

static cJSON *model_lines(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    land_on_lines(scene, random, 4);
    put(scene,
        "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': '-(epsilon + amplitude*%s)/2'},"
        "{'operator': 'X', 'coefficient': '-delta/2'}], 'jumps': [{'operator': '-', 'rate': 'relaxation'}]}",
        periodic_shape(random));
    measure(scene, random, "'p1'", true);
    return scene;
}

// An anharmonic oscillator of three levels, in the frame of its first transition.
static void put_ladder(cJSON *scene, GRand *random, const char *drive) {
    put(scene,
        "'model': {'hamiltonian': [{'operator': [[0, 0, 0], [0, 1, 0], [0, 0, 2]], 'coefficient': 'epsilon'},"
        "{'operator': [[0, 0, 0], [0, 0, 0], [0, 0, 1]], 'coefficient': '-anharmonicity'},"
        "{'operator': [[0, 1, 0], [1, 0, 1.414], [0, 1.414, 0]], 'coefficient': '%s'}],"
        "'jumps': [{'operator': [[0, 1, 0], [0, 0, 1.414], [0, 0, 0]], 'rate': 'relaxation'}]}",
        drive);
    set(scene, "anharmonicity", chance(random, 0.3) ? 1 : spread(random, 0.02, 3));
}

static cJSON *model_ladders(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    g_autofree char *drive = g_strconcat("amplitude*", periodic_shape(random), NULL);
    put_ladder(scene, random, drive);
    double amplitude = set(scene, "amplitude", spread(random, 3e-3, 2));
    double periods = set(scene, "periods", spread(random, 0.5, 300) / amplitude);
    set(scene, "relaxation", chance(random, 0.2) ? 0 : spread(random, 0.01, 10) / periods);
    int lines = g_rand_int_range(random, 2, 8);
    sweep(scene, 'x', "epsilon", 0, lines, 12 * lines + 1);
    measure(scene, random, PICK(random, "'p0'", "'p1'", "'p2'"), true);
    return scene;
}

static cJSON *model_pulses(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    put_ladder(scene, random,
               PICK(random, "amplitude*exp(-((t - time/2)/width)^2)",
                    "amplitude*step(t - time/4)*step(time/4 + width - t)",
                    "amplitude*sin(pi*t/time)^2*cos(theta + t/width)", "amplitude*tanh((t - time/2)/width)",
                    "amplitude*cos(t^2/(time*width))"));
    double time = set(scene, "time", spread(random, 2, 60));
    set(scene, "width", time * spread(random, 0.01, 0.5));
    set(scene, "amplitude", spread(random, 0.05, 4));
    set(scene, "relaxation", chance(random, 0.3) ? 0 : spread(random, 1e-3, 1));
    sweep(scene, 'x', "epsilon", -1, spread(random, 0.5, 5), 48);
    measure(scene, random, PICK(random, "'p0'", "'p1'", "'p2'"), false);
    return scene;
}

static cJSON *model_two_qubits(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    put(scene, "'model': " TWO_QUBITS);
    set(scene, "j", chance(random, 0.3) ? 0.5 : spread(random, 0.01, 1));
    set(scene, "gap", spread(random, 3e-3, 1));
    set(scene, "loss", spread(random, 1e-7, 0.1));
    set(scene, "amplitude", spread(random, 0.3, 5));
    set(scene, "periods", spread(random, 1, 1e5));
    sweep(scene, 'x', "epsilon", 0, 5, 41);
    measure(scene, random, PICK(random, "'p1'", "'p3'", "{'operator': 'ZZ'}", "{'operator': 'XI'}"), true);
    return scene;
}

// Levels 0 and 1 couple to 2, which decays to both and to 3. Only epsilon lights up their dark state.
static cJSON *model_dark_states(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
#define FROM_LEVEL_2(to_0, to_1, to_3)                                                                       \
    "[[0, 0, " #to_0 ", 0], [0, 0, " #to_1 ", 0], [0, 0, 0, 0], [0, 0, " #to_3 ", 0]]"
    put(scene,
        "'model': {'hamiltonian': [{'operator': [[0, 0, 1, 0], [0, 0, 0.7, 0], [1, 0.7, 0, 0], [0, 0, 0, 0]],"
        "'coefficient': 'delta + amplitude*cos(theta)'},"
        "{'operator': [[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 'coefficient': 'epsilon'}],"
        "'jumps': [{'operator': %s, 'rate': 'loss'}, {'operator': %s, 'rate': 'loss/2'}, {'operator': %s, "
        "'rate': 'leak'},"
        "{'operator': [[0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 'rate': 'refill'}]}",
        FROM_LEVEL_2(1, 0, 0), FROM_LEVEL_2(0, 1, 0), FROM_LEVEL_2(0, 0, 1));
    set(scene, "delta", spread(random, 0.1, 2));
    set(scene, "amplitude", chance(random, 0.4) ? 0 : spread(random, 0.05, 2));
    set(scene, "loss", spread(random, 0.1, 5));
    set(scene, "leak", spread(random, 1e-3, 1));
    set(scene, "refill", chance(random, 0.5) ? 0 : spread(random, 1e-10, 1e-3));
    set(scene, "periods", spread(random, 100, 1e8));
    double least = spread(random, 1e-6, 1e-2);
    sweep_ratios(scene, 'x', "epsilon", least, least * spread(random, 2, 100), 4);
    measure(scene, random, PICK(random, "'p0'", "'p3'"), true);
    return scene;
}

// Rates far below every energy.
static cJSON *model_slow_rates(GRand *random) {
    cJSON *scene = cJSON_CreateObject();
    put(scene,
        "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': '(epsilon + amplitude*cos(theta))/2'},"
        "{'operator': 'X', 'coefficient': 'delta/2'}],"
        "'jumps': [{'operator': '-', 'rate': 'loss'}, {'operator': '+', 'rate': 'warmth*loss'}]}");
    set(scene, "epsilon", spread(random, 0.1, 5));
    set(scene, "amplitude", chance(random, 0.4) ? 0 : spread(random, 0.1, 4));
    set(scene, "delta", chance(random, 0.3) ? 0 : spread(random, 1e-3, 1));
    set(scene, "warmth", spread(random, 0.01, 1));
    set(scene, "periods", spread(random, 1e4, 1e9));
    double least = spread(random, 1e-13, 1e-6);
    sweep_ratios(scene, 'x', "loss", least, least * spread(random, 2, 1e3), 8);
    measure(scene, random, "'p1'", true);
    return scene;
}

static cJSON *mixed_model(GRand *random) {
    int most_levels = chance(random, 0.15) ? 8 : 4;
    return parse_and_free(
        random_model(g_rand_int(random), most_levels, most_levels > 4 ? 3 : 60, 24, "'solver': {}"));
}

const SceneKind SCENE_KINDS[] = {
    {"qubit-mixed", mixed_qubit, 8, false, 0.05},
    {"qubit-long", long_qubit, 8, false, 0.1},
    {"qubit-lines", qubit_lines, 8, false, 0.05},
    {"qubit-windows", qubit_windows, 12, false, 0.05},
    {"qubit-rows", qubit_rows, 6, false, 0.05},
    {"qubit-extremes", qubit_extremes, 2, false, 0.05},
    {"model-lines", model_lines, 8, false, 0.05},
    {"model-ladders", model_ladders, 2, false, 0.05},
    {"model-pulses", model_pulses, 1, false, 0.05},
    {"model-two-qubits", model_two_qubits, 1, false, 0.05},
    {"model-dark-states", model_dark_states, 1, false, 0.6},
    {"model-slow-rates", model_slow_rates, 2, false, 0.6},
    {"model-mixed", mixed_model, 1, true, 0.05},
};
const size_t SCENE_KIND_COUNT = COUNT_OF(SCENE_KINDS);

cJSON *hard_scene(const SceneKind *kind, GRand *random) {
    cJSON *scene = kind->draw(random);
    put(scene, "'solver': {'tolerance': %.3g}", chance(random, 0.5) ? 1e-3 : spread(random, 1e-6, 3e-2));
    return scene;
}
