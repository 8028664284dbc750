// Merging, resolving and extents, on each device.
#include "tests/support/check.h"

#include <glib.h>
#include <math.h>

#include "kernels/frame/cells.h"

static Error error;

static void *upload(Device *device, const void *bytes, size_t size) {
    void *memory = device_allocate(device, size, &error);
    assert_succeeds(memory, &error);
    assert_succeeds(bytes ? device_copy(device, memory, bytes, size, &error)
                          : device_clear(device, memory, size, &error),
                    &error);
    return memory;
}

static void merge(Device *device, const Cells *cells, Tile tile, const void *packed) {
    void *copy = upload(device, packed, tile.count * (cells->tallies ? sizeof(Tally) : sizeof(double)));
    assert_succeeds(cells_merge(device, cells, &tile, copy, &error), &error);
    device_free(device, copy);
}

// `host` gets the values and then the errors.
static CellSummary resolve(Device *device, const Cells *cells, uint32_t finest_step, double *host) {
    size_t count = cells_count(cells);
    double *both = upload(device, NULL, 2 * count * sizeof(double));
    CellSummary summary;
    assert_succeeds(cells_resolve(device, cells, finest_step, both, both + count, &summary, &error), &error);
    assert_succeeds(numbers_read(device, both, 2 * count, 1, host, &error), &error);
    device_free(device, both);
    return summary;
}

// `count` trajectories of the value q.
static Tally repeated(int64_t q, uint32_t count) {
    Tally total = {0}, doubling = {0};
    tally_add(&doubling, q);
    for (; count; count /= 2) {
        if (count % 2)
            tally_merge(&total, &doubling);
        Tally same = doubling;
        tally_merge(&doubling, &same);
    }
    return total;
}

static void tallies_give_exact_means_and_errors(void **state) {
    Device *device = *state;
    const int64_t one = 1LL << 31;
    const uint32_t half = 500000000;
    Cells cells = {.columns = 4, .rows = 1, .tallies = true, .observable_norm = 2};
    cells.cells = upload(device, NULL, 4 * sizeof(Tally));
    const Tally first[] = {repeated(-one + 1, half), repeated(one, half), repeated(one - 1, half),
                           repeated(one / 4, 1)};
    const Tally second[] = {repeated(-one + 1, half), repeated(-one, half), repeated(one, half)};
    merge(device, &cells, (Tile){0, 0, 1, 1, 4, 0, 4, 0, 1}, first);
    merge(device, &cells, (Tile){0, 0, 1, 1, 4, 0, 3, 1, 1}, second);

    double got[8];
    CellSummary summary = resolve(device, &cells, 1, got);
    double root = sqrt(2.0 * half - 1);
    const double want[] = {-2 + 0x1p-30, 0, 2 - 0x1p-31, 0.5, 0, 2 / root, 0x1p-31 / root, 0};
    for (size_t i = 0; i < COUNT_OF(want); i++)
        assert_near(got[i], want[i], 1e-15 * fabs(want[i]));
    assert_int_equal(summary.fewest_trajectories, 1);
    assert_near(summary.values.low, got[0], 0);
    assert_near(summary.values.high, got[2], 0);
    assert_near(summary.values.lowest_positive, 0.5, 0);
    assert_near(summary.errors.high, got[5], 0);
    assert_near(summary.errors.lowest_positive, got[6], 0);
    device_free(device, cells.cells);
}

static void merge_coordinates(Device *device, const Cells *cells, Tile tile) {
    double *packed = g_new(double, tile.count);
    for (uint32_t i = 0; i < tile.count; i++)
        packed[i] = tile_point(&tile, i).x + 1000.0 * (tile_point(&tile, i).row - cells->first_row);
    merge(device, cells, tile, packed);
    g_free(packed);
}

static void unknown_points_repeat_a_near_known_one(void **state) {
    Device *device = *state;
    enum { COLUMNS = 404, ROWS = 203, FIRST_ROW = 77, POINTS = COLUMNS * ROWS };
    Cells cells = {.columns = COLUMNS, .rows = ROWS, .first_row = FIRST_ROW};
    cells.cells = upload(device, NULL, POINTS * sizeof(double));
    cells.known = upload(device, NULL, POINTS);
    double *got = g_new(double, 2 * POINTS);
    merge_coordinates(device, &cells, (Tile){0, FIRST_ROW, 4, 4, 101, 0, 101 * 51, 0, 1});
    merge_coordinates(device, &cells, (Tile){0, FIRST_ROW, 1, 1, COLUMNS, 5, 100 * COLUMNS - 5, 0, 1});

    CellSummary summary = resolve(device, &cells, 1, got);
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            int source = (int)got[y * COLUMNS + x];
            bool known = y < 100 && (y > 0 || x >= 5);
            assert_near(source % 1000, x, known ? 0 : x == COLUMNS - 1 ? 3 : 2);
            assert_near(floor(source / 1000.0), y, known ? 0 : 2);
        }
    }
    assert_near(summary.values.high, 200400, 0);
    resolve(device, &cells, 4, got);
    assert_near(got[9 * COLUMNS + 7], 8007, 0); // a whole row lends its own column
    g_free(got);
    device_free(device, cells.cells);
    device_free(device, cells.known);
}

static void extents_skip_nan_and_reach_the_last_number(void **state) {
    Device *device = *state;
    enum { COUNT = 1000003 };
    double *numbers = g_new(double, COUNT);
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i % 7 ? -1 - i % 5 : (double)NAN;
    numbers[500001] = 1e-300;
    numbers[COUNT - 1] = 8;
    double *copy = upload(device, numbers, COUNT * sizeof(double));
    Extent extent;
    assert_succeeds(extent_find(device, copy, COUNT, &extent, &error), &error);
    assert_true(extent.low == -5 && extent.high == 8 && extent.lowest_positive == 1e-300);
    assert_succeeds(extent_find(device, copy, 3, &extent, &error), &error);
    assert_true(extent.low == -3 && extent.high == -2 && extent.lowest_positive == HUGE_VAL);

    double column[100];
    assert_succeeds(numbers_read(device, copy + 1, COUNT_OF(column), 7007, column, &error), &error);
    for (size_t i = 0; i < COUNT_OF(column); i++)
        assert_near(column[i], numbers[1 + 7007 * i], 0);
    device_free(device, copy);
    g_free(numbers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tallies_give_exact_means_and_errors),
        cmocka_unit_test(unknown_points_repeat_a_near_known_one),
        cmocka_unit_test(extents_skip_nan_and_reach_the_last_number),
    };
    return run_tests_on_each_device(tests);
}
