#include "render/figure/overlay.h"

#include <math.h>
#include <string.h>

#include "render/figure/contours.h"

enum { SLANT_SEGMENTS = 96, MOST_RESONANCES = 1000, MOST_SLANTED_RESONANCES = 24 };

static const Color white = {1, 1, 1}, black = {0, 0, 0};

static void begin(cairo_t *cr, const Plot *plot) {
    cairo_save(cr);
    cairo_new_path(cr);
    clip_to(cr, plot->area);
}

// Strokes the path, with a rim that sets it off from a map, and ends what `begin` began.
static void finish(cairo_t *cr, const Plot *plot, Color color, double width, Color rim, double rim_opacity) {
    width = fmax(width * plot->style.font_size, plot->style.pixel);
    set_color(cr, rim, rim_opacity);
    cairo_set_line_width(cr, 2 * width);
    if (rim_opacity > 0)
        cairo_stroke_preserve(cr);
    set_color(cr, color, 1);
    cairo_set_line_width(cr, width);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void add_vertical(cairo_t *cr, const Plot *plot, double x, double length) {
    cairo_move_to(cr, plot_x(plot, x), plot->area.y);
    cairo_rel_line_to(cr, 0, length);
}

static void add_horizontal(cairo_t *cr, const Plot *plot, double y) {
    cairo_move_to(cr, plot->area.x, plot_y(plot, y));
    cairo_rel_line_to(cr, plot->area.width, 0);
}

// A quantity over the plot: per_x · x + per_y · y + constant. The constant is NaN where the plot does not fix
// it.
typedef struct {
    double per_x, per_y, constant;
} Linear;

static Linear minus_multiple(Linear a, double factor, Linear b) {
    return (Linear){a.per_x - factor * b.per_x, a.per_y - factor * b.per_y, a.constant - factor * b.constant};
}

static Linear parameter_over_plot(const Scene *scene, const Grid *grid, uint32_t frame, int parameter) {
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        const GridAxis *axis = &grid->axis[a];
        if (axis->at && strcmp(axis->name, scene->parameter[parameter].name) == 0)
            return axis->points == 1 ? (Linear){.constant = axis->at[0]}
                                     : (Linear){.per_x = a == AXIS_X, .per_y = a == AXIS_Y};
    }
    const Plan *plan = scene->plan;
    int swept = scene_axis_of(scene, parameter);
    if (swept < 0)
        return (Linear){.constant = plan->parameter[parameter]};
    return (Linear){.constant = swept == AXIS_Z ? axis_value(plan, swept, frame) : (double)NAN};
}

// The line on which the quantity is zero, which is curved if an axis is logarithmic.
static void add_zero_line(cairo_t *cr, const Plot *plot, Linear line) {
    if (!isfinite(line.constant) || (line.per_x == 0 && line.per_y == 0))
        return;
    if (line.per_y == 0) {
        add_vertical(cr, plot, -line.constant / line.per_x, plot->area.height);
    } else if (line.per_x == 0) {
        add_horizontal(cr, plot, -line.constant / line.per_y);
    } else {
        // Only the stretch of x over which the line is within the range of y.
        double ends[2] = {plot->spec.y.from, plot->spec.y.to};
        for (int i = 0; i < 2; i++)
            ends[i] = fmin(
                fmax(range_fraction(plot->spec.x, -(line.constant + line.per_y * ends[i]) / line.per_x), 0),
                1);
        int segments = plot->spec.x.logarithmic || plot->spec.y.logarithmic ? SLANT_SEGMENTS : 1;
        cairo_new_sub_path(cr);
        for (int i = 0; i <= segments; i++) {
            double x = range_value(plot->spec.x, ends[0] + (ends[1] - ends[0]) * i / segments);
            cairo_line_to(cr, plot_x(plot, x), plot_y(plot, -(line.constant + line.per_x * x) / line.per_y));
        }
    }
}

// Lines too close to tell apart would only hide the data.
static bool is_crowded(const Plot *plot, Linear line, Linear next) {
    double gap = HUGE_VAL;
    if (line.per_y == 0 && next.per_y == 0)
        gap = plot_x(plot, -line.constant / line.per_x) - plot_x(plot, -next.constant / next.per_x);
    else if (line.per_x == 0 && next.per_x == 0)
        gap = plot_y(plot, -line.constant / line.per_y) - plot_y(plot, -next.constant / next.per_y);
    return fabs(gap) < 0.35 * plot->style.font_size;
}

