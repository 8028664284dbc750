#include "app/messages.h"

#include <stdio.h>

#include "sim/evaluator/cautions.h"

void print_message(const char *text) {
    fprintf(stderr, "qfringe: %s\n", text);
}

void print_warning(const char *text) {
    fprintf(stderr, "qfringe: warning: %s\n", text);
}

void print_cautions(uint32_t cautions) {
    for (const char *warning; (warning = cautions_take(&cautions));)
        print_warning(warning);
}

void print_scene_warnings(const Scene *scene) {
    for (const char *const *warning = scene->warnings; *warning; warning++)
        print_warning(*warning);
}

void keep_failure(const Error *failure, bool *none_so_far, Error *error) {
    if (!*none_so_far)
        print_message(error->message);
    *error = *failure;
    *none_so_far = false;
}
