#include "sim/text/names.h"

#include <stdint.h>
#include <string.h>

#include "sim/text/ascii.h"

enum { LETTERS_COMPARED = 48 };

int name_index(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (equal_any_case(names[i], name))
            return i;
    return -1;
}

bool names_hold(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

Phrase names_phrase(const char *const *names) {
    Phrase list = {""};
    for (const char *comma = ""; *names; names++, comma = ", ") {
        if (strlen(list.text) + strlen(*names) + sizeof ", , ..." > sizeof list.text)
            return phrase("%s, ...", list.text);
        phrase_add(&list, "%s%s", comma, *names);
    }
    return list;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// The letters to insert, delete, change or swap with a neighbour, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LETTERS_COMPARED), columns = strnlen(b, LETTERS_COMPARED);
    uint8_t distance[LETTERS_COMPARED + 1][LETTERS_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);
            if (i && j)
                least = smaller(smaller(distance[i - 1][j], distance[i][j - 1]) + 1,
                                distance[i - 1][j - 1] + (to_lower(a[i - 1]) != to_lower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = smaller(least, distance[i - 2][j - 2] + 1);
            distance[i][j] = (uint8_t)least;
        }
    }
    return distance[rows][columns];
}

const char *nearest_name(const char *const *names, const char *name) {
    enum { SHORTEST_ABBREVIATION = 3 };
    const char *nearest = NULL;
    size_t length = strlen(name), least = SIZE_MAX;
    for (; *names; names++) {
        size_t distance = edit_distance(name, *names);
        bool abbreviates = length >= SHORTEST_ABBREVIATION && starts_with_any_case(*names, name);
        bool close = 5 * distance <= 2 * length || 5 * distance <= 2 * strlen(*names);
        if (distance < least && (abbreviates || close)) {
            nearest = *names;
            least = distance;
        }
    }
    return nearest;
}
