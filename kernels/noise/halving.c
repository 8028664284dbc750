// A group's panels are solved a round at a time, as lists of points. What a list holds depends on the group's
// values, and so on no tile.
#include <stdlib.h>
#include <string.h>

#include "kernels/noise/averaging.h"
#include "kernels/noise/ranges.h"

enum { PANELS_A_LIST = 2048 };

typedef struct {
    double values, errors, mass;
    double centre; // in σ from the cut's first point
} Sums;

typedef struct {
    double parameter[MAX_PARAMETERS]; // of its first point
    double lowest, highest;           // of its points' centres
    Sums *sums;                       // for each point
    uint32_t listed_at;               // in the Averaging
    uint32_t room;                    // the panels that a round may have
    uint32_t panels;                  // that the next round has so far
} Cut;

typedef struct {
    Cut *cut;
    double low, width; // like the centres
} Panel;

typedef struct {
    Panel *panel;
    size_t count, room;
} Panels;

typedef struct {
    Averaging *averaging;
    Quadrature rule;
    Panels next;
    Error *error;
} Halving;

static bool add_panel(Halving *halving, Panel panel) {
    Panels *next = &halving->next;
    if (next->count == next->room) {
        Panel *more = realloc(next->panel, (2 * next->room + 64) * sizeof *more);
        if (!more)
            return error_out_of_memory(halving->error);
        next->panel = more, next->room = 2 * next->room + 64;
    }
    next->panel[next->count++] = panel;
    panel.cut->panels++;
    return true;
}

static bool begin_cut(Halving *halving, Cut *cut) {
    const Strategy *strategy = halving->averaging->strategy;
    const Plan *plan = strategy->plan;
    const NoiseSource source = plan_noise(plan)->source[0];
    const uint32_t first = halving->averaging->cut[cut->listed_at] * strategy->points_a_cut;
    parameters_at_point(plan, index_of_point(plan, first), cut->parameter);
    for (uint32_t i = 1; i < strategy->points_a_cut; i++) {
        double other[MAX_PARAMETERS];
        parameters_at_point(plan, index_of_point(plan, first + i), other);
        double z = (other[source.parameter] - cut->parameter[source.parameter]) / other[source.sigma];
        cut->sums[i].centre = z;
        cut->lowest = fmin(cut->lowest, z), cut->highest = fmax(cut->highest, z);
    }
    double below = -halving->rule.reach, above = halving->rule.reach;
    if (strategy->points_a_cut == 1 && !(noise_reach(plan, cut->parameter, &below, halving->error) &&
                                         noise_reach(plan, cut->parameter, &above, halving->error)))
        return false;
    const double low = cut->lowest + below, length = cut->highest + above - low;
    const uint32_t panels = panels_to_cover(length, first_panel_width(&halving->rule));
    cut->room = (uint32_t)fmin((double)MOST_PANELS_A_POINT * panels, 1 << 24);
    for (uint32_t i = 0; i < panels; i++)
        if (!add_panel(halving, (Panel){cut, low + i * (length / panels), length / panels}))
            return false;
    return true;
}

static void add_to_points(const Halving *halving, Panel panel, const double *value, double error) {
    const double reach = halving->rule.reach;
    for (uint32_t i = 0; i < halving->averaging->strategy->points_a_cut; i++) {
        Sums *sums = &panel.cut->sums[i];
        double low = panel.low - sums->centre, weight[PANEL_NODES];
        if (low > reach || low + panel.width < -reach)
            continue;
        panel_weights(&halving->rule, low, panel.width, weight);
        for (int j = 0; j < PANEL_NODES; j++)
            sums->values += weight[j] * value[j], sums->errors += weight[j] * error, sums->mass += weight[j];
    }
}

static bool judge(Halving *halving, Panel panel, const double *value) {
    const Quadrature *rule = &halving->rule;
    const Cut *cut = panel.cut;
    double error = panel_error(rule, value, 1, panel.width), half = panel.width / 2;
    double density = largest_density(panel.low - cut->highest, panel.low + panel.width - cut->lowest);
    if (cut->panels < cut->room &&
        !panel_suffices(rule, error, panel_unit(rule, value, 1), density, panel.width))
        return add_panel(halving, (Panel){panel.cut, panel.low, half}) &&
               add_panel(halving, (Panel){panel.cut, panel.low + half, half});
    add_to_points(halving, panel, value, error);
    return true;
}

