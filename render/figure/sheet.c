#include <math.h>

#include "render/figure/labels.h"
#include "render/figure/map_image.h"
#include "render/figure/sheet_plan.h"
#include "sim/result/result_file.h"

// One page's panels, while it is drawn.
typedef struct {
    PlotSpec spec[MAX_PLOTS];
    Series series[MAX_PLOTS][2 + MAX_DRAWN_FORMULAS]; // the values, and any data and formulas over them
    FormulaCurves *formulas[MAX_PLOTS];
    Plot plot[MAX_PLOTS];
    uint32_t frame[MAX_PLOTS];
    GStringChunk *texts;
} Panels;

static void append_part(GString *text, const char *part) {
    if (part && *part)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", part);
}

static const char *name_beside_data(const Subject *subject) {
    if (!subject->with_data || subject->form != FORM_MAP)
        return NULL;
    return subject->panel == PANEL_DATA       ? "Data"
           : subject->panel == PANEL_RESIDUAL ? "Residual"
           : subject->result->covariance      ? "Fit"
                                              : "Theory";
}

static const char *compose_title(const SheetSlot *slot, uint32_t frame, GStringChunk *texts) {
    const Subject *subject = &slot->subject;
    const GridAxis *z = &subject->result->raw.grid.axis[AXIS_Z];
    g_autofree char *position = z->at ? label_of_position(subject->scene, z, z->at[frame]) : NULL;
    g_autoptr(GString) title = g_string_new(NULL);
    append_part(title, slot->name);
    append_part(title, name_beside_data(subject));
    append_part(title, subject->caption);
    append_part(title, position);
    return g_string_chunk_insert(texts, title->str);
}

static const char *spell_number(const Series *series, GStringChunk *texts) {
    g_autofree char *text = label_of_estimate(series->y[0], series->error ? series->error[0] : 0);
    return g_string_chunk_insert(texts, text);
}

static PlotSpec describe(const Subject *subject, const Series *series, GStringChunk *texts) {
    const GridAxis *axis = subject->grid.axis;
    if (subject->form == FORM_MAP)
        return (PlotSpec){.x = range_of_cells(&axis[AXIS_X]),
                          .y = range_of_cells(&axis[AXIS_Y]),
                          .x_label = subject->x_label,
                          .y_label = subject->y_label,
                          .colors = &subject->scale,
                          .color_label = subject->value_label};
    PlotSpec spec = {.y = subject->scale.range,
                     .x_label = subject->x_label,
                     .y_label = subject->value_label,
                     .series = series,
                     .series_count = series[1].count ? 2 : 1};
    if (subject->form == FORM_CURVE) {
        // A cut has its map's range, so that it lines up below it. Measured points stay clear of the frame.
        spec.x = subject->caption || subject->with_data ? range_of_cells(&axis[AXIS_X])
                                                        : range_of_points(&axis[AXIS_X]);
    } else if (subject->form == FORM_TRACE) {
        spec.x = range_of_bounds((Bounds){.low = 0, .high = series->x[series->count - 1]}, false);
    } else {
        spec.x = (Range){.from = -1, .to = 1};
        spec.hide_x_ticks = true;
        spec.x_label = spell_number(series, texts);
    }
    return spec;
}

// A label that the panel below or to the left has already is left out, unless it is a lone number's value.
static void drop_repeated_labels(PlotSpec *specs, int count, int columns) {
    for (int i = 0; i + columns < count; i++)
        if (!specs[i].hide_x_ticks && g_strcmp0(specs[i].x_label, specs[i + columns].x_label) == 0)
            specs[i].x_label = NULL;
    for (int i = count - 1; i > 0; i--)
        if (i % columns && g_strcmp0(specs[i].y_label, specs[i - 1].y_label) == 0)
            specs[i].y_label = NULL;
}

// They are in the units of the plain values.
static void add_formulas(Panels *panels, int panel, const Subject *subject) {
    if (subject->form != FORM_CURVE || subject->with_data || subject->result->derived ||
        subject->panel == PANEL_STDERR || subject->panel == PANEL_FOURIER)
        return;
    PlotSpec *spec = &panels->spec[panel];
    DrawnLine line = {&subject->grid, AXIS_X, 0, panels->frame[panel], subject->panel != PANEL_RAW};
    panels->formulas[panel] = formula_curves(subject->scene, line, spec->x);
    spec->series_count += series_of_formulas(subject->scene, panels->formulas[panel],
                                             panels->series[panel] + spec->series_count);
}

static bool describe_all(Panels *panels, Sheet *sheet, uint32_t frame, const Cancel *cancel, Error *error) {
    for (int i = 0; i < sheet->count; i++) {
        SheetSlot *slot = &sheet->slot[i];
        panels->frame[i] = sheet->animated ? MIN(frame, slot->frame) : slot->frame;
        if (!subject_fetch(&slot->subject, panels->frame[i], panels->series[i], cancel, error))
            return false;
        panels->series[i][1] = subject_points(&slot->subject);
        panels->spec[i] = describe(&slot->subject, panels->series[i], panels->texts);
        add_formulas(panels, i, &slot->subject);
        panels->spec[i].title = compose_title(slot, panels->frame[i], panels->texts);
        if (sheet->count > 1)
            panels->spec[i].tag =
                g_string_chunk_insert(panels->texts, (char[]){'(', (char)('a' + i), ')', 0});
    }
    drop_repeated_labels(panels->spec, sheet->count, sheet->page.columns);
    return true;
}

