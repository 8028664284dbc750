// Solves tiles from the maps of their patches, which it keeps for the tiles that follow.
#pragma once

#include "kernels/family.h"
#include "kernels/patches/layout.h"
#include "kernels/patches/pass.h"

typedef struct PatchSolver PatchSolver;

// The layout must outlive it.
PatchSolver *patch_solver_create(Device *device, const PatchLayout *layout, Error *error);
void patch_solver_destroy(PatchSolver *solver);

// A point whose error would be above the tolerance gets NaN.
bool patch_solver_run(PatchSolver *solver, const Tile *tile, double *cells, PatchReport *report,
                      const Cancel *cancel, Error *error);
