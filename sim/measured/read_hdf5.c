// Any HDF5 file, by walking its groups.
#include <string.h>

#include "sim/measured/formats.h"
#include "sim/measured/labber.h"
#include "sim/measured/lookup.h"

enum { DEEPEST_GROUP = 8, MOST_OBJECTS = 20000, LONGEST_NAME = 1024 };

typedef struct {
    Holdings *holdings;
    size_t objects; // so far, since groups may hold each other
} Walk;

static bool load(const Variable *variable, double *real, double *imaginary, Error *error) {
    hid_t dataset = *(const hid_t *)variable->source;
    return hdf5_read_numbers(dataset, variable->key, variable->part[0], real, error) &&
           (!imaginary || hdf5_read_numbers(dataset, variable->key, variable->part[1], imaginary, error));
}

static bool is_number(H5T_class_t class) {
    return class == H5T_INTEGER || class == H5T_FLOAT;
}

// h5py and QCoDeS call the parts r and i, and MATLAB real and imag.
static bool find_complex_parts(hid_t type, char *part[2]) {
    if (hdf5.H5Tget_class(type) != H5T_COMPOUND || hdf5.H5Tget_nmembers(type) != 2)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (!is_number(hdf5.H5Tget_member_class(type, i)) || !(part[i] = hdf5.H5Tget_member_name(type, i)))
            return false;
    return (g_str_equal(part[0], "r") && g_str_equal(part[1], "i")) || names_are_parts(part[0], part[1]);
}

// MATLAB's arrays are stored with their dimensions in reverse, and QCoDeS's old ones flat.
static void restore_shape(Variable *variable, hid_t dataset, bool from_matlab) {
    Variable restored = *variable;
    double sizes[MAX_ARRAY_RANK];
    int rank = (int)hdf5_attribute_numbers(dataset, "shape", sizes, MAX_ARRAY_RANK);
    restored.rank = rank ? rank : variable->rank;
    for (int d = 0; d < restored.rank; d++)
        restored.shape[d] = rank          ? (size_t)(sizes[d] >= 1 && sizes[d] < 1e9 ? sizes[d] : 0)
                            : from_matlab ? variable->shape[variable->rank - 1 - d]
                                          : variable->shape[d];
    restored.column_major = from_matlab;
    if (variable_count(&restored) == variable_count(variable))
        *variable = restored;
}

// `member` is that of a record, or NULL. Returns whether the type is one of numbers.
static bool add_numbers(Holdings *holdings, hid_t dataset, hid_t type, const char *path, const char *member) {
    char *part[2] = {NULL, NULL};
    bool is_complex = find_complex_parts(type, part);
    size_t shape[MAX_ARRAY_RANK];
    int rank = hdf5_shape(dataset, shape);
    if (rank < 0 || !(is_complex || is_number(hdf5.H5Tget_class(type))) ||
        holdings->variables->len == MAX_VARIABLES)
        return false;
    g_autofree char *name = g_strjoin("/", path, member, NULL);
    Variable *variable = holdings_add(holdings, name, rank, shape);
    variable->load = load;
    variable->source = holdings_keep(holdings, g_memdup2(&dataset, sizeof dataset), g_free);
    variable->key = g_strdup(member);
    variable->is_complex = is_complex;
    for (int i = 0; is_complex && i < 2; i++)
        variable->part[i] = g_strdup(part[i]);
    if (!member)
        variable_take_attributes(variable, hdf5_attributes(&dataset));
    restore_shape(variable, dataset, hdf5.H5Aexists(dataset, "MATLAB_class") > 0);
    hdf5_read_dimensions(dataset, variable);
    return true;
}

// netCDF-4 stores a dimension with no coordinate as an array of zeros, and MATLAB text as numbers.
static bool holds_no_measurement(hid_t dataset) {
    g_autofree char *scale = attribute_text(hdf5_attributes(&dataset), "NAME");
    g_autofree char *class = attribute_text(hdf5_attributes(&dataset), "MATLAB_class");
    return (scale && g_str_has_prefix(scale, "This is a netCDF dimension but not")) ||
           g_strcmp0(class, "char") == 0 || hdf5.H5Aexists(dataset, "MATLAB_empty") > 0 ||
           hdf5.H5Aexists(dataset, "MATLAB_object_decode") > 0;
}

static void add_dataset(Holdings *holdings, hid_t dataset, const char *path) {
    hid_t type = hdf5.H5Dget_type(dataset);
    if (holds_no_measurement(dataset) || add_numbers(holdings, dataset, type, path, NULL) ||
        hdf5.H5Tget_class(type) != H5T_COMPOUND)
        return;
    for (int i = 0; i < hdf5.H5Tget_nmembers(type); i++)
        add_numbers(holdings, dataset, hdf5.H5Tget_member_type(type, (unsigned)i), path,
                    hdf5.H5Tget_member_name(type, (unsigned)i));
}

// In the order of their making where the file keeps it, and else by name.
static bool name_link(hid_t group, hsize_t index, char name[LONGEST_NAME]) {
    const H5_index_t orders[] = {H5_INDEX_CRT_ORDER, H5_INDEX_NAME};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (hdf5.H5Lget_name_by_idx(group, ".", orders[i], H5_ITER_INC, index, name, LONGEST_NAME,
                                    H5P_DEFAULT) > 0)
            return true;
    return false;
}

static void add_group(Walk *walk, hid_t group, const char *prefix, int depth) {
    H5G_info_t info;
    if (depth > DEEPEST_GROUP || hdf5.H5Gget_info(group, &info) < 0)
        return;
    for (hsize_t i = 0; i < info.nlinks && walk->objects++ < MOST_OBJECTS; i++) {
        char name[LONGEST_NAME];
        const char *refusal;
        if (!name_link(group, i, name) || g_str_equal(name, "#refs#") || g_str_equal(name, "#subsystem#"))
            continue;
        g_autofree char *path = g_strconcat(prefix, depth ? "/" : "", name, NULL);
        hid_t object = hdf5_open(group, name, &refusal);
        if (refusal)
            holdings_add(walk->holdings, path, 0, (size_t[]){0})->refusal = g_strdup(refusal);
        else if (object >= 0 && hdf5.H5Iget_type(object) == H5I_GROUP)
            add_group(walk, object, path, depth + 1);
        else if (object >= 0 && hdf5.H5Iget_type(object) == H5I_DATASET)
            add_dataset(walk->holdings, object, path);
    }
}

bool holdings_of_hdf5(Holdings *holdings, const char *path, Error *error) {
    holdings->format = "HDF5";
    hid_t file = hdf5_open_file(path, error);
    if (file < 0)
        return false;
    if (is_labber_log(file))
        return holdings_of_labber(holdings, file, error);
    Walk walk = {holdings, 0};
    add_group(&walk, file, "", 0);
    if (walk.objects > MOST_OBJECTS || holdings->variables->len >= MAX_VARIABLES)
        holdings_notice(holdings, "it holds too many arrays, and only the first are seen");
    holdings_mark_axes(holdings);
    return true;
}
