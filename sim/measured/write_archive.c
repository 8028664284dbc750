#include "sim/measured/measured_file.h"
#include "sim/result/npz.h"
#include "sim/result/result_file.h"

bool measured_write(const Measured *map, double *shown, const char *path, Error *error) {
    NpzEntry entries[5], *entry = entries;
    *entry++ = (NpzEntry){.name = "values", .array = array_on_grid(&map->grid, shown)};
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&map->grid, a); a++)
        *entry++ =
            (NpzEntry){.name = axis_key(a), .array = array_on_axis(&map->grid.axis[a], map->grid.axis[a].at)};
    if (map->imaginary) {
        *entry++ = (NpzEntry){.name = "real", .array = array_on_grid(&map->grid, map->real)};
        *entry++ = (NpzEntry){.name = "imaginary", .array = array_on_grid(&map->grid, map->imaginary)};
    }
    return npz_write(path, entries, (size_t)(entry - entries), (Pause){0}, error);
}
