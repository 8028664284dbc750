// Text and NumPy's files are refused with a message, or give a map that keeps the promises of measured.h.
// The first byte picks the choices.
#include <math.h>

#include "sim/measured/measured_file.h"
#include "tests/fuzz/input_file.h"

static void check_map(const Measured *map) {
    g_assert_true(grid_has_axis(&map->grid, AXIS_X) && measured_missing_points(map) < measured_points(map));
    g_assert_true(g_utf8_validate(map->name, -1, NULL) && g_utf8_validate(map->unit, -1, NULL));
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&map->grid, a); a++) {
        const GridAxis *axis = &map->grid.axis[a];
        g_assert_true(g_utf8_validate(axis->name, -1, NULL));
        for (uint32_t i = 0; i < axis->points; i++)
            g_assert_true(isfinite(axis->at[i]) && (i == 0 || axis->at[i] > axis->at[i - 1]));
    }
    for (size_t i = 0; i < measured_points(map); i++) {
        g_assert_false(isinf(map->real[i]));
        g_assert_true(!map->imaginary || !isnan(map->imaginary[i]) == !isnan(map->real[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const DataChoice choices[] = {
        {0},        {.decimal = ','}, {.x = "2"},           {.x = "1", .y = "2", .value = "3,4"},
        {.y = "y"}, {.value = "z"},   {.x = "x", .y = "y"}, {.x = "y", .decimal = '.'}};
    if (size == 0)
        return 0;
    DataReading reading;
    Error error;
    if (measured_read(input_file(data + 1, size - 1), choices[data[0] % COUNT_OF(choices)], &reading, &error))
        check_map(&reading.map);
    else
        g_assert_true(error.status == STATUS_BAD_INPUT && error.message[0]);
    reading_clear(&reading);
    return 0;
}
