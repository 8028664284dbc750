#include "kernels/patches/layout.h"

#include "kernels/patches/axis_patches.h"
#include "kernels/patches/generator.h"
#include "kernels/propagator/limits.h"
#include "kernels/traits.h"

static const double STEP_RADIANS = 8; // a term of the series then reaches 400, which costs three digits
static const double MOST_RADIANS = 1e5, MOST_ROW_BYTES = 512 << 20;
enum { MOST_AXIS_POINTS = 1 << 18 }; // of a list, since each has a stencil
enum { FEWEST_POINTS = 64, MOST_EVEN_PIECES = MOST_PIECES - 2 };

static const Timetable *timetable_of(const PatchLayout *layout) {
    return (const Timetable *)layout->timetables.headers.data;
}

// The other quantities of a Floquet mode follow it through the period, which its propagator would not spare.
static bool suits_patches(const Plan *plan) {
    const Model *model = plan_model(plan);
    if (plan_samples(plan) || plan->precision == PRECISION_SINGLE || plan->refinement > 1 ||
        plan->axis[AXIS_X].points > MOST_AXIS_POINTS || plan->axis[AXIS_Y].points > MOST_AXIS_POINTS)
        return false;
    if (plan->mode == MODE_FLOQUET)
        return plan->quantity != FLOQUET_OBSERVABLE && plan->quantity != FLOQUET_LOSS && model->levels > 2 &&
               2 * model->levels <= MOST_COMPONENTS && plan_points(plan) >= FEWEST_POINTS;
    return plan->approximation != APPROXIMATION_SECULAR && model->levels <= MOST_MAPPED_LEVELS &&
           !model->spectra && model->observed_eigenstate == NO_EIGENSTATE &&
           (model->jumps || plan->mode != MODE_STEADY) &&
           (plan_points(plan) >= FEWEST_POINTS || (plan->mode == MODE_STEADY && model->levels > 4));
}

static bool has_duration(const PatchSystem *system) {
    return system->mode == MODE_FINAL || system->mode == MODE_MEAN;
}

// A fault is left to the solver that takes the plan instead.
static bool read_plan(PatchLayout *layout, const Plan *plan) {
    Error ignored;
    uint32_t number;
    layout->timetables.setup = layout->setup = propagator_setup_create(plan, FOR_VALUES, &ignored);
    if (!layout->setup || layout->setup->timetable_axes ||
        !timetables_begin(&layout->timetables, STAGE_FIRST_GUESS, &ignored) ||
        !timetables_add(&layout->timetables, (PointIndex){{0}}, &number, &ignored))
        return false;
    const Problem *problem = &layout->setup->problem;
    const Timetable *timetable = timetable_of(layout);
    layout->system = (PatchSystem){.mode = plan->mode,
                                   .tolerance = plan->tolerance,
                                   .norm = problem->norm,
                                   .lowest = problem->lowest,
                                   .highest = problem->highest,
                                   .top_limit = problem->top_limit,
                                   .y_points = problem->points[AXIS_Y],
                                   .levels = problem->levels,
                                   .waveforms = problem->waveforms,
                                   .skipped = timetable->skipped,
                                   .counted = layout->setup->periodic ? timetable->counted : 1,
                                   .window = timetable->window};
    return (!has_duration(&layout->system) || timetable->window > 0) && write_generator(layout);
}

static double mean_size(const PatchLayout *layout, int waveform) {
    enum { SAMPLES = 8 };
    const WaveShape shape = waveforms_shape(layout->timetables.waveforms);
    double sum = 0;
    for (int i = 0; i < shape.intervals; i++)
        for (int j = 0; j < SAMPLES; j++)
            sum += shape.interval[i].half *
                   fabs(waveform_value(layout->timetables.waveforms, i, waveform,
                                       shape.interval[i].start +
                                           shape.interval[i].half * (2 * j + 1) / SAMPLES));
    return 2 * sum / SAMPLES;
}

// With `left_out` among its factors, that one counts as 1.
static double largest_coefficient(const PatchLayout *layout, const GeneratorTerm *term, int left_out) {
    double product = 1;
    for (int f = 0; f < TERM_FACTORS && term->factor[f] >= 0; f++)
        product *= f == left_out ? 1 : setup_factors(&layout->setup->amplitudes)[term->factor[f]].peak;
    return product;
}

