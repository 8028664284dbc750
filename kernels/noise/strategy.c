#include "kernels/noise/strategy.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/noise/ranges.h"

enum { MOST_LATTICE_NODES = 1 << 20, MOST_TABULATED_NODES = 1 << 22, MOST_IN_A_GROUP = 128 };

// The levels up to which the first lattice may be fine. Shared maps make nodes cheap, so that even panels pay
// for longer.
enum { FIRST_LEVEL_ALONE = 1, FIRST_LEVEL_SHARING = 4 };
// A GPU solves about so many nodes in the time that one group's halving takes, with its small launches.
enum { NODES_FOR_A_HALVING = 1 << 16 };

uint32_t lattice_panels(const Strategy *strategy, int level) {
    return panels_to_cover(strategy->length, ldexp(first_panel_width(&strategy->rule), -level));
}

Plan *lattice_plan(const Strategy *strategy, int level, Error *error) {
    const uint32_t panels = lattice_panels(strategy, level);
    const double width = strategy->length * strategy->sigma / panels;
    double *node;
    Plan *inner =
        plan_along_source(strategy->plan, strategy->points_a_cut > 1, panels * PANEL_NODES, &node, error);
    if (!inner)
        return NULL;
    for (uint32_t panel = 0; panel < panels; panel++)
        for (int j = 0; j < PANEL_NODES; j++)
            *node++ = strategy->lowest + width * (panel + strategy->rule.place[j]);
    suit_to_quadrature(inner, &strategy->rule);
    point_list_finish(inner);
    return inner;
}

static uint64_t later_sigmas(const SlowNoise *noise) {
    uint64_t sigmas = 0;
    for (int k = 1; k < noise->sources; k++)
        sigmas |= parameter_bit(noise->source[k].sigma);
    return sigmas;
}

static uint32_t axes_followed(const Plan *plan, uint64_t parameters) {
    uint32_t axes = 0;
    FOR_EACH_PARAMETER(p, parameters) {
        axes |= parameter_dependence(plan, p).axes;
    }
    return axes;
}

// Whether x acts only through the noisy parameter.
static bool rows_are_cuts(const Plan *plan) {
    const SlowNoise *noise = plan_noise(plan);
    const NoiseSource source = noise->source[0];
    if (axes_followed(plan, later_sigmas(noise) | parameter_bit(source.sigma)) & FOLLOWS_X)
        return false;
    uint64_t others = axis_parameters(&plan->axis[AXIS_X]) & ~parameter_bit(source.parameter);
    Plan *held = others ? plan_copy(plan) : NULL;
    if (!held)
        return !others;
    held->derived &= ~parameter_bit(source.parameter);
    held->axis[AXIS_X].listed = others;
    held->axis[AXIS_X].parameter = lowest_parameter(others);
    bool only = !(axes_followed(held, noise->read & ~parameter_bit(source.parameter)) & FOLLOWS_X);
    free(held);
    return only;
}

// A solver tabulates a parameter over all the axes that it follows.
static double most_nodes(const Plan *plan, const Plan *lattice) {
    double most = fmin(MOST_LATTICE_NODES, UINT32_MAX / (double)plan_rows(lattice));
    FOR_EACH_PARAMETER(p, plan_noise(plan)->read | lattice->derived) {
        uint32_t axes = parameter_dependence(lattice, p).axes;
        if (axes & FOLLOWS_X && axes != FOLLOWS_X)
            most = fmin(most, MOST_TABULATED_NODES / (double)plan_rows(lattice));
    }
    return most;
}

// A lattice also holds values that no point's noise reaches, which may be out of range.
static bool lattice_is_sound(const Strategy *strategy, const Plan *lattice) {
    const Plan *plan = strategy->plan;
    Error ignored;
    return lattice->axis[AXIS_X].points <= most_nodes(plan, lattice) &&
           !(axes_followed(lattice, later_sigmas(plan_noise(plan))) & FOLLOWS_X) &&
           check_inner_ranges(plan, lattice, &ignored) && plan_check_limits(lattice, &ignored);
}

// A panel follows a line of half width γ where it is about 3γ wide.
static int usual_level(const Strategy *strategy) {
    int level = 0;
    while (level < FIRST_LEVEL_SHARING &&
           ldexp(first_panel_width(&strategy->rule), -level) > 3 * strategy->rule.lines.usual &&
           lattice_panels(strategy, level + 1) <= MOST_LATTICE_NODES / PANEL_NODES)
        level++;
    return level;
}

