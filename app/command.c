#include "app/command.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/measured/measured_file.h"

const Option output_option = {"output", 'o', "FILE",
                              "write here, in the format given by the extension; may be repeated"};
const Option set_option = {"set", 0, "KEY=VALUE",
                           "change the scene: delta=0.3, solver.method=jumps; may be repeated"};
const Option device_option = {"device", 0, "DEVICE", "auto, cpu, gpu, gpu:0,2 or all"};
const Option threads_option = {"threads", 0, "N", "CPU threads (default: one per available core)"};
const Option decimal_option = {"decimal", 0, "MARK", "point or comma, where a CSV file is ambiguous"};
const Option quiet_option = {"quiet", 'q', NULL, "show no progress or summary"};

struct Arguments {
    GPtrArray *operands;
    GHashTable *values; // from an Option to the array of its values
};

static const Option *find_option(const Command *command, const char *word, size_t length) {
    for (const Option *const *option = command->options; option && *option; option++) {
        const char *name = (*option)->name;
        if (word[1] == '-' ? length == strlen(name) + 2 && strncmp(word + 2, name, length - 2) == 0
                           : length == 2 && word[1] == (*option)->letter)
            return *option;
    }
    return NULL;
}

// Reads the option at words.text[*at], and moves past its value where that is the next word.
static bool take_option(const Command *command, Words words, size_t *at, Arguments *arguments, Error *error) {
    const char *word = words.text[*at];
    size_t length = strcspn(word, "=");
    const Option *option = find_option(command, word, length);
    if (!option)
        return error_set(error, STATUS_BAD_INPUT, "%s has no option %.*s; see qfringe %s --help",
                         command->name, (int)length, word, command->name);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (value && !option->argument)
        return error_set(error, STATUS_BAD_INPUT, "--%s takes no value", option->name);
    if (!value && option->argument) {
        if (++*at == words.count)
            return error_set(error, STATUS_BAD_INPUT, "%s needs %s after it", word, option->argument);
        value = words.text[*at];
    }
    GPtrArray *values = g_hash_table_lookup(arguments->values, option);
    if (!values)
        g_hash_table_insert(arguments->values, (void *)option, values = g_ptr_array_new());
    g_ptr_array_add(values, (void *)(value ? value : ""));
    return true;
}

static bool take_words(const Command *command, Words words, Arguments *arguments, bool *wants_help,
                       Error *error) {
    bool options_ended = false;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.text[at];
        if (options_ended || word[0] != '-' || !word[1]) {
            g_ptr_array_add(arguments->operands, (void *)word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            *wants_help = true;
            return true;
        } else if (!take_option(command, words, &at, arguments, error)) {
            return false;
        }
    }
    const GPtrArray *operands = arguments->operands;
    if (operands->len < (size_t)command->fewest_operands)
        return error_set(error, STATUS_BAD_INPUT, "%s needs %s; see qfringe %s --help", command->name,
                         command->operands, command->name);
    if (operands->len > (size_t)command->most_operands)
        return error_set(error, STATUS_BAD_INPUT, "%s did not expect \"%s\"; see qfringe %s --help",
                         command->name, (char *)operands->pdata[command->most_operands], command->name);
    return true;
}

size_t command_first_operand(const Command *command, Words words) {
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.text[at];
        if (word[0] != '-' || !word[1] || strcmp(word, "--") == 0)
            return at;
        const Option *option = find_option(command, word, strlen(word));
        at += option && option->argument;
    }
    return words.count;
}

Arguments *arguments_parse(const Command *command, Words words, bool *wants_help, Error *error) {
    Arguments *arguments = g_new(Arguments, 1);
    arguments->operands = g_ptr_array_new();
    arguments->values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    *wants_help = false;
    if (take_words(command, words, arguments, wants_help, error))
        return arguments;
    arguments_free(arguments);
    return NULL;
}

void arguments_free(Arguments *arguments) {
    g_ptr_array_unref(arguments->operands);
    g_hash_table_unref(arguments->values);
    g_free(arguments);
}

void command_print_help(const Command *command) {
    printf("Usage: qfringe %s %s%s\n\n%s\n", command->name, command->operands,
           command->options ? " [OPTION]..." : "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    if (command->options)
        putchar('\n');
    for (const Option *const *each = command->options; each && *each; each++) {
        const Option *option = *each;
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->argument ? option->argument : "");
        if (option->letter)
            printf("  -%c, %-20s %s\n", option->letter, form, option->help);
        else
            printf("      %-20s %s\n", form, option->help);
    }
}

static Words words_of(const GPtrArray *array) {
    return array ? (Words){(const char *const *)array->pdata, array->len} : (Words){0};
}

Words arguments_operands(const Arguments *arguments) {
    return words_of(arguments->operands);
}

Words arguments_all(const Arguments *arguments, const Option *option) {
    return words_of(g_hash_table_lookup(arguments->values, option));
}

const char *arguments_last(const Arguments *arguments, const Option *option) {
    Words values = arguments_all(arguments, option);
    return values.count ? values.text[values.count - 1] : NULL;
}

bool arguments_integer(const Arguments *arguments, const Option *option, int64_t least, int64_t most,
                       int64_t *value, Error *error) {
    const char *text = arguments_last(arguments, option);
    return !text || g_ascii_string_to_signed(text, 10, least, most, value, NULL) ||
           error_set(error, STATUS_BAD_INPUT,
                     "--%s is \"%s\", but must be a whole number from %" PRId64 " to %" PRId64, option->name,
                     text, least, most);
}

Edits arguments_edits(const Arguments *arguments) {
    Words words = arguments_all(arguments, &set_option);
    return (Edits){.text = words.text, .count = words.count, .data = &measured_files};
}

bool arguments_decimal(const Arguments *arguments, char *mark, Error *error) {
    const char *word = arguments_last(arguments, &decimal_option);
    *mark = !word ? 0 : strcmp(word, "comma") == 0 ? ',' : '.';
    return *mark != '.' || strcmp(word, "point") == 0 ||
           error_set(error, STATUS_BAD_INPUT, "--decimal is \"%s\", but must be point or comma", word);
}
