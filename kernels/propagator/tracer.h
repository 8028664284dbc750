// What the traces of both methods share: the maps' own arithmetic in one lane of doubles, on stretches that
// end at the samples.
#pragma once

#define REAL_BITS 64
#include "kernels/device.h"
#include "kernels/propagator/lanes/start.h"
#include "kernels/propagator/timetables.h"

typedef struct {
    const TraceRequest *request;
    Trace *trace;       // with a model's columns
    double *bloch;      // for the qubit, x and y at each sample; otherwise NULL
    double span, spans; // its length in the scene's units, and how many the duration has
    Timetables timetables;
    size_t kept_bytes; // of the timetables' numbers, before any stretch of the trace's own
    Launch launch;
    LaunchReport report;
    uint32_t only_point;
    PointWork work;
    Room room;
    real *memory;
    double rounding_of_start;
} PointTracer;

// Makes ready to step at a level.
bool tracer_begin(PointTracer *tracer, int level, Error *error);
// False after a fault or a cancel.
bool tracer_check(PointTracer *tracer, Error *error);

typedef struct {
    uint64_t whole;
    double rest;
} SpanTime;

SpanTime sample_span_time(const PointTracer *tracer, uint32_t sample);
// Between two times of a span, or for `to` below 0 the instant `from`. It holds until the next is asked for.
Panels tracer_panels(PointTracer *tracer, Try which, double from, double to);

// Calls `advance` with each stretch between the sample before and this one.
typedef void StretchVisitor(PointTracer *tracer, const Panels *panels, void *context);
void tracer_reach_sample(PointTracer *tracer, Try which, uint32_t sample, StretchVisitor *advance,
                         void *context);
// Adds weight·ρ to the sample's row.
void tracer_record(PointTracer *tracer, Room room, uint32_t sample, const Complex *density, double weight);

bool trace_by_master(PointTracer *tracer, int level, Error *error);
bool trace_by_jumps(PointTracer *tracer, int level, Error *error);
