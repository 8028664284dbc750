#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "sim/cluster/cluster.h"
#include "sim/scene/gallery.h"
#include "sim/text/names.h"

// The first is the one meant where none is named.
static const Command *const commands[] = {
    &view_command,   &run_command,    &trace_command,   &spectrum_command, &animate_command,
    &fit_command,    &render_command, &page_command,    &check_command,    &data_command,
    &matrix_command, &scenes_command, &devices_command, &bench_command,
};

// Of the command named, or else of them all.
static void print_help(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            command_print_help(commands[i]);
            return;
        }
    }
    puts("qfringe computes, draws and fits the interference maps of a driven qubit or model.\n\n"
         "Usage: qfringe [COMMAND] [ARGUMENT]...\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-8s %s\n", commands[i]->name, commands[i]->summary);
    puts("\nWith no command, qfringe opens the window. See qfringe COMMAND --help.");
}

// Takes the command's name out of the words. Options may stand before it.
static const Command *take_command(const char **text, size_t *count) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t at = command_first_operand(commands[i], (Words){text, *count});
        if (at < *count && strcmp(text[at], commands[i]->name) == 0) {
            memmove(text + at, text + at + 1, (--*count - at) * sizeof *text);
            return commands[i];
        }
    }
    return commands[0];
}

static bool is_near_gallery_name(const char *word) {
    for (size_t i = 0; i < gallery_count(); i++) {
        GalleryScene scene = gallery_scene(i);
        if (nearest_name((const char *const[]){gallery_short_name(&scene), NULL}, word))
            return true;
    }
    return false;
}

// A word that names no command is taken for a scene, so that is what a misspelt or unknown one fails as.
static void explain_unknown_command(const char *word, Error *error) {
    const char *names[COUNT_OF(commands) + 1] = {NULL};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        names[i] = commands[i]->name;
    if (!g_ascii_isalpha(word[0]) || name_index(names, word) >= 0 || gallery_find(word) >= 0 ||
        (g_file_test(word, G_FILE_TEST_EXISTS) && !g_file_test(word, G_FILE_TEST_IS_DIR)))
        return;
    const char *meant = nearest_name(names, word);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    if (meant)
        error_set(error, STATUS_BAD_INPUT,
                  "\"%s\" is neither a command nor a scene; did you mean qfringe %s?", word, meant);
    else if (!strpbrk(word, "./") && !is_near_gallery_name(word))
        error_set(error, STATUS_BAD_INPUT,
                  "there is no command \"%s\", and no scene of that name; the commands are %s", word, list);
}

// Several copies of these do no harm, and `devices` shows what each task was given.
static bool only_prints(const Command *command) {
    return command == &check_command || command == &scenes_command || command == &devices_command;
}

static bool run_words(const char **text, size_t count, Error *error) {
    Words words = {text, count};
    for (size_t i = 0; i < words.count && strcmp(words.text[i], "--") != 0; i++)
        if (strcmp(words.text[i], "--version") == 0)
            return puts("qfringe " QFRINGE_VERSION), true;
    const char *first = words.count ? words.text[0] : "";
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return print_help(words.count > 1 ? words.text[1] : ""), true;

    const Command *command = take_command(text, &words.count);
    bool wants_help;
    Arguments *arguments = arguments_parse(command, words, &wants_help, error);
    if (!arguments)
        return false;
    if (wants_help)
        command_print_help(command);
    bool succeeded = wants_help || ((only_prints(command) || cluster_check_launch(error)) &&
                                    command->run(arguments, error));
    arguments_free(arguments);
    return succeeded;
}

static Status run_and_report(const char **text, size_t count) {
    Error error;
    const char *first = count ? text[0] : "";
    bool succeeded = run_words(text, count, &error);
    if (!succeeded)
        explain_unknown_command(first, &error);
    if (succeeded && (fflush(stdout) != 0 || ferror(stdout)))
        succeeded = error_set(&error, STATUS_FAILED, "cannot write to standard output");
    if (succeeded)
        return STATUS_DONE;
    print_message(error.message);
    return error.status;
}

// Under an MPI launcher, rank 0 alone runs the command. The others work for it, and end with its status.
int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a write past `ulimit -f` then fails with a message, as on a full disk
    Status status;
    if (cluster_join(&status)) {
        status = run_and_report((const char **)argv + 1, (size_t)argc - 1);
        cluster_leave(status);
    }
    return (int)status;
}
