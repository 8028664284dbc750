// Quantum jumps, a trajectory a lane.
#include "kernels/cpu/qubit.h"
#include "kernels/qubit/table_serial.h"
#include "kernels/qubit/trajectory.h"

// Each lane of each set takes every so many trajectories. One that has run out goes on, uncounted.
LANEWISE bool run_trajectories(const Ensemble *ensemble, const Readings *readings, uint32_t first,
                               uint32_t count, Tally *tally, bool mean) {
    int set_count = count > LANES * (MOST_SETS - 1) ? MOST_SETS : (int)(count + LANES - 1) / LANES;
    Trajectory sets[MOST_SETS];
    for (int s = 0; s < MOST_SETS; s++)
        sets[s] = trajectory_at_start(ensemble, first + (uint32_t)(s * LANES) + word_of_real(lane_numbers()));
    Levels levels = {0};
    bool sound = true;
    for (uint32_t done = 0; done < count && !interrupted(ensemble->program);) {
        advance(ensemble, readings, sets, set_count, mean);
        for (int s = 0; s < set_count; s++) {
            mask ended = has_ended(readings, &sets[s], mean);
            if (!any(ended))
                continue;
            mask counted = ended & (mask)(sets[s].number < first + count);
            word level = level_of(ensemble, readings, &sets[s], counted, mean, &sound);
            levels_add(&levels, choose_word(counted, level, splat_word(0)));
            done += (uint32_t)__builtin_popcount(mask_bits(counted));
            restart(ensemble, &sets[s], ended, sets[s].number + (uint32_t)(set_count * LANES), mean);
        }
    }
    *tally = levels_tally(&levels, count);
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
    if (is_plain(&ensemble)) {
        assume_plain(&ensemble);
        sound = mean ? run_trajectories(&ensemble, &readings, first, count, tally, true)
                     : run_trajectories(&ensemble, &readings, first, count, tally, false);
    } else {
        sound = run_trajectories(&ensemble, &readings, first, count, tally, mean);
    }
    return sound && !grid.too_coarse ? 0 : 1;
}