// Returns about the periods that the slowest jump operator takes, on its weakest step and at its quickest
// point.
static double weigh_terms(PatchLayout *layout) {
    double slowest = 1;
    for (const GeneratorTerm *term = layout_terms(layout); term < layout_terms(layout) + layout->system.terms;
         term++) {
        const bool varies = term->waveform != NO_WAVEFORM;
        const double size = term->strength * largest_coefficient(layout, term, -1),
                     mean = varies ? mean_size(layout, term->waveform) : 1;
        layout->radians += size * (varies ? timetable_peaks(timetable_of(layout))[term->waveform] : 1);
        for (int f = 0; f < TERM_FACTORS && term->factor[f] >= 0; f++)
            layout->influence[term->factor[f]] +=
                term->strength * mean * largest_coefficient(layout, term, f);
        if (term->factor[TERM_FACTORS - 1] >= 0 && size > 0)
            slowest = fmax(slowest, layout->system.levels / size);
    }
    return slowest;
}

// What a steady state or a Floquet mode magnifies is only a guess, which each point then tests. Rounding and
// the waveforms' fits add about 10⁻¹⁴ for each radian.
static bool choose_error(PatchLayout *layout, bool finest) {
    PatchSystem *system = &layout->system;
    const double memory = weigh_terms(layout), allowed = system->tolerance / system->norm,
                 rounding = 2e-14 * (layout->radians + 10);
    const double least = 20 * rounding, spans = (double)(system->skipped + system->counted);
    system->magnification =
        system->mode == MODE_FINAL ? spans + 1 : (spans + 2) * fmax(2 / system->window, 1);
    double wanted = has_duration(system)
                        ? allowed / (2 * system->magnification)
                        : allowed / (system->mode == MODE_STEADY ? 10 * fmax(memory, 100) : 1e4);
    layout->is_dear_alone = system->mode != MODE_FLOQUET &&
                            allowed / (system->mode == MODE_STEADY ? memory : fmin(memory, spans)) < 1e-7;
    layout->is_finest = finest || wanted < 4 * least;
    layout->map_error = finest ? least : fmin(fmax(wanted, least), 1e-5);
    system->truncation =
        layout->map_error / (100 * system->levels * (layout->radians / STEP_RADIANS + MOST_PIECES));
    system->least_error = rounding + layout->map_error / 100;
    return layout->radians < MOST_RADIANS && wanted > (system->mode == MODE_STEADY ? rounding : 10 * least);
}

// The times within a span at which the window opens and the duration ends, or 0.
static double opening_time(const PatchLayout *layout) {
    return layout->system.mode == MODE_MEAN
               ? layout->setup->plan->skip * timetable_of(layout)->periods - (double)layout->system.skipped
               : 0;
}

static double ending_time(const PatchLayout *layout) {
    return layout->system.mode == MODE_STEADY
               ? 0
               : timetable_of(layout)->periods - (double)(layout->system.skipped + layout->system.counted);
}

static double strip_operations(const PatchLayout *layout, double pieces) {
    const PatchSystem *system = &layout->system;
    const double steps = layout->radians / STEP_RADIANS +
                         fmax(pieces, waveforms_shape(layout->timetables.waveforms).intervals);
    return (14 * steps + 3 * layout->radians) * STRIP *
           (system->entries + BAND * (8 * system->varying_blocks + 2 * system->blocks));
}

// In multiply-adds for each point, where the axes have so many nodes in all.
typedef struct {
    double nodes[GRIDS][PATCH_AXES], runs[PATCH_AXES];
} NodeCounts;

static double operations_with(const PatchLayout *layout, NodeCounts counts, double pieces) {
    const PatchSystem *system = &layout->system;
    const uint32_t *points = layout->setup->problem.points;
    const double *few = counts.nodes[GRID_PIECES], *many = counts.nodes[GRID_PERIOD],
                 entries = (double)map_doubles(system);
    const double parts = 1 + (opening_time(layout) > 0) + (ending_time(layout) > 0);
    const double integrating =
        few[AXIS_X] * few[AXIS_Y] * strip_operations(layout, pieces) * system->width / STRIP;
    const double multiplying = many[AXIS_Y] * pieces * entries *
                               (few[AXIS_X] * few[AXIS_Y] / counts.runs[AXIS_Y] +
                                many[AXIS_X] * (few[AXIS_X] / counts.runs[AXIS_X] + system->components));
    const double interpolating = points[AXIS_Y] * parts * entries * many[AXIS_X] *
                                 (many[AXIS_Y] / counts.runs[AXIS_Y] + points[AXIS_X] / counts.runs[AXIS_X]);
    return (integrating + 1.5 * (multiplying + interpolating)) / ((double)points[AXIS_X] * points[AXIS_Y]) +
           layout->point_operations;
}

