// CUDA source for a model, printed from its instructions and sparse matrices. It holds only numbers and fixed
// words, and neither a parameter's value nor a matrix entry, so one compilation serves every setting of the
// sliders.
#pragma once

#include "kernels/model/equations.h"

BEGIN_C

// The parts are compiled side by side.
typedef enum {
    PART_MAIN, // the stages that have no part of their own
    PART_CUT,
    PART_DOUBLE,
    PART_SINGLE, // which jumps do not have
    MOST_PARTS,
} SourcePart;

static inline int source_parts(const ModelForm *form) {
    return form->populations > 0 ? MOST_PARTS : PART_SINGLE;
}

// The columns that a thread steps together, and the threads that raise a map together.
int source_width(const ModelForm *form, bool in_double);
int source_team_size(const ModelForm *form);

// For free(). NULL where memory ran out.
char *model_source(const Equations *equations, SourcePart part);
// Likewise, the weights that the source reads from its System: as doubles, and then as floats.
void *source_weights(const Equations *equations, size_t *bytes);

END_C
