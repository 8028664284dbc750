// `measure`, `solver`, and the built-in qubit's `drive`, `bath` and `initial`.
#include "sim/scene/qubit_model.h"

bool asks_for_floquet_modes(const SceneDocument *document) {
    return document->plan->mode == MODE_FLOQUET || document->plan->approximation == APPROXIMATION_SECULAR ||
           json_find(document->root.json, "bath.spectra[0]");
}

static bool check_combination(const SceneDocument *document, Error *error) {
    const Plan *plan = document->plan;
    if (plan->approximation == APPROXIMATION_SECULAR && plan->mode != MODE_STEADY)
        return error_set(
            error, STATUS_BAD_INPUT,
            "bath.approximation \"secular\" is for measure.mode \"steady\" alone; choose that mode, or set "
            "bath.approximation to \"redfield\"");
    if (plan->method != METHOD_JUMPS)
        return true;
    if (plan->mode == MODE_FLOQUET)
        return error_set(
            error, STATUS_BAD_INPUT,
            "measure.mode \"floquet\" cannot go with solver.method \"jumps\", since a Floquet mode makes no "
            "jumps; use the method \"master\"");
    if (json_find(document->root.json, "bath.spectra[0]"))
        return error_set(
            error, STATUS_BAD_INPUT,
            "bath.spectra cannot go with solver.method \"jumps\", since such a bath has no jump operators; "
            "use the method \"master\"");
    return plan->mode != MODE_STEADY ||
           error_set(error, STATUS_BAD_INPUT,
                     "measure.mode \"steady\" cannot go with solver.method \"jumps\": use \"mean\" with "
                     "measure.skip (0.5, say) and a long duration, or the method \"master\"");
}

bool read_solver(SceneDocument *document, Error *error) {
    const Node *root = &document->root;
    Plan *plan = document->plan;
    plan->mode = resolved_keyword(root, "measure.mode");
    plan->skip = resolved_number(root, "measure.skip");
    plan->method = resolved_keyword(root, "solver.method");
    plan->trajectories = (uint32_t)resolved_number(root, "solver.trajectories");
    plan->seed = (uint64_t)resolved_number(root, "solver.seed");
    plan->tolerance = resolved_number(root, "solver.tolerance");
    plan->precision = resolved_keyword(root, "solver.precision");
    plan->quantity = resolved_keyword(root, "measure.quantity");
    plan->approximation = resolved_keyword(root, "bath.approximation") == APPROXIMATION_SECULAR
                              ? APPROXIMATION_SECULAR
                              : APPROXIMATION_REDFIELD;
    if (plan->skip > 0 && (plan->mode == MODE_FINAL || plan->mode == MODE_FLOQUET))
        document_warn(document, "measure.skip has no effect unless measure.mode is \"mean\"");
    if (plan->quantity != FLOQUET_OBSERVABLE && plan->mode != MODE_FLOQUET) {
        document_warn(document, "measure.quantity has no effect unless measure.mode is \"floquet\"");
        plan->quantity = FLOQUET_OBSERVABLE;
    }
    return check_combination(document, error);
}

static bool read_drive(SceneDocument *document, Error *error) {
    Node drive = node_member(&document->root, "drive"), samples = node_member(&drive, "samples");
    QubitSettings *qubit = &document->plan->qubit;
    qubit->shape = resolved_keyword(&drive, "shape");
    qubit->drive_axis = resolved_keyword(&drive, "axis");
    qubit->harmonic = (int32_t)resolved_number(&drive, "harmonic");
    qubit->interpolation = resolved_keyword(&drive, "interpolation");
    if (qubit->shape != SHAPE_SAMPLES) {
        if (samples.json)
            document_warn(document, "drive.samples has no effect unless drive.shape is \"samples\"");
        return true;
    }
    if (!samples.json)
        return node_refuse(&samples, error, "%s for the shape \"samples\"",
                           key_phrase(key_at("drive.samples")).text);
    qubit->sample_count = (uint32_t)cJSON_GetArraySize(samples.json);
    double *values =
        document_add_section(document, SECTION_SYSTEM, qubit->sample_count * sizeof *values, error);
    if (!values)
        return false;
    FOR_EACH_ITEM(sample, &samples) {
        values[sample.index] = sample.json->valuedouble;
    }

    return true;
}

static bool read_initial(SceneDocument *document, Error *error) {
    const double typed_digits = 1e-6; // [0.707107, 0, 0.707107] is meant to be a pure state
    Node initial = node_member(&document->root, "initial");
    QubitSettings *qubit = &document->plan->qubit;
    if (!cJSON_IsArray(initial.json)) {
        qubit->start = resolved_keyword(&document->root, "initial");
        return true;
    }
    qubit->start = START_BLOCH;
    FOR_EACH_ITEM(component, &initial) {
        qubit->bloch[component.index] = component.json->valuedouble;
    }
    double length = hypot(hypot(qubit->bloch[0], qubit->bloch[1]), qubit->bloch[2]);
    if (length > 1 + typed_digits)
        return node_refuse(&initial, error, "a Bloch vector of length at most 1, not %.7g", length);
    for (int i = 0; i < 3; i++)
        qubit->bloch[i] /= fmax(length, 1);
    return true;
}

bool read_qubit(SceneDocument *document, Error *error) {
    const Node *root = &document->root;
    QubitSettings *qubit = &document->plan->qubit;
    int dephasing_basis = resolved_keyword(root, "bath.dephasing_basis");
    qubit->relaxation_basis = resolved_keyword(root, "bath.basis");
    qubit->dephasing_basis = dephasing_basis < 0 ? qubit->relaxation_basis : (Basis)dephasing_basis;
    bool observes_operator = cJSON_IsObject(json_find(root->json, "measure.observable"));
    qubit->observable = observes_operator ? OBSERVE_P1 : resolved_keyword(root, "measure.observable");
    document->plan->by_propagator = observes_operator || asks_for_floquet_modes(document);
    for (int p = BUILT_IN_PARAMETERS; p < document->scene.parameter_count; p++)
        document->used[p] = false;
    return read_drive(document, error) && read_initial(document, error) &&
           (!document->plan->by_propagator || write_qubit_model(document, error));
}
