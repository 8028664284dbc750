#include "sim/measured/hdf5_library.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TEXTS = 1 << 16, LONGEST_TEXT = 1 << 12, LONGEST_PATH = 1024 };
// The header's own names for these call the library.
enum { READ_ONLY = 0, WHILE_WRITTEN = 0x40 };

Hdf5 hdf5;

// With no locks, and failing that as a second reader, a file opens while its measurement goes on.
hid_t hdf5_open_file(const char *path, Error *error) {
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", true);
    if (!shared_library_load(HDF5_SONAME, (const char *const[]){HDF5_SYMBOLS(SYMBOL_NAME) NULL}, &hdf5,
                             error))
        return -1;
    bool ready = hdf5.H5open() >= 0 && hdf5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0 &&
                 hdf5.H5PLset_loading_state(0) >= 0;
    hid_t file = ready ? hdf5.H5Fopen(path, READ_ONLY, H5P_DEFAULT) : -1;
    if (ready && file < 0)
        file = hdf5.H5Fopen(path, READ_ONLY | WHILE_WRITTEN, H5P_DEFAULT);
    if (file < 0)
        error_set(error, STATUS_BAD_INPUT,
                  "it is damaged or cut short, or another program has not closed it");
    return file;
}

// Even asking for the shape of a virtual data set can open its sources, so this comes first.
static const char *refuse_storage(hid_t dataset) {
    hid_t creation = hdf5.H5Dget_create_plist(dataset);
    if (creation < 0)
        return "it is damaged";
    const char *refusal = NULL;
    for (int i = hdf5.H5Pget_nfilters(creation); i-- > 0;)
        if (hdf5.H5Zfilter_avail(
                hdf5.H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL)) <= 0)
            refusal = "its compression needs a plug-in, and none is ever loaded; save it with gzip or none";
    if (hdf5.H5Pget_layout(creation) == H5D_VIRTUAL || hdf5.H5Pget_external_count(creation) != 0)
        refusal = "its numbers lie in other files, which are never opened";
    hdf5.H5Pclose(creation);
    return refusal;
}

// A soft link may lead through one to another file, and its target is listed under its own name anyway.
static hid_t open_link(hid_t group, const char *name, const char **refusal) {
    H5L_info_t link;
    if (hdf5.H5Lget_info(group, name, &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_SOFT)
        return -1;
    if (link.type != H5L_TYPE_HARD)
        return *refusal = "it is a link to another file, which is never opened", -1;
    hid_t object = hdf5.H5Oopen(group, name, H5P_DEFAULT);
    *refusal = object < 0                                ? "it is damaged"
               : hdf5.H5Iget_type(object) == H5I_DATASET ? refuse_storage(object)
                                                         : NULL;
    return *refusal ? -1 : object;
}

hid_t hdf5_open(hid_t group, const char *path, const char **refusal) {
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    *refusal = NULL;
    for (char **name = names; *name && group >= 0; name++)
        group = open_link(group, *name, refusal);
    return group;
}

int hdf5_shape(hid_t dataset, size_t shape[MAX_ARRAY_RANK]) {
    hid_t space = hdf5.H5Dget_space(dataset);
    hsize_t sizes[MAX_ARRAY_RANK];
    int rank = hdf5.H5Sget_simple_extent_ndims(space);
    if (rank < 0 || rank > MAX_ARRAY_RANK || hdf5.H5Sget_simple_extent_dims(space, sizes, NULL) < 0)
        return -1;
    for (int d = 0; d < rank; d++)
        shape[d] = sizes[d];
    return rank;
}

// A record with this one member picks it out of a larger one.
static hid_t as_member(hid_t type, const char *name) {
    if (!name)
        return type;
    hid_t record = hdf5.H5Tcreate(H5T_COMPOUND, hdf5.H5Tget_size(type));
    return hdf5.H5Tinsert(record, name, 0, type) < 0 ? -1 : record;
}

bool hdf5_read_numbers(hid_t dataset, const char *member, const char *inner, double *numbers, Error *error) {
    hid_t type = as_member(as_member(*hdf5.H5T_NATIVE_DOUBLE_g, inner), member);
    return hdf5.H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers) >= 0 ||
           error_set(error, STATUS_BAD_INPUT, "it is damaged or cut short");
}

