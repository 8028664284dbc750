// What the program's own listing does not show of a reading.
#include <glib/gstdio.h>

#include "sim/measured/measured_file.h"
#include "tests/support/check.h"

static void an_unclear_file_still_gives_its_choices(void **state) {
    (void)state;
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents(path, "gate,v,note,v\n3,8,a,1\n1,2,b,9\n7,5,c,4\n2,6,d,3\n", -1, NULL));
    DataReading unclear, chosen;
    Error error;
    assert_false(measured_read(path, (DataChoice){0}, &unclear, &error));
    g_autofree char *choices = g_strjoinv("|", unclear.choices);
    assert_string_equal(choices, "gate|2|4");
    assert_true(measured_read(path, (DataChoice){.x = unclear.choices[0], .value = unclear.choices[2]},
                              &chosen, &error));
    assert_true(chosen.map.real[0] == 9 && chosen.map.real[3] == 4);
    reading_clear(&unclear);
    reading_clear(&chosen);
    g_unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_unclear_file_still_gives_its_choices)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
