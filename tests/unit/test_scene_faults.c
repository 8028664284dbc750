// Bad scenes, and what their messages must say.
#include <glib.h>

#include "sim/text/json.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

#define AXIS(name, parameter, rest) "'" name "': {'parameter': '" parameter "', " rest "}"
#define SWEEP(parameter, rest) "'sweep': {" AXIS("x", parameter, rest) "}"
#define ENDS "'from': 1, 'to': 2"

#define assert_all_refused(faults)                                                                           \
    for (size_t i = 0; i < COUNT_OF(faults); i++)                                                            \
    assert_refused((faults)[i][0], (Edits){0}, (faults)[i][1])

static void bad_syntax_gives_the_line_and_column(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"", "line 1, column 1|the end of the text"},
        {"{\r\n 'title': 'é'\r\n 'notes': ''}", "line 3, column 2|\"notes\"|a comma or }"},
        {"{'title': 'é' 1}", "line 1, column 15"},
        {"/* \n\n */ {title: 1}", "line 3, column 6|\"title\"|double quotes"},
        {"{'parameters': {'delta': 0,5}}", "column 28|decimal point"},
        {"{'parameters': {'delta': NaN}}", "column 26|\"NaN\""},
        {"{'parameters': {'delta': 1]}", "column 27|\"]\"|a comma or }"},
        {"{'initial': [1,,0]}", "column 16"},
        {"{'initial': [,]}", "column 14"},
        {"{'title' 'a'}", "column 10|a colon"},
        {"{} {}", "column 4|nothing more"},
        {"{'title': 'a\n}", "line 1, column 11|no closing"},
        {"{} /* a", "column 4|no closing */"},
        {"{'title': 'a\\u0000b'}", "column 13|\\u0000"},
        {"{'title': '\\Delta'}", "column 12|backslash"},
        {"{'title': '\\upsilon'}", "column 12|backslash"},
        {"{'title': '\xB5s'}", "column 12|0xB5|UTF-8"},
    };
    assert_all_refused(faults);
}

static void bad_keys_give_the_path_and_the_nearest_name(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"[]", "the scene is []|object"},
        {"{'paramters': {}}", "paramters|did you mean \"parameters\""},
        {"{'parameters': {'Detla': 1}}", "parameters.Detla|did you mean \"delta\""},
        {"{'delta': 1}", "did you mean \"parameters.delta\""},
        {"{'parameters': {'seed': 1}}", "did you mean \"solver.seed\""},
        {"{'solver': {'seed': 1, 'SEED': null}}", "solver.SEED is given twice"},
        {"{'parameters': {'t1': 1, 'T1': 1}}", "parameters.T1 is given twice"},
        {"{'drive': {'shape': 'sqaure'}}", "drive.shape is \"sqaure\"|cosine, sine|did you mean \"square\""},
        {"{" SWEEP("amp", ENDS) "}", "sweep.x.parameter|did you mean \"amplitude\""},
        {"{" SWEEP("delta", "'from': 1") "}", "sweep.x.to is missing"},
        {"{'process': [{'op': 'window', 'x': 1}]}", "process[0].x is an unknown key"},
        {"{'process': [{'op': 'furier'}]}", "process[0].op|did you mean \"fourier\""},
        {"{'version': 2, 'novelty': 1}", "version is 2|upgrade"},
    };
    assert_all_refused(faults);
}

static void bad_values_give_what_was_found_and_what_is_allowed(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"{'version': 0}", "version is 0, but must be 1"},
        {"{'title': 3}", "title is 3, but must be text"},
        {"{'solver': []}", "solver is []|object"},
        {"{'parameters': {'delta': true}}", "parameters.delta is true|a number"},
        {"{'parameters': {'delta': 1e999}}", "parameters.delta is beyond"},
        {"{'parameters': {'frequency': 0}}", "parameters.frequency is 0|above 0"},
        {"{'parameters': {'dephasing': -1}}", "parameters.dephasing is -1|at least 0"},
        {"{'parameters': {'t1': 0}}", "parameters.t1 is 0|above 0"},
        {"{'parameters': {'delta': '1 MHz'}}", "parameters.delta|\"units\": \"GHz\""},
        {"{'units': 'GHz', 'parameters': {'t1': '1 MHz'}}", "parameters.t1|ps, ns, us, ms, s"},
        {"{'drive': {'harmonic': 2.5}}", "drive.harmonic is 2.5|whole number from 1 to 64"},
        {"{'drive': {'shape': 'samples'}}", "drive.samples is missing"},
        {"{'drive': {'samples': [1, null]}}", "drive.samples[1] is null"},
        {"{'initial': [1, 0]}", "initial has 2 items|3 numbers"},
        {"{'initial': [1, 0, 0.01]}", "initial|length at most 1"},
        {"{'measure': {'skip': 1}}", "measure.skip is 1|below 1"},
        {"{'solver': {'seed': 9007199254740992}}", "solver.seed|9007199254740991"},
        {"{'solver': {'tolerance': 1e-10}}", "solver.tolerance|1e-09"},
        {"{'view': {'range': [1, 1]}}", "view.range|low below high"},
        {"{'view': {'range': [0, 1], 'scale': 'log'}}", "view.range|above 0"},
        {"{'view': {'width': '3 ft'}}", "view.width is \"3 ft\"|mm"},
        {"{'view': {'bare': 'maybe'}}", "view.bare|true or false"},
        {"{'controls': [{'parameter': 'solver.method'}]}", "controls[0].parameter|path to a number"},
        {"{'controls': [{'parameter': 'delta', 'from': 0, 'scale': 'log'}]}", "controls[0].from|above 0"},
        {"{'controls': [{'parameter': 'dephasing', 'from': -1}]}", "controls[0].from|at least 0"},
    };
    assert_all_refused(faults);
}