static void add_resonances(cairo_t *cr, const Plot *plot, Linear epsilon, Linear frequency) {
    Bounds orders = bounds_empty();
    for (int corner = 0; corner < 4; corner++) {
        double x = range_value(plot->spec.x, corner & 1), y = range_value(plot->spec.y, corner >> 1);
        double order = (epsilon.per_x * x + epsilon.per_y * y + epsilon.constant) /
                       fmax(frequency.per_x * x + frequency.per_y * y + frequency.constant, 1e-100);
        bounds_include(&orders, &order, 1);
    }
    bool slanted =
        (epsilon.per_x != 0 && frequency.per_y != 0) || (epsilon.per_y != 0 && frequency.per_x != 0);
    double most = slanted ? MOST_SLANTED_RESONANCES : MOST_RESONANCES;
    double lowest_order = fmin(fmax(0, orders.low), orders.high);
    double first = ceil(fmax(orders.low, lowest_order - most)),
           last = floor(fmin(orders.high, lowest_order + most));
    for (int i = 0; i <= last - first; i++) {
        Linear line = minus_multiple(epsilon, first + i, frequency);
        if (!is_crowded(plot, line, minus_multiple(line, first + i < 0 ? -1 : 1, frequency)))
            add_zero_line(cr, plot, line);
    }
}

static void add_straight_guide(cairo_t *cr, const Plot *plot, const Scene *scene, const Grid *grid,
                               uint32_t frame, Guide guide) {
    Linear epsilon = parameter_over_plot(scene, grid, frame, PARAMETER_EPSILON);
    double em = plot->style.font_size;
    if (guide == GUIDE_RESONANCES) {
        add_resonances(cr, plot, epsilon, parameter_over_plot(scene, grid, frame, PARAMETER_FREQUENCY));
        cairo_set_dash(cr, (double[]){0.14 * em, 0.26 * em}, 2, 0);
        return;
    }
    Linear amplitude = parameter_over_plot(scene, grid, frame, PARAMETER_AMPLITUDE);
    add_zero_line(cr, plot, minus_multiple(amplitude, 1, epsilon));
    add_zero_line(cr, plot, minus_multiple(amplitude, -1, epsilon));
    cairo_set_dash(cr, (double[]){0.6 * em, 0.3 * em}, 2, 0);
}

void overlay_guides(cairo_t *cr, const Plot *plot, const Scene *scene, const Grid *grid, uint32_t frame) {
    for (Guide guide = GUIDE_RESONANCES; guide <= GUIDE_EDGE; guide++) {
        if (!(guide == GUIDE_EDGE ? scene->view.guide_edge : scene->view.guide_resonances))
            continue;
        begin(cr, plot);
        (guide_is_derived(scene, guide) ? add_derived_guide : add_straight_guide)(cr, plot, scene, grid,
                                                                                  frame, guide);
        if (plot->spec.series_count)
            finish(cr, plot, (Color){0.55, 0.55, 0.55}, 0.06, black, 0);
        else
            finish(cr, plot, white, 0.065, black, 0.45);
    }
}

void overlay_probe(cairo_t *cr, const Plot *plot, ProbeMarks marks) {
    begin(cr, plot);
    const Rect area = plot->area;
    const double tick = 0.7 * plot->style.font_size;
    for (int far = 0; far < 2; far++) {
        if (marks.cut_x) {
            cairo_move_to(cr, area.x + far * (area.width - tick), plot_y(plot, marks.y));
            cairo_rel_line_to(cr, tick, 0);
        }
        if (marks.cut_y) {
            cairo_move_to(cr, plot_x(plot, marks.x), area.y + far * (area.height - tick));
            cairo_rel_line_to(cr, 0, tick);
        }
    }
    if (marks.point) {
        cairo_new_sub_path(cr);
        cairo_arc(cr, plot_x(plot, marks.x), plot_y(plot, marks.y), 0.42 * plot->style.font_size, 0, TWO_PI);
    }
    finish(cr, plot, theme_series(plot->style.theme, PROBE_COLOR), 0.11, white, 0.9);
}

void overlay_events(cairo_t *cr, const Plot *plot, const double *x, size_t count, int color) {
    begin(cr, plot);
    for (size_t i = 0; i < count; i++)
        add_vertical(cr, plot, x[i], 0.7 * plot->style.font_size);
    finish(cr, plot, theme_series(plot->style.theme, color), 0.1, black, 0);
}
