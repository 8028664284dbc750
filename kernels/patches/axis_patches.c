// The nodes are Leja's: each is the point where ω(u) = Π(u − uₘ) over the earlier ones is largest. They do
// nearly as well as Chebyshev's, any first few of them do too, and they suit an axis with any values.
// Interpolation misses exp(iBu) by at most |ω|·Bⁿ/n!, and what it misses of each amplitude is known at every
// point.
#include "kernels/patches/axis_patches.h"

#include "kernels/sweep.h"

typedef struct {
    PatchLayout *layout;
    int axis;
    double piece;
    double *coordinate;
    double *newton;   // ωₘ at each point of a run, over its value at node m
    double *residual; // of an amplitude
} AxisCutter;

// A residual counts once for each level. The four that two axes and two grids leave seldom reach their
// bounds.
static double allowed_residual(const PatchLayout *layout) {
    return layout->map_error / layout->system.levels;
}

double nodes_for_bandwidth(const PatchLayout *layout, double bandwidth) {
    int nodes = 0;
    for (double bound = 4; bound > allowed_residual(layout) && nodes + CHECKED_NODES < layout->run_nodes;)
        bound *= bandwidth / 2 / ++nodes;
    return nodes + CHECKED_NODES;
}

double runs_for_bandwidth(const PatchLayout *layout, double bandwidth, double points) {
    const int nodes = layout->run_nodes - CHECKED_NODES;
    double factorial = 1;
    for (int n = 2; n <= nodes; n++)
        factorial *= n;
    const double widest = 2 * pow(allowed_residual(layout) / 8 * factorial, 1.0 / nodes);
    return fmax(ceil(fmin(bandwidth / widest, points / layout->run_nodes)), 1);
}

// An amplitude's values along the axis, at one place on the others.
typedef struct {
    const double *values;
    size_t apart;
} TableLine;

static const ParameterTable *table_of(const PatchLayout *layout, int amplitude) {
    return (const ParameterTable *)layout->setup->problem.array[ARRAY_TABLES] + amplitude;
}

static uint32_t line_count(const PatchLayout *layout, int axis, int amplitude) {
    const ParameterTable *table = table_of(layout, amplitude);
    return table->axes >> axis & 1 && layout->influence[amplitude] > 0
               ? table->count / layout->setup->problem.points[axis]
               : 0;
}

static TableLine table_line(const PatchLayout *layout, int axis, int amplitude, uint32_t line) {
    const ParameterTable *table = table_of(layout, amplitude);
    const size_t apart = table->stride[axis];
    return (TableLine){(const double *)layout->setup->problem.array[ARRAY_AMPLITUDES] + table->offset +
                           line % apart + line / apart * apart * layout->setup->problem.points[axis],
                       apart};
}

// From each amplitude's steepest slope.
static double run_bandwidth(const PatchLayout *layout, int axis, const double *u, uint32_t first,
                            uint32_t count) {
    double slope = 0, least = u[first], greatest = u[first];
    for (int a = 0; a < layout->setup->problem.amplitudes; a++) {
        double steepest = 0;
        for (uint32_t l = 0; l < line_count(layout, axis, a); l++) {
            const TableLine line = table_line(layout, axis, a, l);
            for (size_t i = first + 1; i < first + count; i++) {
                const double rise = fabs(line.values[i * line.apart] - line.values[(i - 1) * line.apart]),
                             run = fabs(u[i] - u[i - 1]);
                steepest = rise > steepest * run && run > 0 ? rise / run : steepest;
            }
        }
        slope += layout->influence[a] * steepest;
    }
    for (size_t i = first; i < first + count; i++)
        least = u[i] < least ? u[i] : least, greatest = u[i] > greatest ? u[i] : greatest;
    return slope * (greatest - least) / 2;
}

// From the way that each amplitude goes, up and down.
double axis_bandwidth(const PatchLayout *layout, int axis) {
    double bandwidth = 0;
    for (int a = 0; a < layout->setup->problem.amplitudes; a++) {
        double longest = 0;
        for (uint32_t l = 0; l < line_count(layout, axis, a); l++) {
            const TableLine line = table_line(layout, axis, a, l);
            double way = 0;
            for (size_t i = 1; i < layout->setup->problem.points[axis]; i++)
                way += fabs(line.values[i * line.apart] - line.values[(i - 1) * line.apart]);
            longest = fmax(longest, way);
        }
        bandwidth += layout->influence[a] * longest / 2;
    }
    return bandwidth;
}

// A run's nodes, with the largest |ω| before each, for u from −1 to 1.
typedef struct {
    AxisPatch patch;
    int nodes;
    bool has_every_value; // so that all the nodes are exact
    double size[MOST_NODES + 1];
} LejaNodes;

