// What the attributes of a variable in an HDF5 or netCDF file say of it.
#pragma once

#include "sim/measured/holdings.h"

typedef struct {
    // Both give NULL or false where there is no such attribute. The texts are for g_strfreev.
    char **(*texts)(const void *object, const char *name);
    bool (*number)(const void *object, const char *name, double *value);
    const void *object;
} Attributes;

// The first of an attribute's texts, for g_free, or NULL.
char *attribute_text(Attributes attributes, const char *name);
// By the conventions of xarray, quantify, QCoDeS and plottr.
void variable_take_attributes(Variable *variable, Attributes attributes);
// Once all have their attributes: what one names as its axis or dimension is an axis.
void holdings_mark_axes(Holdings *holdings);
