// The classic formats of netCDF. Those of netCDF-4 are HDF5.
#include <netcdf.h>
#include <netcdf_mem.h>

#include "sim/measured/attributes.h"
#include "sim/measured/formats.h"
#include "sim/measured/shared_library.h"

#define NETCDF_SYMBOLS(X)                                                                                    \
    X(nc_open_mem)                                                                                           \
    X(nc_strerror)                                                                                           \
    X(nc_inq_nvars)                                                                                          \
    X(nc_inq_varndims)                                                                                       \
    X(nc_inq_var) X(nc_inq_dim) X(nc_inq_att) X(nc_get_att_text) X(nc_get_att_double) X(nc_get_var_double)

static struct { NETCDF_SYMBOLS(SYMBOL_POINTER) } netcdf;

typedef struct {
    int file, variable;
} NetcdfObject;

static bool check(int status, Error *error) {
    return status == NC_NOERR ||
           error_set(error, STATUS_BAD_INPUT, "it is damaged or cut short (%s)", netcdf.nc_strerror(status));
}

static char **read_texts(const void *object, const char *name) {
    const NetcdfObject *at = object;
    nc_type type;
    size_t length;
    if (netcdf.nc_inq_att(at->file, at->variable, name, &type, &length) != NC_NOERR || type != NC_CHAR)
        return NULL;
    char **texts = g_new0(char *, 2);
    netcdf.nc_get_att_text(at->file, at->variable, name, texts[0] = g_malloc0(length + 1));
    return texts;
}

static bool read_number(const void *object, const char *name, double *value) {
    const NetcdfObject *at = object;
    size_t length;
    return netcdf.nc_inq_att(at->file, at->variable, name, NULL, &length) == NC_NOERR && length == 1 &&
           netcdf.nc_get_att_double(at->file, at->variable, name, value) == NC_NOERR;
}

static bool load(const Variable *variable, double *real, double *imaginary, Error *error) {
    (void)imaginary;
    const NetcdfObject *at = variable->source;
    return check(netcdf.nc_get_var_double(at->file, at->variable, real), error);
}

static bool add_variable(Holdings *holdings, NetcdfObject at, Error *error) {
    int rank, dimensions[MAX_ARRAY_RANK];
    char name[NC_MAX_NAME + 1];
    nc_type type;
    if (!check(netcdf.nc_inq_varndims(at.file, at.variable, &rank), error))
        return false;
    if (rank > MAX_ARRAY_RANK)
        return true;
    if (!check(netcdf.nc_inq_var(at.file, at.variable, name, &type, NULL, dimensions, NULL), error))
        return false;
    if (type == NC_CHAR)
        return true;
    Variable *variable = holdings_add(holdings, name, rank, (size_t[MAX_ARRAY_RANK]){0});
    for (int d = 0; d < rank; d++) {
        if (!check(netcdf.nc_inq_dim(at.file, dimensions[d], name, &variable->shape[d]), error))
            return false;
        variable->dimension[d] = g_strdup(name);
    }
    variable->load = load;
    variable->source = holdings_keep(holdings, g_memdup2(&at, sizeof at), g_free);
    variable_take_attributes(variable, (Attributes){read_texts, read_number, &at});
    return true;
}

// The library gets the bytes and not the path, which it would fetch if it looked like a URL. Reading from
// memory, it also notices a file that is cut short.
bool holdings_of_netcdf(Holdings *holdings, const char *path, Error *error) {
    holdings->format = "netCDF";
    if (!shared_library_load(NETCDF_SONAME, (const char *const[]){NETCDF_SYMBOLS(SYMBOL_NAME) NULL}, &netcdf,
                             error))
        return false;
    g_autoptr(GError) cause = NULL;
    GMappedFile *bytes = g_mapped_file_new(path, FALSE, &cause);
    if (!bytes)
        return error_set(error, STATUS_BAD_INPUT, "%s", cause->message);
    holdings_keep(holdings, bytes, (GDestroyNotify)g_mapped_file_unref);
    int file, count;
    if (!check(netcdf.nc_open_mem("measured", NC_NOWRITE, g_mapped_file_get_length(bytes),
                                  g_mapped_file_get_contents(bytes), &file),
               error) ||
        !check(netcdf.nc_inq_nvars(file, &count), error))
        return false;
    for (int i = 0; i < MIN(count, MAX_VARIABLES); i++)
        if (!add_variable(holdings, (NetcdfObject){file, i}, error))
            return false;
    holdings_mark_axes(holdings);
    return true;
}
