#include "render/figure/branch_lines.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "kernels/sweep.h"
#include "render/figure/axis_cells.h"
#include "render/figure/labels.h"

// In units of the font's size.
#define THIN 0.09
#define THICK 0.3
#define RIM 0.03 // on each side, so that no colour is lost on the paper
#define FINEST_STEP 0.04

// Neighbouring pieces of one shade and weight are stroked together.
enum { SHADES = 64, WEIGHTS = 12 };

double spectrum_frequency(const Spectrum *spectrum, uint32_t point) {
    const Plan *plan = spectrum->scene->plan;
    if (!parameter_dependence(plan, PARAMETER_FREQUENCY).axes)
        return plan->parameter[PARAMETER_FREQUENCY];
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, (PointIndex){.along = {point}}, parameter);
    return parameter[PARAMETER_FREQUENCY];
}

Range spectrum_zone(const Spectrum *spectrum) {
    const double edge = parameter_extremes(spectrum->scene->plan, PARAMETER_FREQUENCY).greatest / 2;
    return range_widen((Range){-edge, edge, false}, 0.03);
}

// Values that differ by less than the tolerance get no colours of their own.
ColorScale spectrum_colors(const Spectrum *spectrum, const View *view) {
    const Branches *branches = &spectrum->branches;
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, branches->value, (size_t)branches->points * (size_t)branches->count);
    const double middle = (bounds.low + bounds.high) / 2, reach = 10 * spectrum->scene->plan->tolerance;
    bounds_include(&bounds, (double[]){middle - reach, middle + reach}, 2);
    if (values_are_populations(spectrum->scene))
        bounds = (Bounds){0, 1, bounds.lowest_positive};
    return color_scale_of_view(view, bounds);
}

// A point of a line.
typedef struct {
    double x, y; // on the page
    int shade, weight;
} Knot;

// The line from the knot before it, unless it starts a stretch.
typedef struct {
    Knot to;
    bool starts;
} Piece;

typedef struct {
    const Plot *plot;
    const Spectrum *spectrum;
    const ColorScale *colors;
    AxisCells cells;
    double *frequency; // at each point; NULL where the values are drawn
    int zone;
    GArray *pieces;
} Lines;

static void add_piece(Lines *lines, Knot to, bool starts) {
    g_array_append_val(lines->pieces, ((Piece){to, starts}));
}

// A steep stretch passes through the shades between its ends.
static void extend(Lines *lines, Knot to) {
    const Knot from = g_array_index(lines->pieces, Piece, lines->pieces->len - 1).to;
    const double pieces =
        fmin(abs(to.shade - from.shade) / 2.0, fabs(to.y - from.y) / (THICK * lines->plot->style.font_size));
    for (int i = 1, count = (int)pieces; i < count; i++) {
        const double share = (double)i / count;
        add_piece(lines,
                  (Knot){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y),
                         from.shade + (to.shade - from.shade) * i / count,
                         from.weight + (to.weight - from.weight) * i / count},
                  false);
    }
    add_piece(lines, to, false);
}

static Knot knot_at(const Lines *lines, uint32_t point, int branch) {
    const Branches *branches = &lines->spectrum->branches;
    const size_t at = (size_t)point * (size_t)branches->count + (size_t)branch;
    return (Knot){plot_x(lines->plot, lines->spectrum->grid.axis[AXIS_X].at[point]),
                  plot_y(lines->plot, lines->frequency
                                          ? branches->quasienergy[at] + lines->zone * lines->frequency[point]
                                          : branches->value[at]),
                  color_level(range_fraction(lines->colors->range, branches->value[at])) * SHADES /
                      COLOR_LEVELS,
                  (int)lround(fmin(fmax(branches->overlap[at], 0), 1) * WEIGHTS)};
}

static double turns_at(const Lines *lines, uint32_t point, int branch) {
    const Branches *branches = &lines->spectrum->branches;
    return branches->quasienergy[(size_t)point * (size_t)branches->count + (size_t)branch] /
           lines->frequency[point];
}

// Where the shorter way from one point to the next leaves the zone, the line runs to that edge and comes back
// in at the other.
static bool wrap(Lines *lines, uint32_t before, uint32_t after, int branch) {
    const double from = turns_at(lines, before, branch), to = turns_at(lines, after, branch);
    if (!(fabs(to - from) > 0.5))
        return false;
    const double edge = copysign(0.5, from - to), way = to + 2 * edge - from;
    const double share = way != 0 ? (edge - from) / way : 0.5;
    const double frequency =
        lines->frequency[before] + share * (lines->frequency[after] - lines->frequency[before]);
    const Knot last = knot_at(lines, before, branch);
    Knot crossing = knot_at(lines, after, branch);
    crossing.x = last.x + share * (crossing.x - last.x);
    add_piece(lines, last, false);
    for (int side = 0; side < 2; side++) {
        crossing.y = plot_y(lines->plot, (lines->zone + (side ? -edge : edge)) * frequency);
        add_piece(lines, crossing, side);
    }
    return true;
}

