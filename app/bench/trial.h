// One benchmark scene, ready to be solved again and again on one device.
#pragma once

#include "app/bench/bench.h"
#include "kernels/solver.h"

typedef struct {
    const Bench *bench;
    Device *device;
    const Scene *scene;
    Plan *plan;
    Tile tile;
    Solver *solver;
    void *cells; // for the whole map, in the device's memory
} Trial;

// `name` is that of a scene in assets/bench/, and `edits` ends with NULL. Close the trial even if this fails.
bool trial_open(Trial *trial, const Bench *bench, Device *device, const char *name, const char *const *edits,
                Error *error);
// The same for any scene, whose reference it takes over. NULL fails, with the error left alone.
bool trial_open_scene(Trial *trial, const Bench *bench, Device *device, const Scene *scene, Error *error);
void trial_close(Trial *trial);

// The median time of solving trial->tile with trial->solver.
bool trial_seconds(Trial *trial, double *seconds, Error *error);

// Solves trial->tile with a new solver, as each move of a slider and each step of a fit need.
bool trial_solve_anew(void *trial, Error *error);

// trial_seconds with each point integrated by itself.
bool trial_seconds_point_by_point(const Trial *trial, double *seconds, Error *error);

// Every `step`-th point of every `step`-th row, from the middle of the first step.
Tile trial_lattice(const Trial *trial, uint32_t step);

// As many points as that, which cost their share of the map: whole rows, where a row's points can share work.
Tile trial_sample(const Trial *trial, uint32_t step);

// The most operations a second that the device can do.
bool measure_ceiling(const Bench *bench, Device *device, double *ceiling, Error *error);

// Calls `measure` with each device that --device names, and the text that names that device alone.
typedef bool (*DeviceMeasure)(const Bench *bench, Device *device, const char *choice, Error *error);
bool measure_each_device(const Bench *bench, DeviceMeasure measure, Error *error);
