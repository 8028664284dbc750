// Parameters that are expressions of others, and what they share with a model's expressions.
#pragma once

#include "sim/expression/expression.h"
#include "sim/scene/document.h"

// Whether a member of `parameters`, or any of them or of the σ in `bath.slow`, is an expression and not a
// number.
bool is_formula(const SceneDocument *document, const cJSON *member);
bool has_formulas(const SceneDocument *document);
// Whether `bath.slow`, or any expression that a qubit's scene may hold, has this name in it.
bool formulas_mention(const cJSON *scene, const char *name);

// Once the sweep is read.
Vocabulary document_vocabulary(const SceneDocument *document);

// These parameters, and all that they use by the expressions of those in `through`.
uint64_t with_their_inputs(const SceneDocument *document, uint64_t parameters, uint64_t through);
// Refuses a rate that uses an added parameter which is given in Hz.
bool check_rate_units(const SceneDocument *document, const Node *node, uint64_t parameters, Error *error);

// A qubit's scene may hold no name that nothing uses. So where an expression of `before` has been replaced,
// the names that only it used go too, unless an edit sets them.
void drop_unused_inputs(cJSON *scene, const Scene *before, Edits edits);
