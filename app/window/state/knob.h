// A number of the scene that a slider can move: its name, unit, help and travel.
#pragma once

#include "app/window/state/document.h"
#include "render/figure/range.h"

typedef struct {
    char path[64]; // as after --set
    char label[96];
    const char *unit, *help;
    Range range;
    double value;
    bool whole;
    int axis; // that sweeps it, so that it moves the probe or the frame; or -1
} Knob;

// A swept parameter's value is the probe's or the frame's; NaN with no probe.
Knob knob_of_parameter(const Document *document, int parameter, uint32_t frame);
// False where the scene now has no such number.
bool knob_of_control(const Document *document, const Control *control, uint32_t frame, Knob *knob);
// For a dotted path, with a travel of the caller's choice.
Knob knob_of_setting(const Scene *scene, const char *path, const char *label, Range range, const char *help);

// Such as "Detuning ε".
void parameter_label(const ParameterInfo *parameter, char *label, size_t size);
// The travel that suits a parameter when it is not swept.
Range parameter_travel(const Document *document, int parameter);

// The unit in which the value reads best, such as MHz for 0.013 GHz, and its size in the scene's own.
typedef struct {
    const char *name;
    double size;
} HandyUnit;
HandyUnit knob_handy_unit(const Knob *knob);

// The value at a place along the travel, with no more digits than a slider can mean.
double knob_value_at(const Knob *knob, double fraction);
