#include "app/outputs.h"

#include <glib.h>

#include "app/messages.h"
#include "render/figure/export.h"
#include "sim/result/output.h"
#include "sim/text/phrase.h"

Words output_paths(const Arguments *arguments) {
    static const char *const standard_output[] = {"-"};
    Words paths = arguments_all(arguments, &output_option);
    return paths.count ? paths : (Words){standard_output, 1};
}

bool outputs_include(Words outputs, const char *path) {
    for (size_t i = 0; i < outputs.count; i++)
        if (output_same_place(outputs.text[i], path))
            return true;
    return false;
}

bool outputs_spare_data(Words outputs, const Scene *scene, Error *error) {
    for (size_t i = 0; i < outputs.count; i++)
        if (!export_spares_data(scene, outputs.text[i], error))
            return false;
    return true;
}

void outputs_warn_of_frames(Words outputs, const Grid *grid) {
    bool any_csv = false;
    for (size_t i = 0; i < outputs.count; i++)
        any_csv |= g_ascii_strcasecmp(output_ending(outputs.text[i]), ".csv") == 0;
    if (any_csv && grid_has_axis(grid, AXIS_Z) && !grid_has_axis(grid, AXIS_Y))
        print_warning(
            phrase("CSV cannot say that %s counts frames, so qfringe matrix will read this stack of "
                   "curves as a map unless it is given --frames; an .npz keeps the frames",
                   grid->axis[AXIS_Z].name)
                .text);
}

bool outputs_write(Words outputs, OutputWriter write, const void *content, const Cancel *cancel,
                   Error *error) {
    bool all_written = true;
    for (size_t i = 0; i < outputs.count; i++) {
        Error failure;
        if (write(content, outputs.text[i], cancel, &failure))
            continue;
        keep_failure(&failure, &all_written, error);
        if (!cancel_check(cancel, error))
            break;
    }
    return all_written;
}
