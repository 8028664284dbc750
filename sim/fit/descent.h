// From a start to the nearest minimum inside the ranges, by Minpack's Levenberg-Marquardt method. The linear
// terms are solved afresh at every position (variable projection).
#pragma once

#include "sim/fit/linear_terms.h"
#include "sim/fit/position.h"

// Writes the theory for each position in turn. One that breaks a limit of the scene starts with NaN.
typedef bool Theories(void *context, const Position *positions, int count, double *theories, Error *error);

typedef struct {
    Regression *regression; // it changes only with `reweighs`
    Theories *theories;
    void *context;
    FreeSet moving;
    double theory_error; // differences below it mean nothing
    bool reweighs;       // for the robust loss
} Objective;

typedef struct {
    Position position;
    double squares;                         // infinite where the position breaks a limit
    double variance;                        // of one residual: what counts as 1 in χ²
    double difference[MAX_FREE_PARAMETERS]; // the steps for derivatives that suited it last, or 0
} Candidate;

typedef struct {
    int most_steps;
    double settled; // it ends when less than this is left to gain in χ²
    double rival;   // it gives up once it is unlikely to come near these squares; may be infinite
} DescentLimits;

// Room for descents on one objective, and what the last one leaves.
typedef struct {
    double *theory;   // where it ended
    double *residual; // there
    double *slopes;   // d(theory)/d(share) of each moving parameter in turn, from before the last step
    Match match;
    bool converged; // it did not run out of steps
    double *scratch;
} Descent;

// It needs descent_free even if this fails.
bool descent_create(Descent *descent, const Objective *objective, Error *error);
void descent_free(Descent *descent);

// Moves the candidate, of which it reads the position and the differences.
bool descend(Descent *descent, const Objective *objective, DescentLimits limits, Candidate *candidate,
             Error *error);
