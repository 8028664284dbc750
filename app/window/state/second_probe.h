// A probe that stays where it was kept, while the scene's own moves on. It follows the sliders too.
#pragma once

#include "app/window/state/probe.h"

// All zero while there is none.
typedef struct {
    bool is_kept;
    double at[2];
    const Scene *source, *scene; // the document's, and that with its probe here
    Probe probe;
} SecondProbe;

// At the scene's own probe.
void second_probe_keep(SecondProbe *second, const Scene *scene);
void second_probe_drop(SecondProbe *second);
// As probe_follow. It goes when the first probe does, or when the axes get other parameters.
double second_probe_follow(SecondProbe *second, Runner *runner, const Scene *scene, uint32_t frame);
