// Default labels, in the notation of text.h. Each is for g_free.
#pragma once

#include "sim/process/field.h"
#include "sim/scene/scene.h"

// Such as "Detuning $\varepsilon/h$ (GHz)". The axis may be a Fourier transform's.
char *label_of_axis(const Scene *scene, const GridAxis *axis);
// Such as "$A$ = 2.5 GHz", with as many decimals as tell the axis's points apart.
char *label_of_position(const Scene *scene, const GridAxis *axis, double value);
// Such as "Mean population $P_1$", of the values before or after the scene's `process`.
char *label_of_values(const Scene *scene, bool processed);
// Such as "$P_1$".
char *label_of_value_symbol(const Scene *scene);
char *label_of_quasienergy(const Scene *scene);
// Such as "Standard error of $P_1$".
char *label_of_errors(const Scene *scene);
// For one of a Trace's names: the axis label for "time", and otherwise a symbol for a legend.
char *label_of_trace_column(const Scene *scene, const char *name);
// Such as "$\Delta$ = 0.3 GHz".
char *label_of_parameter_value(const Scene *scene, int parameter, double value);
// Such as "$\omega$"; what is a number of the scene's units, such as "$\omega/2\pi$" in GHz; and what a
// slider's value is the value of. All are empty for an added parameter whose label does not end in a formula.
char *label_of_bare_symbol(const Scene *scene, int parameter);
char *label_of_symbol_in_units(const Scene *scene, int parameter);
char *label_of_slider_symbol(const Scene *scene, int parameter);
// The scene's unit for a parameter, or else the one in brackets after the symbol in its slider's label.
char *label_of_unit(const Scene *scene, int parameter);
// What the scene calls one of its own parameters, in `controls` or on an axis; or else its name.
char *label_of_added_parameter(const Scene *scene, int parameter);
// Such as "0.312 ± 0.014", or the value alone where the error is not above 0.
char *label_of_estimate(double value, double standard_error);
// The values of fit.free, with their errors unless the covariance is NULL.
char *label_of_fit(const Scene *scene, const double *covariance);
// Of a name and a unit from a measured file, which are never a formula.
char *label_of_measured(const char *name, const char *unit);

// As in `measure.observable`, or "value" for a model's operator.
const char *observable_name(const Scene *scene);
bool observable_is_population(const char *name);
bool values_are_populations(const Scene *scene);
// The column of a trace that comes nearest to the scene's observable.
const char *observable_trace_column(const Scene *scene);
