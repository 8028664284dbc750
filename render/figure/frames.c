// A file for each frame of a stack.
#include <glib.h>
#include <string.h>

#include "render/figure/figure.h"

// In 100%done or my%20data, the d begins a word. A width with a leading zero is never meant so.
static bool is_place_for_number(const char *mark, size_t digits) {
    if (digits > 2 || mark[1 + digits] != 'd')
        return false;
    char next = mark[2 + digits];
    bool in_word = g_ascii_isalpha(next) || (unsigned char)next >= 0x80;
    return mark[1] == '0' || !in_word;
}

char *frame_path(const char *pattern, uint32_t frame) {
    const char *folder_end = strrchr(pattern, '/');
    for (const char *mark = folder_end ? folder_end : pattern; (mark = strchr(mark, '%')); mark++) {
        size_t digits = strspn(mark + 1, "0123456789");
        if (is_place_for_number(mark, digits))
            return g_strdup_printf("%.*s%0*u%s", (int)(mark - pattern), pattern,
                                   (int)g_ascii_strtoll(mark + 1, NULL, 10), frame, mark + digits + 2);
    }
    return NULL;
}

bool figure_write_frames(const Figure *figure, FigureWriter write, const char *pattern, Error *error) {
    for (Figure still = *figure; still.shown < figure->frames; still.shown++) {
        g_autofree char *path = frame_path(pattern, still.shown);
        if (!write(&still, path, error))
            return false;
    }
    return true;
}
