// Lindblad's equation as sparse real matrices, over those components of ρ that the start can reach; or
// Schrödinger's.
#pragma once

#include "kernels/patches/layout.h"

// Fills the terms, blocks, entries and vectors. False where memory runs out, or a rate or an operator is of a
// kind that this cannot hold.
bool write_generator(PatchLayout *layout);
