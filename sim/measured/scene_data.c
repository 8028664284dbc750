// A scene's `data.file`.
#include <stdlib.h>
#include <string.h>

#include "sim/measured/measured_file.h"

// Whole, but with its links kept. A pipe or a device would never end, or give other data each time.
static char *existing_file(const char *folder, const char *file) {
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *path = real_folder ? g_canonicalize_filename(file, real_folder) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? strdup(path) : NULL;
}

// A saved scene has the whole path, and may since have moved together with its data.
static char *find_file(const DataSource *source, const char *file, Warnings *notices) {
    g_autofree char *folder = g_path_get_dirname(source->scene_file ? source->scene_file : "");
    char *path = existing_file(folder, file);
    if (path || (path = existing_file(".", file)) || !g_path_is_absolute(file) || !source->scene_file)
        return path;
    g_autofree char *name = g_path_get_basename(file);
    path = existing_file(folder, name);
    g_autofree char *notice =
        g_strdup_printf("%s is gone, so the file of that name beside the scene is used", file);
    if (path)
        warnings_add(notices, notice);
    return path;
}

static bool read_file(const char *path, DataChoice choice, Measured *map, Warnings *notices, Error *error) {
    DataReading reading;
    bool read = measured_read(path, choice, &reading, error);
    g_autofree char *name = g_filename_display_basename(path);
    for (int i = 0; i < reading.notices.count; i++) {
        g_autofree char *notice = g_strconcat(name, ": ", reading.notices.text[i], NULL);
        warnings_add(notices, notice);
    }
    *map = reading.map;
    reading.map = (Measured){0};
    reading_clear(&reading);
    return read;
}

const DataSource measured_files = {.find = find_file, .read = read_file};
