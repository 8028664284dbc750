// The levels and the sphere, above the trajectories. A model has its populations in place of the sphere.
#include <math.h>

#include "render/controls/sphere.h"
#include "render/figure/equations.h"
#include "render/figure/export.h"
#include "render/figure/labels.h"
#include "render/figure/numeral.h"
#include "render/figure/text.h"
#include "render/movies/movies.h"

static const double FRAMES_A_SECOND = 25, LONGEST_SECONDS = 30;
static const double FONT_SHARE = 0.75; // of that of a figure with one panel

typedef struct {
    Motion motion;
    bool turning;
    Rect clock, sphere;
    Plot levels, history, populations;
    cairo_surface_t *still; // all that does not move
} MotionSheet;

typedef struct {
    cairo_t *cr;
    Style style;
} Ink;

static double thin_line(const Style *style) {
    return style->font_size / 14;
}

static void ink_line(void *context, const double from[2], const double to[2], int colour, double opacity,
                     double width) {
    const Ink *ink = context;
    set_color(ink->cr, theme_series(ink->style.theme, colour), opacity);
    cairo_set_line_width(ink->cr, width * thin_line(&ink->style));
    cairo_move_to(ink->cr, from[0], from[1]);
    cairo_line_to(ink->cr, to[0], to[1]);
    cairo_stroke(ink->cr);
}

static void ink_dot(void *context, const double at[2], int colour, double radius) {
    const Ink *ink = context;
    set_color(ink->cr, theme_series(ink->style.theme, colour), 1);
    cairo_new_path(ink->cr);
    cairo_arc(ink->cr, at[0], at[1], radius * thin_line(&ink->style), 0, TWO_PI);
    cairo_fill(ink->cr);
}

static void ink_label(void *context, const double at[2], const char *text) {
    const Ink *ink = context;
    set_color(ink->cr, theme_ink(ink->style.theme), 1);
    text_draw(ink->cr, (Label){.text = text, .size = ink->style.font_size},
              (Anchor){.x = at[0], .y = at[1], .along = 0.5, .across = 0.5});
}

static SpherePen pen_for(const MotionSheet *sheet, Ink *ink) {
    const Rect place = sheet->sphere;
    const double em = ink->style.font_size, side = fmin(place.width, place.height);
    return (SpherePen){ink_line,
                       ink_dot,
                       ink_label,
                       ink,
                       .centre = {place.x + place.width / 2, place.y + place.height / 2},
                       .radius = fmax(side / 2 - 1.4 * em, side / 4),
                       .label_gap = 0.9 * em,
                       .turn = USUAL_TURN,
                       .tilt = USUAL_TILT,
                       .turning = sheet->turning};
}

static void draw_globe(const MotionSheet *sheet, Ink *ink) {
    const SpherePen pen = pen_for(sheet, ink);
    cairo_new_path(ink->cr);
    cairo_arc(ink->cr, pen.centre[0], pen.centre[1], pen.radius, 0, TWO_PI);
    set_color(ink->cr, theme_series(ink->style.theme, MEAN_COLOUR), 0.07);
    cairo_fill_preserve(ink->cr);
    set_color(ink->cr, theme_series(ink->style.theme, GREY_COLOUR), 1);
    cairo_set_line_width(ink->cr, thin_line(&ink->style));
    cairo_stroke(ink->cr);
    sphere_draw_globe(&pen);
}

// Returns the height that it takes.
static double draw_heading(Ink *ink, const char *text, bool bold, double top, double width) {
    const Label label = {text, (bold ? 1.2 : 1) * ink->style.font_size, 0.96 * width, bold};
    set_color(ink->cr, theme_ink(ink->style.theme), 1);
    text_draw(ink->cr, label, (Anchor){.x = width / 2, .y = top, .along = 0.5});
    return text_measure(label).height;
}

static void draw_still(MotionSheet *sheet, const Figure *figure) {
    const Motion *motion = &sheet->motion;
    const double width = figure->page.width, height = figure->page.height, em = figure->page.font_size;
    sheet->still = figure->page.medium == MEDIUM_VECTORS
                       ? cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL)
                       : cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)width, (int)height);
    Ink ink = {cairo_create(sheet->still), figure_style(figure)};
    g_autofree char *values = label_of_parameters(motion->scene);
    g_autofree char *caption = g_strconcat(values, sheet->turning ? ",  in the rotating frame" : "", NULL);
    double top = em / 2;
    top += draw_heading(&ink, motion->scene->title, true, top, width);
    top += draw_heading(&ink, caption, false, top, width);
    top = round(fmin(top, height / 3));
    sheet->clock = (Rect){0, top, width, round(1.6 * em)};
    top += sheet->clock.height;
    const double half = round(width / 2), upper = round(0.54 * (height - top));
    sheet->sphere = (Rect){half, top, width - half, upper};
    PlotPaper paper = {ink.cr, {0, top, half, upper}, ink.style, true};
    sheet->levels = draw_motion_levels(paper, motion);
    paper.place = (Rect){0, top + upper, width, height - top - upper};
    sheet->history = draw_motion_history(paper, motion);
    paper.place = sheet->sphere;
    if (motion->level_count)
        sheet->populations = draw_motion_populations(paper, motion);
    else
        draw_globe(sheet, &ink);
    cairo_destroy(ink.cr);
}