static bool draw_data(cairo_t *cr, const Plot *plot, const Subject *subject, const Series *series,
                      uint32_t frame, Error *error) {
    if (subject->form == FORM_MAP &&
        !map_paint(cr, &subject->grid, series->y, &subject->scale, plot->area, &plot->style, error))
        return false;
    if (subject->form == FORM_MAP || subject->form == FORM_CURVE)
        overlay_guides(cr, plot, subject->scene, &subject->grid, frame);
    overlay_probe(cr, plot, subject->cuts);
    overlay_probe(cr, plot, subject->ring);
    result_rest_frames(subject->result, frame, 1);
    return true;
}

static bool draw_panels(Panels *panels, const Figure *figure, cairo_t *cr, Error *error) {
    const Sheet *sheet = figure->content;
    PlotGrid grid = {panels->spec,   sheet->count,        sheet->page.columns,
                     sheet->heading, sheet->one_colorbar, figure->scene->view.bare};
    plot_grid_layout(&grid, (Rect){0, 0, figure->page.width, figure->page.height}, figure_style(figure),
                     panels->plot);
    for (int i = 0; i < sheet->count; i++)
        if (!draw_data(cr, &panels->plot[i], &sheet->slot[i].subject, panels->series[i], panels->frame[i],
                       error))
            return false;
    plot_grid_draw(cr, &grid, panels->plot);
    return true;
}

static bool draw_sheet(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    Panels panels = {.texts = g_string_chunk_new(256)};
    bool drawn = describe_all(&panels, figure->content, frame, figure->cancel, error) &&
                 draw_panels(&panels, figure, cr, error);
    g_string_chunk_free(panels.texts);
    for (int i = 0; i < MAX_PLOTS; i++)
        g_free(panels.formulas[i]);
    return drawn;
}

bool sheet_check(const Scene *const *scenes, size_t count, FigureFormat format, Error *error) {
    Sheet sheet;
    bool sound = sheet_plan(&sheet, scenes, count, format, error);
    sheet_free(&sheet);
    return sound;
}

bool sheet_write(const Scene *const *scenes, const Result *const *results, size_t count, FigureFormat format,
                 const char *path, const Cancel *cancel, Error *error) {
    Sheet sheet;
    bool written =
        sheet_plan(&sheet, scenes, count, format, error) && sheet_attach(&sheet, results, cancel, error);
    const Scene *carried = written ? result_scene_to_carry(results[0], scenes[0], error) : NULL;
    Figure figure = {carried, sheet.page, sheet.frames, draw_sheet, &sheet, .cancel = cancel};
    written = carried && figure_write(&figure, format, path, error);
    scene_release(carried);
    sheet_free(&sheet);
    return written;
}

cairo_surface_t *sheet_image(const Result *const *results, size_t count, double side, const Cancel *cancel,
                             Error *error) {
    const Scene *scenes[MAX_PLOTS] = {0};
    for (size_t i = 0; i < count; i++)
        scenes[i] = results[i]->scene;
    Sheet sheet;
    cairo_surface_t *image = NULL;
    if (sheet_plan(&sheet, scenes, count, (FigureFormat){.medium = MEDIUM_PIXELS}, error) &&
        sheet_attach(&sheet, results, cancel, error)) {
        page_scale_to(&sheet.page, side);
        image =
            figure_image(&(Figure){scenes[0], sheet.page, 1, draw_sheet, &sheet, .cancel = cancel}, 0, error);
    }
    sheet_free(&sheet);
    return image;
}

static bool draw_to_and_fro(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    Figure step = *figure;
    step.content = (Sheet *)figure->content + MIN(frame, figure->frames - frame);
    return draw_sheet(&step, cr, 0, error);
}

bool sheet_write_to_and_fro(const Scene *scene, const SheetStep *steps, uint32_t count, FigureFormat format,
                            const char *path, const Cancel *cancel, Error *error) {
    g_autofree Sheet *sheets = g_new0(Sheet, count);
    bool going = true;
    for (uint32_t i = 0; going && i < count; i++) {
        going = sheet_plan(&sheets[i], &steps[i].scene, 1, (FigureFormat){.medium = format.medium}, error) &&
                sheet_attach(&sheets[i], &steps[i].result, cancel, error);
        g_free(sheets[i].slot[0].name);
        sheets[i].slot[0].name = g_strdup(steps[i].caption);
    }
    if (going) {
        sheets_share_ranges(sheets, count);
        Figure figure = {scene, sheets->page, 2 * count - 2, draw_to_and_fro, sheets, .cancel = cancel};
        going = figure_write(&figure, format, path, error);
    }
    for (uint32_t i = 0; i < count; i++)
        sheet_free(&sheets[i]);
    return going;
}
