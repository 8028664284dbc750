#include "app/outputs.h"

#include <glib.h>

#include "app/messages.h"

Words output_paths(const Arguments *arguments) {
    static const char *const standard_output[] = {"-"};
    Words paths = arguments_all(arguments, &output_option);
    return paths.count ? paths : (Words){standard_output, 1};
}

bool outputs_include(Words outputs, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    for (size_t i = 0; i < outputs.count; i++) {
        g_autofree char *output = g_canonicalize_filename(outputs.text[i], NULL);
        if (g_str_equal(output, whole))
            return true;
    }
    return false;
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
