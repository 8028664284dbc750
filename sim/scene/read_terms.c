#include "sim/scene/read_terms.h"

#include <string.h>

#include "sim/scene/formulas.h"
#include "sim/scene/operators.h"
#include "sim/scene/quantity.h"

// A number, with or without a unit. "1/s" is an expression where the model has a parameter s.
static bool is_quantity(const SceneDocument *document, const Node *node) {
    const char *text = cJSON_GetStringValue(node->json);
    double number;
    if (!text || number_parse(text, &number))
        return true;
    const char *slash = strchr(text, '/');
    return quantity_kind(text) != KIND_NUMBER &&
           !(slash &&
             scene_find_parameter(&document->scene, trimmed_phrase(slash + 1, strlen(slash + 1)).text) >= 0);
}

// It becomes a plain number in the resolved scene, so that a slider can move it.
static bool read_quantity(const SceneDocument *document, const Node *node, Kind kind, double *number,
                          Error *error) {
    const AllowedRange range = {kind == KIND_RATE ? 0 : -HUGE_VAL, .maximum = HUGE_VAL};
    return node_read_quantity(node, document->scene.units, kind, range, number, error);
}

static bool check_use_of_time(const SceneDocument *document, const Node *node, Error *error) {
    const Mode mode = document->plan->mode;
    if (mode == MODE_STEADY || mode == MODE_FLOQUET)
        return node_fail(node, error,
                         "uses t, so the model is not periodic and has no %s; write it with theta, or set "
                         "measure.mode to \"mean\" or \"final\"",
                         mode == MODE_STEADY ? "steady state" : "Floquet modes");
    return !json_find(document->root.json, "bath.spectra[0]") ||
           node_fail(
               node, error,
               "uses t, so the model is not periodic and has no Floquet modes, which bath.spectra needs; "
               "write it with theta, or the bath as jump operators");
}

// `number_in_model` is as in kernels/model/model.h.
static bool read_expression(ModelDraft *draft, const Node *node, int number_in_model, Kind kind,
                            Error *error) {
    const SceneDocument *document = draft->document;
    const bool plain = is_quantity(document, node), is_spectrum = number_in_model >= FIRST_SPECTRUM;
    double number = 0;
    if (plain && !read_quantity(document, node, kind, &number, error))
        return false;
    Expression expression;
    Error cause;
    draft->vocabulary.scope = is_spectrum ? SCOPE_SPECTRUM : SCOPE_COEFFICIENT;
    if (!draft_parse(draft, number_in_model, plain ? number_phrase(number).text : node->json->valuestring,
                     &expression, &cause))
        return node_fail(node, error, "%s", cause.message);
    if (draft->listing.instruction[expression.root].follows & FOLLOWS_TIME &&
        !check_use_of_time(document, node, error))
        return false;
    return kind != KIND_RATE || is_spectrum || check_rate_units(document, node, expression.parameters, error);
}

typedef bool OperatorReader(const Node *node, int levels, Amplitude *matrix, Error *error);

// Adds the object's `operator` to a sum, with the coefficient 1.
static bool add_operator(ModelDraft *draft, const Node *object, OperatorReader *read, TermSum *sum,
                         Error *error) {
    Node node = node_member(object, "operator");
    Amplitude *matrix = draft_add_term(draft, sum, error);
    return matrix && read(&node, draft->model.levels, matrix, error);
}

static bool add_term(ModelDraft *draft, const Node *object, OperatorReader *read, Kind kind, TermSum *sum,
                     Error *error) {
    Node coefficient = node_member(object, "coefficient");
    return add_operator(draft, object, read, sum, error) &&
           read_expression(draft, &coefficient, draft->model.terms - 1, kind, error);
}

static bool has_plain_coefficient(const ModelDraft *draft, const Node *object) {
    Node coefficient = node_member(object, "coefficient");
    return is_quantity(draft->document, &coefficient);
}

