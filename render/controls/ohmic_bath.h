// The qubit's Ohmic bath, as a menu and one slider offer it.
#pragma once

#include "render/controls/changes.h"

typedef enum { OHMIC_NONE, OHMIC_ALONG_Z, OHMIC_ALONG_X, OHMIC_OTHER_SPECTRA } OhmicCoupling;

typedef struct {
    OhmicCoupling coupling;
    int strength; // the parameter, along z or x
} OhmicBath;

// It is a scene's only spectrum, and a parameter times ohmic(w), with any further factors.
OhmicBath find_ohmic_bath(const Scene *scene);

// A new one comes with a parameter and a control for its strength, and replaces any other spectra.
void change_ohmic_bath(Changes *changes, const Scene *scene, OhmicCoupling coupling);
// The secular rates give only the steady state, by the master equation.
void change_secular(Changes *changes, bool secular);
