// The qubit's solvers on processors.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/qubit/program.h"
#include "kernels/solver.h"

// The tile's points [first, end), into values[first…].
typedef PassReport QubitMaster(const Program *program, const Tile *tile, uint32_t first, uint32_t end,
                               double *values);
// Likewise the tile's spans [first, end), into values[] at their points' places in the tile.
typedef QubitMaster QubitSpans;
// Some trajectories of one point. `table` has room for program->table_entries. Returns 0, or the
// widest range of any observable where the result is unusable.
typedef double QubitJumps(const Program *program, MapPoint at, uint32_t first, uint32_t count, void *table,
                          Tally *tally);
QubitMaster LANES_ALL(qubit_master), qubit_master_scalar_32;
QubitSpans LANES_ALL(qubit_spans), qubit_spans_scalar_32;
QubitJumps LANES_ALL(qubit_jumps), qubit_jumps_scalar_32;

// One compilation of the three.
typedef struct {
    QubitMaster *master;
    QubitSpans *spans;
    QubitJumps *jumps;
} QubitLanes;

QubitLanes qubit_lanes(Isa isa, bool double_precision);

Solver *qubit_solver_on_processors(Device *device, const Plan *plan, Error *error);
// Makes such a solver use other lanes than the widest.
void qubit_solver_use_lanes(Solver *solver, QubitLanes lanes);
