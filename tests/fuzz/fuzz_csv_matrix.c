// Any bytes are either refused with a message or read as a matrix that can be written and read back.
// The first byte picks the options.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/matrix/long_form.h"
#include "sim/matrix/numbers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

static void check_round_trip(const Array *array) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < array_count(array); i++)
        g_string_append_printf(text, "%.21Lg%c", array_get(array, i), (i + 1) % array->shape[1] ? ',' : '\n');
    CsvMatrix again;
    Error error;
    require(csv_parse(text->str, text->len, (CsvOptions){.decimal = '.'}, &again, &error));
    require(again.array.shape[0] == array->shape[0] && again.array.shape[1] == array->shape[1]);
    for (size_t i = 0; i < array_count(array); i++) {
        long double before = array_get(array, i), after = array_get(&again.array, i);
        require(before == after || (isnan(before) && isnan(after)));
    }
    csv_clear(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    CsvOptions options = {.decimal = "\0.,"[data[0] % 3], .labels = data[0] % 6 >= 3};
    CsvMatrix table;
    Error error = {0};
    if (!csv_parse((const char *)data + 1, size - 1, options, &table, &error)) {
        require(error.status == STATUS_BAD_INPUT && error.message[0] &&
                g_utf8_validate(error.message, -1, NULL));
        return 0;
    }
    require(array_count(&table.array) > 0);
    check_round_trip(&table.array);
    Dataset dataset = {0};
    if (dataset_from_table(&table, &dataset, &error) && dataset_has_axes(&dataset))
        require(grid_points(&dataset.grid) == table.array.shape[0]);
    dataset_clear(&dataset);
    csv_clear(&table);
    return 0;
}
