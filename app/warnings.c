#include "app/warnings.h"

#include <stdio.h>

void print_scene_warnings(const Scene *scene) {
    for (const char *const *warning = scene->warnings; *warning; warning++)
        fprintf(stderr, "qfringe: warning: %s\n", *warning);
}
