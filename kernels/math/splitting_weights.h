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