static double point_operations(const PatchSystem *system) {
    const double spans = (double)(system->skipped + system->counted), components = system->components;
    const double rows =
        system->mode == MODE_FLOQUET ? 1
        : system->mode == MODE_STEADY
            ? 2 * components
            : fmin(spans, 3 * components) + fmax(log2(spans / (2 * components)), 0) * components;
    return rows * (double)map_doubles(system) + 1000;
}

static NodeCounts guess_nodes(const PatchLayout *layout, const double *bandwidth, int pieces) {
    NodeCounts counts;
    for (int a = 0; a < PATCH_AXES; a++) {
        const double points = layout->setup->problem.points[a];
        const double runs = counts.runs[a] = runs_for_bandwidth(layout, bandwidth[a], points);
        counts.nodes[GRID_PERIOD][a] = fmin(runs * nodes_for_bandwidth(layout, bandwidth[a] / runs), points);
        counts.nodes[GRID_PIECES][a] =
            fmin(runs * nodes_for_bandwidth(layout, 1.5 * bandwidth[a] / runs / pieces), points);
    }
    return counts;
}

// Chooses the most nodes of a run too. Large maps get few, to bound their memory.
static int choose_pieces(PatchLayout *layout) {
    const double bandwidth[PATCH_AXES] = {axis_bandwidth(layout, AXIS_X), axis_bandwidth(layout, AXIS_Y)};
    int best_pieces = 1, best_nodes = 0;
    layout->point_operations = point_operations(&layout->system), layout->operations = HUGE_VAL;
    for (layout->run_nodes = MOST_NODES / 2;
         layout->run_nodes <= (layout->system.components > 2 * STRIP ? MOST_NODES / 2 : MOST_NODES);
         layout->run_nodes += MOST_NODES / 8)
        for (int pieces = 1; pieces <= MOST_EVEN_PIECES; pieces *= 2) {
            const double operations = operations_with(layout, guess_nodes(layout, bandwidth, pieces), pieces);
            if (!(operations >= layout->operations))
                layout->operations = operations, best_pieces = pieces, best_nodes = layout->run_nodes;
        }
    layout->run_nodes = best_nodes;
    return best_pieces;
}

// By itself a point costs about as much as integrating its map here, or as much of the map as it has periods,
// and far more where it remembers long. Any steady state may turn out to.
static bool pays(const PatchLayout *layout) {
    const PatchSystem *system = &layout->system;
    if (system->mode == MODE_FLOQUET) // in single precision, with steps of about 4 radians
        return layout->operations <
               point_cost(&layout->setup->problem, (int)log2(layout->radians / 4 + 8), 1).per_point / 4;
    const double columns = system->mode == MODE_STEADY
                               ? 3.0 * system->components
                               : fmin(timetable_of(layout)->periods, system->components);
    const double alone = strip_operations(layout, 1) * columns / STRIP * (layout->is_dear_alone ? 8 : 1);
    return layout->operations < alone / 2 &&
           (layout->is_dear_alone || plan_points(layout->setup->plan) >= FEWEST_POINTS);
}

static void write_step(PatchLayout *layout, int interval, double start, double length) {
    PatchSystem *system = &layout->system;
    double *powers =
        array_grow(&layout->array[PATCH_POWERS], (size_t)system->waveforms * SERIES_LENGTH * sizeof *powers);
    TaylorStep step = {.length = length};
    for (int w = 0; powers && w < system->waveforms; w++, powers += SERIES_LENGTH) {
        waveform_powers(layout->timetables.waveforms, interval, w, start, length, powers);
        for (int q = step.degree + 1; q < SERIES_LENGTH; q++)
            if (fabs(powers[q]) * STEP_RADIANS >
                system->truncation * timetable_peaks(timetable_of(layout))[w])
                step.degree = q;
    }
    system->history = step.degree >= system->history ? step.degree + 1 : system->history;
    array_append(&layout->array[PATCH_STEPS], &step, sizeof step);
}

