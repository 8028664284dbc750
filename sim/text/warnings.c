#include "sim/text/warnings.h"

#include <stdlib.h>
#include <string.h>

void warnings_add(Warnings *warnings, const char *text) {
    if (warnings->count < MAX_WARNINGS && (warnings->text[warnings->count] = strdup(text)))
        warnings->count++;
}

void warnings_clear(Warnings *warnings) {
    while (warnings->count > 0) {
        free(warnings->text[--warnings->count]);
        warnings->text[warnings->count] = NULL;
    }
}
