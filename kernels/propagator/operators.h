// A model's matrices as the numbers and patterns of a problem.
#pragma once

#include "kernels/propagator/setup.h"

// Returns a product with the matrix of one of the Model's terms, and its bounds.
Product store_matrix(PropagatorSetup *setup, int term);
// Returns the place of the entries that any of some terms, or their adjoints, have.
uint32_t store_pattern(PropagatorSetup *setup, TermSum terms);
// Returns their place among the numbers.
uint32_t store_numbers(PropagatorSetup *setup, const void *numbers, size_t count);

// Once H's products are there: whether it is real, and its one coupling operator if it has one.
bool find_coupling(PropagatorSetup *setup, Error *error);
// The range of the values.
bool find_range(PropagatorSetup *setup, Error *error);