static void write_piece(PatchLayout *layout, double from, double to) {
    const WaveShape shape = waveforms_shape(layout->timetables.waveforms);
    for (int i = waveforms_find(layout->timetables.waveforms, from); from < to; i++) {
        const double end = i + 1 < shape.intervals ? fmin(shape.interval[i + 1].start, to) : to;
        const int steps = (int)ceil((end - from) * (layout->radians + 1) / STEP_RADIANS);
        for (int s = 0; s < steps; s++)
            write_step(layout, i, from + (end - from) * s / steps, (end - from) / steps);
        from = end;
    }
    PatchSystem *system = &layout->system;
    system->piece_end[system->pieces] = (int32_t)(layout->array[PATCH_STEPS].bytes / sizeof(TaylorStep));
    system->piece_part[system->pieces++] = system->parts;
}

static void write_pieces(PatchLayout *layout, int even_pieces) {
    PatchSystem *system = &layout->system;
    const double opens = opening_time(layout), ends = ending_time(layout);
    system->skipped_part = system->tail_part = NO_PART;
    double from = 0;
    while (from < 1) {
        double to = (floor(from * even_pieces) + 1) / even_pieces;
        to = fmin(fmin(to, opens > from ? opens : 1), ends > from ? ends : 1);
        write_piece(layout, from, to);
        system->skipped_part = to == opens ? system->parts : system->skipped_part;
        system->tail_part = to == ends ? system->parts : system->tail_part;
        system->parts += to == opens || to == ends || to == 1;
        from = to;
    }
}

// The most of a waveform's integral that one piece holds, as a share.
static double largest_share(const PatchLayout *layout, int pieces) {
    double share = 1.0 / pieces;
    for (int w = 0; w < layout->system.waveforms; w++)
        share = fmax(share,
                     timetable_peaks(timetable_of(layout))[w] / fmax(mean_size(layout, w), 1e-300) / pieces);
    return fmin(share, 1);
}

static bool finish(PatchLayout *layout, int pieces) {
    PatchSystem *system = &layout->system;
    layout->array[PATCH_TABLES] = layout->setup->array[ARRAY_TABLES],
    layout->array[PATCH_AMPLITUDES] = layout->setup->array[ARRAY_AMPLITUDES];
    for (int a = 0; a < PATCH_ARRAYS; a++) {
        if (!(system->array[a] = array_start(&layout->array[a])))
            return false;
    }
    NodeCounts counts = {0};
    for (int a = 0; a < PATCH_AXES; a++)
        for (uint32_t p = 0; p < system->patches[a]; p++, counts.runs[a]++)
            for (int grid = 0; grid < GRIDS; grid++)
                counts.nodes[grid][a] += axis_patch(system, a, p)->nodes[grid];
    layout->strip_operations = strip_operations(layout, pieces);
    layout->operations = operations_with(layout, counts, pieces);
    const double bytes = (double)(grid_doubles(system, GRID_PERIOD) * system->patches[AXIS_X] +
                                  grid_doubles(system, GRID_PIECES)) *
                         sizeof(double);
    return bytes <= MOST_ROW_BYTES;
}

static bool lay_out(PatchLayout *layout, const Plan *plan, bool finest) {
    if (!read_plan(layout, plan) ||
        !(layout->influence = calloc((size_t)layout->setup->problem.amplitudes, sizeof(double))) ||
        !choose_error(layout, finest))
        return false;
    const int pieces = choose_pieces(layout);
    if (!finest && !pays(layout))
        return false;
    write_pieces(layout, pieces);
    const double share = largest_share(layout, pieces);
    return cut_axis(layout, AXIS_X, share) && cut_axis(layout, AXIS_Y, share) && finish(layout, pieces) &&
           (finest || pays(layout));
}

PatchLayout *patch_layout_create(const Plan *plan, bool finest) {
    PatchLayout *layout = suits_patches(plan) ? calloc(1, sizeof *layout) : NULL;
    if (!layout || lay_out(layout, plan, finest))
        return layout;
    patch_layout_destroy(layout);
    return NULL;
}

void patch_layout_destroy(PatchLayout *layout) {
    if (!layout)
        return;
    for (int a = 0; a < PATCH_TABLES; a++) // the rest are the setup's
        free(layout->array[a].data);
    timetables_free(&layout->timetables);
    propagator_setup_destroy(layout->setup);
    free(layout->influence);
    free(layout);
}
