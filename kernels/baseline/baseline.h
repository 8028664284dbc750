// What the benchmark holds the qubit's solvers against: the plain methods, narrower vectors, and the
// hardware.
#pragma once

#include "kernels/plain/steps.h"
#include "kernels/solver.h"

BEGIN_C

// For the master equation, Runge-Kutta steps through every period; for jumps, trajectories that take every
// step. Writes a double for each of the tile's points into the device's memory. The plan must be like the
// benchmark's: a cosine or sine along z, a cold fixed bath, whole periods from |0⟩, and p0 or p1.
bool baseline_run(Device *device, const Plan *plan, const Tile *tile, double *values, Error *error);

// The steps in a period that the qubit's solver takes at an average point, or NaN where memory ran out.
double baseline_steps(const Plan *plan);

// Does nothing but fused multiply-adds and additions in single precision, and sets *operations to their
// number.
bool baseline_multiply_adds(Device *device, double *operations, Error *error);

// The name of the processors' n-th set of lanes, from "scalar" to the widest, or NULL past that.
const char *baseline_lanes_name(int n);
// A solver on those lanes, for a qubit's plan that runs in single precision.
Solver *baseline_lanes_solver(Device *processors, const Plan *plan, int n, Error *error);

END_C
