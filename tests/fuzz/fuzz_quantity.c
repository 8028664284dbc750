// Whatever the unit parser accepts is finite, and reads back from its plain number and unit.
#include <glib.h>
#include <math.h>

#include "sim/scene/quantity.h"
#include "sim/text/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    Error error;
    double value, again;
    for (Kind kind = KIND_NUMBER; kind <= KIND_ANGLE; kind++) {
        bool natural = quantity_parse(text, UNITS_NATURAL, kind, &again, &error);
        if (!quantity_parse(text, UNITS_GHZ, kind, &value, &error)) {
            g_assert_false(natural);
            continue;
        }
        g_assert_true(isfinite(value) && (!natural || again == value));
        Phrase plain = quantity_phrase(value, kind);
        g_assert_true(quantity_parse(plain.text, UNITS_GHZ, kind, &again, &error) && again == value);
    }
    Length length;
    g_assert_true(!length_parse(text, &length, &error) || (length.amount > 0 && isfinite(length.amount)));
    return 0;
}