// Without shared maps, only a GPU takes lattices. Halving then needs fewer nodes, but more launches.
static bool lattice_pays(const Strategy *strategy, int level) {
    const double own_share =
        strategy->points_a_cut > 1 ? 1 : fmin(2 * strategy->rule.reach / strategy->length, 1);
    const double nodes = own_share * lattice_panels(strategy, level) * PANEL_NODES * strategy->cuts_a_group;
    return level <= FIRST_LEVEL_ALONE + LEVEL_STEP ||
           (plan_noise(strategy->plan)->sources == 1 && nodes <= NODES_FOR_A_HALVING);
}

static void choose_levels(Strategy *strategy, int usual, const Plan *lattice) {
    const Cost node = plan_cost(lattice);
    strategy->shares_maps =
        node.sharing_points > 0 && (plan_has_noise(lattice) || 4 * node.per_point < node.point_by_point);
    const bool cheap = strategy->shares_maps && !plan_has_noise(lattice);
    const double most = most_nodes(strategy->plan, lattice);
    int level = strategy->first_level = cheap || usual < FIRST_LEVEL_ALONE ? usual : FIRST_LEVEL_ALONE;
    while (level < MOST_LEVELS && lattice_panels(strategy, level) * (double)PANEL_NODES <= most &&
           (cheap || lattice_pays(strategy, level)))
        level++;
    strategy->end_level = level;
}

// Where each point is a cut, neighbours in a row are refined together, in groups of about equal size.
static void set_cuts(Strategy *strategy, bool by_rows) {
    const uint32_t columns = strategy->plan->axis[AXIS_X].points;
    const uint32_t most =
        plan_noise(strategy->plan)->sources > 1 ? MOST_IN_A_GROUP / PANEL_NODES : MOST_IN_A_GROUP;
    strategy->points_a_cut = by_rows ? columns : 1;
    strategy->cuts_a_group = by_rows ? 1 : (columns - 1) / ((columns - 1) / most + 1) + 1;
}

// Lets rows be cuts, and lattices be used, where the points' noises overlap enough for that to pay.
static bool try_lattice(Strategy *strategy, Error *error) {
    const Plan *plan = strategy->plan;
    const NoiseSource source = plan_noise(plan)->source[0];
    const Extremes centre = parameter_extremes(plan, source.parameter),
                   sigma = parameter_extremes(plan, source.sigma);
    const double margin = strategy->rule.reach * sigma.greatest, panel = first_panel_width(&strategy->rule);
    strategy->sigma = sigma.least;
    strategy->lowest = centre.least - margin;
    strategy->length = (centre.greatest - centre.least + 2 * margin) / sigma.least;
    const uint32_t columns = plan->axis[AXIS_X].points,
                   axes = parameter_dependence(plan, source.parameter).axes;
    const double centres =
        (axes & FOLLOWS_X ? columns : 1) * (axes & ~(uint32_t)FOLLOWS_X ? plan_rows(plan) : 1);
    if (!(strategy->length < panel * fmin(2 * centres + 1, MOST_LATTICE_NODES / (4.0 * PANEL_NODES))) ||
        selection_is_too_large(plan, (Selection){parameter_bit(source.parameter), false}))
        return true;
    set_cuts(strategy, rows_are_cuts(plan));
    const int level = usual_level(strategy);
    Plan *lattice = lattice_plan(strategy, level, error);
    if (!lattice)
        return false;
    if (!lattice_is_sound(strategy, lattice))
        set_cuts(strategy, false);
    else if (sigma.least == sigma.greatest)
        choose_levels(strategy, level, lattice);
    free(lattice);
    return true;
}

// A cut usually takes a few times the nodes of the second lattice.
static bool estimate_cost(Strategy *strategy, Error *error) {
    const Plan *plan = strategy->plan;
    const double nodes_a_point = 8 * PANEL_NODES;
    Plan *point = plan_without_sources(plan, 1, error);
    if (!point)
        return false;
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, index_of_point(plan, (uint32_t)plan_points(plan) - 1), parameter);
    memcpy(point->parameter, parameter, sizeof parameter);
    const double alone = nodes_a_point * plan_cost(point).per_point;
    free(point);
    const double shared =
        strategy->points_a_cut == 1 ? 1 : lattice_panels(strategy, 0) / (double)strategy->points_a_cut;
    const uint32_t together = strategy->points_a_cut * strategy->cuts_a_group;
    strategy->cost = (Cost){.per_point = alone * fmin(shared, 1) + 20 * nodes_a_point,
                            .sharing_points = together > 1 ? together : 0,
                            .point_by_point = alone};
    return true;
}

bool strategy_choose(const Plan *plan, Strategy *strategy, Error *error) {
    *strategy = (Strategy){plan, quadrature_of(plan), .points_a_cut = 1, .cuts_a_group = 1};
    if (!plan->point_by_point)
        set_cuts(strategy, false);
    return (plan->point_by_point || try_lattice(strategy, error)) && estimate_cost(strategy, error);
}
