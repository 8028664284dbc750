// A number of the scene that a slider can move: its name, unit, help and travel.
#pragma once

#include "render/figure/range.h"
#include "sim/scene/scene.h"

typedef struct {
    char path[64]; // as after --set
    char label[96];
    const char *unit, *help;
    Range range;
    double value;
    bool whole;
    int axis; // that sweeps it, so that it moves the probe or the frame; or -1
} Knob;

// `original` is the scene as it was opened, which gives the travels, so that they hold still under a slider.
// A swept parameter's value is the probe's or the frame's; NaN with no probe.
Knob knob_of_parameter(const Scene *scene, const Scene *original, int parameter, uint32_t frame);
// For a dotted path, with a travel of the caller's choice.
Knob knob_of_setting(const Scene *scene, const char *path, const char *label, Range range, const char *help);
// For the σ of an item of `bath.slow`. False past the last, and where an expression gives it.
bool knob_of_noise(const Scene *scene, const Scene *original, int index, Knob *knob);
// The travel that suits the σ of a parameter's slow noise.
Range noise_travel(const Scene *scene, const Scene *original, int parameter);

enum { MOST_KNOBS = MAX_CONTROLS + MAX_PARAMETERS + 1 }; // each σ takes the room of a parameter

// The scene's own controls, the σ of slow noise, every other parameter that has an effect, and last those of
// x and y.
typedef struct {
    Knob knob[MOST_KNOBS];
    int count, controls;
} Knobs;
void list_knobs(const Scene *scene, const Scene *original, uint32_t frame, Knobs *knobs);

// Such as "Detuning ε", or "Drive frequency ω/2π" in GHz.
void parameter_label(const Scene *scene, int parameter, char *label, size_t size);
// The travel that suits a parameter when it is not swept.
Range parameter_travel(const Scene *scene, const Scene *original, int parameter);

// The value in the unit in which it reads best, such as MHz for 0.013 GHz: short, and in full for editing.
typedef struct {
    char shown[64], precise[64];
} KnobText;
KnobText knob_text(const Knob *knob);
// What was typed, as a scene's reader takes it. A number with no unit is in the one that was shown.
char *knob_typed_value(const Knob *knob, const char *typed); // for g_free
// The number that such a text means for a swept parameter.
bool knob_read_swept(const Knob *knob, const Scene *scene, const char *text, double *value, Error *error);

// The value at a place along the travel, with no more digits than a slider can mean.
double knob_value_at(const Knob *knob, double fraction);
