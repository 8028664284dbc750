// Marching squares, on a lattice whose step is the length of a resonance's dot.
#include "render/figure/contours.h"

#include <glib.h>
#include <math.h>

#include "kernels/sweep.h"

static const double STEP_IN_EM = 0.14, MOST_STEPS_A_SIDE = 512;
// Resonances that are closer than 1/this steps would only hide the data.
static const double MOST_ORDERS_A_STEP = 0.4;

static int second_parameter(Guide guide) {
    return guide == GUIDE_EDGE ? PARAMETER_AMPLITUDE : PARAMETER_FREQUENCY;
}

static uint32_t axes_of_guide(const Plan *plan, Guide guide) {
    return parameter_dependence(plan, PARAMETER_EPSILON).axes |
           parameter_dependence(plan, second_parameter(guide)).axes;
}

bool guide_is_derived(const Scene *scene, Guide guide) {
    return scene->plan->derived & (parameter_bit(PARAMETER_EPSILON) | parameter_bit(second_parameter(guide)));
}

typedef struct {
    Plan *point;  // the scene's plan with no axes
    int drawn[2]; // the parameter along each side of the plot, or -1
    int steps[2];
    Guide guide;
} Lattice;

static bool fix_parameters(Lattice *lattice, const Scene *scene, const Grid *grid, uint32_t frame) {
    const Plan *plan = scene->plan;
    uint32_t fixed = FOLLOWS_Z;
    if (plan->axis_count > AXIS_Z)
        lattice->point->parameter[plan->axis[AXIS_Z].parameter] = axis_value(plan, AXIS_Z, frame);
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        const GridAxis *axis = &grid->axis[a];
        int parameter = axis->at ? scene_find_parameter(scene, axis->name) : -1;
        int swept = scene_axis_of(scene, parameter);
        lattice->drawn[a] = swept >= 0 && axis->points > 1 ? parameter : -1;
        if (swept >= 0 && axis->at) {
            lattice->point->parameter[parameter] = axis->at[0];
            fixed |= 1u << swept;
        }
    }
    lattice->point->axis_count = 0;
    for (int a = 0; a < MAX_AXES; a++)
        lattice->point->axis[a] = (Axis){.points = 1};
    return !(axes_of_guide(plan, lattice->guide) & ~fixed);
}

// ε/ω, which is whole on a resonance, or A − |ε|, which is zero on the edge.
static void fill_row(const Lattice *lattice, const Plot *plot, int row, double *height) {
    const Range range[2] = {plot->spec.x, plot->spec.y};
    for (int column = 0; column <= lattice->steps[AXIS_X]; column++) {
        for (int a = AXIS_X; a <= AXIS_Y; a++)
            if (lattice->drawn[a] >= 0)
                lattice->point->parameter[lattice->drawn[a]] =
                    range_value(range[a], (double)(a == AXIS_X ? column : row) / lattice->steps[a]);
        double parameter[MAX_PARAMETERS];
        parameters_at_point(lattice->point, (PointIndex){{0, 0, 0}}, parameter);
        double epsilon = parameter[PARAMETER_EPSILON], second = parameter[second_parameter(lattice->guide)];
        height[column] = lattice->guide == GUIDE_EDGE ? second - fabs(epsilon) : epsilon / second;
    }
}

// In a square of the lattice, from 0 to 1.
typedef struct {
    double x, y;
} Spot;

// Where the guide crosses the sides of a square, whose corners are given anticlockwise from (0, 0).
static int find_crossings(Guide guide, const double height[4], Spot crossing[4]) {
    static const Spot corner[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    double low = fmin(fmin(height[0], height[1]), fmin(height[2], height[3])),
           high = fmax(fmax(height[0], height[1]), fmax(height[2], height[3]));
    if (!isfinite(height[0] + height[1] + height[2] + height[3]) ||
        (guide == GUIDE_RESONANCES && high - low > MOST_ORDERS_A_STEP))
        return 0;
    double level = guide == GUIDE_EDGE ? 0 : floor(high);
    int count = 0;
    for (int from = 0; from < 4; from++) {
        int to = (from + 1) % 4;
        if ((height[from] < level) == (height[to] < level))
            continue;
        double share = (level - height[from]) / (height[to] - height[from]);
        crossing[count++] = (Spot){corner[from].x + share * (corner[to].x - corner[from].x),
                                   corner[from].y + share * (corner[to].y - corner[from].y)};
    }
    return count;
}

// Dashes are counted along the side of the plot that the line follows more closely.
static void add_piece(cairo_t *cr, const Plot *plot, const Lattice *lattice, int column, int row,
                      const Spot end[2]) {
    int along = fabs(end[1].x - end[0].x) > fabs(end[1].y - end[0].y) ? column : row;
    if (lattice->guide == GUIDE_EDGE ? along % 6 >= 4 : along % 3 >= 1)
        return;
    Rect area = plot->area;
    for (int i = 0; i < 2; i++)
        (i ? cairo_line_to
           : cairo_move_to)(cr, area.x + area.width * (column + end[i].x) / lattice->steps[AXIS_X],
                            area.y + area.height * (1 - (row + end[i].y) / lattice->steps[AXIS_Y]));
}

static int steps_over(double length, const Plot *plot) {
    return (int)CLAMP(round(length / (STEP_IN_EM * plot->style.font_size)), 1, MOST_STEPS_A_SIDE);
}

void add_derived_guide(cairo_t *cr, const Plot *plot, const Scene *scene, const Grid *grid, uint32_t frame,
                       Guide guide) {
    g_autofree Plan *point = g_memdup2(scene->plan, scene->plan->bytes);
    Lattice lattice = {.point = point,
                       .steps = {steps_over(plot->area.width, plot), steps_over(plot->area.height, plot)},
                       .guide = guide};
    if (!fix_parameters(&lattice, scene, grid, frame))
        return;
    size_t length = (size_t)lattice.steps[AXIS_X] + 1;
    double *rows = g_new0(double, 2 * length);
    fill_row(&lattice, plot, 0, rows);
    for (int row = 0; row < lattice.steps[AXIS_Y]; row++) {
        double *below = rows + row % 2 * length, *above = rows + (row + 1) % 2 * length;
        fill_row(&lattice, plot, row + 1, above);
        for (int x = 0; x < lattice.steps[AXIS_X]; x++) {
            Spot crossing[4];
            int count =
                find_crossings(guide, (double[]){below[x], below[x + 1], above[x + 1], above[x]}, crossing);
            for (int i = 0; i + 1 < count; i += 2)
                add_piece(cr, plot, &lattice, x, row, crossing + i);
        }
    }
    g_free(rows);
}
