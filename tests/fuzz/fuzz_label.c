// Any bytes are a label, and what comes of them must be text that Pango will take.
#include <stdint.h>

#include "render/figure/tex.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_span(const Tex *tex, TexSpan span) {
    g_assert_true(span.start <= span.end && span.end <= tex->text->len);
    g_assert_true(g_utf8_validate_len(tex->text->str + span.start, span.end - span.start, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *label = g_strndup((const char *)data, size);
    Tex tex = tex_parse(label ? label : "");
    check_span(&tex, (TexSpan){0, (guint)tex.text->len});
    for (guint i = 0; i < tex.runs->len; i++)
        check_span(&tex, g_array_index(tex.runs, TexRun, i).span);
    for (guint i = 0; i < tex.stacks->len; i++) {
        check_span(&tex, g_array_index(tex.stacks, TexStack, i).first);
        check_span(&tex, g_array_index(tex.stacks, TexStack, i).second);
    }
    tex_free(&tex);
    return 0;
}
