// The sums of slow noise on the processors.
#include "kernels/cpu/pool.h"
#include "kernels/noise/band.h"

enum { GRAIN = 1024 };

static void judge_panels(void *band, size_t first, size_t end, int thread) {
    (void)thread;
    for (size_t i = first; i < end; i++)
        band_judge_panel(band, i);
}

static void sum_cuts(void *context, size_t first, size_t end, int thread) {
    (void)thread;
    const Band *band = context;
    for (size_t cut = first; cut < end; cut++)
        for (size_t i = cut * band->points_a_cut; i < (cut + 1) * band->points_a_cut; i++) {
            const double error = band_sum_point(band, i);
            band->worst[cut] = error > band->worst[cut] ? error : band->worst[cut];
        }
}

bool band_on_processors(Device *device, const Band *band, Error *error) {
    (void)error;
    pool_for(device_pool(device), (size_t)band->cuts * band->panels, GRAIN, judge_panels, (void *)band);
    pool_for(device_pool(device), band->cuts, GRAIN / band->points_a_cut + 1, sum_cuts, (void *)band);
    return true;
}
