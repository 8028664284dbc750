// `measure`, `solver`, and the built-in qubit's `drive`, `bath` and `initial`.
#include "sim/scene/document.h"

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
    if (plan->method == METHOD_JUMPS && plan->mode == MODE_STEADY)
        return error_set(error, STATUS_BAD_INPUT,
                         "measure.mode \"steady\" cannot go with solver.method \"jumps\": use \"mean\" with "
                         "measure.skip (0.5, say) and a long duration, or the method \"master\"");
    if (plan->skip > 0 && plan->mode == MODE_FINAL)
        document_warn(document, "measure.skip has no effect unless measure.mode is \"mean\"");
    return true;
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
    qubit->observable = resolved_keyword(root, "measure.observable");
    return read_drive(document, error) && read_initial(document, error);
}
