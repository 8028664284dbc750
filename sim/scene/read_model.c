#include "sim/scene/read_model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/scene/formulas.h"
#include "sim/scene/operators.h"
#include "sim/scene/quantity.h"

typedef struct {
    SceneDocument *document;
    Vocabulary vocabulary;
    uint64_t parameters; // that the expressions use
    Model model;
    ModelTerm term[MAX_TERMS];
    Listing listing;
} ModelReading;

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

static bool read_coefficient(ModelReading *reading, Node *node, bool is_rate, Error *error) {
    int term = reading->model.terms;
    const char *text = cJSON_GetStringValue(node->json);
    const AllowedRange range = {is_rate ? 0 : -HUGE_VAL, .maximum = HUGE_VAL};
    double number = 0;
    bool plain = is_quantity(reading->document, text);
    // It becomes a plain number in the resolved scene, so that a slider can move it.
    if (plain && !node_read_quantity(node, reading->document->scene.units, is_rate ? KIND_RATE : KIND_ENERGY,
                                     range, &number, error))
        return false;
    Expression expression;
    Error cause;
    if (!expression_parse(plain ? number_phrase(number).text : text, &reading->vocabulary, term,
                          &reading->listing, &expression, &cause))
        return node_fail(node, error, "%s", cause.message);
    reading->term[term].coefficient = expression.root;
    reading->parameters |= expression.parameters;
    if (reading->document->plan->mode == MODE_STEADY &&
        reading->listing.instruction[expression.root].follows & FOLLOWS_TIME)
        return node_fail(
            node, error,
            "uses t, so the model is not periodic and has no steady state; write it with theta, or set "
            "measure.mode to \"mean\" or \"final\"");
    return !is_rate || check_rate_units(reading->document, node, expression.parameters, error);
}

static bool read_terms(ModelReading *reading, const Node *list, bool jumps, Error *error) {
    Model *model = &reading->model;
    FOR_EACH_ITEM(item, list) {
        Node matrix = node_member(&item, "operator"),
             coefficient = node_member(&item, jumps ? "rate" : "coefficient");
        if (!(jumps ? read_operator : read_hermitian)(&matrix, model->levels,
                                                      &reading->term[model->terms].matrix, error) ||
            !read_coefficient(reading, &coefficient, jumps, error))
            return false;
        model->terms++;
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

static bool read_start_and_observable(SceneDocument *document, Model *model, Error *error) {
    Node initial = node_member(&document->root, "initial"), state = node_member(&initial, "state");
    Node observable = node_member(&document->root, "measure.observable"),
         matrix = node_member(&observable, "operator");
    int start, observed;
    if (!read_level(&initial, model->levels, document->level_names, &start, error) ||
        !read_level(&observable, model->levels, document->population_names, &observed, error))
        return false;
    model->start[start].re = 1;
    model->observable.at[observed][observed].re = 1;
    if ((state.json && !read_state(&state, model->levels, model->start, error)) ||
        (matrix.json && !read_hermitian(&matrix, model->levels, &model->observable, error)))
        return false;
    double eigenvalues[MAX_LEVELS];
    operator_eigenvalues(&model->observable, model->levels, eigenvalues);
    double norm = fmax(-eigenvalues[0], eigenvalues[model->levels - 1]);
    document->plan->observable_norm = isnormal(norm) ? norm : 1;
    return true;
}

static bool write_payload(ModelReading *reading, Error *error) {
    Model *model = &reading->model;
    model->instructions = reading->listing.count;
    for (int p = 0; p < reading->vocabulary.count; p++)
        snprintf(model->parameter_name[p], sizeof model->parameter_name[p], "%s",
                 reading->vocabulary.name[p]);
    size_t term_bytes = (size_t)model->terms * sizeof(ModelTerm);
    size_t instruction_bytes = (size_t)model->instructions * sizeof(Instruction);
    char *payload = document_add_section(reading->document, SECTION_SYSTEM,
                                         sizeof *model + term_bytes + instruction_bytes, error);
    if (!payload)
        return false;
    memcpy(payload, model, sizeof *model);
    memcpy(payload + sizeof *model, reading->term, term_bytes);
    memcpy(payload + sizeof *model + term_bytes, reading->listing.instruction, instruction_bytes);
    reading->document->plan->model = MODEL_LEVELS;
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

static bool read_parts(ModelReading *reading, Error *error) {
    SceneDocument *document = reading->document;
    static const char *const replaced[] = {"drive", "bath"};
    Node node = node_member(&document->root, "model");
    Node hamiltonian = node_member(&node, "hamiltonian"), jumps = node_member(&node, "jumps");
    Model *model = &reading->model;
    reading->vocabulary = document_vocabulary(document);
    model->levels = read_levels(&node);
    if (!read_terms(reading, &hamiltonian, false, error))
        return false;
    model->hamiltonian_terms = model->terms;
    if (!read_terms(reading, &jumps, true, error) || !read_start_and_observable(document, model, error) ||
        !write_payload(reading, error))
        return false;
    mark_used(document, reading->parameters);
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        if (json_find(document->root.json, replaced[i]))
            document_warn(document, "%s has no effect, since model replaces it", replaced[i]);
    return true;
}

bool read_model(SceneDocument *document, Error *error) {
    ModelReading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return error_out_of_memory(error);
    reading->document = document;
    bool read = read_parts(reading, error);
    free(reading);
    return read;
}