static void keys_that_conflict_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"{'parameters': {'periods': 1, 'time': 1}}", "parameters.periods and parameters.time"},
        {"{'parameters': {'t1': 1, 't2': 2.001}}", "parameters.t2 is 2.001|2·T1"},
        {"{'parameters': {'t1': 0.9}, " SWEEP("t2", ENDS) "}", "sweep.x takes t2 up to 2|1.8"},
        {"{'parameters': {'t2': 1.5}, " SWEEP("relaxation", ENDS) "}", "parameters.t2|in the sweep to 1;"},
        {"{'parameters': {'t2': 3}, " SWEEP("t1", "'from': 2, 'to': 1") "}", "in the sweep to 2;"},
        {"{" SWEEP("frequency", "'from': 1, 'to': 0") "}", "sweep.x.to is 0|above 0|frequency"},
        {"{" SWEEP("delta", "'from': 0, 'to': 1, 'scale': 'log'") "}", "sweep.x.from|log"},
        {"{'sweep': {" AXIS("y", "delta", ENDS) "}}", "sweep.y is given without sweep.x"},
        {"{'sweep': {" AXIS("x", "delta", ENDS) "," AXIS("y", "Delta", ENDS) "}}",
         "sweep.y.parameter|sweep.x"},
        {"{'sweep': {" AXIS("x", "time", ENDS) "," AXIS("y", "periods", ENDS) "}}", "varies time"},
        {"{'solver': {'method': 'jumps'}, 'measure': {'mode': 'steady'}}", "\"mean\"|measure.skip"},
        {"{" SWEEP("delta", ENDS) ", 'process': [{'op': 'transpose'}]}", "process[0] (transpose)|y axis"},
        {"{" SWEEP("delta", ENDS) ", 'process': [{'op': 'crop', 'x': [5, 6]}]}", "process[0]|no point"},
        {"{'units': 'GHz', " SWEEP("delta",
                                   ENDS) ", 'process': [{'op': 'fourier'}, {'op': 'blur', 'x': '1 MHz'}]}",
         "process[1].x|ps, ns"},
    };
    assert_all_refused(faults);
}

static void assert_repeats_refused(const char *start, const char *unit, size_t count, const char *end,
                                   const char *parts) {
    GString *text = g_string_new(start);
    for (size_t i = 0; i < count; i++)
        g_string_append(text, unit);
    assert_refused(g_string_append(text, end)->str, (Edits){0}, parts);
    g_string_free(text, true);
}

static void limits_name_the_value_to_change(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"{" SWEEP("delta", ENDS ", 'points': 65537") "}", "sweep.x.points|65536"},
        {"{'sweep': {" AXIS("x", "delta", ENDS ", 'points': 65536") "," AXIS("y", "phase",
                                                                             ENDS ", 'points': 16385") "}}",
         "points in all|1073741824"},
        {"{'solver': {'trajectories': 1000000001}}", "solver.trajectories|1000000000"},
        {"{'parameters': {'periods': 1.1e9}}", "parameters.periods|1000000000"},
        {"{'units': 'GHz', 'parameters': {'time': '0.6 s'}, " SWEEP("frequency", ENDS) "}",
         "1.2e+09 periods|time"},
    };
    assert_all_refused(faults);
    assert_repeats_refused("{'drive': {'samples': [", "1,", 65537, "]}}", "drive.samples has 65537|65536");
    assert_repeats_refused("{'notes': ", "[", 100000, "", "column 74|64 levels");
    assert_repeats_refused("{}", "                ", MAX_SCENE_BYTES / 16, "", "16 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_syntax_gives_the_line_and_column),
        cmocka_unit_test(bad_keys_give_the_path_and_the_nearest_name),
        cmocka_unit_test(bad_values_give_what_was_found_and_what_is_allowed),
        cmocka_unit_test(keys_that_conflict_are_refused),
        cmocka_unit_test(limits_name_the_value_to_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
