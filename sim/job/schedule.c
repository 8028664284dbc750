#include "sim/job/schedule.h"

#include <math.h>

// Tiles are long enough to hide their overhead, and short enough that a new job never waits long.
static const double LONGEST_SECONDS = 0.02, FIRST_SECONDS = 0.005, SHORTEST_SECONDS = 0.001;
// Sharing out less work than this costs more than it saves.
static const double UNSHARED_SECONDS = 0.003;

static double finish_alone(const Throughput *throughput, double work) {
    return throughput->free_in + work / throughput->rate;
}

// When all but `absent` would finish if the work were shared perfectly: the t at which
// Σ rate · max(0, t − free_in) = work. Each round leaves out those that would start too late.
static double finish_together(const Throughput *throughputs, int count, int absent, double work) {
    for (double end = HUGE_VAL;;) {
        double rate = 0, load = work;
        for (int i = 0; i < count; i++) {
            if (i != absent && throughputs[i].free_in <= end) {
                rate += throughputs[i].rate;
                load += throughputs[i].rate * throughputs[i].free_in;
            }
        }
        if (!(load / rate < end))
            return end;
        end = load / rate;
    }
}

double schedule_next(const Throughput *throughputs, int count, int worker, double remaining) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (finish_alone(&throughputs[i], remaining) < finish_alone(&throughputs[best], remaining))
            best = i;
    if (remaining <= UNSHARED_SECONDS * throughputs[best].rate)
        return worker == best ? remaining : 0;

    // Half of a fair share, so that tiles shrink towards the end and a wrong speed can be made up for.
    const Throughput *own = &throughputs[worker];
    double seconds =
        (finish_together(throughputs, count, -1, remaining) - own->free_in) / (count > 1 ? 2 : 1);
    seconds = fmax(SHORTEST_SECONDS, fmin(seconds, own->warm ? LONGEST_SECONDS : FIRST_SECONDS));
    double work = fmin(remaining, fmax(own->smallest, seconds * own->rate));
    bool would_be_last =
        worker != best && finish_alone(own, work) > finish_together(throughputs, count, worker, remaining);
    return would_be_last ? 0 : work;
}
