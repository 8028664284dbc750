// Every label is laid out at one size, with no hinting, and scaled: so it has the same shape in every format.
#include "render/figure/text.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <string.h>

#include "render/figure/tex.h"

#define FONT_FAMILIES "Liberation Sans,Arial,Helvetica,DejaVu Sans,sans-serif"
#define DIGIT_HEIGHT 0.72

enum { EM = 100, PANGO_EM = EM * PANGO_SCALE, MAX_KEPT = 512 };

// Lengths are in units of the font's size, from the layout's origin.
typedef struct {
    PangoLayout *layout;
    cairo_path_t *outline; // once it has been drawn on pixels
    double left, top, width, height, baseline;
} Shaped;

typedef struct {
    PangoContext *context;
    GHashTable *shaped;
} Workshop;

static void shaped_free(void *memory) {
    Shaped *shaped = memory;
    g_object_unref(shaped->layout);
    cairo_path_destroy(shaped->outline);
    g_free(shaped);
}

static void workshop_free(void *memory) {
    Workshop *workshop = memory;
    g_hash_table_unref(workshop->shaped);
    g_object_unref(workshop->context);
    g_free(workshop);
}

static PangoContext *create_context(void) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, FONT_FAMILIES);
    pango_font_description_set_absolute_size(font, PANGO_EM);
    pango_context_set_font_description(context, font);
    pango_font_description_free(font);
    return context;
}

// Pango's objects belong to one thread.
static Workshop *this_threads_workshop(void) {
    static GPrivate key = G_PRIVATE_INIT(workshop_free);
    Workshop *workshop = g_private_get(&key);
    if (!workshop) {
        workshop = g_new(Workshop, 1);
        *workshop =
            (Workshop){create_context(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, shaped_free)};
        g_private_set(&key, workshop);
    }
    return workshop;
}

static void apply(PangoAttrList *list, PangoAttribute *attribute, TexSpan span) {
    attribute->start_index = span.start;
    attribute->end_index = span.end;
    pango_attr_list_change(list, attribute);
}

static PangoAttrList *attributes_of(const Tex *tex, bool bold) {
    PangoAttrList *list = pango_attr_list_new();
    TexSpan all = {0, (guint)tex->text->len};
    apply(list, pango_attr_insert_hyphens_new(FALSE), all);
    apply(list, pango_attr_font_features_new("liga=0"), all); // so that a PDF can be searched
    if (bold)
        apply(list, pango_attr_weight_new(PANGO_WEIGHT_BOLD), all);
    for (guint i = 0; i < tex->formulas->len; i++)
        apply(list, pango_attr_allow_breaks_new(FALSE), g_array_index(tex->formulas, TexSpan, i));
    for (guint i = 0; i < tex->runs->len; i++) {
        TexRun run = g_array_index(tex->runs, TexRun, i);
        if (run.look.italic)
            apply(list, pango_attr_style_new(PANGO_STYLE_ITALIC), run.span);
        if (run.look.bold)
            apply(list, pango_attr_weight_new(PANGO_WEIGHT_BOLD), run.span);
        if (run.look.overline)
            apply(list, pango_attr_overline_new(PANGO_OVERLINE_SINGLE), run.span);
        if (run.look.scale < 1) {
            apply(list, pango_attr_scale_new(run.look.scale), run.span);
            apply(list, pango_attr_rise_new((int)(run.look.rise * PANGO_EM)), run.span);
        }
    }
    return list;
}

static int span_width(PangoLayout *layout, TexSpan span) {
    PangoRectangle start, end;
    pango_layout_index_to_pos(layout, (int)span.start, &start);
    pango_layout_index_to_pos(layout, (int)span.end, &end);
    return MAX(end.x - start.x, 0);
}

static void set_spacer(PangoAttrList *list, guint at, int width) {
    PangoRectangle ink = {0}, logical = {.width = width};
    apply(list, pango_attr_shape_new(&ink, &logical), (TexSpan){at, at + (guint)strlen(TEX_SPACER)});
}

// Steps back after the first script, and on to the end of the longer one after the second.
static void stack_scripts(PangoLayout *layout, TexStack stack) {
    int first = span_width(layout, stack.first), second = span_width(layout, stack.second);
    PangoAttrList *list = pango_attr_list_copy(pango_layout_get_attributes(layout));
    set_spacer(list, stack.first.end, -first);
    set_spacer(list, stack.second.end, MAX(first - second, 0));
    pango_layout_set_attributes(layout, list);
    pango_attr_list_unref(list); // g_autoptr knows such types only in a Pango newer than 1.48
}

static PangoLayout *lay_out(PangoContext *context, Label label, int wrap) {
    Tex tex = tex_parse(label.text);
    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_text(layout, tex.text->str, -1);
    PangoAttrList *attributes = attributes_of(&tex, label.bold);
    pango_layout_set_attributes(layout, attributes);
    pango_attr_list_unref(attributes);
    for (guint i = 0; i < tex.stacks->len; i++)
        stack_scripts(layout, g_array_index(tex.stacks, TexStack, i));
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    pango_layout_set_width(layout, wrap ? wrap * PANGO_EM : -1);
    tex_free(&tex);
    return layout;
}

