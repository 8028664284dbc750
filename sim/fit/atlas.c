#include "sim/fit/atlas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/sweep.h"
#include "sim/fit/trial_plans.h"

enum { SAMPLED_POSITIONS = 128, SAMPLED_POINTS = 33, POOLED = SAMPLED_POSITIONS * SAMPLED_POINTS };
enum { FEWEST_NODES = 24, MOST_NODES = 2048 };
// The data counts as having this many points along an axis, and the atlas as so many times wider at most.
static const double COARSEST_DATA = 48, FINEST_DATA = 200, WIDEST = 8;
static const double LEFT_OUT = 0.01; // of the pooled values, at each end
static const double COARSENING = 1.25;
static const double LOOSER = 10; // the tolerance, since an atlas only proposes starts

static uint64_t free_parameters(const Scene *scene, FreeSet set) {
    uint64_t parameters = 0;
    FOR_EACH_PARAMETER(i, set) {
        parameters |= parameter_bit(scene->fit.free[i].parameter);
    }
    return parameters;
}

static FreeSet placing_through(const Scene *scene, uint64_t through) {
    uint64_t others = scene_inputs(scene, through) & ~through, all = scene_inputs(scene, 0);
    for (int a = 0; a < scene->plan->axis_count; a++)
        if (others & parameter_bit(scene->plan->axis[a].parameter))
            return 0;
    FreeSet placing = 0;
    for (int i = 0; i < scene->fit.free_count; i++)
        placing |= free_parameters(scene, parameter_bit(i)) & all & ~others ? parameter_bit(i) : 0;
    return placing;
}

