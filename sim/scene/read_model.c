#include "sim/scene/read_model.h"

#include <string.h>

#include "sim/scene/formulas.h"
#include "sim/scene/model_draft.h"
#include "sim/scene/operators.h"
#include "sim/scene/quantity.h"

// A number, with or without a unit. "1/s" is an expression where the model has a parameter s.
static bool is_quantity(const SceneDocument *document, const char *text) {
    double number;
    if (!text || number_parse(text, &number))
        return true;
    const char *slash = strchr(text, '/');
    return quantity_kind(text) != KIND_NUMBER &&
           !(slash &&
             scene_find_parameter(&document->scene, trimmed_phrase(slash + 1, strlen(slash + 1)).text) >= 0);
}

static bool read_coefficient(ModelDraft *draft, Node *node, int number_in_model, Error *error) {
    bool is_rate = number_in_model >= FIRST_RATE;
    const char *text = cJSON_GetStringValue(node->json);
    const AllowedRange range = {is_rate ? 0 : -HUGE_VAL, .maximum = HUGE_VAL};
    double number = 0;
    bool plain = is_quantity(draft->document, text);
    // It becomes a plain number in the resolved scene, so that a slider can move it.
    if (plain && !node_read_quantity(node, draft->document->scene.units, is_rate ? KIND_RATE : KIND_ENERGY,
                                     range, &number, error))
        return false;
    Expression expression;
    Error cause;
    if (!draft_parse(draft, number_in_model, plain ? number_phrase(number).text : text, &expression, &cause))
        return node_fail(node, error, "%s", cause.message);
    if (draft->document->plan->mode == MODE_STEADY &&
        draft->listing.instruction[expression.root].follows & FOLLOWS_TIME)
        return node_fail(
            node, error,
            "uses t, so the model is not periodic and has no steady state; write it with theta, or set "
            "measure.mode to \"mean\" or \"final\"");
    return !is_rate || check_rate_units(draft->document, node, expression.parameters, error);
}

static bool read_terms(ModelDraft *draft, const Node *list, bool jumps, Error *error) {
    Model *model = &draft->model;
    FOR_EACH_ITEM(item, list) {
        Node operator= node_member(&item, "operator"),
             coefficient = node_member(&item, jumps ? "rate" : "coefficient");
        Amplitude *matrix =
            draft_add_term(draft, jumps ? &model->jump[model->jumps++].sum : &model->hamiltonian, error);
        if (!matrix || !(jumps ? read_operator : read_hermitian)(&operator, model->levels, matrix, error) ||
            !read_coefficient(draft, &coefficient, item.index + (jumps ? FIRST_RATE : 0), error))
            return false;
    }
    return true;
}

static int read_levels(const Node *model) {
    Node first = node_member(model, "hamiltonian[0].operator"),
         other = node_member(model, "jumps[0].operator");
    int levels = (int)resolved_number(model, "levels");
    return levels ? levels : operator_levels(first.json ? &first : &other);
}

// Keeps those of a key's keywords that name one of the model's levels, and reads one.
static bool read_level(const Node *node, int levels, const char **keywords, int *level, Error *error) {
    memcpy(keywords, key_at(node_path(node).text)->with_model->keywords, (size_t)levels * sizeof *keywords);
    *level = cJSON_IsString(node->json) ? name_index(keywords, node->json->valuestring) : 0;
    return *level >= 0 || node_refuse(node, error, "from \"%s\" to \"%s\" in a model of %d levels",
                                      keywords[0], keywords[levels - 1], levels);
}

static bool read_start_and_observable(ModelDraft *draft, Error *error) {
    SceneDocument *document = draft->document;
    Model *model = &draft->model;
    Node initial = node_member(&document->root, "initial"), state = node_member(&initial, "state");
    Node observable = node_member(&document->root, "measure.observable"),
         matrix = node_member(&observable, "operator");
    int start, observed;
    if (!read_level(&initial, model->levels, document->level_names, &start, error) ||
        !read_level(&observable, model->levels, document->population_names, &observed, error))
        return false;
    Amplitude *sum = draft_add_term(draft, &model->observable, error), copy[MAX_LEVELS * MAX_LEVELS];
    if (!sum)
        return false;
    model->initial_state[start].re = 1;
    sum[observed * (model->levels + 1)].re = 1;
    if ((state.json && !read_state(&state, model->levels, model->initial_state, error)) ||
        (matrix.json && !read_hermitian(&matrix, model->levels, sum, error)))
        return false;
    double eigenvalues[MAX_LEVELS];
    memcpy(copy, sum, (size_t)model->levels * model->levels * sizeof *sum);
    hermitian_eigensystem(copy, model->levels, eigenvalues, NULL);
    double norm = fmax(-eigenvalues[0], eigenvalues[model->levels - 1]);
    document->plan->observable_norm = isnormal(norm) ? norm : 1;
    return true;
}

static void mark_used(SceneDocument *document, uint64_t named) {
    const Plan *plan = document->plan;
    bool follows_theta = model_follows(plan_model(plan)) & FOLLOWS_THETA;
    for (int p = 0; p < document->scene.parameter_count; p++)
        document->used[p] = named >> p & 1;
    document->used[plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS] = true;
    document->used[PARAMETER_PHASE] |= follows_theta;
    document->used[PARAMETER_FREQUENCY] |= follows_theta || !plan->uses_time;
}

// A `bath` that is there for its slow noise gets the default basis, which is no cause for a warning.
static void warn_of_replaced_keys(SceneDocument *document) {
    const Node *root = &document->root;
    if (json_find(root->json, "drive"))
        document_warn(document, "drive has no effect, since model replaces it");
    if (!json_find(root->json, "bath.slow") && json_find(root->json, "bath"))
        document_warn(document, "bath has no effect, since model replaces it");
    else if (resolved_keyword(root, "bath.basis") > BASIS_FIXED ||
             json_find(root->json, "bath.dephasing_basis"))
        document_warn(document, "the bath's bases have no effect, since model replaces them");
}

static bool read_parts(ModelDraft *draft, Error *error) {
    SceneDocument *document = draft->document;
    Node node = node_member(&document->root, "model");
    Node hamiltonian = node_member(&node, "hamiltonian"), jumps = node_member(&node, "jumps");
    if (!read_terms(draft, &hamiltonian, false, error) || !read_terms(draft, &jumps, true, error) ||
        !read_start_and_observable(draft, error) || !draft_write(draft, error))
        return false;
    document->plan->model = MODEL_LEVELS;
    document->plan->by_propagator = draft->model.levels > MAX_SPARSE_LEVELS;
    mark_used(document, draft->parameters);
    warn_of_replaced_keys(document);
    return true;
}

bool read_model(SceneDocument *document, Error *error) {
    Node model = node_member(&document->root, "model");
    ModelDraft *draft = draft_create(document, read_levels(&model), error);
    bool read = draft && read_parts(draft, error);
    draft_free(draft);
    return read;
}
