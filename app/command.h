// The command line, and what each command is to main.
#pragma once

#include "sim/scene/scene.h"

typedef struct {
    const char *name;     // after the two dashes
    char letter;          // after one dash, or 0
    const char *argument; // its name in the help, or NULL for a switch
    const char *help;
} Option;

// The options that several commands share.
extern const Option output_option, set_option, device_option, threads_option, quiet_option, decimal_option;

typedef struct Arguments Arguments;

typedef struct {
    const char *name;
    const char *operands; // for the help, such as "SCENE..."
    int fewest_operands, most_operands;
    const char *summary;
    const char *details;          // more for `qfringe NAME --help`, or NULL
    const Option *const *options; // ends with NULL
    // On failure main prints the error's message and exits with its status.
    bool (*run)(const Arguments *arguments, Error *error);
} Command;

typedef struct {
    const char *const *text;
    size_t count;
} Words;

// `words` follows the command's name. Sets *wants_help, and checks no further, at --help.
Arguments *arguments_parse(const Command *command, Words words, bool *wants_help, Error *error);
void arguments_free(Arguments *arguments);
// Where the first operand stands among the words, if they are the command's; words.count if there is none.
size_t command_first_operand(const Command *command, Words words);
void command_print_help(const Command *command);

Words arguments_operands(const Arguments *arguments);
// Every value given for the option, in order.
Words arguments_all(const Arguments *arguments, const Option *option);
// The last value given, "" for a switch that is on, or NULL.
const char *arguments_last(const Arguments *arguments, const Option *option);
// Leaves *value alone where the option is absent.
bool arguments_integer(const Arguments *arguments, const Option *option, int64_t least, int64_t most,
                       int64_t *value, Error *error);
Edits arguments_edits(const Arguments *arguments);
// '.' or ',', or 0 where --decimal is absent.
bool arguments_decimal(const Arguments *arguments, char *mark, Error *error);
