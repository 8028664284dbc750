// The manual's tables must be those that the reader uses. A failure prints the table to paste in.
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/quantity.h"
#include "tests/support/check.h"

static void assert_in_manual(GString *table) {
    char *manual;
    assert_true(g_file_get_contents("docs/scenes.md", &manual, NULL, NULL));
    bool found = strstr(manual, g_string_append_c(table, '\n')->str);
    if (!found)
        fprintf(stderr, "docs/scenes.md should hold this table:\n\n%s", table->str);
    g_free(manual);
    g_string_free(table, true);
    assert_true(found);
}

static void add_row(GString *table, const char *path, const Key *key) {
    GString *help = g_string_new(key->help);
    g_string_replace(help, "|", "\\|", 0);
    bool has_default = key->fallback && strcmp(key->fallback, "{}") != 0;
    Phrase fallback =
        has_default ? phrase("`%s`", key->fallback) : phrase("%s", key->required ? "required" : "");
    g_string_append_printf(table, "| `%s` | %s | %s | %s |\n", path, key_phrase(key).text, fallback.text,
                           help->str);
    g_string_free(help, true);
}

// Objects that share their keys, as the axes do, list them once.
static void add_members(GString *table, const char *prefix, const Key *object) {
    for (const Key *key = object->members; key->name; key++) {
        Phrase path = phrase("%s%s", prefix, key->name);
        if (key->help)
            add_row(table, path.text, key);
        if (key->type == KEY_OBJECT && (key == object->members || key[-1].members != key->members))
            add_members(table, phrase("%s.", path.text).text, key);
        if (key->item && key->item->type == KEY_OBJECT)
            add_members(table, phrase("%s[].", path.text).text, key->item);
    }
}

static void the_table_of_keys_is_up_to_date(void **state) {
    (void)state;
    GString *table = g_string_new("| key | value | default | meaning |\n|---|---|---|---|\n");
    add_members(table, "", &scene_key);
    assert_in_manual(table);
}

static void the_table_of_steps_is_up_to_date(void **state) {
    (void)state;
    GString *table = g_string_new("| `op` | what it does | its keys |\n|---|---|---|\n");
    for (const Key *step = key_at("process")->item->members; step->name; step++) {
        g_string_append_printf(table, "| `%s` | %s |", step->name, step->help);
        for (const Key *key = step->members + 1; key->name; key++)
            g_string_append_printf(table, " `%s`: %s.", key->name, key->help);
        g_string_append(table, " |\n");
    }
    assert_in_manual(table);
}

static void the_table_of_parameters_is_up_to_date(void **state) {
    (void)state;
    GString *table =
        g_string_new("| parameter | kind | value | default | meaning |\n|---|---|---|---|---|\n");
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++) {
        const ParameterInfo *info = &built_in_parameters[p];
        g_string_append_printf(table, "| `%s` | %s | %s | %s | %s |\n", info->name, kind_name(info->kind),
                               range_phrase(parameter_range(info)).text,
                               parameter_is_alternative(p) ? "" : number_phrase(info->fallback).text,
                               info->help);
    }
    assert_in_manual(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_keys_is_up_to_date),
        cmocka_unit_test(the_table_of_steps_is_up_to_date),
        cmocka_unit_test(the_table_of_parameters_is_up_to_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
