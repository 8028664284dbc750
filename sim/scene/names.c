#include "sim/scene/names.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LETTERS_COMPARED = 48 };

int name_index(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

// The letters to insert, delete, change or swap with a neighbour, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LETTERS_COMPARED), columns = strnlen(b, LETTERS_COMPARED);
    uint8_t distance[LETTERS_COMPARED + 1][LETTERS_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)MAX(i, j);
            if (i && j)
                least =
                    MIN(MIN(distance[i - 1][j], distance[i][j - 1]) + 1,
                        distance[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, distance[i - 2][j - 2] + 1);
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
        bool abbreviates = length >= SHORTEST_ABBREVIATION && g_ascii_strncasecmp(name, *names, length) == 0;
        if (distance < least && (abbreviates || 5 * distance <= 2 * MAX(length, strlen(*names)))) {
            nearest = *names;
            least = distance;
        }
    }
    return nearest;
}
