// The inside of Waveforms.
#pragma once

#include "kernels/propagator/waveforms.h"

#define REAL_BITS 64
#include "kernels/model/disc.h"
#include "kernels/model/series.h"

// One waveform on one interval, in u from −1 to 1.
typedef struct {
    double power[SERIES_LENGTH];
    double integral;       // from 0 to the interval's middle
    double fourth, eighth; // bounds on those derivatives by u
} WavePolynomial;

// A waveform, or an expression whose zeros are corners.
typedef struct {
    int32_t root, source;
    Disc near;
    ChebyshevSeries series;
    double allowed, lowest, highest;
} FittedCurve;

struct Waveforms {
    const PropagatorSetup *setup;
    int count, curves;
    FittedCurve *curve;
    int32_t *needed;
    int needed_count;
    double *value, *peak;
    Disc *disc;
    bool follows_theta;

    double parameter[MAX_PARAMETERS];
    double span, turns, phase; // its time, and θ/2π at a time u is turns·u + phase
    GrowingArray intervals, polynomials;
    WaveShape shape;
    int last_found;
};

static inline WavePolynomial *polynomial_at(const Waveforms *waveforms, int interval, int waveform) {
    return (WavePolynomial *)waveforms->polynomials.data + (size_t)interval * (size_t)waveforms->count +
           waveform;
}

// Fills in the shape, once every interval is there.
void describe_waveforms(Waveforms *waveforms);
