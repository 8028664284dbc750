#include "render/figure/fullest_levels.h"

#include <math.h>

#include "render/figure/labels.h"

static double peak_of(const Trace *trace, int column) {
    double peak = 0;
    for (uint32_t sample = 0; sample < trace->samples; sample++)
        peak = fmax(peak, trace->column[column][sample]);
    return peak;
}

DrawnLevels fullest_levels(const Trace *trace) {
    double peak[MAX_TRACE_COLUMNS] = {0};
    for (int c = 1; c < trace->columns; c++)
        peak[c] = observable_is_population(trace->name[c]) ? peak_of(trace, c) : -1;
    DrawnLevels drawn = {0};
    for (int c = 1; c < trace->columns; c++) {
        int fuller = 0;
        for (int other = 1; other < trace->columns; other++)
            fuller += peak[other] > peak[c] || (peak[other] == peak[c] && other < c);
        drawn.has_column[c] = peak[c] >= 0 && fuller < MOST_DRAWN_LEVELS;
    }
    return drawn;
}
