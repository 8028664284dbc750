#include <string.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"

static const Option x_option = {"x", 0, "NAME", "the x axis (default: the inner loop)"};
static const Option y_option = {"y", 0, "NAME", "the y axis (default: the outer loop)"};
static const Option value_option = {
    "value", 0, "NAME", "the value, or I,Q for a complex one (default: the first that is not an axis)"};
static const Option style_option = {"set", 0, "KEY=VALUE",
                                    "change a figure's title or view: view.colormap=magma"};

static void print_name(const char *role, const char *name, const char *unit) {
    printf("  %-6s %s%s%s%s: ", role, name, *unit ? " (" : "", unit, *unit ? ")" : "");
}

static void print_choice(const Measured *map) {
    printf("As a %s:\n", grid_has_axis(&map->grid, AXIS_Y) ? "map" : "curve");
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&map->grid, a); a++) {
        const GridAxis *axis = &map->grid.axis[a];
        print_name(axis_key(a), axis->name, axis->unit);
        printf("%u points from %.9g to %.9g\n", axis->points, axis->at[0], axis->at[axis->points - 1]);
    }
    print_name("value", map->name, map->unit);
    printf("%zu points%s\n", measured_points(map) - measured_missing_points(map),
           map->imaginary ? ", complex, shown along their principal axis" : "");
}

static bool check_outputs(Words outputs, const char *input, Error *error) {
    if (strcmp(input, "-") != 0 && outputs_include(outputs, input))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s holds the measurement, and is not overwritten; name another output", input);
    for (size_t i = 0; i < outputs.count; i++)
        if (!export_check_measured(outputs.text[i], error))
            return false;
    return true;
}

static bool show(const Arguments *arguments, const Scene *style, Error *error) {
    const char *path = arguments_operands(arguments).text[0];
    Words outputs = arguments_all(arguments, &output_option);
    DataChoice choice = {arguments_last(arguments, &x_option), arguments_last(arguments, &y_option),
                         arguments_last(arguments, &value_option), 0};
    if (!arguments_decimal(arguments, &choice.decimal, error) || !check_outputs(outputs, path, error))
        return false;
    DataReading reading;
    bool going = measured_read(path, choice, &reading, error);
    if (outputs.count == 0 && reading.listing)
        printf("Format: %s", reading.listing->str);
    if (outputs.count == 0 && going)
        print_choice(&reading.map);
    fflush(stdout);
    for (int i = 0; i < reading.notices.count; i++)
        print_message(reading.notices.text[i]);
    const Cancel *cancel = catch_interrupts();
    for (size_t i = 0; going && i < outputs.count; i++)
        going = export_measured(&reading, style, outputs.text[i], cancel, error);
    reading_clear(&reading);
    return going;
}

static bool run(const Arguments *arguments, Error *error) {
    Words edits = arguments_all(arguments, &style_option);
    const Scene *style =
        check_device_options(arguments, error)
            ? scene_parse("{}", 2, "the figure", (Edits){.text = edits.text, .count = edits.count}, error)
            : NULL;
    bool done = style && show(arguments, style, error);
    scene_release(style);
    return done;
}

const Command data_command = {
    .name = "data",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "List a measured file, or write its map as data or as a figure",
    .details =
        "FILE is text, NumPy, MATLAB, HDF5 or netCDF. A NAME may also be a column's number, from 1.\n"
        "With no -o, it lists what the file holds and what it would take. An output ends in .csv, .txt,\n"
        ".npz, .png, .svg or .pdf, and - is CSV on the standard output.",
    .options = (const Option *const[]){&output_option, &x_option, &y_option, &value_option, &decimal_option,
                                       &style_option, &device_option, &threads_option, &quiet_option, NULL},
    .run = run,
};
