#include "sim/scene/finish_model.h"

#include "kernels/model/model.h"
#include "kernels/sweep.h"

static bool check_baths(const Plan *plan, Error *error) {
    const Model *model = plan_model(plan);
    if (plan->mode == MODE_FLOQUET)
        return plan->quantity != FLOQUET_LOSS || model->jumps || model->spectra ||
               error_set(error, STATUS_BAD_INPUT,
                         "measure.quantity \"loss\" is a rate of the bath, and the scene has none; add "
                         "bath.spectra, or %s",
                         plan->model == MODEL_QUBIT ? "set relaxation or dephasing" : "model.jumps");
    if (model->levels <= MAX_SPARSE_LEVELS || plan->approximation == APPROXIMATION_SECULAR)
        return true;
    if (model->spectra)
        return error_set(
            error, STATUS_BAD_INPUT,
            "bath.approximation \"redfield\" takes at most %d levels, and the model has %d; set it to "
            "\"secular\" with measure.mode \"steady\", write the bath as model.jumps, or keep fewer levels",
            MAX_SPARSE_LEVELS, model->levels);
    return plan->mode != MODE_STEADY || !model->jumps ||
           error_set(
               error, STATUS_BAD_INPUT,
               "measure.mode \"steady\" with model.jumps takes at most %d levels, and the model has %d; set "
               "bath.approximation to \"secular\", or use \"mean\" with measure.skip and a long duration",
               MAX_SPARSE_LEVELS, model->levels);
}

// Every point needs its spectra at 0 and at whole multiples of the frequency. A solver checks the rest.
static bool check_spectra_at(const Plan *plan, PointIndex at, Error *error) {
    const Model *model = plan_model(plan);
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, at, parameter);
    const double energies[] = {0, -parameter[PARAMETER_FREQUENCY], parameter[PARAMETER_FREQUENCY]};
    for (int s = 0; s < model->spectra; s++)
        for (size_t i = 0; i < COUNT_OF(energies); i++) {
            double value = model_spectrum(plan, parameter, s, energies[i]);
            if (!isfinite(value) || value < 0)
                return model_explain(plan, parameter,
                                     isfinite(value) ? FAULT_NEGATIVE_SPECTRUM : FAULT_SPECTRUM_NOT_FINITE,
                                     model_root(model, FIRST_SPECTRUM + s), energies[i], error);
        }
    return true;
}

static bool check_spectra_at_corners(const Plan *plan, Error *error) {
    for (int corner = 0; plan_has_spectra(plan) && corner < 1 << plan->axis_count; corner++) {
        PointIndex at;
        for (int a = 0; a < MAX_AXES; a++)
            at.along[a] = corner >> a & 1 ? plan->axis[a].points - 1 : 0;
        if (!check_spectra_at(plan, at, error))
            return false;
    }
    return true;
}

bool finish_model(Plan *plan, Error *error) {
    if (!plan->section[SECTION_MODEL].bytes)
        return true;
    plan->observable_norm = model_value_bound(plan);
    return check_baths(plan, error) && check_spectra_at_corners(plan, error);
}
