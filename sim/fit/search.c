#include "sim/fit/search.h"

#include <math.h>
#include <stdlib.h>

#include "sim/fit/residuals.h"
#include "sim/fit/scan.h"

// What a round may spend on proposals: operations as plan_cost counts them, and points read from atlases. No
// clock has a say, so that the search repeats.
static const double ROUND_WORK = 2e10, ROUND_READINGS = 5e7;
static const double ATLAS_SOLVES = 9; // an atlas may cost as much as so many solves of the subset in any case
enum { FEWEST_ATLASES = 3, MOST_ATLASES = 32, MOST_PROPOSALS = 2048 };
enum { MOST_ROUNDS = 8, CONVINCING_ARRIVALS = 3, FEWEST_DESCENTS = 3, MOST_DESCENTS = 24 };
enum { MOST_MINIMA = MOST_ROUNDS * (MOST_DESCENTS + 1) };

static const double SAME_PLACE = 0.02;                          // in shares of the ranges
static const double BETTER = 4, NEARLY_AS_GOOD = 15, RIDGE = 4; // in χ²

typedef struct {
    Subset *subset;
    const Scene *scene;
    Position own; // the scene's values
    Objective objective;
    Descent descent;
    Atlas atlas;
    Scanner *scanner;
    Spread spread; // over the parameters that do not place the data
    size_t spread_used;
    double solve_work; // of the subset, in the middle of the ranges
    int round;

    Candidate proposal[MOST_PROPOSALS];
    int proposals;
    Candidate minimum[MOST_MINIMA];
    Position start[MOST_MINIMA];
    int minima;
    Candidate best;
    bool leaves_pattern; // the best's residual does
    bool was_misled;     // a best that left no doubt has been beaten
    bool in_doubt;       // either of those, or the best lies at an end of a range, as false minima often do
    bool tried_own;      // a descent has started from the scene's values
    Error *error;
} Searching;

static int compare_squares(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    int order = (first->squares > second->squares) - (first->squares < second->squares);
    for (int i = 0; order == 0 && i < MAX_FREE_PARAMETERS; i++) // so that ties do not depend on the sort
        order = (first->position.share[i] > second->position.share[i]) -
                (first->position.share[i] < second->position.share[i]);
    return order;
}

static double clamp(double value, double least, double greatest) {
    return fmax(least, fmin(value, greatest));
}

// The scene's own values at first, and later the best.
static Position first_of_round(const Searching *search) {
    return isfinite(search->best.squares) ? search->best.position : search->own;
}

// Too few to cover the ranges do more good away from their ends.
static Position next_of_spread(Searching *search, int count) {
    Position rest = first_of_round(search), next = spread_at(&search->spread, search->spread_used++, &rest);
    if (count < 2 << free_set_size(search->spread.parameters & 0xffff))
        FOR_EACH_PARAMETER(i, search->spread.parameters) {
            next.share[i] = 0.5 + 0.7 * (next.share[i] - 0.5);
        }
    return next;
}

static bool propose_by_solving(Searching *search) {
    double fewest = 16.0 * search->scene->fit.free_count;
    search->proposals =
        (int)clamp(ROUND_WORK / search->solve_work, fewest, fmin(16 * fewest, MOST_PROPOSALS));
    for (int i = 0; i < search->proposals; i++)
        search->proposal[i] = (Candidate){.position = next_of_spread(search, MOST_PROPOSALS)};
    return subset_score(search->subset, search->proposal, search->proposals, search->error);
}

static size_t placings_to_try(const Searching *search) {
    static const double by_dimensions[] = {0, 256, 1024, 4096, 8192};
    int dimensions = free_set_size(search->atlas.axes.placing);
    double wanted = by_dimensions[dimensions < 4 ? dimensions : 4] * (search->round > 1 ? 2 : 1);
    return (size_t)clamp(ROUND_READINGS / (double)search->subset->regression.points, 256, wanted);
}

static int atlases_to_draw(Searching *search, size_t placings) {
    if (!search->spread.parameters || (search->round > 0 && !search->in_doubt))
        return 1;
    Position middle = position_in_middle();
    double by_work = ROUND_WORK / atlas_work(&search->atlas, &middle);
    double by_readings = ROUND_READINGS / (double)(placings * search->subset->regression.points);
    return (int)clamp(fmin(by_work, by_readings), FEWEST_ATLASES, MOST_ATLASES);
}

