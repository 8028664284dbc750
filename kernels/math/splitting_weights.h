// The fourth-order splitting S6 of Blanes and Moan (2002): shares of a step for its first three turns and the
// stages between them. The middle turn takes what is left, and the rest mirror these.
#pragma once

enum { STAGES = 6 };

#define TURN_1 0.0792036964311957
#define TURN_2 0.353172906049774
#define TURN_3 (-0.0420650803577195)
#define STAGE_1 0.209515106613362
#define STAGE_2 (-0.143851773179818)
#define STAGE_3 (0.5 - (STAGE_1 + STAGE_2))

// For two parts that turn at the rates a and b, a step h errs by less than SPLITTING_ERROR · h⁵ab(a + b)³ to
// leading order. Its commutators of degree 5 have the coefficients 3.16e-5 (a⁴b), 7.3e-5 (a³b²), 3.9e-5
// (a²b³) and 2.4e-5 (ab⁴), in absolute sums.
#define SPLITTING_ERROR 3.2e-5