// Knots too close to tell apart are left out, which keeps a long row's file small.
static void follow_branch(Lines *lines, int branch) {
    const double finest = FINEST_STEP * lines->plot->style.font_size;
    const uint32_t count = lines->cells.count;
    Knot drawn = knot_at(lines, cell_point(&lines->cells, 0), branch);
    add_piece(lines, drawn, true);
    for (uint32_t cell = count > 1; cell < count; cell++) {
        const uint32_t point = cell_point(&lines->cells, cell);
        const Knot knot = knot_at(lines, point, branch);
        const bool wraps =
            cell > 0 && lines->frequency && wrap(lines, cell_point(&lines->cells, cell - 1), point, branch);
        if (wraps || cell == count - 1 || fabs(knot.x - drawn.x) + fabs(knot.y - drawn.y) > finest)
            extend(lines, drawn = knot);
    }
}

static double line_width(const Style *style, int weight, bool rim) {
    const double share = (double)weight / WEIGHTS;
    return style->font_size * (THIN + (THICK - THIN) * share + (rim ? 2 * RIM * (1 + share) : 0));
}

// From grey to the ink's colour, so that a populated branch stands out whatever its value.
static Color rim_color(Theme theme, int weight) {
    const Color ink = theme_ink(theme);
    const double grey = 0.55, share = fmin(2.0 * weight / WEIGHTS, 1);
    return (Color){grey + share * (ink.red - grey), grey + share * (ink.green - grey),
                   grey + share * (ink.blue - grey)};
}

static bool look_alike(Knot a, Knot b, bool rim) {
    return a.weight == b.weight && (rim || a.shade == b.shade);
}

// Each knot's look reaches halfway to its neighbours. `table` is NULL for the rims.
static void stroke_pieces(cairo_t *cr, const Lines *lines, const uint32_t *table, bool populated) {
    const Piece *pieces = (const Piece *)(const void *)lines->pieces->data;
    for (guint first = 0, end; first < lines->pieces->len; first = end) {
        const Knot look = pieces[first].to;
        for (end = first + 1;
             end < lines->pieces->len && !pieces[end].starts && look_alike(pieces[end].to, look, !table);)
            end++;
        if ((4 * look.weight >= WEIGHTS) != populated)
            continue;
        const Knot before = pieces[first - !pieces[first].starts].to, last = pieces[end - 1].to;
        const Knot after = end < lines->pieces->len && !pieces[end].starts ? pieces[end].to : last;
        cairo_move_to(cr, (before.x + look.x) / 2, (before.y + look.y) / 2);
        for (guint i = first; i < end; i++)
            cairo_line_to(cr, pieces[i].to.x, pieces[i].to.y);
        cairo_line_to(cr, (last.x + after.x) / 2, (last.y + after.y) / 2);
        set_color(cr,
                  table ? color_of_rgb(table[look.shade * (COLOR_LEVELS - 1) / (SHADES - 1)])
                        : rim_color(lines->plot->style.theme, look.weight),
                  1);
        cairo_set_line_width(cr, line_width(&lines->plot->style, look.weight, !table));
        cairo_stroke(cr);
    }
}

static void draw_zone_edges(cairo_t *cr, const Lines *lines) {
    const Plot *plot = lines->plot;
    const uint32_t last = lines->cells.count - 1, pieces = MIN(last, 256);
    for (int side = -1; side <= 1; side += 2) {
        cairo_new_sub_path(cr);
        for (uint64_t i = 0; pieces && i <= pieces; i++) {
            const uint32_t point = cell_point(&lines->cells, i * last / pieces);
            cairo_line_to(cr, plot_x(plot, lines->spectrum->grid.axis[AXIS_X].at[point]),
                          plot_y(plot, (lines->zone + side / 2.0) * lines->frequency[point]));
        }
    }
    set_color(cr, theme_ink(plot->style.theme), 0.25);
    cairo_set_line_width(cr, style_rule(&plot->style));
    cairo_stroke(cr);
}

// The populated stretches lie on top.
static void draw_lines(cairo_t *cr, Lines lines) {
    lines.cells = cells_of_axis(&lines.spectrum->grid.axis[AXIS_X]);
    lines.pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (int branch = 0; branch < lines.spectrum->branches.count; branch++)
        follow_branch(&lines, branch);
    uint32_t table[COLOR_LEVELS];
    color_scale_table(lines.colors, table);
    cairo_save(cr);
    cairo_new_path(cr);
    clip_to(cr, lines.plot->area);
    if (lines.frequency)
        draw_zone_edges(cr, &lines);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    for (int populated = 0; populated < 2; populated++) {
        stroke_pieces(cr, &lines, NULL, populated);
        stroke_pieces(cr, &lines, table, populated);
    }
    cairo_restore(cr);
    g_array_unref(lines.pieces);
    axis_cells_free(&lines.cells);
}

void draw_quasienergies(cairo_t *cr, const Plot *plot, const Spectrum *spectrum, const ColorScale *colors,
                        int zone) {
    g_autofree double *frequency = g_new(double, spectrum->branches.points);
    for (uint32_t point = 0; point < spectrum->branches.points; point++)
        frequency[point] = spectrum_frequency(spectrum, point);
    draw_lines(cr, (Lines){plot, spectrum, colors, .frequency = frequency, .zone = zone});
}

void draw_mode_values(cairo_t *cr, const Plot *plot, const Spectrum *spectrum, const ColorScale *colors) {
    draw_lines(cr, (Lines){plot, spectrum, colors, .frequency = NULL});
}