static bool propose_by_atlases(Searching *search) {
    size_t placings = placings_to_try(search);
    int atlases = atlases_to_draw(search, placings);
    double work = fmax(ROUND_WORK / fmax(atlases, FEWEST_ATLASES), ATLAS_SOLVES * search->solve_work);
    search->proposals = 0;
    for (int i = 0, drawn_count = 0; i < 4 * atlases && drawn_count < atlases; i++) {
        Position position = i == 0 ? first_of_round(search) : next_of_spread(search, atlases);
        bool drawn;
        if (!atlas_draw(&search->atlas, &position, work, &drawn, search->error) ||
            (drawn && !scanner_scan(search->scanner, &position, placings,
                                    search->proposal + search->proposals, search->error)))
            return false;
        drawn_count += drawn;
        search->proposals += drawn * SCAN_FINDS;
    }
    return search->proposals > 0 || propose_by_solving(search);
}

// From one minimum on, a start must differ in its placing, if there is one.
static bool is_new_start(const Searching *search, const Position *position, int first_by_placing) {
    FreeSet all = all_free(&search->scene->fit), placing = search->atlas.axes.placing;
    for (int i = 0; i < search->minima; i++) {
        FreeSet among = placing && i >= first_by_placing ? placing : all;
        if (position_distance(position, &search->start[i], among) < SAME_PLACE ||
            position_distance(position, &search->minimum[i].position, among) < SAME_PLACE)
            return false;
    }
    return true;
}

static bool descend_from(Searching *search, const Position *start) {
    Candidate *reached = &search->minimum[search->minima];
    *reached = (Candidate){.position = search->start[search->minima++] = *start};
    DescentLimits limits = {.most_steps = 25, .settled = 0.5, .rival = search->best.squares};
    if (!descend(&search->descent, &search->objective, limits, reached, search->error))
        return false;
    if (reached->squares < search->best.squares) {
        search->was_misled |=
            !search->in_doubt && reached->squares < search->best.squares - BETTER * search->best.variance;
        search->best = *reached;
        search->leaves_pattern =
            residual_leaves_pattern(&search->subset->regression, search->descent.residual,
                                    search->descent.match, search->objective.theory_error);
        search->in_doubt = search->leaves_pattern || search->was_misled ||
                           position_at_an_end(&reached->position, all_free(&search->scene->fit));
    }
    return true;
}

static int descents_to_make(const Searching *search) {
    const double usual_steps = 8;
    double work = search->solve_work * usual_steps * (search->scene->fit.free_count + 1);
    return (int)clamp(ROUND_WORK / work, FEWEST_DESCENTS,
                      search->scanner ? 2 * FEWEST_DESCENTS : MOST_DESCENTS);
}

static bool descend_from_proposals(Searching *search) {
    qsort(search->proposal, (size_t)search->proposals, sizeof(Candidate), compare_squares);
    const int first = search->minima, end = first + descents_to_make(search);
    // With no doubt left, only a rival is sought, and the next round's atlas is the place for that.
    const bool seeks_rivals = search->scanner && !search->in_doubt;
    const double worst =
        seeks_rivals ? search->proposal[0].squares + 2 * NEARLY_AS_GOOD * search->best.variance : HUGE_VAL;
    for (int i = 0; i < search->proposals && search->minima < end && search->proposal[i].squares < worst;
         i++) {
        const Position *start = &search->proposal[i].position;
        if (!is_new_start(search, start, seeks_rivals ? 0 : first))
            continue;
        if (!descend_from(search, start))
            return false;
        if (search->scanner && !seeks_rivals && !search->in_doubt)
            break;
    }
    return true;
}

// The scene's own values are among an atlas's proposals, so they get a descent only where those fail.
static bool run_round(Searching *search) {
    if (!(search->scanner ? propose_by_atlases : propose_by_solving)(search) ||
        !descend_from_proposals(search))
        return false;
    if (search->tried_own || (search->scanner && !(search->round > 0 && search->in_doubt)))
        return true;
    search->tried_own = true;
    return descend_from(search, &search->own);
}