// Adds the object's operator, times its plain coefficient, to a matrix. The quicker solvers can then take it.
static bool fold_term(const ModelDraft *draft, const Node *object, OperatorReader *read, Amplitude *sum,
                      Error *error) {
    Node node = node_member(object, "operator"), coefficient = node_member(object, "coefficient");
    const int levels = draft->model.levels;
    Amplitude matrix[MAX_LEVELS * MAX_LEVELS];
    double factor;
    if (!read(&node, levels, matrix, error) ||
        !read_quantity(draft->document, &coefficient, KIND_NUMBER, &factor, error))
        return false;
    if (fabs(factor) > LARGEST_ENTRY)
        return node_refuse(&coefficient, error, "at most %g in size", LARGEST_ENTRY);
    for (int i = 0; i < levels * levels; i++)
        sum[i] = (Amplitude){sum[i].re + factor * matrix[i].re, sum[i].im + factor * matrix[i].im};
    return true;
}

bool read_hamiltonian(ModelDraft *draft, Error *error) {
    Node list = node_member(&draft->document->root, "model.hamiltonian");
    FOR_EACH_ITEM(item, &list) {
        if (!add_term(draft, &item, read_hermitian, KIND_ENERGY, &draft->model.hamiltonian, error))
            return false;
    }
    return true;
}

static bool read_jump_terms(ModelDraft *draft, const Node *list, TermSum *sum, Error *error) {
    bool plain = true;
    FOR_EACH_ITEM(item, list) {
        plain = plain && has_plain_coefficient(draft, &item);
    }
    Amplitude *folded = plain ? draft_add_term(draft, sum, error) : NULL;
    FOR_EACH_ITEM(item, list) {
        if (!(plain ? folded && fold_term(draft, &item, read_operator, folded, error)
                    : add_term(draft, &item, read_operator, KIND_NUMBER, sum, error)))
            return false;
    }
    return true;
}

bool read_jumps(ModelDraft *draft, Error *error) {
    Node list = node_member(&draft->document->root, "model.jumps");
    int term_count = 0;
    FOR_EACH_ITEM(item, &list) {
        Node terms = node_member(&item, "terms"), rate = node_member(&item, "rate");
        term_count += terms.json ? cJSON_GetArraySize(terms.json) : 1;
        if (term_count > MAX_JUMP_TERMS)
            return node_fail(&list, error,
                             "has more than %d terms in all; add up those that share a coefficient",
                             MAX_JUMP_TERMS);
        TermSum *sum = &draft->model.jump[draft->model.jumps++].sum;
        if (!(terms.json ? read_jump_terms(draft, &terms, sum, error)
                         : add_operator(draft, &item, read_operator, sum, error)) ||
            !read_expression(draft, &rate, FIRST_RATE + item.index, KIND_RATE, error))
            return false;
    }
    return true;
}

bool read_spectra(ModelDraft *draft, Error *error) {
    Node list = node_member(&draft->document->root, "bath.spectra");
    FOR_EACH_ITEM(item, &list) {
        Node spectrum = node_member(&item, "spectrum");
        if (!add_operator(draft, &item, read_hermitian, &draft->model.spectrum[draft->model.spectra++].sum,
                          error) ||
            !read_expression(draft, &spectrum, FIRST_SPECTRUM + item.index, KIND_RATE, error))
            return false;
    }
    return true;
}

bool read_observed_operator(ModelDraft *draft, Error *error) {
    Node observable = node_member(&draft->document->root, "measure.observable");
    TermSum *sum = &draft->model.observable;
    if (!json_find(observable.json, "coefficient"))
        return add_operator(draft, &observable, read_hermitian, sum, error);
    if (!has_plain_coefficient(draft, &observable))
        return add_term(draft, &observable, read_hermitian, KIND_NUMBER, sum, error);
    Amplitude *matrix = draft_add_term(draft, sum, error);
    return matrix && fold_term(draft, &observable, read_hermitian, matrix, error);
}
