// Margins depend on the ticks, and ticks on the room that the margins leave. So margins are widened until
// they hold what is needed, and the font is made smaller until the data keep a fair share of the room.
#include <math.h>

#include "render/figure/axis.h"
#include "render/figure/curve.h"
#include "render/figure/plot_room.h"
#include "render/figure/text.h"

// In units of the font's size.
#define BORDER 0.4
#define COLUMN_GAP 1.2
#define ROW_GAP 0.5
#define HEADING_GAP 0.3
#define LEAST_AREA 4.0

#define LEAST_SHARE_OF_DATA 0.4

enum { MAX_WIDENINGS = 8, MAX_SHRINKINGS = 60 };

typedef struct {
    const PlotGrid *grid;
    int rows;
    Rect outer;
    Style style;
    double left[MAX_PLOTS], right[MAX_PLOTS]; // of each column
    double top[MAX_PLOTS], bottom[MAX_PLOTS]; // of each row
    double heading;                           // its height
    double width, height;                     // of each area
} Layout;

static double whole_pixels(const Style *style, double length, double (*rounding)(double)) {
    return style->pixel > 0 ? rounding(length / style->pixel) * style->pixel : length;
}

static double gap(const Layout *layout, double ems) {
    return style_snap(&layout->style, ems * layout->style.font_size);
}

static double border(const Layout *layout) {
    return layout->grid->bare ? 0 : gap(layout, BORDER);
}

static Label heading_of(const PlotGrid *grid, double width, const Style *style) {
    return (Label){.text = grid->heading, .size = 1.1 * style->font_size, .room = width};
}

// A lone plot's title reads as the heading's second line.
static double heading_gap(const PlotGrid *grid, const Style *style) {
    return grid->columns > 1 ? HEADING_GAP * style->font_size : 0;
}

static PlotSpec spec_in_grid(const PlotGrid *grid, int index) {
    PlotSpec spec = grid->specs[index];
    if (grid->one_colorbar)
        spec.colors = NULL;
    return spec;
}

static Rect area_at(const Layout *layout, int row, int column) {
    Rect area = {style_snap(&layout->style, layout->outer.x) + border(layout) + layout->left[column],
                 style_snap(&layout->style, layout->outer.y) + border(layout) + layout->heading +
                     layout->top[row],
                 layout->width, layout->height};
    for (int c = 0; c < column; c++)
        area.x += layout->left[c] + layout->width + layout->right[c] + gap(layout, COLUMN_GAP);
    for (int r = 0; r < row; r++)
        area.y += layout->top[r] + layout->height + layout->bottom[r] + gap(layout, ROW_GAP);
    return area;
}

static Rect enclose(Rect first, Rect last) {
    return (Rect){first.x, first.y, last.x + last.width - first.x, last.y + last.height - first.y};
}

static Rect all_areas(const Layout *layout) {
    return enclose(area_at(layout, 0, 0), area_at(layout, layout->rows - 1, layout->grid->columns - 1));
}

// Gives the areas what the margins leave.
static void share_out(Layout *layout) {
    int columns = layout->grid->columns, rows = layout->rows;
    Rect all = all_areas(layout), outer = layout->outer;
    double spare_width =
        outer.x + outer.width - border(layout) - layout->right[columns - 1] - all.x - all.width;
    double spare_height =
        outer.y + outer.height - border(layout) - layout->bottom[rows - 1] - all.y - all.height;
    double least = layout->style.pixel > 0 ? layout->style.pixel : 1e-3;
    layout->width =
        fmax(whole_pixels(&layout->style, layout->width + spare_width / columns + 1e-9, floor), least);
    layout->height =
        fmax(whole_pixels(&layout->style, layout->height + spare_height / rows + 1e-9, floor), least);
}

static bool widen(const Layout *layout, double *margin, double needed) {
    bool short_of_room = needed > *margin;
    if (short_of_room)
        *margin = whole_pixels(&layout->style, needed, ceil);
    return short_of_room;
}

