// Takes a tile's points through their stages, on a GPU or on the calling thread.
#pragma once

#include "kernels/device_buffer.h"
#include "kernels/propagator/timetables.h"

BEGIN_C

typedef struct Stages Stages;

// Every pointer in a launch is to the device's memory.
typedef struct {
    // Writes the places of the tile's points that are at the launch's stage.
    bool (*list)(Stages *stages, const Launch *launch, uint32_t *points, uint32_t *count, Error *error);
    bool (*run)(Stages *stages, const Launch *launch, Error *error);
} StageCalls;

typedef enum { BUFFER_PROBLEM, BUFFER_LISTS, BUFFER_TIMETABLES, BUFFER_SCRATCH, STAGE_BUFFERS } StageBuffer;

struct Stages {
    const StageCalls *calls;
    Device *gpu;     // or NULL
    Problem problem; // with the device's arrays
    Timetables timetables;
    DeviceBuffer buffer[STAGE_BUFFERS];
    uint32_t cautions; // of all its tiles
};

// It must be all zero. The setup must outlive it. It is to be closed even where this fails.
bool stages_open(Stages *stages, const StageCalls *calls, Device *gpu, const PropagatorSetup *setup,
                 Error *error);
void stages_close(Stages *stages);

// As solver_run, but cells of trajectories are added to.
bool stages_solve(Stages *stages, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                  Error *error);

// At least so many bytes of the device's memory. What the buffer held is lost.
void *stages_buffer(Stages *stages, StageBuffer buffer, size_t bytes, Error *error);

END_C
