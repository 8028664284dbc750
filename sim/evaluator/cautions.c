#include "sim/evaluator/cautions.h"

#include <string.h>

#include "kernels/solver.h"

static const struct {
    uint32_t bit;
    const char *name, *warning;
} known[] = {
    {CAUTION_TOP_LEVEL, "top_level",
     "the model's top level is populated by more than 1%, so its truncation is too low; add levels until the "
     "values stop changing"},
    {CAUTION_UNPHYSICAL, "unphysical",
     "the bath is too strong for Redfield's equation, whose values have left the physical range; weaken "
     "bath.spectra, or write the bath as jump operators"},
    {CAUTION_NOT_SECULAR, "not_secular",
     "some rates exceed the gaps between quasienergies, so the secular approximation fails there; weaken the "
     "bath, or with up to 8 levels set bath.approximation to \"redfield\""},
};

const char *cautions_take(uint32_t *cautions) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (*cautions & known[i].bit) {
            *cautions &= ~known[i].bit;
            return known[i].warning;
        }
    return NULL;
}

void cautions_write(uint32_t cautions, cJSON *info) {
    cJSON *names = cautions ? cJSON_AddArrayToObject(info, "cautions") : NULL;
    for (size_t i = 0; names && i < COUNT_OF(known); i++)
        if (cautions & known[i].bit)
            cJSON_AddItemToArray(names, cJSON_CreateString(known[i].name));
}

uint32_t cautions_read(const cJSON *info) {
    uint32_t cautions = 0;
    const cJSON *name;
    cJSON_ArrayForEach(name, cJSON_GetObjectItemCaseSensitive(info, "cautions")) {
        for (size_t i = 0; cJSON_IsString(name) && i < COUNT_OF(known); i++)
            cautions |= strcmp(name->valuestring, known[i].name) == 0 ? known[i].bit : 0;
    }
    return cautions;
}