// False once nothing needs more.
static bool widen_margins(Layout *layout) {
    const PlotGrid *grid = layout->grid;
    const Style *style = &layout->style;
    Rect all = all_areas(layout);
    double heading = text_measure(heading_of(grid, all.width, style)).height;
    bool widened = widen(layout, &layout->heading, heading > 0 ? heading + heading_gap(grid, style) : 0);
    if (grid->one_colorbar)
        widened |=
            widen(layout, &layout->right[grid->columns - 1],
                  colorbar_room(grid->specs[0].colors, grid->specs[0].color_label, all.height, style).depth);
    for (int i = 0; i < grid->count; i++) {
        int row = i / grid->columns, column = i % grid->columns;
        PlotSpec spec = spec_in_grid(grid, i);
        Margins needed = plot_margins(&spec, layout->width, layout->height, style);
        widened |= widen(layout, &layout->left[column], needed.left);
        widened |= widen(layout, &layout->right[column], needed.right);
        widened |= widen(layout, &layout->top[row], needed.top);
        widened |= widen(layout, &layout->bottom[row], needed.bottom);
    }
    return widened;
}

static bool leaves_room_for_data(const Layout *layout) {
    return layout->width * layout->grid->columns >= LEAST_SHARE_OF_DATA * layout->outer.width &&
           layout->height * layout->rows >= LEAST_SHARE_OF_DATA * layout->outer.height &&
           fmin(layout->width, layout->height) >= LEAST_AREA * layout->style.font_size;
}

static bool settle(Layout *layout) {
    share_out(layout);
    if (layout->grid->bare)
        return true;
    // A guess that is near the truth, so that no margin is widened for ticks that will not be drawn.
    layout->width = fmax(layout->width - 6 * layout->style.font_size, layout->width / 2);
    layout->height = fmax(layout->height - 4 * layout->style.font_size, layout->height / 2);
    for (int pass = 0; pass < MAX_WIDENINGS && leaves_room_for_data(layout); pass++) {
        if (!widen_margins(layout))
            return true;
        share_out(layout);
    }
    return false;
}

void plot_grid_layout(const PlotGrid *grid, Rect outer, Style style, Plot *plots) {
    Layout layout;
    style.font_size = fmin(style.font_size, fmin(outer.width, outer.height) / LEAST_AREA);
    for (int attempt = 0; attempt < MAX_SHRINKINGS; attempt++, style.font_size *= 0.92) {
        layout = (Layout){
            .grid = grid, .rows = (grid->count - 1) / grid->columns + 1, .outer = outer, .style = style};
        if (settle(&layout))
            break;
    }
    for (int i = 0; i < grid->count; i++) {
        int row = i / grid->columns, column = i % grid->columns;
        Rect area = area_at(&layout, row, column);
        Rect cell = {area.x - layout.left[column], area.y - layout.top[row],
                     layout.left[column] + area.width + layout.right[column],
                     layout.top[row] + area.height + layout.bottom[row]};
        plots[i] = (Plot){spec_in_grid(grid, i), layout.style, cell, area};
    }
}

Plot plot_layout(const PlotSpec *spec, Rect outer, Style style) {
    Plot plot;
    plot_grid_layout(&(PlotGrid){.specs = spec, .count = 1, .columns = 1}, outer, style, &plot);
    return plot;
}

void plot_grid_draw(cairo_t *cr, const PlotGrid *grid, const Plot *plots) {
    for (int i = 0; i < grid->count; i++)
        (grid->bare ? curves_draw : plot_draw)(cr, &plots[i]);
    if (grid->bare)
        return;
    Rect last = plots[grid->columns - 1].area;
    last.y = plots[grid->count - 1].area.y;
    Rect all = enclose(plots[0].area, last);
    const Style *style = &plots[0].style;
    cairo_save(cr);
    set_color(cr, theme_ink(style->theme), 1);
    if (grid->one_colorbar)
        colorbar_draw(cr, grid->specs[0].colors, grid->specs[0].color_label, all, style);
    text_draw(cr, heading_of(grid, all.width, style),
              (Anchor){.x = all.x + all.width / 2,
                       .y = plots[0].outer.y - heading_gap(grid, style),
                       .along = 0.5,
                       .across = 1});
    cairo_restore(cr);
}