static Plan *list_nodes(const Halving *halving, const Panel *panel, uint32_t count) {
    const Plan *plan = halving->averaging->strategy->plan;
    const NoiseSource source = plan_noise(plan)->source[0];
    Plan *list = point_list_create(plan, 1, count * PANEL_NODES, halving->error);
    if (!list)
        return NULL;
    suit_to_quadrature(list, &halving->rule);
    double *node = (double *)axis_list(list, AXIS_X, source.parameter);
    for (uint32_t i = 0; i < count * PANEL_NODES; i++) {
        const Panel *own = &panel[i / PANEL_NODES];
        point_list_set(list, i, own->cut->parameter);
        node[i] += own->cut->parameter[source.sigma] *
                   (own->low + own->width * halving->rule.place[i % PANEL_NODES]);
    }
    point_list_finish(list);
    return list;
}

static bool solve_panels(Halving *halving, const Panel *panel, uint32_t count) {
    Averaging *averaging = halving->averaging;
    Plan *list = list_nodes(halving, panel, count);
    double *values =
        list ? host_allocate((size_t)count * PANEL_NODES * sizeof *values, halving->error) : NULL;
    InnerReport report = {0};
    bool solved = values && check_inner_ranges(averaging->strategy->plan, list, halving->error);
    if (solved) {
        Tile all = tile_of_plan(list);
        solved = solve_into_host(averaging->device, list, &all, values, &report, averaging->cancel,
                                 halving->error);
    }
    inner_report_add(&averaging->inner, report);
    // Values that miss their tolerance may be rough everywhere, and no number of panels would mend that.
    if (report.error_estimate > averaging->strategy->plan->tolerance)
        halving->rule.budget = fmax(halving->rule.budget, report.error_estimate);
    for (uint32_t i = 0; solved && i < count; i++)
        solved = judge(halving, panel[i], values + (size_t)i * PANEL_NODES);
    free(list), free(values);
    return solved;
}

static bool solve_rounds(Halving *halving) {
    bool solved = true;
    while (solved && halving->next.count) {
        const Panels round = halving->next;
        halving->next = (Panels){0};
        for (size_t i = 0; i < round.count; i++)
            round.panel[i].cut->panels = 0;
        for (size_t i = 0; solved && i < round.count; i += PANELS_A_LIST)
            solved =
                solve_panels(halving, round.panel + i,
                             round.count - i < PANELS_A_LIST ? (uint32_t)(round.count - i) : PANELS_A_LIST);
        free(round.panel);
    }
    return solved;
}

static void finish_cut(Averaging *averaging, const Cut *cut) {
    const uint32_t points = averaging->strategy->points_a_cut;
    for (uint32_t i = 0; i < points; i++) {
        const Sums *sums = &cut->sums[i];
        NoiseMean mean = noise_mean(&averaging->strategy->rule, sums->values, sums->errors, sums->mass);
        averaging->values[(size_t)cut->listed_at * points + i] = mean.value;
        averaging->error = fmax(averaging->error, mean.error);
    }
    averaging->settled[cut->listed_at] = true;
    averaging->unsettled--;
}

bool average_by_halving(Averaging *averaging, uint32_t first, uint32_t end, Error *error) {
    const uint32_t points = averaging->strategy->points_a_cut;
    size_t count = 0;
    for (uint32_t i = first; i < end; i++)
        count += !averaging->settled[i];
    if (count == 0)
        return true;
    Halving halving = {averaging, averaging->strategy->rule, .error = error};
    Cut *cuts = calloc(count, sizeof *cuts), *cut = cuts;
    Sums *sums = calloc(count * points, sizeof *sums);
    bool solved = (cuts && sums) || error_out_of_memory(error);
    for (uint32_t i = first; solved && i < end; i++)
        if (!averaging->settled[i]) {
            *cut = (Cut){.sums = sums + (size_t)(cut - cuts) * points, .listed_at = i};
            solved = begin_cut(&halving, cut++);
        }
    solved = solved && solve_rounds(&halving);
    for (const Cut *begun = cuts; solved && begun < cut; begun++)
        finish_cut(averaging, begun);
    free(halving.next.panel), free(cuts), free(sums);
    return solved;
}
