#include "sim/scene/read_model.h"

#include <string.h>

#include "sim/scene/operators.h"
#include "sim/scene/read_terms.h"
#include "sim/scene/written_with_t.h"

static int read_levels(const Node *root) {
    static const char *const paths[] = {"model.hamiltonian[0].operator", "model.jumps[0].operator",
                                        "model.jumps[0].terms[0].operator", "bath.spectra[0].operator"};
    int levels = (int)resolved_number(root, "model.levels");
    for (size_t i = 0; !levels && i < COUNT_OF(paths); i++) {
        Node first = node_member(root, paths[i]);
        levels = first.json ? operator_levels(&first) : 0;
    }
    return levels ? levels : MIN_LEVELS;
}

// Keeps those of a key's keywords that name one of the model's levels, and then those that name no level.
// Reads the place of one among them.
static bool read_keyword(const Node *node, int levels, const char **keywords, int *index, Error *error) {
    const char *const *all = key_at(node_path(node).text)->with_model->keywords;
    for (int i = 0, kept = 0; all[i]; i++)
        if (i < levels || i >= MAX_LEVELS)
            keywords[kept++] = all[i];
    *index = cJSON_IsString(node->json) ? name_index(keywords, node->json->valuestring) : 0;
    return *index >= 0 || node_refuse(node, error, "from \"%s\" to \"%s\" in a model of %d levels",
                                      keywords[0], keywords[levels - 1], levels);
}

static bool read_eigenstate(const Node *node, int levels, int32_t *eigenstate, Error *error) {
    *eigenstate = (int32_t)node->json->valuedouble;
    return *eigenstate < levels ||
           node_refuse(node, error, "from 0 to %d in a model of %d levels", levels - 1, levels);
}

static bool read_start(ModelDraft *draft, Error *error) {
    Model *model = &draft->model;
    Node initial = node_member(&draft->document->root, "initial"), state = node_member(&initial, "state"),
         density = node_member(&initial, "density"), eigenstate = node_member(&initial, "eigenstate");
    int named;
    if (!read_keyword(&initial, model->levels, draft->document->level_names, &named, error))
        return false;
    if (state.json)
        return read_state(&state, model->levels, model->initial_state, error);
    if (eigenstate.json) {
        model->initial = INITIAL_EIGENSTATE;
        return read_eigenstate(&eigenstate, model->levels, &model->initial_eigenstate, error);
    }
    if (density.json) {
        model->initial = INITIAL_DENSITY;
        Amplitude *matrix = draft_add_term(draft, &model->initial_density, error);
        return matrix && read_density(&density, model->levels, matrix, error);
    }
    if (named < model->levels)
        model->initial_state[named].re = 1;
    else
        model->initial =
            strcmp(initial.json->valuestring, "thermal") == 0 ? INITIAL_THERMAL : INITIAL_EIGENSTATE;
    return true;
}

static bool read_observable(ModelDraft *draft, Error *error) {
    Model *model = &draft->model;
    Node observable = node_member(&draft->document->root, "measure.observable"),
         eigenstate = node_member(&observable, "eigenstate");
    int level;
    if (!read_keyword(&observable, model->levels, draft->document->population_names, &level, error))
        return false;
    if (eigenstate.json)
        return read_eigenstate(&eigenstate, model->levels, &model->observed_eigenstate, error);
    if (cJSON_IsObject(observable.json))
        return read_observed_operator(draft, error);
    Amplitude *matrix = draft_add_term(draft, &model->observable, error);
    if (matrix)
        matrix[level * model->levels + level].re = 1;
    return matrix != NULL;
}

// Before the draft is written, a term without an expression has the coefficient 1.
static bool needs_propagator(const ModelDraft *draft) {
    const Model *model = &draft->model;
    bool needed = model->levels > MAX_SPARSE_LEVELS || model->initial != INITIAL_STATE ||
                  model->observed_eigenstate != NO_EIGENSTATE || asks_for_floquet_modes(draft->document);
    for (int k = model->hamiltonian.count; k < model->terms; k++)
        needed = needed || draft->term[k].coefficient != NO_INSTRUCTION;
    return needed;
}

static void mark_used(SceneDocument *document, uint64_t named) {
    const Plan *plan = document->plan;
    bool follows_theta = model_follows(plan_model(plan)) & FOLLOWS_THETA;
    for (int p = 0; p < document->scene.parameter_count; p++)
        document->used[p] = named >> p & 1;
    document->used[plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS] = true;
    document->used[PARAMETER_PHASE] |= follows_theta;
    document->used[PARAMETER_FREQUENCY] |=
        follows_theta || !plan->uses_time || asks_for_floquet_modes(document);
    document->used[PARAMETER_TEMPERATURE] |= plan_model(plan)->initial == INITIAL_THERMAL;
}

static void warn_of_replaced_keys(SceneDocument *document) {
    static const char *const replaced[] = {"drive", "bath.basis", "bath.dephasing_basis"};
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        if (json_find(document->root.json, replaced[i]))
            document_warn(document, "%s has no effect, since model replaces it", replaced[i]);
}

static bool read_parts(ModelDraft *draft, Error *error) {
    SceneDocument *document = draft->document;
    if (!read_hamiltonian(draft, error) || !read_jumps(draft, error) || !read_spectra(draft, error) ||
        !read_start(draft, error) || !read_observable(draft, error))
        return false;
    document->plan->model = MODEL_LEVELS;
    document->plan->by_propagator = needs_propagator(draft);
    if (!draft_write(draft, error))
        return false;
    mark_used(document, draft->parameters);
    warn_of_replaced_keys(document);
    return notice_periodic_drive(document, error);
}

bool read_model(SceneDocument *document, Error *error) {
    ModelDraft *draft = draft_create(document, read_levels(&document->root), error);
    bool read = draft && read_parts(draft, error);
    draft_free(draft);
    return read;
}
