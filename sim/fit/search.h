// The global search, on a subset of the data. Each round proposes starts from all over the ranges, and
// descends from the best of them. Rounds go on while they find better, and for longer where the best is in
// doubt.
#pragma once

#include "sim/fit/subset.h"

enum { MOST_FINALISTS = 3 };

// Minima with a ridge between them, which the subset cannot tell apart. The best comes first.
typedef struct {
    int count;
    Candidate candidate[MOST_FINALISTS];
} Finalists;

// Fails where no position that it tried keeps the scene's limits.
bool search_ranges(Subset *subset, Finalists *finalists, Error *error);

// Sorts the candidates, and keeps the best and its rivals within so much χ² that a ridge parts from it.
bool choose_finalists(Subset *subset, Candidate *minima, int count, double within, Finalists *finalists,
                      Error *error);
