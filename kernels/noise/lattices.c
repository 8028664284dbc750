#include <stdlib.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/noise/averaging.h"
#include "kernels/noise/band.h"

// Of a band. The processors' fits in their cache.
static const double MOST_NODES_ON_A_GPU = 1 << 24, MOST_NODES_A_CORE = 1 << 16;

struct Lattices {
    Device *device;
    const Strategy *strategy;
    ParameterTable centre;
    double *centres, *centres_on_device;
    Plan *plan[MOST_LEVELS]; // each is made when it is first needed
    Solver *solver[MOST_LEVELS];
};

static bool tabulate_centres(Lattices *lattices, Error *error) {
    const Plan *plan = lattices->strategy->plan;
    const int parameter = plan_noise(plan)->source[0].parameter;
    size_t count = 0;
    if (!parameter_table_place(plan, parameter, false, &lattices->centre, &count, error))
        return false;
    const size_t bytes = (count ? count : 1) * sizeof(double);
    if (!(lattices->centres = malloc(bytes)))
        return error_out_of_memory(error);
    lattices->centres[0] = plan->parameter[parameter];
    parameter_table_fill(plan, parameter, false, &lattices->centre, lattices->centres);
    return (lattices->centres_on_device = device_allocate(lattices->device, bytes, error)) &&
           device_copy(lattices->device, lattices->centres_on_device, lattices->centres, bytes, error);
}

Lattices *lattices_create(Device *device, const Strategy *strategy, Error *error) {
    Lattices *lattices = calloc(1, sizeof *lattices);
    if (!lattices)
        return error_out_of_memory(error), NULL;
    lattices->device = device;
    lattices->strategy = strategy;
    if (strategy->first_level == strategy->end_level || tabulate_centres(lattices, error))
        return lattices;
    lattices_destroy(lattices);
    return NULL;
}

void lattices_destroy(Lattices *lattices) {
    if (!lattices)
        return;
    for (int level = 0; level < MOST_LEVELS; level++) {
        solver_destroy(lattices->solver[level]);
        free(lattices->plan[level]);
    }
    device_free(lattices->device, lattices->centres_on_device);
    free(lattices->centres);
    free(lattices);
}

static Band empty_band(const Lattices *lattices, int level) {
    const Strategy *strategy = lattices->strategy;
    const uint32_t panels = lattice_panels(strategy, level);
    return (Band){.rule = strategy->rule,
                  .points_a_cut = strategy->points_a_cut,
                  .lattice_panels = panels,
                  .x_points = strategy->plan->axis[AXIS_X].points,
                  .y_points = strategy->plan->axis[AXIS_Y].points,
                  .lowest = strategy->lowest,
                  .sigma = strategy->sigma,
                  .width = strategy->length / panels,
                  .centre = lattices->centre,
                  .centres = lattices->centres_on_device};
}

static PanelRun joined(PanelRun a, PanelRun b) {
    return (PanelRun){.first = a.first < b.first ? a.first : b.first, .end = a.end > b.end ? a.end : b.end};
}

static PanelRun panels_of_cut(const Lattices *lattices, const Band *band, uint32_t cut) {
    if (lattices->centre.axes == (band->points_a_cut > 1 ? FOLLOWS_X : 0) || !lattices->centre.axes)
        return (PanelRun){.end = band->lattice_panels};
    PanelRun run = {.first = UINT32_MAX};
    for (uint32_t i = 0; i < band->points_a_cut; i++)
        run = joined(run, panels_reached(band, lattices->centres, cut * band->points_a_cut + i));
    return run;
}

