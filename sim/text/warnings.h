// Messages for the user that stop nothing.
#pragma once

enum { MAX_WARNINGS = 128 }; // more than one for each parameter and each key that can be without effect

// All zero is an empty list.
typedef struct {
    int count;
    char *text[MAX_WARNINGS + 1]; // ends with NULL
} Warnings;

void warnings_add(Warnings *warnings, const char *text);
void warnings_clear(Warnings *warnings);
