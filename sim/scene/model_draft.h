// A model while it is put together, from a scene's `model` or from the built-in qubit.
#pragma once

#include "sim/expression/expression.h"
#include "sim/scene/document.h"

typedef struct {
    SceneDocument *document;
    Vocabulary vocabulary;
    uint64_t parameters; // that the expressions use
    Model model;
    ModelTerm term[MAX_TERMS];
    Amplitude *matrices;
    Listing listing;
} ModelDraft;

ModelDraft *draft_create(SceneDocument *document, int levels, Error *error);
void draft_free(ModelDraft *draft);

// Adds a term to the sum, after which no other sum has been added to. Returns its matrix, which is zero until
// the caller fills it and moves with the next term. Its coefficient is 1 unless one is parsed.
Amplitude *draft_add_term(ModelDraft *draft, TermSum *sum, Error *error);
// Parses a coefficient, a rate or a spectrum. `expression` is its number, as in kernels/model/model.h.
bool draft_parse(ModelDraft *draft, int expression, const char *text, Expression *parsed, Error *error);

// As the plan's SECTION_MODEL.
bool draft_write(ModelDraft *draft, Error *error);