// Takes evenly spaced cuts from `first` on, while they need about the same panels. A GPU solves settled ones
// between them again, which costs less than more launches.
static void gather_band(const Lattices *lattices, const Averaging *averaging, uint32_t first, Band *band) {
    const DeviceInfo *info = device_info(lattices->device);
    const bool on_gpu = info->gpu != HOST_MEMORY;
    const double most_nodes = on_gpu ? MOST_NODES_ON_A_GPU : MOST_NODES_A_CORE * info->cores;
    const uint32_t *cut = averaging->cut + first, left = averaging->count - first;
    const PanelRun own = panels_of_cut(lattices, band, cut[0]);
    PanelRun all = own;
    band->first_cut = cut[0];
    band->cut_step = left > 1 ? cut[1] - cut[0] : 1;
    band->cuts = 1;
    for (uint32_t i = 1; i < left && cut[i] - cut[i - 1] == band->cut_step; i++) {
        PanelRun wider = joined(all, panels_of_cut(lattices, band, cut[i]));
        double panels = wider.end - wider.first;
        if ((averaging->settled[first + i] && !on_gpu) || panels * PANEL_NODES * (i + 1) > most_nodes ||
            panels > (on_gpu ? 8 : 1.25) * (own.end - own.first))
            break;
        all = wider;
        band->cuts = averaging->settled[first + i] ? band->cuts : i + 1;
    }
    band->first_panel = all.first;
    band->panels = all.end - all.first;
}

static void settle(Averaging *averaging, uint32_t first, const Band *band, const double *worst) {
    for (uint32_t i = 0; i < band->cuts; i++)
        if (!averaging->settled[first + i] && worst[i] <= band->rule.budget) {
            averaging->settled[first + i] = true;
            averaging->unsettled--;
            averaging->error = worst[i] > averaging->error ? worst[i] : averaging->error;
        }
}

// The means stay on the device, and only each cut's error comes back.
static bool solve_band(Solver *solver, Averaging *averaging, uint32_t first, Band *band, Error *error) {
    Device *device = averaging->device;
    const size_t cuts = band->cuts, panels = cuts * band->panels;
    const Tile tile = {.x0 = band->first_panel * PANEL_NODES,
                       .row0 = band->first_cut,
                       .x_step = 1,
                       .row_step = band->cut_step,
                       .columns = band->panels * PANEL_NODES,
                       .count = (uint32_t)panels * PANEL_NODES,
                       .trajectories = 1};
    double *values =
        device_allocate(device, (tile.count + panels + cuts) * sizeof *values + cuts * sizeof(bool), error);
    if (!values)
        return false;
    band->values = values;
    band->errors = values + tile.count;
    band->worst = band->errors + panels;
    band->means = averaging->values + (size_t)first * band->points_a_cut;
    bool *settled = memchr(averaging->settled + first, true, cuts) ? (bool *)(band->worst + cuts) : NULL;
    band->settled = settled;
    double *worst = host_allocate(cuts * sizeof *worst, error);
    bool solved =
        worst &&
        (!settled || device_copy(device, settled, averaging->settled + first, cuts * sizeof(bool), error)) &&
        run_inner(solver, &tile, values, &averaging->inner, averaging->cancel, error) &&
        ON_DEVICE(device, band_on_processors, band_on_gpu)(device, band, error) &&
        device_copy(device, worst, band->worst, cuts * sizeof *worst, error);
    if (solved)
        settle(averaging, first, band, worst);
    free(worst);
    device_free(device, values);
    return solved;
}

static Solver *solver_of(Lattices *lattices, int level, Error *error) {
    if (!lattices->plan[level])
        lattices->plan[level] = lattice_plan(lattices->strategy, level, error);
    if (lattices->plan[level] && !lattices->solver[level])
        lattices->solver[level] = solver_create(lattices->device, lattices->plan[level], error);
    return lattices->solver[level];
}

// Unless its nodes share work, a lattice gains nothing on the processors over halving, which needs fewer.
bool average_on_lattices(Lattices *lattices, Averaging *averaging, Error *error) {
    if (!lattices->strategy->shares_maps && device_info(lattices->device)->gpu == HOST_MEMORY)
        return true;
    for (int level = lattices->strategy->first_level; level < lattices->strategy->end_level;
         level += LEVEL_STEP) {
        Band band = empty_band(lattices, level);
        for (uint32_t i = 0; i < averaging->count && band.width <= band.rule.lines.widest_panel; i++) {
            if (averaging->settled[i])
                continue;
            Solver *solver = solver_of(lattices, level, error);
            gather_band(lattices, averaging, i, &band);
            if (!solver || !solve_band(solver, averaging, i, &band, error))
                return false;
            i += band.cuts - 1;
        }
    }
    return true;
}
