// Reads the lanes' timetables. A lane that has fewer panels than its neighbours gets ones of no length, which
// change none of its bits.
#pragma once

#include "kernels/propagator/lanes/work.h"

typedef struct {
    Try which;
    uint32_t most; // panels of any lane
    Stretch lane[LANES];
} Panels;

typedef struct {
    const scalar *at[LANES];
    bool shared; // only the first is set
} StepPanel;

// The waveforms at one time.
typedef struct {
    const StepPanel *panel;
    int offset;
} Moment;

// With `period` below a lane's whole periods, STRETCH_WHOLE. Other stretches ignore it.
LANEWISE Panels panels_of(const PointWork *work, Try which, StretchName name, const uint64_t *periods,
                          uint64_t period) {
    Panels panels;
    panels.which = which, panels.most = 0;
    for (int lane = 0; lane < LANES; lane++) {
        panels.lane[lane] = work->timetable[lane]->stretch[which][name];
        panels.lane[lane].panels *= !periods || period < periods[lane];
        panels.most = panels.lane[lane].panels > panels.most ? panels.lane[lane].panels : panels.most;
    }
    return panels;
}

LANEWISE StepPanel panel_at(const PointWork *work, const Panels *panels, uint32_t index) {
    StepPanel panel;
    panel.shared = LANES == 1 || work->shared;
    for (int lane = 0; lane < (panel.shared ? 1 : LANES); lane++)
        panel.at[lane] =
            (const scalar *)work->launch->numbers +
            (index < panels->lane[lane].panels
                 ? panels->lane[lane].first + (size_t)index * (size_t)panel_numbers(work->problem)
                 : 0);
    return panel;
}

LANEWISE_CALLED real gather_numbers(const StepPanel *panel, int offset) {
    real numbers;
    SET_LANES(numbers, panel->at[lane][offset]);
    return numbers;
}

LANEWISE real panel_number(const StepPanel *panel, int offset) {
    return LANES == 1 || panel->shared ? splat(panel->at[0][offset]) : gather_numbers(panel, offset);
}

LANEWISE Moment moment_of_node(const PointWork *work, const StepPanel *panel, int node) {
    Moment moment = {panel, node_values(work->problem, node)};
    return moment;
}

// The even times in a span.
LANEWISE int sample_count(const PointWork *work, Try which) {
    return 1 << (stage_level(work->launch->stage) - (which == TRY_COARSE));
}

// Within its span.
LANEWISE real node_time(const PointWork *work, const StepPanel *panel, Try which, int node) {
    return (panel_number(panel, PANEL_CELL + node) + panel_number(panel, PANEL_FRACTION + node)) *
           (1 / (scalar)sample_count(work, which));
}

// Whether what was found at the last panel's end holds at this one's start.
LANEWISE bool panel_continues(const StepPanel *panel) {
    real continues = panel_number(panel, PANEL_CONTINUES), length = panel_number(panel, PANEL_LENGTH);
    return all((continues > 0) | (length == 0));
}

LANEWISE real product_coefficient(const PointWork *work, const Product *product, Moment moment) {
    real amplitude = FAR(work->amplitude, product->amplitude);
    return product->waveform == NO_WAVEFORM
               ? amplitude
               : amplitude * panel_number(moment.panel, moment.offset + product->waveform);
}

// Of a jump operator, for each span.
LANEWISE real jump_rate(const PointWork *work, int jump, const StepPanel *panel, Try which, int node) {
    const ProductSum rate = problem_channel(work->problem, jump)->rate;
    real sum = splat(0), size = splat(0);
    for (int p = 0; p < rate.count; p++) {
        const Product *product = problem_products(work->problem, rate) + p;
        sum += product_coefficient(work, product, moment_of_node(work, panel, node));
        size += real_abs(FAR(work->amplitude, product->amplitude));
    }
    mask negative = (sum < -BY_PRECISION(K(1e-5), K(1e-10)) * size) & (panel_number(panel, PANEL_LENGTH) > 0);
    if (any(negative))
        report_channel_fault(work, negative, FAULT_NEGATIVE_RATE, jump, node_time(work, panel, which, node));
    return real_max(sum, splat(0)) * work->span;
}
