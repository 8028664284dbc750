// The stage that takes a point through its whole periods, or to its steady state.
#pragma once

#include "kernels/model/evolution.h"
#include "kernels/model/steady.h"

// Applies the map to a vector that is like no state in particular, so that any error of the map shows.
LANEWISE void sample_map(const Powers *powers, double *image) {
    FOR_EACH_OF(powers->team, i, SIZE(powers->form, components)) {
        double turns = 0.6180339887 * (i + 1) * (i + 1);
        powers->scratch[i] = (i % 3 ? 0.5 : -0.5) * (1 + turns - floor(turns));
    }
    team_wait(powers->team);
    team_multiply(powers->team, powers->system, powers->form, powers->map, powers->scratch, image, 1);
    team_wait(powers->team);
}

LANEWISE void copy_state(const Powers *powers, double *to, const double *from) {
    FOR_EACH_OF(powers->team, i, SIZE(powers->form, components)) {
        to[i] = from[i];
    }
}

LANEWISE void raise_to_periods(Powers *powers, Evolution *evolution) {
    double forgotten = powers_raise(powers, (uint64_t)evolution->skipped, (uint64_t)evolution->counted);
    double integral = powers_integral(powers, powers->sum);
    if (powers->team.rank == 0) {
        evolution->integral = integral;
        evolution->remembered = fmin(forgotten, evolution->skipped + evolution->counted) * evolution->period;
    }
}

// The steps were sized for the point's memory, so the map's powers cannot be trusted much beyond it.
LANEWISE void raise_to_steady(Powers *powers, const Batch *batch, uint32_t point, Evolution *evolution) {
    bool at_horizon = evolution->memory >= evolution->horizon;
    Settling settling = {evolution_tolerance(batch, evolution),
                         (at_horizon ? 0.5 : 4) * evolution->memory / evolution->period,
                         step_rounding(batch, evolution) * evolution->steps[LEG_PERIOD],
                         evolution->period,
                         batch_numbers(batch, point),
                         at_horizon};
    Settled settled = powers_settle(powers, &settling);
    double integral = powers_integral(powers, powers->state);
    if (powers->team.rank == 0) {
        evolution->integral = integral;
        evolution->unmixed = !settled.mixed;
        evolution->unsettled = settled.unsettled;
        evolution->creep = settled.creep;
        evolution->remembered = settled.mixed ? settled.periods * evolution->period : evolution->memory;
    }
}

// `vectors` is the team's room for POWER_VECTORS columns. `maps` is quicker room for two maps, or NULL.
LANEWISE void raise_map(Team team, const System *system, const Batch *batch, uint32_t point, double *vectors,
                        double *maps) {
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    if (!evolution->active || !evolution->mapped)
        return;
    const int stride = SIZE(form, stride);
    double *numbers = batch_numbers(batch, point), *state = numbers + state_offset(form);
    const int size = stride * SIZE(form, components);
    double *stepped = numbers + map_offset(form, 0), *map = maps ? maps : stepped;
    Powers powers = {team,
                     system,
                     form,
                     map,
                     map + size,
                     numbers + row_offset(form),
                     vectors,
                     vectors + stride,
                     vectors + 2 * stride,
                     vectors + 3 * stride};
    UNROLLED_ON_GPU
    for (int i = 0; maps && i < size; i += team.size) // a stride is a multiple of the team's size
        map[i + team.rank] = stepped[i + team.rank];
    FOR_EACH_OF(team, i, stride) {
        powers.state[i] = powers.block[i] = i < SIZE(form, components) ? state[i] : 0;
        powers.sum[i] = 0;
    }
    team_wait(team);
    powers_keep_trace(&powers);
    double *outcome = numbers + outcome_offset(form, false);
    sample_map(&powers, outcome + stride);
    if (batch->plan.mode == MODE_STEADY) {
        raise_to_steady(&powers, batch, point, evolution);
        copy_state(&powers, outcome, powers.state);
    } else {
        raise_to_periods(&powers, evolution);
        copy_state(&powers, outcome, powers.sum);
        copy_state(&powers, state, powers.state);
    }
}
