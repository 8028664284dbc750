// What is offered to someone who sets up a fit by hand: ranges that suit the data, and edits of `fit`.
#pragma once

#include "render/controls/changes.h"
#include "render/controls/knob.h"

// The range in fit.free, or NULL.
const FreeParameter *free_range(const Scene *scene, int parameter);
// A range that follows from the data's axes and the drive, and not from the parameter's own value. False
// where the scene has no data, or does not tell what the parameter is.
bool range_from_data(const Scene *scene, int parameter, Range *range);
// That range, or else one round the present value.
Range offered_range(const Scene *scene, int parameter);
// Gives the sliders of a scene with data their ranges in fit.free, or else those from the data.
void suit_knobs_to_data(const Scene *scene, Knobs *knobs);

// Puts a parameter into fit.free, or with NULL takes it out.
void change_free(Changes *changes, const Scene *scene, int parameter, const Range *range);
// Takes some parameters, as a set of parameter_bit, out of fit.free and `controls`.
void change_forget(Changes *changes, const Scene *scene, uint64_t parameters);
// `background` is a sum of BACKGROUND_ROWS and its like.
void change_background(Changes *changes, const Scene *scene, unsigned background);

// Follows a change of an axis's meaning, of the crop or of the frequency. Ranges that were as offered are
// offered again, new parameters are freed, and a qubit gets the mode and damping of a pulse or of an endless
// drive. `before` is NULL for a new scene.
const Scene *scene_with_offers(const Scene *before, const Scene *after, Error *error);

// Slow noise in ε, with a free parameter for its σ; or no slow noise.
const Scene *scene_with_free_noise(const Scene *scene, bool on, Error *error);
