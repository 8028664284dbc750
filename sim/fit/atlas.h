// Some free parameters, such as a lever arm, only say where the data lies on the map of the solver's own
// parameters. One wide map of those, an atlas, then gives the theory for any of their values by
// interpolation.
#pragma once

#include "kernels/parameter_table.h"
#include "sim/fit/subset.h"

typedef struct {
    int count;        // one for each axis
    int parameter[2]; // the data's axes act on the values only through these
    FreeSet placing;  // and so do these free parameters; there may be none
} AtlasAxes;

// The choice with the most placing parameters, from the scene's expressions.
AtlasAxes atlas_axes_of(const Scene *scene);

enum { ATLAS_QUANTILES = 32 };

// Where along one of its axes an atlas is needed.
typedef struct {
    double quantile[ATLAS_QUANTILES + 1]; // of the values that the data's points take over the ranges
    double wanted;                        // nodes, to be as fine as the data
    uint32_t fixed;                       // where no free parameter moves them: the values' count
    uint32_t count;
    double *node; // rising
} AtlasAxis;

typedef struct {
    Subset *subset;
    AtlasAxes axes;
    AtlasAxis axis[2];
    ParameterTable table[2]; // of the two parameters over the subset's points
    size_t table_entries;
    double *values; // at the nodes
} Atlas;

// Clears axes.placing where an atlas is of no use. It needs atlas_free even if this fails.
bool atlas_create(Atlas *atlas, Subset *subset, Error *error);
void atlas_free(Atlas *atlas);

// The arithmetic for an atlas as fine as the data; infinite where the position breaks a limit.
double atlas_work(Atlas *atlas, const Position *position);
// Solves it for the position's other parameters, as finely as that much arithmetic allows.
bool atlas_draw(Atlas *atlas, const Position *position, double work, bool *drawn, Error *error);

typedef struct {
    size_t offset; // in the values, of the node below
    double share;  // of the way to the next
} AtlasPlace;

// What one thread needs to read an atlas.
typedef struct {
    const Atlas *atlas;
    Plan *plan;
    double *entries;   // of the tables
    AtlasPlace *place; // of each entry
    HostProcessor processor;
} AtlasReader;

// It needs atlas_reader_free even if this fails.
bool atlas_reader_create(AtlasReader *reader, const Atlas *atlas, Error *error);
void atlas_reader_free(AtlasReader *reader);
// Over the placing parameters. Beyond the atlas's edges, the values there go on.
Objective atlas_objective(AtlasReader *reader);