static void find_nodes(const AxisCutter *cutter, LejaNodes *leja) {
    const uint32_t count = leja->patch.count;
    const double *u = cutter->coordinate + leja->patch.first;
    uint32_t next = 0;
    double greatest = u[0], *omega = cutter->newton;
    for (uint32_t i = 0; i < count; i++)
        next = u[i] < u[next] ? i : next, greatest = fmax(greatest, u[i]), omega[i] = 1;
    const double half = (greatest - u[next]) / 2;
    leja->size[0] = 1;
    for (double largest = 1; leja->nodes < cutter->layout->run_nodes && largest != 0; omega += count) {
        const double node = u[next];
        leja->patch.node[leja->nodes++] = leja->patch.first + next;
        for (uint32_t i = 0; i < count; i++)
            omega[count + i] = omega[i] * (u[i] - node);
        for (uint32_t i = 0; i < count; i++)
            next = fabs(omega[count + i]) > fabs(omega[count + next]) ? i : next;
        largest = omega[count + next];
        leja->has_every_value = largest == 0;
        leja->size[leja->nodes] = largest == 0 ? 0 : leja->size[leja->nodes - 1] * fabs(largest) / half;
        for (uint32_t i = 0; i < count && largest != 0; i++)
            omega[count + i] /= largest;
    }
}

typedef struct {
    int nodes;
    double miss; // in radians, at the worst point
} AmplitudeFit;

// By Newton's form, it takes nodes until the line's miss is allowed, or it has the most.
static AmplitudeFit fit_line(const AxisCutter *cutter, const LejaNodes *leja, TableLine line,
                             double influence, AmplitudeFit limits) {
    const uint32_t count = leja->patch.count;
    double *residual = cutter->residual;
    for (size_t i = 0; i < count; i++)
        residual[i] = line.values[(leja->patch.first + i) * line.apart];
    AmplitudeFit fit = {0, HUGE_VAL};
    for (; fit.nodes < limits.nodes && fit.miss > limits.miss; fit.nodes++) {
        const double *omega = cutter->newton + (size_t)fit.nodes * count,
                     at_node = residual[leja->patch.node[fit.nodes] - leja->patch.first];
        double largest = 0;
        for (uint32_t i = 0; i < count; i++) {
            residual[i] -= at_node * omega[i];
            largest = fabs(residual[i]) <= largest ? largest : fabs(residual[i]);
        }
        fit.miss = influence * largest;
    }
    return fit;
}

// The most nodes that any amplitude takes, and the sum of their misses.
static AmplitudeFit fit_amplitudes(const AxisCutter *cutter, const LejaNodes *leja, AmplitudeFit limits) {
    const PatchLayout *layout = cutter->layout;
    AmplitudeFit all = {1, 0};
    for (int a = 0; a < layout->setup->problem.amplitudes; a++) {
        double miss = 0;
        for (uint32_t l = 0; l < line_count(layout, cutter->axis, a); l++) {
            const AmplitudeFit fit =
                fit_line(cutter, leja, table_line(layout, cutter->axis, a, l), layout->influence[a], limits);
            all.nodes = fit.nodes > all.nodes ? fit.nodes : all.nodes,
            miss = fit.miss <= miss ? miss : fit.miss;
        }
        all.miss += miss;
    }
    return all;
}

static int nodes_for_motion(const LejaNodes *leja, double bandwidth, double allowed) {
    int nodes = 0;
    for (double bound = 1; nodes < leja->nodes && bound * leja->size[nodes] > allowed;)
        bound *= bandwidth / ++nodes;
    return nodes;
}

// Lagrange's weights for the first so many nodes, in barycentric form.
typedef struct {
    int count;
    double node[MOST_NODES], weight[MOST_NODES];
} Barycentric;

static Barycentric barycentric_of(const AxisCutter *cutter, const AxisPatch *patch, int count) {
    Barycentric form = {.count = count};
    for (int m = 0; m < count; m++)
        form.node[m] = cutter->coordinate[patch->node[m]];
    for (int m = 0; m < count; m++) {
        double product = 1;
        for (int k = 0; k < count; k++)
            product *= k == m ? 1 : (form.node[m] - form.node[k]) / (form.node[1] - form.node[0]);
        form.weight[m] = 1 / product;
    }
    return form;
}

static Stencil stencil_at(const Barycentric *form, double u) {
    Stencil stencil = {.count = form->count};
    for (int m = 0; m < form->count; m++)
        if (u == form->node[m])
            return stencil.weight[m] = 1, stencil;
    double sum = 0;
    for (int m = 0; m < form->count; m++)
        sum += stencil.weight[m] = form->weight[m] / (u - form->node[m]);
    for (int m = 0; m < form->count; m++)
        stencil.weight[m] *= 1 / sum;
    return stencil;
}

