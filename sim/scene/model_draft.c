#include "sim/scene/model_draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/scene/formulas.h"

ModelDraft *draft_create(SceneDocument *document, int levels, Error *error) {
    ModelDraft *draft = calloc(1, sizeof *draft);
    if (!draft)
        return error_out_of_memory(error), NULL;
    draft->document = document;
    draft->vocabulary = document_vocabulary(document);
    draft->model.levels = levels;
    draft->model.observed_eigenstate = NO_EIGENSTATE;
    for (int p = 0; p < draft->vocabulary.count; p++)
        snprintf(draft->model.parameter_name[p], MAX_PARAMETER_NAME, "%s", draft->vocabulary.name[p]);
    return draft;
}

void draft_free(ModelDraft *draft) {
    if (draft)
        free(draft->matrices);
    free(draft);
}

static size_t matrix_entries(const Model *model) {
    return (size_t)model->levels * model->levels;
}

Amplitude *draft_add_term(ModelDraft *draft, TermSum *sum, Error *error) {
    Model *model = &draft->model;
    const size_t entries = matrix_entries(model);
    Amplitude *matrices = realloc(draft->matrices, (model->terms + 1) * entries * sizeof *matrices);
    if (!matrices)
        return error_out_of_memory(error), NULL;
    draft->matrices = matrices;
    draft->term[model->terms].coefficient = NO_INSTRUCTION;
    sum->first = model->terms - sum->count++;
    return memset(matrices + model->terms++ * entries, 0, entries * sizeof *matrices);
}

bool draft_parse(ModelDraft *draft, int expression, const char *text, Expression *parsed, Error *error) {
    if (!expression_parse(text, &draft->vocabulary, expression, &draft->listing, parsed, error))
        return false;
    draft->parameters |= parsed->parameters;
    if (expression >= FIRST_SPECTRUM)
        draft->model.spectrum[expression - FIRST_SPECTRUM].strength = parsed->root;
    else if (expression >= FIRST_RATE)
        draft->model.jump[expression - FIRST_RATE].strength = parsed->root;
    else
        draft->term[expression].coefficient = parsed->root;
    return true;
}

bool draft_write(ModelDraft *draft, Error *error) {
    Model *model = &draft->model;
    Expression one; // last, so that what the scene wrote is listed as in checkpoints of format 1
    for (int k = 0; k < model->terms; k++)
        if (draft->term[k].coefficient == NO_INSTRUCTION && !draft_parse(draft, k, "1", &one, error))
            return error_prefix(error, "model");
    model->instructions = draft->listing.count;
    const void *parts[] = {model, draft->term, draft->matrices, draft->listing.instruction};
    const size_t bytes[] = {sizeof *model, model->terms * sizeof(ModelTerm),
                            model->terms * matrix_entries(model) * sizeof(Amplitude),
                            model->instructions * sizeof(Instruction)};
    char *section = document_add_section(draft->document, SECTION_MODEL,
                                         bytes[0] + bytes[1] + bytes[2] + bytes[3], error);
    for (size_t i = 0, at = 0; section && i < COUNT_OF(parts); at += bytes[i++])
        if (bytes[i])
            memcpy(section + at, parts[i], bytes[i]);
    return section != NULL;
}
