// Labber's logs, which are HDF5.
#pragma once

#include "sim/measured/hdf5_library.h"

bool is_labber_log(hid_t file);
bool holdings_of_labber(Holdings *holdings, hid_t file, Error *error);
