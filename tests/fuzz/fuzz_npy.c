// Whatever array is accepted must come back the same through an .npz file.
#include <stdlib.h>

#include "sim/result/npz.h"
#include "tests/fuzz/input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Array array, again;
    if (!npy_read(input_file(data, size), &array, &error)) {
        g_assert_true(error.status == STATUS_BAD_INPUT);
        return 0;
    }
    const char *path = input_file("", 0);
    g_assert_true(npz_write(path, &(NpzEntry){.name = "a", .array = array}, 1, (Pause){0}, &error));
    Npz *npz = npz_open(path, &error);
    if (!npz || !npz_read(npz, "a", &again, &error))
        g_error("%s", error.message);
    g_assert_true(again.type == array.type && again.rank == array.rank);
    g_assert_cmpmem(again.data, array_count(&again) * number_size(again.type), array.data,
                    array_count(&array) * number_size(array.type));
    npz_close(npz);
    free(array.data);
    free(again.data);
    return 0;
}
