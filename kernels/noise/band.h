// The means of some cuts' points, from their values on a lattice. Both back ends loop over these functions.
#pragma once

#include "kernels/device.h"
#include "kernels/noise/panel.h"
#include "kernels/parameter_table.h"

BEGIN_C

// The arrays are in the device's memory.
typedef struct {
    Quadrature rule;
    uint32_t first_cut, cut_step, cuts, points_a_cut;
    uint32_t first_panel, panels, lattice_panels;
    uint32_t x_points, y_points; // of the plan
    double lowest, sigma, width; // as in Strategy, and a panel's in σ
    ParameterTable centre;       // the noisy parameter without its noise
    const double *centres;       // its numbers
    const double *values;        // for each cut, panel and node
    const bool *settled;         // for each cut, whether to leave it alone; NULL where none is
    double *errors;              // for each cut and panel
    double *means;               // for each cut and point
    double *worst;               // for each cut, the largest error of its means
} Band;

// Each fills in `errors`, and then `means` and `worst`. A GPU may not have finished on return.
bool band_on_processors(Device *device, const Band *band, Error *error);
bool band_on_gpu(Device *device, const Band *band, Error *error);

// The panels that a point's noise reaches.
typedef struct {
    uint32_t first, end;
    double low; // the start of the first, in σ from the point
} PanelRun;

PORTABLE PanelRun panels_reached(const Band *band, const double *centres, uint32_t point) {
    MapPoint at = {point % band->x_points, point / band->x_points};
    double centre = centres[parameter_entry(&band->centre, point_index(at, band->y_points))];
    double z = (centre - band->lowest) / band->sigma, reach = band->rule.reach - 1e-9;
    double first = floor((z - reach) / band->width), end = ceil((z + reach) / band->width);
    first = first > 0 ? first : 0;
    PanelRun run = {(uint32_t)first, end < band->lattice_panels ? (uint32_t)end : band->lattice_panels,
                    first * band->width - z};
    return run;
}

PORTABLE void band_judge_panel(const Band *band, size_t index) {
    band->errors[index] = panel_error(&band->rule, band->values + index * PANEL_NODES, 1, band->width);
    if (index % band->panels == 0)
        band->worst[index / band->panels] = 0;
}

// Returns the mean's error. From one panel to the next, a node's weight gains the factor exp(−wz − w²/2), and
// that factor exp(−w²).
PORTABLE double band_sum_point(const Band *band, size_t index) {
    const uint32_t cut = (uint32_t)(index / band->points_a_cut),
                   along = (uint32_t)(index % band->points_a_cut);
    if (band->settled && band->settled[cut])
        return 0;
    const PanelRun run = panels_reached(
        band, band->centres, (band->first_cut + cut * band->cut_step) * band->points_a_cut + along);
    const double w = band->width, narrowing = exp(-w * w);
    double weight[PANEL_NODES], factor[PANEL_NODES], values = 0, errors = 0, mass = 0;
    panel_weights(&band->rule, run.low, w, weight);
    for (int j = 0; j < PANEL_NODES; j++)
        factor[j] = exp(-w * (run.low + w * (band->rule.place[j] + 0.5)));
    size_t at = (size_t)cut * band->panels + (run.first - band->first_panel);
    for (uint32_t panel = run.first; panel < run.end; panel++, at++) {
        double sum = 0, weights = 0;
        for (int j = 0; j < PANEL_NODES; j++) {
            sum += weight[j] * band->values[at * PANEL_NODES + j];
            weights += weight[j];
            weight[j] *= factor[j];
            factor[j] *= narrowing;
        }
        values += sum, errors += weights * band->errors[at], mass += weights;
    }
    const NoiseMean mean = noise_mean(&band->rule, values, errors, mass);
    band->means[index] = mean.value;
    return mean.error >= 0 ? mean.error : HUGE_VAL;
}

END_C
