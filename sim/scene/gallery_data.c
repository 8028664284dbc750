// Each file has a line of comment, a line "x (unit),y (unit),value (unit)", and then a line for each point,
// with x fastest and both axes rising.
#include "sim/scene/gallery_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/text/phrase.h"

const Asset *gallery_data_find(const char *file) {
    const char *ending = strrchr(file, '.');
    return ending && strcmp(ending, ".csv") == 0 ? asset_find(phrase("scenes/%s", file).text) : NULL;
}

static const char *next_line(const char *line) {
    return strchr(line, '\n') + 1;
}

bool gallery_data_read(const Asset *asset, Measured *map, Error *error) {
    const char *names = next_line(asset->data), *first = next_line(names);
    size_t points = 0, rows = 0;
    for (const char *line = first; *line; line = next_line(line), points++)
        rows += strtod(line, NULL) == strtod(first, NULL);
    size_t columns = rows ? points / rows : 0;
    if (!measured_create(map, columns, rows, false, error))
        return false;
    GridAxis *x = &map->grid.axis[AXIS_X], *y = &map->grid.axis[AXIS_Y];
    sscanf(names, "%15s (%7[^)]),%15s (%7[^)]),%15s (%7[^)])", x->name, x->unit, y->name, y->unit, map->name,
           map->unit);
    char *before = (char *)first - 1; // the comma or the line's end before a number
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            x->at[column] = strtod(before + 1, &before);
            y->at[row] = strtod(before + 1, &before);
            map->real[row * columns + column] = strtod(before + 1, &before);
        }
    }
    return true;
}
