// Short text, returned by value so that it can stand among a message's arguments.
#pragma once

#include <stddef.h>

typedef struct {
    char text[320];
} Phrase;

Phrase phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));
void phrase_add(Phrase *start, const char *format, ...) __attribute__((format(printf, 2, 3)));
// With no blanks at its ends.
Phrase trimmed_phrase(const char *text, size_t length);
// The fewest digits that read back exactly.
Phrase number_phrase(double number);
// In the unit that suits it, from ms to days.
Phrase duration_phrase(double seconds);