static void write_run(const AxisCutter *cutter, LejaNodes *leja) {
    PatchLayout *layout = cutter->layout;
    AxisPatch *patch = &leja->patch;
    for (int grid = 0; grid < GRIDS; grid++) {
        const int nodes = patch->nodes[grid], before = nodes - CHECKED_NODES;
        int32_t *most = &layout->system.most_nodes[grid][cutter->axis];
        *most = nodes > *most ? nodes : *most;
        if (leja->has_every_value && nodes == leja->nodes)
            continue;
        const Barycentric fewer = barycentric_of(cutter, patch, before);
        for (int k = 0; k < CHECKED_NODES; k++) {
            Stencil *residual = &patch->residual[grid][k];
            *residual = stencil_at(&fewer, cutter->coordinate[patch->node[before + k]]);
            residual->count = nodes, residual->weight[before + k] = -1;
        }
    }
    const Barycentric pieces = barycentric_of(cutter, patch, patch->nodes[GRID_PIECES]),
                      period = barycentric_of(cutter, patch, patch->nodes[GRID_PERIOD]);
    for (int m = 0; m < period.count; m++)
        patch->from_pieces[m] = stencil_at(&pieces, period.node[m]);
    Stencil *stencil =
        array_grow(&layout->array[PATCH_STENCILS + cutter->axis], patch->count * sizeof *stencil);
    for (uint32_t i = 0; stencil && i < patch->count; i++)
        stencil[i] = stencil_at(&period, cutter->coordinate[patch->first + i]);
    array_append(&layout->array[PATCH_RUNS + cutter->axis], patch, sizeof *patch);
    layout->system.patches[cutter->axis]++;
}

// Writes the run, unless its nodes do not suffice. What multiplies a curved amplitude adds to its degree.
static bool try_run(const AxisCutter *cutter, uint32_t first, uint32_t count) {
    LejaNodes leja = {.patch = {.first = first, .count = count}};
    find_nodes(cutter, &leja);
    const double bandwidth = run_bandwidth(cutter->layout, cutter->axis, cutter->coordinate, first, count),
                 allowed = allowed_residual(cutter->layout);
    int nodes = fit_amplitudes(cutter, &leja, (AmplitudeFit){leja.nodes, allowed}).nodes;
    nodes += nodes > 2;
    for (int grid = 0; grid < GRIDS; grid++) {
        const double share = grid == GRID_PIECES ? cutter->piece : 1;
        nodes = (int)fmax(nodes, nodes_for_motion(&leja, bandwidth * share, allowed * share));
        leja.patch.nodes[grid] =
            leja.has_every_value && nodes + CHECKED_NODES > leja.nodes ? leja.nodes : nodes + CHECKED_NODES;
    }
    if (leja.patch.nodes[GRID_PERIOD] > leja.nodes)
        return false;
    leja.patch.amplitude_miss =
        fit_amplitudes(cutter, &leja, (AmplitudeFit){leja.patch.nodes[GRID_PIECES], 0}).miss;
    write_run(cutter, &leja);
    return true;
}

// Where several parameters change along an axis, one's value need not decide the others.
static void find_coordinates(const Plan *plan, int axis, double *coordinate) {
    const Axis *swept = &plan->axis[axis];
    const bool one_parameter =
        axis < plan->axis_count && axis_parameters(swept) == parameter_bit(swept->parameter);
    if (one_parameter)
        axis_values(plan, axis, coordinate);
    for (uint32_t i = 0; !one_parameter && i < swept->points; i++)
        coordinate[i] = i;
}

bool cut_axis(PatchLayout *layout, int axis, double piece) {
    const uint32_t points = layout->setup->problem.points[axis];
    double *memory = calloc((MOST_NODES + 3) * (size_t)points, sizeof *memory);
    if (!memory)
        return false;
    const AxisCutter cutter = {layout, axis, piece, memory, memory + 2 * (size_t)points, memory + points};
    find_coordinates(layout->setup->plan, axis, memory);
    const double bandwidth = axis_bandwidth(layout, axis);
    for (uint32_t first = 0, count = points; first < points; first += count) {
        const double left = points - first;
        double runs = runs_for_bandwidth(layout, bandwidth * left / points, left);
        runs = fmax(runs, floor(left / (4.0 * count))); // or a rough axis would try each run at every length
        while (!try_run(&cutter, first, count = (uint32_t)ceil(left / runs)))
            runs = ceil(1.15 * runs);
    }
    free(memory);
    return true;
}