AtlasAxes atlas_axes_of(const Scene *scene) {
    const Plan *plan = scene->plan;
    uint64_t following[2] = {0};
    for (int p = 0; p < scene->parameter_count; p++)
        for (int a = 0; a < plan->axis_count; a++)
            following[a] |= parameter_dependence(plan, p).axes >> a & 1 ? parameter_bit(p) : 0;
    AtlasAxes best = {.count = plan->axis_count};
    FOR_EACH_PARAMETER(x, following[AXIS_X]) {
        FOR_EACH_PARAMETER(y, best.count == 1 ? parameter_bit(x) : following[AXIS_Y] & ~parameter_bit(x)) {
            FreeSet placing = placing_through(scene, parameter_bit(x) | parameter_bit(y));
            if (free_set_size(placing) > free_set_size(best.placing))
                best = (AtlasAxes){best.count, {x, y}, placing};
        }
    }
    return best;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void fill_tables(const Atlas *atlas, const Plan *plan, double *entries) {
    for (int a = 0; a < atlas->axes.count; a++)
        parameter_table_fill(plan, atlas->axes.parameter[a], false, &atlas->table[a], entries);
}

// The values that one of the atlas's parameters takes at the data's points, for many positions.
typedef struct {
    double value[POOLED], width[SAMPLED_POSITIONS];
    size_t positions;
    bool moves;
} PooledValues;

static void add_to_pool(PooledValues *pool, const double *entries, size_t count) {
    double *added = pool->value + pool->positions * SAMPLED_POINTS;
    for (size_t k = 0; k < SAMPLED_POINTS; k++)
        added[k] = entries[k * (count - 1) / (SAMPLED_POINTS - 1)];
    qsort(added, SAMPLED_POINTS, sizeof *added, compare_numbers);
    pool->width[pool->positions++] = added[SAMPLED_POINTS - 1] - added[0];
    for (size_t k = 0; k < SAMPLED_POINTS; k++)
        pool->moves |= added[k] != pool->value[k];
}

static uint32_t sort_distinct(double *values, uint32_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++)
        if (values[i] > values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

// False where the parameter hardly varies.
static bool lay_out_axis(Atlas *atlas, int a, PooledValues *pool, const double *entries) {
    AtlasAxis *axis = &atlas->axis[a];
    const ParameterTable *table = &atlas->table[a];
    if (!pool->moves && table->count <= MOST_NODES) {
        memcpy(axis->node, entries + table->offset, table->count * sizeof *entries);
        axis->wanted = axis->fixed = sort_distinct(axis->node, table->count);
        return axis->fixed > 1;
    }
    size_t count = pool->positions * SAMPLED_POINTS;
    qsort(pool->value, count, sizeof(double), compare_numbers);
    qsort(pool->width, pool->positions, sizeof(double), compare_numbers);
    for (int q = 0; q <= ATLAS_QUANTILES; q++)
        axis->quantile[q] =
            pool->value[(size_t)((LEFT_OUT + (1 - 2 * LEFT_OUT) * q / ATLAS_QUANTILES) * (double)count)];
    double width = axis->quantile[ATLAS_QUANTILES] - axis->quantile[0];
    double points = atlas->subset->fitter->scene->data->grid.axis[a].points;
    axis->wanted = fmin(fmax(points, COARSEST_DATA), FINEST_DATA) *
                   fmax(1, fmin(width / pool->width[pool->positions / 2], WIDEST));
    return width > 0;
}

static bool lay_out(Atlas *atlas, Plan *plan, double *entries, PooledValues *pool) {
    const Scene *scene = atlas->subset->fitter->scene;
    Spread spread = spread_create(all_free(&scene->fit), plan->seed);
    Error broken_limit;
    for (size_t i = 0; i < (size_t)8 * SAMPLED_POSITIONS && pool->positions < SAMPLED_POSITIONS; i++) {
        Position position = spread_at(&spread, i, &(Position){0});
        if (!plan_set_position(plan, scene, &position, &broken_limit))
            continue;
        fill_tables(atlas, plan, entries);
        for (int a = 0; a < atlas->axes.count; a++)
            add_to_pool(&pool[a], entries + atlas->table[a].offset, atlas->table[a].count);
    }
    bool useful = pool->positions > 1;
    for (int a = 0; useful && a < atlas->axes.count; a++)
        useful = lay_out_axis(atlas, a, &pool[a], entries);
    return useful;
}

bool atlas_create(Atlas *atlas, Subset *subset, Error *error) {
    *atlas = (Atlas){.subset = subset, .axes = atlas_axes_of(subset->fitter->scene), .axis[AXIS_Y].count = 1};
    if (!atlas->axes.placing)
        return true;
    for (int a = 0; a < atlas->axes.count; a++) {
        if (!parameter_table_place(subset->plan, atlas->axes.parameter[a], false, &atlas->table[a],
                                   &atlas->table_entries, error))
            return false;
        if (!(atlas->axis[a].node = malloc(MOST_NODES * sizeof(double))))
            return error_out_of_memory(error);
    }
    Plan *plan = plan_copy(subset->plan);
    double *entries = malloc((atlas->table_entries + 1) * sizeof *entries);
    PooledValues *pool = calloc(2, sizeof *pool);
    bool made = plan && entries && pool;
    if (made && !lay_out(atlas, plan, entries, pool))
        atlas->axes.placing = 0;
    free(plan), free(entries), free(pool);
    return made || error_out_of_memory(error);
}

void atlas_free(Atlas *atlas) {
    free(atlas->axis[AXIS_X].node);
    free(atlas->axis[AXIS_Y].node);
    free(atlas->values);
}

// Their density is the root of the pooled values', so that the rarer placings are still resolved.
static void place_nodes(AtlasAxis *axis, double wanted) {
    if ((axis->count = axis->fixed))
        return;
    const double *quantile = axis->quantile;
    double before[ATLAS_QUANTILES + 1] = {0};
    for (int q = 0; q < ATLAS_QUANTILES; q++)
        before[q + 1] = before[q] + sqrt(quantile[q + 1] - quantile[q]);
    uint32_t count = (uint32_t)wanted;
    for (uint32_t i = 0, q = 0; i + 1 < count; i++) {
        double along = before[ATLAS_QUANTILES] * i / (count - 1);
        while (before[q + 1] <= along)
            q++;
        axis->node[i] =
            quantile[q] + (quantile[q + 1] - quantile[q]) * (along - before[q]) / (before[q + 1] - before[q]);
    }
    axis->node[count - 1] = quantile[ATLAS_QUANTILES];
    axis->count = sort_distinct(axis->node, count);
}

// With about so many nodes. NULL where it breaks a limit, or where memory runs out.
static Plan *atlas_plan(Atlas *atlas, const Position *position, const double nodes[2]) {
    const Scene *scene = atlas->subset->fitter->scene;
    Plan *plan = plan_copy(atlas->subset->plan);
    bool made = plan != NULL;
    for (int a = AXIS_X; made && a <= AXIS_Y && a < atlas->axes.count; a++) {
        place_nodes(&atlas->axis[a], nodes[a]);
        made = plan_sweep_list(&plan, a, atlas->axes.parameter[a], atlas->axis[a].node, atlas->axis[a].count);
    }
    Error broken_limit;
    if (made) {
        plan->tolerance *= LOOSER;
        plan->precision = PRECISION_AUTO;
    }
    if (made && plan_prepare_position(plan, scene, position, &broken_limit))
        return plan;
    free(plan);
    return NULL;
}

static double work_with(Atlas *atlas, const Position *position, const double nodes[2]) {
    Plan *plan = atlas_plan(atlas, position, nodes);
    double work = plan ? plan_work(plan) : HUGE_VAL;
    free(plan);
    return work;
}

double atlas_work(Atlas *atlas, const Position *position) {
    return work_with(atlas, position, (double[]){atlas->axis[AXIS_X].wanted, atlas->axis[AXIS_Y].wanted});
}

// The axes take turns, but for one that saves little, as where slow noise needs finer points anyway.
static void coarsen(Atlas *atlas, const Position *position, double allowed, double nodes[2]) {
    for (double work = work_with(atlas, position, nodes); work > allowed && isfinite(work);) {
        int chosen = -1;
        double best_merit = 0, chosen_work = work;
        for (int a = AXIS_X; a <= AXIS_Y && a < atlas->axes.count; a++) {
            double fewer[2] = {nodes[AXIS_X], nodes[AXIS_Y]};
            if (atlas->axis[a].fixed || (fewer[a] /= COARSENING) < FEWEST_NODES)
                continue;
            double less = work_with(atlas, position, fewer), saving = 1 - less / work;
            double merit = saving > 0.08 ? nodes[a] / atlas->axis[a].wanted : 0;
            if (merit > best_merit)
                chosen = a, best_merit = merit, chosen_work = less;
        }
        if (chosen < 0)
            return;
        nodes[chosen] /= COARSENING;
        work = chosen_work;
    }
}

bool atlas_draw(Atlas *atlas, const Position *position, double work, bool *drawn, Error *error) {
    double nodes[2] = {atlas->axis[AXIS_X].wanted, atlas->axis[AXIS_Y].wanted};
    coarsen(atlas, position, work, nodes);
    Plan *plan = atlas_plan(atlas, position, nodes);
    if (!(*drawn = plan != NULL))
        return true;
    free(atlas->values);
    PlanToSolve solving = {.plan = plan,
                           .values = atlas->values = malloc(plan_points(plan) * sizeof(double))};
    bool solved =
        atlas->values ? fitter_solve(atlas->subset->fitter, &solving, 1, error) : error_out_of_memory(error);
    *drawn = !solving.refused;
    free(plan);
    return solved;
}

bool atlas_reader_create(AtlasReader *reader, const Atlas *atlas, Error *error) {
    *reader = (AtlasReader){.atlas = atlas,
                            .plan = plan_copy(atlas->subset->plan),
                            .entries = malloc(atlas->table_entries * sizeof(double)),
                            .place = calloc(atlas->table_entries + 1, sizeof(AtlasPlace))};
    return (reader->plan && reader->entries && reader->place) || error_out_of_memory(error);
}

void atlas_reader_free(AtlasReader *reader) {
    free(reader->plan);
    free(reader->entries);
    free(reader->place);
    host_processor_free(&reader->processor);
}

// Each search among the nodes starts where the last one ended.
static void find_places(AtlasReader *reader, int a) {
    const Atlas *atlas = reader->atlas;
    const double *node = atlas->axis[a].node, *value = reader->entries + atlas->table[a].offset;
    AtlasPlace *place = reader->place + atlas->table[a].offset;
    const size_t nodes = atlas->axis[a].count, stride = a == AXIS_X ? 1 : atlas->axis[AXIS_X].count;
    for (size_t k = 0, below = 0; k < atlas->table[a].count; k++) {
        while (below + 2 < nodes && value[k] >= node[below + 1])
            below++;
        while (below > 0 && value[k] < node[below])
            below--;
        double share = (value[k] - node[below]) / (node[below + 1] - node[below]);
        place[k] = (AtlasPlace){below * stride, share < 0 ? 0 : share < 1 ? share : 1};
    }
}

static void interpolate(const AtlasReader *reader, double *restrict theory) {
    static const AtlasPlace only_row;
    const Atlas *atlas = reader->atlas;
    const Background *shape = &atlas->subset->regression.background;
    const ParameterTable x = atlas->table[AXIS_X], y = atlas->table[AXIS_Y];
    const bool is_map = atlas->axes.count == 2;
    const size_t up = is_map ? atlas->axis[AXIS_X].count : 0, columns = shape->columns;
    const double *values = atlas->values;
    for (size_t row = 0; row < shape->rows; row++) {
        const AtlasPlace *u = reader->place + x.offset + row * x.stride[AXIS_Y];
        const AtlasPlace *v = is_map ? reader->place + y.offset + row * y.stride[AXIS_Y] : &only_row;
        for (size_t column = 0; column < columns; column++, u += x.stride[AXIS_X], v += y.stride[AXIS_X]) {
            const double *corner = values + u->offset + v->offset;
            double low = corner[0] + u->share * (corner[1] - corner[0]);
            double high = corner[up] + u->share * (corner[up + 1] - corner[up]);
            *theory++ = low + v->share * (high - low);
        }
    }
}

static bool read_theories(void *context, const Position *positions, int count, double *theories,
                          Error *error) {
    AtlasReader *reader = context;
    const Atlas *atlas = reader->atlas;
    const Fitter *fitter = atlas->subset->fitter;
    for (int i = 0; i < count; i++, theories += atlas->subset->regression.points) {
        Error broken_limit;
        if (!plan_set_position(reader->plan, fitter->scene, &positions[i], &broken_limit)) {
            *theories = (double)NAN;
            continue;
        }
        fill_tables(atlas, reader->plan, reader->entries);
        for (int a = 0; a < atlas->axes.count; a++)
            find_places(reader, a);
        interpolate(reader, theories);
        if (!host_process(&reader->processor, fitter->scene, &atlas->subset->data->grid, theories, error))
            return false;
    }
    return cancel_check(fitter->request->cancel, error);
}

Objective atlas_objective(AtlasReader *reader) {
    Subset *subset = reader->atlas->subset;
    return (Objective){.regression = &subset->regression,
                       .theories = read_theories,
                       .context = reader,
                       .moving = reader->atlas->axes.placing,
                       .theory_error = subset->plan->tolerance};
}
