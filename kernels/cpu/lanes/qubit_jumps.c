// Quantum jumps, a trajectory a lane.

// gcc interleaves the sets' instructions only if asked. Before version 12, asking would undo other options.
#if __GNUC__ >= 12 && !defined(__clang__) && !defined(SANITIZED)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "kernels/cpu/qubit.h"
#include "kernels/qubit/table_serial.h"
#include "kernels/qubit/trajectory.h"

// Each lane of each set takes every so many trajectories. One that has run out goes on, uncounted.
LANEWISE bool run_trajectories(const Ensemble *ensemble, const Readings *readings, uint32_t first,
                               uint32_t count, Tally *tally, int set_count, bool mean, bool hops_first) {
    Trajectory sets[MOST_SETS];
    for (int s = 0; s < MOST_SETS; s++)
        sets[s] = trajectory_at_start(ensemble, first + (uint32_t)(s * LANES) + word_of_real(lane_numbers()));
    LevelSums levels = {0};
    bool sound = true;
    for (uint32_t done = 0; done < count && !interrupted(ensemble->program);) {
        advance(ensemble, readings, sets, set_count, mean, hops_first);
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
    *tally = levels_tally(&levels, count, level_of_zero(ensemble->program));
    return sound;
}

double LANES_NAME(qubit_jumps)(const Program *program, MapPoint at, uint32_t first, uint32_t count,
                               void *table, Tally *tally) {
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    Stepping stepping = jumps_stepping(program, &point);
    TimeGrid grid = grid_for(program, &point, timeline.periods);
    fill_table(program, &point, stepping, &grid, table);
    Ensemble ensemble = ensemble_for(program, &point, &grid, table, at);
    Readings readings = readings_for(&ensemble, &grid);

    bool mean = program->mode == MODE_MEAN, sound;
    int sets = count > LANES * (MOST_SETS - 1) ? MOST_SETS : (int)(count + LANES - 1) / LANES;
    // Each copy of the loop may fuse its multiply-adds differently, so only the point may choose between
    // them.
    if (!is_plain(&ensemble)) {
        sound = run_trajectories(&ensemble, &readings, first, count, tally, sets, mean, false);
    } else {
        assume_plain(&ensemble);
        sound = mean ? run_trajectories(&ensemble, &readings, first, count, tally, sets, true, false)
                     : run_trajectories(&ensemble, &readings, first, count, tally, MOST_SETS, false, true);
    }
    return sound && !grid.too_coarse ? 0 : 2;
}
