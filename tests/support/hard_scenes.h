// Seeded scenes of the kinds in which an error in the master equation's solvers is most magnified.
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    cJSON *(*draw)(GRand *random);
    int share;              // of the scenes that are tried; the cheap kinds have more
    bool new_operators;     // so each scene is a compilation on a GPU
    double most_inaccurate; // the share of its scenes whose estimate may be above the tolerance
} SceneKind;

extern const SceneKind SCENE_KINDS[];
extern const size_t SCENE_KIND_COUNT;

// With a tolerance from 1e-6 to 3e-2. For cJSON_Delete.
cJSON *hard_scene(const SceneKind *kind, GRand *random);