// The box goes by the baselines rather than the fonts' own heights, so that a symbol from another font does
// not move its label.
static Shaped *measure(PangoLayout *layout) {
    PangoRectangle ink, logical;
    pango_layout_get_extents(layout, &ink, &logical);
    PangoLayoutIter *line = pango_layout_get_iter(layout);
    double em = PANGO_EM, first = pango_layout_iter_get_baseline(line) / em, last = first;
    while (pango_layout_iter_next_line(line))
        last = pango_layout_iter_get_baseline(line) / em;
    pango_layout_iter_free(line);
    Shaped *shaped = g_new(Shaped, 1);
    *shaped = (Shaped){.layout = layout, .left = MIN(ink.x, logical.x) / em, .baseline = first};
    shaped->top = fmin(first - (LINE_HEIGHT + DIGIT_HEIGHT) / 2, ink.y / em);
    shaped->width = MAX(ink.x + ink.width, logical.x + logical.width) / em - shaped->left;
    shaped->height = fmax(last + (LINE_HEIGHT - DIGIT_HEIGHT) / 2, (ink.y + ink.height) / em) - shaped->top;
    return shaped;
}

// Lasts until the next call. `wrap` is a width in units of the font's size, or 0.
static Shaped *shape(Label label, int wrap) {
    Workshop *workshop = this_threads_workshop();
    g_autofree char *key = g_strdup_printf("%d %d %s", label.bold, wrap, label.text);
    Shaped *shaped = g_hash_table_lookup(workshop->shaped, key);
    if (shaped)
        return shaped;
    if (g_hash_table_size(workshop->shaped) == MAX_KEPT)
        g_hash_table_remove_all(workshop->shaped);
    shaped = measure(lay_out(workshop->context, label, wrap));
    g_hash_table_insert(workshop->shaped, g_steal_pointer(&key), shaped);
    return shaped;
}

// A label that is a little too long is shrunk, and a longer one is broken into even lines, about three at
// most.
static Shaped *fit(Label label, double *size) {
    Shaped *shaped = shape(label, 0);
    double excess = label.room > 0 ? shaped->width * label.size / label.room : 0;
    if (excess > 1.1)
        shaped = shape(label, (int)ceil(1.4 * shaped->width / fmin(ceil(excess / 1.1), 3)));
    *size = excess > 1 ? fmin(label.size, label.room / shaped->width) : label.size;
    return shaped;
}

TextSize text_measure(Label label) {
    if (!label.text || !*label.text)
        return (TextSize){0};
    double size;
    const Shaped *shaped = fit(label, &size);
    return (TextSize){shaped->width * size, shaped->height * size};
}

static cairo_path_t *trace_outline(PangoLayout *layout) {
    cairo_surface_t *nowhere = cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, NULL);
    cairo_t *cr = cairo_create(nowhere);
    pango_cairo_layout_path(cr, layout);
    cairo_path_t *outline = cairo_copy_path(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(nowhere);
    return outline;
}

// Cairo puts glyphs on whole pixels, which spaces small text unevenly; outlines fall where they should. Only
// the baseline is moved onto a pixel's edge, to keep it crisp.
static void fill_on_pixels(cairo_t *cr, Shaped *shaped, bool upwards) {
    double x = 0, y = shaped->baseline * EM;
    cairo_user_to_device(cr, &x, &y);
    double right = upwards ? round(x) - x : 0, down = upwards ? 0 : round(y) - y;
    cairo_device_to_user_distance(cr, &right, &down);
    cairo_translate(cr, right, down);
    if (!shaped->outline)
        shaped->outline = trace_outline(shaped->layout);
    cairo_append_path(cr, shaped->outline);
    cairo_fill(cr);
}

void text_draw(cairo_t *cr, Label label, Anchor anchor) {
    if (!label.text || !*label.text)
        return;
    double size;
    Shaped *shaped = fit(label, &size);
    if (!(size > 1e-3)) // Cairo fails for good on a scale near zero
        return;
    cairo_save(cr);
    cairo_new_path(cr);
    cairo_translate(cr, anchor.x, anchor.y);
    if (anchor.upwards)
        cairo_rotate(cr, -G_PI_2);
    cairo_scale(cr, size / EM, size / EM);
    cairo_translate(cr, -EM * (shaped->left + anchor.along * shaped->width),
                    -EM * (shaped->top + anchor.across * shaped->height));
    cairo_surface_type_t target = cairo_surface_get_type(cairo_get_target(cr));
    if (target == CAIRO_SURFACE_TYPE_IMAGE ||
        target == CAIRO_SURFACE_TYPE_RECORDING) // on its way to an image
        fill_on_pixels(cr, shaped, anchor.upwards);
    else
        pango_cairo_show_layout(cr, shaped->layout);
    cairo_new_path(cr);
    cairo_restore(cr);
}
