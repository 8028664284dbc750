// HDF5, loaded when needed, and kept from leaving the one file that it is given.
#pragma once

#include <hdf5.h>

#include "sim/measured/attributes.h"
#include "sim/measured/shared_library.h"

// clang-format off
#define HDF5_SYMBOLS(X)                                                                                      \
    X(H5open) X(H5Eset_auto2) X(H5PLset_loading_state) X(H5Fopen) X(H5Iget_type) X(H5Oopen) X(H5Oclose)      \
    X(H5Gget_info) X(H5Lget_name_by_idx) X(H5Lget_info) X(H5Dget_create_plist) X(H5Dget_space)               \
    X(H5Dget_type) X(H5Dread) X(H5Pget_layout) X(H5Pget_external_count) X(H5Pget_nfilters)                   \
    X(H5Pget_filter2) X(H5Pclose) X(H5Zfilter_avail) X(H5Sget_simple_extent_ndims)                           \
    X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) X(H5Tget_class) X(H5Tget_size)              \
    X(H5Tis_variable_str) X(H5Tget_nmembers) X(H5Tget_member_name) X(H5Tget_member_type)                     \
    X(H5Tget_member_class) X(H5Tget_member_index) X(H5Tcreate) X(H5Tinsert) X(H5Tvlen_create)                \
    X(H5Aexists) X(H5Aopen) X(H5Aget_type) X(H5Aget_space) X(H5Aread) X(H5Rget_name)                         \
    X(H5T_NATIVE_DOUBLE_g) X(H5T_STD_REF_OBJ_g)
// clang-format on

typedef struct {
    HDF5_SYMBOLS(SYMBOL_POINTER)
} Hdf5;

// Small handles are left open, since the process that reads the file ends with it.
extern Hdf5 hdf5;

// Loads the library too. Like all handles, it is negative where it fails.
hid_t hdf5_open_file(const char *path, Error *error);

// Opens an object by hard links alone. For any other link, and for a data set whose numbers lie in other
// files or need a plug-in, it fails and *refusal says why.
hid_t hdf5_open(hid_t group, const char *path, const char **refusal);

// The rank, or -1 where it is too high.
int hdf5_shape(hid_t dataset, size_t shape[MAX_ARRAY_RANK]);
// All the numbers, or of each record the member at a path of one or two names.
bool hdf5_read_numbers(hid_t dataset, const char *member, const char *inner, double *numbers, Error *error);
// A member of each record, for g_strfreev, or NULL.
char **hdf5_read_texts(hid_t dataset, const char *member);

// The handle must outlast them.
Attributes hdf5_attributes(const hid_t *object);
// Returns how many numbers an attribute has; 0 where it is absent or they are more than `most`.
size_t hdf5_attribute_numbers(hid_t object, const char *name, double *numbers, size_t most);
// Names each dimension after its scale.
void hdf5_read_dimensions(hid_t dataset, Variable *variable);
