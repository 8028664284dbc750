// Quantum jumps, a trajectory a lane.
#include "kernels/cpu/qubit.h"
#include "kernels/qubit/table_serial.h"
#include "kernels/qubit/trajectory.h"

// Lane i takes trajectories first + i, first + i + LANES… One that has run out goes on, uncounted.
LANEWISE bool run_trajectories(const Ensemble *ensemble, const Readings *readings, uint32_t first,
                               uint32_t count, Tally *tally, bool aligned, bool mean) {
    Trajectory trajectory = trajectory_at_start(ensemble, first + word_of_real(lane_numbers()));
    Tally total = {0};
    bool sound = true;
    while (total.count < count && !interrupted(ensemble->program)) {
        mask ended = advance(ensemble, readings, &trajectory, aligned, mean);
        if (!any(ended))
            continue;
        mask counted = ended & (mask)(trajectory.number < first + count);
        real value = tally_value(readings, &trajectory, counted, mean, &sound);
        for (uint32_t lanes = mask_bits(counted); lanes; lanes &= lanes - 1)
            tally_add(&total, (int64_t)LANE(value, __builtin_ctz(lanes)));
        restart(ensemble, &trajectory, ended, trajectory.number + LANES);
    }
    *tally = total;
    return sound;
}

double LANES_NAME(qubit_jumps)(const Program *program, MapPoint at, uint32_t first, uint32_t count,
                               void *table, Tally *tally) {
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    Stepping stepping = stepping_for(program, &point, coherence_time(program, &point));
    Grid grid = grid_for(program, &point, stepping, timeline.periods);
    fill_table(program, &point, stepping, &grid, table);
    Ensemble ensemble = ensemble_for(program, &point, &grid, table, at);
    Readings readings = readings_for(&ensemble, &grid);

    bool mean = program->mode == MODE_MEAN, sound;
    if (program->form != FORM_ALIGNED)
        sound = run_trajectories(&ensemble, &readings, first, count, tally, false, mean);
    else if (mean)
        sound = run_trajectories(&ensemble, &readings, first, count, tally, true, true);
    else
        sound = run_trajectories(&ensemble, &readings, first, count, tally, true, false);
    return sound && !grid.too_coarse ? 0 : 1;
}
