#include "render/figure/html_file.h"

#include <glib.h>
#include <string.h>

#include "render/figure/packed_data.h"
#include "render/figure/png_file.h"
#include "render/figure/sheet.h"
#include "render/figure/subject.h"
#include "render/figure/tex.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"

// A picture is drawn smaller until it fits into the room that a page of one scene has left.
enum { PAGE_BYTES = 1450000, PICTURE_SIDE = 1000, LEAST_PICTURE_SIDE = 400, MOST_PICTURE_BYTES = 480000 };
static const double SHRINKING = 0.8;

#ifdef PAGE_TEMPLATE
__asm__(".pushsection .rodata\npage_template:\n.incbin \"" PAGE_TEMPLATE "\"\n.byte 0\n.popsection");
extern const char page_template[] __attribute__((visibility("hidden")));
#else
static const char *const volatile page_template = ""; // or gcc finds fault with code that never runs
#endif

bool html_check_template(Error *error) {
    return *page_template ||
           error_set(error, STATUS_FAILED,
                     "this qfringe was built without pages for browsers, which need clang with WebAssembly's "
                     "libraries, and esbuild; scripts/run in its checkout installs them and builds it again");
}

// For free().
static char *draw_picture(const Result *result, double side, size_t *size, const Cancel *cancel,
                          Error *error) {
    cairo_surface_t *image = sheet_image(&result, 1, side, cancel, error);
    if (!image)
        return NULL;
    char *png = NULL;
    FILE *stream = open_memstream(&png, size);
    bool drawn = stream ? png_stream_write(image, stream, "the page's picture", 0, NULL, cancel, error)
                        : error_out_of_memory(error);
    if (stream && fclose(stream) != 0)
        drawn = error_out_of_memory(error);
    cairo_surface_destroy(image);
    return drawn ? png : (free(png), NULL);
}

static void put_text(FILE *stream, const char *before, const char *text, const char *after) {
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    fprintf(stream, "%s%s%s", before, escaped, after);
}

// Browsers break a line after the slash of A/ω and the bar of |0⟩, unless a word joiner stands there.
static char *with_formulas_joined(const char *text) {
    g_autoptr(GRegex) stroke = g_regex_new("/(?=\\p{Greek})|\\|(?=\\w)", 0, 0, NULL);
    return g_regex_replace(stroke, text, -1, 0, "\\0\u2060", 0, NULL);
}

static void put_notes(FILE *stream, const char *notes) {
    g_autofree char *scripted = tex_to_scripts(notes), *marked = with_formulas_joined(scripted);
    const char *closing = "";
    fputs("<p>", stream);
    for (const char *at = marked; *at;) {
        g_autofree char *part = g_strndup(at, strcspn(at, TEX_SCRIPT_MARKS));
        put_text(stream, "", part, closing);
        at += strlen(part);
        bool lowered = *at == *TEX_SUBSCRIPT, raised = *at == *TEX_SUPERSCRIPT;
        fputs(lowered ? "<sub>" : raised ? "<sup>" : "", stream);
        closing = lowered ? "</sub>" : raised ? "</sup>" : "";
        at += *at != 0;
    }
    fputs("</p>", stream);
}

static char *title_of(const Scene *scene) {
    return tex_to_plain(*scene->title ? scene->title : "qfringe");
}

// Data that the figure does not show is not handed out with it.
static bool shows_data(const Scene *scene) {
    bool shown = false;
    for (int i = 0; scene->data && i < subject_count(scene); i++) {
        Subject subject;
        shown |= subject_plan(&subject, scene, i, &(Error){0}) && subject.with_data;
        subject_free(&subject);
    }
    return shown;
}

static char *encode_data(const Scene *scene) {
    size_t size = 0;
    g_autofree void *packed = shows_data(scene) ? data_pack(scene->data, &size) : NULL;
    return g_base64_encode(packed, size);
}

static char *encode_picture(const Result *result, size_t room, const Cancel *cancel, Error *error) {
    for (int side = PICTURE_SIDE;; side = (int)(side * SHRINKING)) {
        size_t size;
        g_autofree char *png = draw_picture(result, side, &size, cancel, error);
        g_autofree char *encoded = png ? g_base64_encode((const guchar *)png, size) : NULL;
        if (!encoded || strlen(encoded) <= room || side * SHRINKING < LEAST_PICTURE_SIDE)
            return g_steal_pointer(&encoded);
    }
}

static bool put_figure(FILE *stream, const Result *result, const Cancel *cancel, Error *error) {
    const Scene *scene = result->scene;
    g_autofree char *title = title_of(scene), *data = encode_data(scene);
    g_autofree char *stamp = result_file_scene_stamp(scene);
    size_t taken = MIN(strlen(page_template) + strlen(stamp) + strlen(data), PAGE_BYTES);
    g_autofree char *picture =
        encode_picture(result, MIN(PAGE_BYTES - taken, MOST_PICTURE_BYTES), cancel, error);
    if (!picture)
        return false;
    fprintf(stream, "<article data-measured=\"%s\">", data);
    put_text(stream, "<h1>", title, "</h1>\n");
    fprintf(stream, "<img alt=\"The computed figure\" src=\"data:image/png;base64,%s\">\n", picture);
    put_notes(stream, scene->notes);
    fputs("</article>\n", stream);
    return true;
}

// Copies the template up to a mark, and returns what follows that.
static const char *put_template(FILE *stream, const char *rest, const char *mark) {
    const char *end = strstr(rest, mark);
    fwrite(rest, 1, (size_t)(end - rest), stream);
    return end + strlen(mark);
}

// The stamps come before any text of the user's, which might look like one.
static bool put_page(FILE *stream, const Result *const *results, size_t count, const Cancel *cancel,
                     Error *error) {
    const char *rest = put_template(stream, page_template, "<!--head-->");
    for (size_t i = 0; i < count; i++) {
        const Scene *carried = result_scene_to_carry(results[i], results[i]->scene, error);
        if (!carried)
            return false;
        g_autofree char *stamp = result_file_scene_stamp(carried);
        scene_release(carried);
        put_text(stream, "<meta name=\"scene\" content=\"", stamp, "\">\n");
    }
    g_autofree char *title = title_of(results[0]->scene);
    put_text(stream, "<title>", title, "</title>");
    rest = put_template(stream, rest, "<!--figures-->");
    for (size_t i = 0; i < count; i++)
        if (!put_figure(stream, results[i], cancel, error))
            return false;
    fputs(rest, stream);
    return true;
}

bool html_write(const Result *const *results, size_t count, const char *path, const Cancel *cancel,
                Error *error) {
    Output *output = html_check_template(error) ? output_open(path, error) : NULL;
    return output &&
           output_close(output, put_page(output_stream(output), results, count, cancel, error), error);
}
