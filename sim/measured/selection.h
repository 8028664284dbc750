// Which of a file's variables make the map.
#pragma once

#include "sim/measured/column.h"
#include "sim/scene/data_source.h"

typedef struct {
    Column x, y;                 // ranked and grouped; a curve's y has no variable
    Variable *value, *imaginary; // loaded; the second is NULL unless two variables make a complex value
} MapParts;

// Where the file leaves a doubt, the message lists the choices. Clear the selection even if this fails.
bool selection_make(Holdings *holdings, DataChoice choice, MapParts *selection, Error *error);
void selection_clear(MapParts *selection);

// Puts the points on the grid. Repeats are averaged.
bool selection_to_map(const MapParts *selection, const Holdings *holdings, Measured *map, Error *error);