// A best that several descents have reached is less likely to be beaten.
static int fruitless_rounds_allowed(const Searching *search) {
    int arrivals = 0;
    for (int i = 0; i < search->minima; i++)
        arrivals += search->minimum[i].squares < search->best.squares + BETTER * search->best.variance;
    return !search->in_doubt ? 1 : !search->leaves_pattern || arrivals >= CONVINCING_ARRIVALS ? 2 : 3;
}

static bool run_rounds(Searching *search) {
    Fitter *fitter = search->subset->fitter;
    for (int fruitless = 0; search->round < MOST_ROUNDS; search->round++) {
        double before = search->best.squares;
        fitter->stage_end = 0.75 - 0.3 / (search->round + 1);
        if (!run_round(search))
            return false;
        fruitless = search->best.squares < before - BETTER * search->best.variance ? 0 : fruitless + 1;
        if (fruitless >= fruitless_rounds_allowed(search))
            break;
    }
    if (isfinite(search->best.squares))
        return true;
    *search->error = fitter->refusal;
    return error_prefix(search->error, "no values that were tried inside fit.free's ranges are allowed");
}

static bool prepare(Searching *search) {
    Subset *subset = search->subset;
    Candidate own = {.position = search->own}; // so that there is soon a best so far
    if (!subset_score(subset, &own, 1, search->error) ||
        !descent_create(&search->descent, &search->objective, search->error) ||
        !atlas_create(&search->atlas, subset, search->error))
        return false;
    FreeSet placing = search->atlas.axes.placing;
    search->spread = spread_create(all_free(&search->scene->fit) & ~placing, subset->plan->seed);
    Position middle = position_in_middle();
    search->solve_work = subset_work(subset, &middle);
    return !placing || (search->scanner =
                            scanner_create(&search->atlas, subset->fitter->request->threads, search->error));
}

bool search_ranges(Subset *subset, Finalists *finalists, Error *error) {
    Searching *search = calloc(1, sizeof *search);
    if (!search)
        return error_out_of_memory(error);
    search->subset = subset;
    search->scene = subset->fitter->scene;
    search->own = position_of_scene(subset->fitter->request->scene);
    search->objective = subset_objective(subset);
    search->best.squares = HUGE_VAL;
    search->leaves_pattern = search->in_doubt = true;
    search->error = error;
    bool found = prepare(search) && run_rounds(search) &&
                 choose_finalists(subset, search->minimum, search->minima, NEARLY_AS_GOOD, finalists, error);
    scanner_destroy(search->scanner);
    atlas_free(&search->atlas);
    descent_free(&search->descent);
    free(search);
    return found;
}

// Of two minima, the second being the worse. The way between them is tried at an uneven share, since half of
// it could be a third of a periodic row of minima.
static bool has_ridge(Subset *subset, const Candidate *better, const Candidate *worse, bool *ridge,
                      Error *error) {
    const FitSettings *settings = &subset->fitter->scene->fit;
    *ridge = false;
    if (position_distance(&better->position, &worse->position, all_free(settings)) < 1e-3)
        return true;
    Candidate between = {0};
    for (int i = 0; i < settings->free_count; i++)
        between.position.share[i] = 0.57 * better->position.share[i] + 0.43 * worse->position.share[i];
    if (!subset_score(subset, &between, 1, error))
        return false;
    *ridge = between.squares > worse->squares + RIDGE * better->variance;
    return true;
}

bool choose_finalists(Subset *subset, Candidate *minima, int count, double within, Finalists *finalists,
                      Error *error) {
    qsort(minima, (size_t)count, sizeof *minima, compare_squares);
    Finalists chosen = {1, {minima[0]}};
    for (int i = 1; i < count && chosen.count < MOST_FINALISTS; i++) {
        bool apart = minima[i].squares < minima[0].squares + within * minima[0].variance;
        for (int k = 0; apart && k < chosen.count; k++)
            if (!has_ridge(subset, &chosen.candidate[k], &minima[i], &apart, error))
                return false;
        if (apart)
            chosen.candidate[chosen.count++] = minima[i];
    }
    *finalists = chosen;
    return true;
}
