#include "sim/fit/scan.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/cpu/pool.h"

// Two starts that are closer than this, in every placing parameter, would lead to the same place.
static const double SAME_START = 0.04;
static const DescentLimits POLISHING = {.most_steps = 8, .settled = 2, .rival = HUGE_VAL};
enum { PLACINGS_AT_ONCE = 32, MOST_SCAN_THREADS = 16 };

typedef struct {
    AtlasReader reader;
    Objective objective;
    Descent descent;
    Error error; // its status is STATUS_DONE until something fails
} ScanThread;

struct Scanner {
    const Atlas *atlas;
    Spread spread;
    size_t tried; // of the spread's placings, in earlier scans
    Pool *pool;
    int threads;
    ScanThread thread[MOST_SCAN_THREADS];

    // Of the present scan.
    const Position *drawn;
    const Position *guide; // in its second half; otherwise NULL
    double *squares;       // of each placing
    Candidate *found;
};

Scanner *scanner_create(const Atlas *atlas, int threads, Error *error) {
    Scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner)
        return error_out_of_memory(error), NULL;
    scanner->atlas = atlas;
    scanner->spread = spread_create(atlas->axes.placing, atlas->subset->plan->seed);
    scanner->threads = (int)fmin(threads > 0 ? threads : processor_count(), MOST_SCAN_THREADS);
    bool made = (scanner->pool = pool_create(scanner->threads, error)) != NULL;
    for (ScanThread *each = scanner->thread; made && each < scanner->thread + scanner->threads; each++) {
        made = atlas_reader_create(&each->reader, atlas, error);
        each->objective = atlas_objective(&each->reader);
        made = made && descent_create(&each->descent, &each->objective, error);
    }
    if (made)
        return scanner;
    scanner_destroy(scanner);
    return NULL;
}

void scanner_destroy(Scanner *scanner) {
    if (!scanner)
        return;
    if (scanner->pool)
        pool_destroy(scanner->pool);
    for (int i = 0; i < scanner->threads; i++) {
        atlas_reader_free(&scanner->thread[i].reader);
        descent_free(&scanner->thread[i].descent);
    }
    free(scanner);
}

static int nth_of(FreeSet set, size_t n) {
    for (n %= (size_t)free_set_size(set); n > 0; n--)
        set &= set - 1;
    return lowest_parameter(set);
}

// A broad feature, such as a step, often fixes one parameter while the others are still wrong. So the second
// half of a scan holds each in turn as the first half found it, or two at a time where there are many.
static Position placing_at(const Scanner *scanner, size_t index) {
    Position position = spread_at(&scanner->spread, scanner->tried + index, scanner->drawn);
    FreeSet placing = scanner->spread.parameters;
    size_t count = (size_t)free_set_size(placing);
    for (size_t held = 0; scanner->guide && held < (count > 3 ? 2 : count > 1); held++, index /= count)
        position.share[nth_of(placing, index)] = scanner->guide->share[nth_of(placing, index)];
    return position;
}

static void score_placings(void *context, size_t first, size_t end, int thread) {
    Scanner *scanner = context;
    ScanThread *own = &scanner->thread[thread];
    double *theory = own->descent.theory;
    for (size_t i = first; i < end && own->error.status == STATUS_DONE; i++) {
        Position position = placing_at(scanner, i);
        if (own->objective.theories(&own->reader, &position, 1, theory, &own->error))
            scanner->squares[i] =
                isnan(*theory) ? HUGE_VAL : regression_match(own->objective.regression, theory, NULL).squares;
    }
}

static void polish_finds(void *context, size_t first, size_t end, int thread) {
    Scanner *scanner = context;
    ScanThread *own = &scanner->thread[thread];
    for (size_t i = first; i < end && own->error.status == STATUS_DONE; i++)
        descend(&own->descent, &own->objective, POLISHING, &scanner->found[i], &own->error);
}

static bool share_out(Scanner *scanner, size_t count, size_t grain, RangeWork work, Error *error) {
    pool_for(scanner->pool, count, grain, work, scanner);
    for (int i = 0; i < scanner->threads; i++) {
        if (scanner->thread[i].error.status != STATUS_DONE) {
            *error = scanner->thread[i].error;
            return false;
        }
    }
    return true;
}

// The best placing that is left, which then takes its neighbours with it.
static Position take_best(Scanner *scanner, size_t placings) {
    size_t best = 0;
    for (size_t i = 1; i < placings; i++)
        best = scanner->squares[i] < scanner->squares[best] ? i : best;
    Position taken = placing_at(scanner, best);
    FreeSet placing = scanner->atlas->axes.placing;
    double radius = fmin(SAME_START, 2 * pow((double)placings, -1.0 / free_set_size(placing)));
    for (size_t i = 0; i < placings; i++) {
        Position other = placing_at(scanner, i);
        if (position_distance(&taken, &other, placing) < radius)
            scanner->squares[i] = HUGE_VAL;
    }
    return taken;
}

// Fills in the finds from `first` on, and polishes all.
static bool scan_half(Scanner *scanner, size_t placings, Candidate *found, int first, Error *error) {
    if (!share_out(scanner, placings, PLACINGS_AT_ONCE, score_placings, error))
        return false;
    for (int i = first; i < SCAN_FINDS / 2; i++)
        found[i] = (Candidate){.position = take_best(scanner, placings)};
    scanner->tried += placings;
    scanner->found = found;
    return share_out(scanner, SCAN_FINDS / 2, 1, polish_finds, error);
}

bool scanner_scan(Scanner *scanner, const Position *drawn, size_t placings, Candidate found[SCAN_FINDS],
                  Error *error) {
    if (!(scanner->squares = malloc(placings / 2 * sizeof(double))))
        return error_out_of_memory(error);
    scanner->drawn = drawn;
    scanner->guide = NULL;
    found[0] = (Candidate){.position = *drawn};
    bool scanned = scan_half(scanner, placings / 2, found, 1, error);
    const Candidate *best = found;
    for (int i = 1; scanned && i < SCAN_FINDS / 2; i++)
        best = found[i].squares < best->squares ? &found[i] : best;
    scanner->guide = &best->position;
    scanned = scanned && scan_half(scanner, placings / 2, found + SCAN_FINDS / 2, 0, error);
    free(scanner->squares);
    return scanned;
}
