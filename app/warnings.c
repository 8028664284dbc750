#include "app/warnings.h"

#include <stdio.h>

void print_warning(const char *text) {
    fprintf(stderr, "qfringe: warning: %s\n", text);
}

void print_scene_warnings(const Scene *scene) {
    for (const char *const *warning = scene->warnings; *warning; warning++)
        print_warning(*warning);
}
