#include "sim/measured/measured_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/matrix/dataset.h"
#include "sim/measured/formats.h"
#include "sim/measured/isolation.h"
#include "sim/measured/lookup.h"
#include "sim/measured/selection.h"
#include "sim/measured/table.h"
#include "sim/scene/gallery_data.h"

typedef struct {
    size_t offset;
    const char *magic;
    bool (*read)(Holdings *holdings, const char *path, Error *error);
    bool uses_library;
    const char *refusal; // for a file that is known but cannot be read
} FileFormat;

#define HDF5_MAGIC "\x89HDF\r\n\x1A\n"

// HDF5 comes before MATLAB, whose newest files are HDF5 after a header of 512 bytes.
static const FileFormat formats[] = {
    {0, "\x93NUMPY", .read = holdings_of_npy},
    {0, "PK\3\4", .read = holdings_of_npz},
    {0, "PK\5\6", .read = holdings_of_npz},
    {0, HDF5_MAGIC, holdings_of_hdf5, .uses_library = true},
    {512, HDF5_MAGIC, holdings_of_hdf5, .uses_library = true},
    {1024, HDF5_MAGIC, holdings_of_hdf5, .uses_library = true},
    {2048, HDF5_MAGIC, holdings_of_hdf5, .uses_library = true},
    {0, "CDF\1", holdings_of_netcdf, .uses_library = true},
    {0, "CDF\2", holdings_of_netcdf, .uses_library = true},
    {0, "CDF\5", holdings_of_netcdf, .uses_library = true},
    {125, "\1IM", holdings_of_matlab, .uses_library = true},
    {0, "SQLite format 3", .refusal = "it is a database; export one run of it to netCDF or CSV"},
    {0, "\x1F\x8B", .refusal = "it is compressed with gzip; unpack it first"},
    {0, "\xD0\xCF\x11\xE0", .refusal = "it is a spreadsheet; save it as CSV"},
};

typedef struct {
    const char *path;
    DataChoice choice;
    const FileFormat *format; // NULL for text
    const Asset *built_in;    // the gallery's file of that name, where the user has none
} Order;

// A pipe can be read only once, so it is taken to be text.
static bool find_format(Order *order, Error *error) {
    struct stat status = {0};
    if (strcmp(order->path, "-") == 0 || (stat(order->path, &status) == 0 && S_ISFIFO(status.st_mode)))
        return true;
    FILE *file = fopen(order->path, "rbe");
    if (!file)
        return (errno == ENOENT && (order->built_in = gallery_data_find(order->path))) ||
               error_set(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
    char start[4096] = "";
    size_t size = S_ISREG(status.st_mode) ? fread(start, 1, sizeof start, file) : 0;
    fclose(file);
    if (!S_ISREG(status.st_mode))
        return error_set(error, STATUS_BAD_INPUT, "it is a folder or a device, and not a file");
    for (const FileFormat *format = formats; !order->format && format < formats + COUNT_OF(formats); format++)
        if (format->offset < size && g_str_has_prefix(start + format->offset, format->magic))
            order->format = format;
    return !order->format || order->format->read ||
           error_set(error, STATUS_BAD_INPUT, "%s", order->format->refusal);
}

static bool read_text_file(Holdings *holdings, const Order *order, Error *error) {
    if (order->built_in)
        return holdings_of_text(holdings, order->built_in->data, order->built_in->size, order->choice, error);
    if (strcmp(order->path, "-") != 0 && g_file_test(order->path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(GMappedFile) file = g_mapped_file_new(order->path, FALSE, &cause);
        const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
        return file ? holdings_of_text(holdings, bytes ? bytes : "", g_mapped_file_get_length(file),
                                       order->choice, error)
                    : error_set(error, STATUS_BAD_INPUT, "%s", cause->message);
    }
    Dataset piped;
    bool read = dataset_read_bytes(order->path, &piped, error) &&
                holdings_of_text(holdings, piped.array.data, piped.array.shape[0], order->choice, error);
    dataset_clear(&piped);
    return read;
}

static void take_label(char label[128], const Variable *variable, const char *name) {
    bool has_own = variable && variable->label && strlen(variable->label) < 128 &&
                   !g_str_has_prefix(variable->label, name); // which is the name with its unit
    g_strlcpy(label, has_own ? variable->label : name, 128);
}

static bool take_map(Holdings *holdings, DataChoice choice, DataReading *reading, Error *error) {
    MapParts selection;
    bool taken = selection_make(holdings, choice, &selection, error) &&
                 selection_to_map(&selection, holdings, &reading->map, error);
    if (taken) {
        take_label(reading->label[0], selection.x.variable, reading->map.grid.axis[AXIS_X].name);
        take_label(reading->label[1], selection.y.variable, reading->map.grid.axis[AXIS_Y].name);
        take_label(reading->label[2], selection.imaginary ? NULL : selection.value, reading->map.name);
    }
    selection_clear(&selection);
    return taken;
}

static bool read_here(const void *context, DataReading *reading, Error *error) {
    const Order *order = context;
    Holdings holdings = holdings_create(&reading->notices);
    bool read = order->format ? order->format->read(&holdings, order->path, error)
                              : read_text_file(&holdings, order, error);
    if (read) {
        holdings_tidy(&holdings);
        read =
            !order->format || holdings_open_lone_matrix(&holdings, choice_has_columns(order->choice), error);
        reading->choices = holdings_choices(&holdings);
        reading->listing = g_string_new(holdings.format);
        holdings_describe(&holdings, g_string_append_c(reading->listing, '\n'));
    }
    read = read && take_map(&holdings, order->choice, reading, error);
    holdings_clear(&holdings);
    return read;
}

bool measured_read(const char *path, DataChoice choice, DataReading *reading, Error *error) {
    *reading = (DataReading){0};
    Order order = {.path = path, .choice = choice};
    const char *name = strcmp(path, "-") == 0 ? "the standard input" : path;
    if (!find_format(&order, error))
        return error_prefix(error, "cannot read %s", name);
    return (order.format && order.format->uses_library ? read_in_isolation(read_here, &order, reading, error)
                                                       : read_here(&order, reading, error)) ||
           error_prefix(error, "%s", name);
}

void reading_clear(DataReading *reading) {
    measured_free(&reading->map);
    warnings_clear(&reading->notices);
    g_strfreev(reading->choices);
    if (reading->listing)
        g_string_free(reading->listing, TRUE);
    *reading = (DataReading){0};
}