static void draw_cursor(Ink *ink, const Plot *plot, double value) {
    const double x = plot_x(plot, value);
    ink_line(ink, (double[]){x, plot->area.y}, (double[]){x, plot->area.y + plot->area.height}, MASTER_COLOUR,
             0.5, 1);
}

static bool draw_frame(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    (void)error;
    const MotionSheet *sheet = figure->content;
    const Motion *motion = &sheet->motion;
    const double moment = (double)frame / (figure->frames - 1), duration = motion_duration(motion),
                 time = moment * duration;
    Ink ink = {cr, figure_style(figure)};
    cairo_set_source_surface(cr, sheet->still, 0, 0);
    cairo_paint(cr);
    g_autofree char *clock =
        g_strdup_printf("$t$ = %s %s", numeral_in_row(time, decade_of(duration) - 2, duration).text,
                        unit_name(motion->scene->units, KIND_TIME));
    draw_heading(&ink, clock, false, sheet->clock.y, sheet->clock.width);
    const LevelMarks marks = level_marks(motion, moment);
    draw_cursor(&ink, &sheet->levels, marks.x);
    for (int i = 0; i < marks.count; i++)
        ink_dot(&ink, (double[]){plot_x(&sheet->levels, marks.x), plot_y(&sheet->levels, marks.energy[i])},
                MASTER_COLOUR, 9 * marks.size[i]);
    draw_cursor(&ink, &sheet->history, time);
    if (motion->level_count) {
        draw_cursor(&ink, &sheet->populations, time);
    } else {
        const SpherePen pen = pen_for(sheet, &ink);
        sphere_draw_trajectory(&pen, motion, moment);
        sphere_draw_master(&pen, motion, moment, MASTER_COLOUR);
    }
    return true;
}

// Needs figure_clear even if it fails. With a `side`, the page is scaled to that.
static bool prepare(Figure *figure, MotionMovie movie, Medium medium, double side, Error *error) {
    MotionSheet *sheet = figure->content = g_new0(MotionSheet, 1);
    sheet->motion.scene = scene_retain(figure->scene = movie.point);
    sheet->turning = movie.turning && movie.point->plan->model == MODEL_QUBIT;
    figure->draw = draw_frame;
    const View *view = &movie.point->view;
    if (!page_plan(view, (PageContent){.panels = 1}, medium, &figure->page, error) ||
        !motion_find(&sheet->motion, figure->cancel, error))
        return false;
    figure->page.font_size *= view->font_size > 0 ? 1 : FONT_SHARE;
    if (side > 0)
        page_scale_to(&figure->page, side);
    const double seconds = fmin(motion_playing_seconds(&sheet->motion), LONGEST_SECONDS);
    figure->frames = movie.frames
                         ? movie.frames
                         : (uint32_t)fmax(seconds * (view->fps > 0 ? view->fps : FRAMES_A_SECOND), 2);
    draw_still(sheet, figure);
    return true;
}

static void figure_clear(Figure *figure) {
    MotionSheet *sheet = figure->content;
    motion_clear(&sheet->motion);
    cairo_surface_destroy(sheet->still);
    g_free(sheet);
}

bool motion_movie_write(MotionMovie movie, const char *path, const Cancel *cancel, Error *error) {
    const FigureFormat *format = export_movie_format(movie.point, path, error);
    if (!format)
        return false;
    Figure figure = {.cancel = cancel};
    bool written =
        prepare(&figure, movie, format->medium, 0, error) && figure_write(&figure, *format, path, error);
    figure_clear(&figure);
    return written;
}

cairo_surface_t *motion_movie_image(MotionMovie movie, double side, const Cancel *cancel, Error *error) {
    Figure figure = {.cancel = cancel};
    cairo_surface_t *image = prepare(&figure, movie, MEDIUM_MOVIE, side, error)
                                 ? figure_image(&figure, figure.frames / 2, error)
                                 : NULL;
    figure_clear(&figure);
    return image;
}
