// The Floquet spectrum along a row of a scene, for the command, the library and the window.
#pragma once

#include "kernels/branches.h"
#include "sim/evaluator/contents.h"
#include "sim/scene/scene.h"

typedef struct {
    const Scene *scene; // from sim/scene/row.h
    Grid grid;          // its x
    Branches branches;
} Spectrum;

// Fills in a spectrum that is all zero but for its scene. It is not averaged over slow noise.
bool spectrum_compute(Spectrum *spectrum, Device *device, const Cancel *cancel, Error *error);
// Also after a failure. It releases the scene.
void spectrum_clear(Spectrum *spectrum);

// The arrays of the branches, each of the shape (points, branches), in the order of their one block.
enum { SPECTRUM_ARRAYS = 3 };
extern const char *const spectrum_array_names[SPECTRUM_ARRAYS];

Contents contents_of_spectrum(const Spectrum *spectrum);
