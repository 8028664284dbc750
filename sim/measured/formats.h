// The readers of each format. They add what a file holds, and their messages do not name it.
#pragma once

#include "sim/measured/holdings.h"
#include "sim/scene/data_source.h"

enum { MAX_TEXT_FILE_BYTES = 1 << 30, MAX_TEXT_LINES = 1 << 25 };

bool holdings_of_text(Holdings *holdings, const char *bytes, size_t size, DataChoice choice, Error *error);
bool holdings_of_npy(Holdings *holdings, const char *path, Error *error);
bool holdings_of_npz(Holdings *holdings, const char *path, Error *error);

// These load a library that a damaged file can crash, and that is never closed: see isolation.h.
bool holdings_of_hdf5(Holdings *holdings, const char *path, Error *error); // also netCDF-4 and MATLAB 7.3
bool holdings_of_netcdf(Holdings *holdings, const char *path, Error *error);
bool holdings_of_matlab(Holdings *holdings, const char *path, Error *error);

// Whether anything is asked for by its column's number.
static inline bool choice_has_columns(DataChoice choice) {
    return (choice.x && g_ascii_isdigit(*choice.x)) || (choice.y && g_ascii_isdigit(*choice.y)) ||
           (choice.value && g_ascii_isdigit(*choice.value));
}
