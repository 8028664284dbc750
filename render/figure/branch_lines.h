// The branches of a spectrum on a plot, for its figure and the window alike. A line's colour is its mode's
// value, and its width the mode's overlap with the start.
#pragma once

#include "render/figure/plot.h"
#include "sim/evaluator/spectrum.h"

double spectrum_frequency(const Spectrum *spectrum, uint32_t point);
// The zone from −frequency/2 to frequency/2, where that is widest.
Range spectrum_zone(const Spectrum *spectrum);
ColorScale spectrum_colors(const Spectrum *spectrum, const View *view);

// Each line is broken where it wraps round the zone, whose edges are drawn too. `zone` adds so many
// times the frequency.
void draw_quasienergies(cairo_t *cr, const Plot *plot, const Spectrum *spectrum, const ColorScale *colors,
                        int zone);
void draw_mode_values(cairo_t *cr, const Plot *plot, const Spectrum *spectrum, const ColorScale *colors);
