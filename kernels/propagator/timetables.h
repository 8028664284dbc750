// Writes the timetables of one launch on the host.
#pragma once

#include "kernels/propagator/launch.h"
#include "kernels/propagator/waveforms.h"

BEGIN_C

enum { REMEMBERED_TIMETABLES = 4096 };

// All zero but for the setup is a new one.
typedef struct {
    const PropagatorSetup *setup;
    int stage;
    GrowingArray headers, numbers; // as in Launch
    uint64_t twiddles;

    Waveforms *waveforms;
    uint64_t fitted; // the key of the point that they were fitted at, or 0
    GrowingArray values;
    struct {
        uint64_t key;
        uint32_t number;
    } recent[REMEMBERED_TIMETABLES];
} Timetables;

void timetables_free(Timetables *timetables);

// Drops those of the last launch.
bool timetables_begin(Timetables *timetables, int stage, Error *error);
// Finds a point's timetable, or writes it. That of STAGE_FIRST_GUESS has no stretches.
bool timetables_add(Timetables *timetables, PointIndex at, uint32_t *number, Error *error);
// For a trace: more panels of the point that was added last, between two times of a span.
Stretch timetables_add_stretch(Timetables *timetables, Try which, double from, double to);
// One panel of no length.
Stretch timetables_add_instant(Timetables *timetables, double time);

END_C
