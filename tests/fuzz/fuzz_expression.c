// Whatever the parser accepts is a well-formed listing that can be evaluated, and that brackets do not
// change.
#include <glib.h>

#include "sim/expression/expression.h"
#include "sim/scene/parameters.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_listing(const Listing *listing, const char *text) {
    Plan *plan = plan_create();
    Model *model =
        plan_add_section(&plan, SECTION_MODEL, sizeof *model + listing->count * sizeof(Instruction));
    model->instructions = listing->count;
    for (int i = 0; i < listing->count; i++) {
        Instruction step = ((Instruction *)(model + 1))[i] = listing->instruction[i];
        g_assert_true(!operation_has_operands(step.operation) || (step.left < i && step.right < i));
        g_assert_true(step.corner < i && isfinite(step.number) && step.place >= 1 &&
                      (size_t)step.place <= strlen(text));
    }
    double parameters[MAX_PARAMETERS] = {1, -2, 0.5}, values[MAX_INSTRUCTIONS];
    model_evaluate(plan, parameters, 0.3, 4, values);
    free(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    Vocabulary vocabulary = {.count = BUILT_IN_PARAMETERS + 2,
                             .name[BUILT_IN_PARAMETERS] = "j",
                             "J",
                             .definition[PARAMETER_TIME] = "2*pi*periods/frequency"};
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        vocabulary.name[p] = built_in_parameters[p].name;
    g_autofree Listing *listing = g_new0(Listing, 1);
    Expression plain, bracketed;
    Error error;
    if (!expression_parse(text ? text : "", &vocabulary, 0, listing, &plain, &error)) {
        g_assert_true(error.status == STATUS_BAD_INPUT && *error.message);
        return 0;
    }
    check_listing(listing, text);
    g_autofree char *wrapped = g_strconcat("(", text, ")", NULL);
    if (expression_parse(wrapped, &vocabulary, 1, listing, &bracketed, &error))
        g_assert_true(bracketed.root == plain.root && bracketed.parameters == plain.parameters);
    else
        g_assert_true(strstr(error.message, "too deep") || strstr(error.message, "bytes long"));
    return 0;
}
