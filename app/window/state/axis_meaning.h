// What the axes of measured data are in the theory: which parameter each sets, and by what expression.
#pragma once

#include "sim/scene/scene.h"
#include "sim/text/phrase.h"

typedef enum {
    CONVERSION_LINEAR,  // slope*(axis - zero)
    CONVERSION_DBM,     // slope*10^(axis/20)
    CONVERSION_UNIT,    // the axis is the parameter itself, in some unit
    CONVERSION_WRITTEN, // any other expression
} Conversion;

typedef struct {
    int parameter; // that the axis sets
    Conversion conversion;
    char slope[MAX_NAME], zero[MAX_NAME]; // the parameters above, or empty
    const char *unit;                     // for CONVERSION_UNIT: one of axis_units
    const char *expression;               // NULL where the axis sweeps the parameter itself
} AxisMeaning;

// Whether a parameter is likely to pass through 0 within the data, as a detuning does.
static inline bool parameter_is_centred(int parameter) {
    return parameter == PARAMETER_EPSILON || parameter >= BUILT_IN_PARAMETERS;
}

// Such as "0.25" or "4.67e8".
Phrase short_number(double value, int digits);

// The units that an axis may have if it is this parameter. They end with NULL, and "" is the scene's own.
const char *const *axis_units(const Scene *scene, int parameter);

// What the axis is called in an expression. One that sweeps a parameter of the theory is named for the
// data's.
Phrase name_for_axis(const Scene *scene, int axis);
// The first whose expression names the axis, or else the one that is swept.
int parameter_set_by(const Scene *scene, int axis);
// Its expression lasts as long as the scene.
AxisMeaning axis_meaning(const Scene *scene, int axis);
// The likeliest conversion, by the data's unit and numbers.
AxisMeaning usual_meaning(const Scene *scene, int axis, int parameter);

// New names in the expression become free parameters, and those that it no longer uses go. Another axis that
// sets the same parameter gets this one's old one. `slope` and `zero` are ignored.
const Scene *scene_with_meaning(const Scene *scene, int axis, AxisMeaning meaning, Error *error);
// For a scene that sweeps anything over its data: gives the axes the meanings that their names and units
// suggest. `label` has the file's long names for x and y.
const Scene *scene_with_guessed_meanings(const Scene *scene, const char *const label[2], Error *error);
