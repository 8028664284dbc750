// A point's waveforms over one span, as polynomials on intervals that hold no corner. The intervals are found
// as in kernels/model/intervals.h, but once for all the points that share them, and so to rounding.
#pragma once

#include "kernels/propagator/setup.h"

typedef struct {
    double start, half; // in spans
    double sharpness;   // above 1, it needs steps that are shorter by this factor than the even ones
    bool is_cut;        // panels must end at its start
} WaveInterval;

typedef struct Waveforms Waveforms;

// The setup must outlive them.
Waveforms *waveforms_create(const PropagatorSetup *setup, Error *error);
void waveforms_destroy(Waveforms *waveforms);

// Fits them at a point, or explains a fault.
bool waveforms_fit(Waveforms *waveforms, const double *parameter, Error *error);

typedef struct {
    const WaveInterval *interval;
    int intervals;
    const double *peak; // of each waveform
    double frequency;   // that even steps must follow, in radians a span
    bool has_corners;
    bool is_even; // H's waveforms, about the middle of the span
} WaveShape;

WaveShape waveforms_shape(const Waveforms *waveforms);

// The interval that holds a time. The search starts from the last one found.
int waveforms_find(Waveforms *waveforms, double time);
// By an interval's polynomial, a waveform's value or its integral from 0.
double waveform_value(const Waveforms *waveforms, int interval, int waveform, double time);
double waveform_integral(const Waveforms *waveforms, int interval, int waveform, double time);
// The coefficients of sᵐ in a waveform at the time start + s·length. There are SERIES_LENGTH.
void waveform_powers(const Waveforms *waveforms, int interval, int waveform, double start, double length,
                     double *powers);
// Every waveform by its expression, which decides its value at a step.
void waveforms_at(Waveforms *waveforms, double time, double *values);