// Of a data set's member, or with NULL of an attribute.
static char **read_strings(hid_t object, hid_t space, hid_t type, const char *member) {
    hssize_t count = hdf5.H5Sget_simple_extent_npoints(space);
    size_t size = hdf5.H5Tget_size(type);
    if (hdf5.H5Tget_class(type) != H5T_STRING || count < 0 || count > MOST_TEXTS || size > LONGEST_TEXT)
        return NULL;
    g_autofree void *stored = g_malloc0((size_t)count * size + 1);
    if ((member ? hdf5.H5Dread(object, as_member(type, member), H5S_ALL, H5S_ALL, H5P_DEFAULT, stored)
                : hdf5.H5Aread(object, type, stored)) < 0)
        return NULL;
    bool by_pointer = hdf5.H5Tis_variable_str(type) > 0;
    char **texts = g_new0(char *, (size_t)count + 1);
    for (size_t i = 0; i < (size_t)count; i++) {
        const char *text = by_pointer ? ((char **)stored)[i] : (char *)stored + i * size;
        texts[i] = by_pointer ? g_strdup(text ? text : "") : g_strndup(text, size);
    }
    return texts;
}

char **hdf5_read_texts(hid_t dataset, const char *member) {
    hid_t record = hdf5.H5Dget_type(dataset);
    int index = hdf5.H5Tget_member_index(record, member);
    return index < 0 ? NULL
                     : read_strings(dataset, hdf5.H5Dget_space(dataset),
                                    hdf5.H5Tget_member_type(record, (unsigned)index), member);
}

static hid_t open_attribute(hid_t object, const char *name) {
    return hdf5.H5Aexists(object, name) > 0 ? hdf5.H5Aopen(object, name, H5P_DEFAULT) : -1;
}

static char **attribute_texts(const void *object, const char *name) {
    hid_t attribute = open_attribute(*(const hid_t *)object, name);
    return attribute < 0
               ? NULL
               : read_strings(attribute, hdf5.H5Aget_space(attribute), hdf5.H5Aget_type(attribute), NULL);
}

static size_t read_attribute(hid_t object, const char *name, hid_t type, void *items, size_t most) {
    hid_t attribute = open_attribute(object, name);
    hssize_t count = attribute < 0 ? 0 : hdf5.H5Sget_simple_extent_npoints(hdf5.H5Aget_space(attribute));
    return count > 0 && (size_t)count <= most && hdf5.H5Aread(attribute, type, items) >= 0 ? (size_t)count
                                                                                           : 0;
}

size_t hdf5_attribute_numbers(hid_t object, const char *name, double *numbers, size_t most) {
    return read_attribute(object, name, *hdf5.H5T_NATIVE_DOUBLE_g, numbers, most);
}

static bool attribute_number(const void *object, const char *name, double *value) {
    return hdf5_attribute_numbers(*(const hid_t *)object, name, value, 1);
}

Attributes hdf5_attributes(const hid_t *object) {
    return (Attributes){attribute_texts, attribute_number, object};
}

// A reference to an object is an address in the same file.
void hdf5_read_dimensions(hid_t dataset, Variable *variable) {
    hvl_t scales[MAX_ARRAY_RANK];
    size_t count = read_attribute(dataset, "DIMENSION_LIST", hdf5.H5Tvlen_create(*hdf5.H5T_STD_REF_OBJ_g),
                                  scales, (size_t)variable->rank);
    for (size_t d = 0; d < count; d++) {
        char path[LONGEST_PATH];
        if (scales[d].len && hdf5.H5Rget_name(dataset, H5R_OBJECT, scales[d].p, path, sizeof path) > 0)
            variable->dimension[d] = g_path_get_basename(path);
    }
}
