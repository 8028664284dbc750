#include "kernels/propagator/timetables.h"

#include "kernels/sweep.h"

// A corner this near to an even time, in spans, counts as on it.
static const double NEGLIGIBLE_TIME = 0x1p-44;

static bool in_double(const Timetables *timetables) {
    return timetables->stage >= STAGE_IN_DOUBLE;
}

static uint64_t number_count(const Timetables *timetables) {
    return timetables->numbers.bytes / (in_double(timetables) ? sizeof(double) : sizeof(float));
}

static void add_numbers(Timetables *timetables, const double *numbers, size_t count) {
    void *room =
        array_grow(&timetables->numbers, count * (in_double(timetables) ? sizeof(double) : sizeof(float)));
    if (room && numbers && in_double(timetables))
        memcpy(room, numbers, count * sizeof *numbers);
    else
        for (size_t i = 0; room && numbers && i < count; i++)
            ((float *)room)[i] = (float)numbers[i];
}

void timetables_free(Timetables *timetables) {
    free(timetables->headers.data);
    free(timetables->numbers.data);
    free(timetables->values.data);
    waveforms_destroy(timetables->waveforms);
}

static bool memory_held(const Timetables *timetables, Error *error) {
    return !(timetables->headers.failed || timetables->numbers.failed || timetables->values.failed) ||
           error_out_of_memory(error);
}

bool timetables_begin(Timetables *timetables, int stage, Error *error) {
    const Problem *problem = &timetables->setup->problem;
    if (!timetables->waveforms && !(timetables->waveforms = waveforms_create(timetables->setup, error)))
        return false;
    timetables->stage = stage;
    timetables->headers.bytes = timetables->numbers.bytes = timetables->values.bytes = 0;
    memset(timetables->recent, 0,
           timetables->setup->timetable_axes ? sizeof timetables->recent : 2 * sizeof *timetables->recent);
    array_grow(&timetables->values, (size_t)panel_numbers(problem) * sizeof(double));
    add_numbers(timetables, NULL, (size_t)panel_numbers(problem));
    timetables->twiddles = number_count(timetables);
    const double samples = exp2(stage_level(stage));
    for (uint32_t k = 0; problem->spectra && 2 * k < samples; k++)
        add_numbers(timetables, (double[]){cos(TWO_PI * k / samples), -sin(TWO_PI * k / samples)}, 2);
    return memory_held(timetables, error);
}

// A stretch that is being written. Its times are in cells, the fine try's even steps.
typedef struct {
    Timetables *timetables;
    Try which;
    double cells; // in a span
    Stretch stretch;
    bool continues;
} Writing;

static void write_step(const Writing *writing, double *panel, int step, double start, double length) {
    const Problem *problem = &writing->timetables->setup->problem;
    Waveforms *waveforms = writing->timetables->waveforms;
    const double reached[] = {0, TURN_1, TURN_1 + TURN_2, TURN_1 + TURN_2 + TURN_3};
    for (int end = 0; end <= STAGES + 1; end++) {
        double time = start + length * (end <= STAGES / 2 ? reached[end] : 1 - reached[STAGES + 1 - end]);
        int interval = waveforms_find(waveforms, time);
        for (int w = 0; w < problem->hamiltonian_waveforms; w++) {
            double integral = waveform_integral(waveforms, interval, w, time);
            if (end > 0)
                panel[stage_values(problem, step, 2 * end - 2) + w] += integral;
            if (end <= STAGES)
                panel[stage_values(problem, step, 2 * end) + w] = -integral;
            if (end > 0 && end <= STAGES)
                panel[stage_values(problem, step, 2 * end - 1) + w] =
                    waveform_value(waveforms, interval, w, time);
        }
    }
}

// An end's values are those on the panel's own side of any corner.
static void write_panel(Writing *writing, double from, double to) {
    const Problem *problem = &writing->timetables->setup->problem;
    Waveforms *waveforms = writing->timetables->waveforms;
    double *panel = (double *)writing->timetables->values.data, length = (to - from) / writing->cells;
    panel[PANEL_LENGTH] = length;
    panel[PANEL_CONTINUES] = writing->continues;
    for (int node = 0; node < PANEL_NODES; node++) {
        double place = node == 2 ? to : from + node * (to - from) / 2, time = place / writing->cells;
        double even_times = writing->which == TRY_FINE ? place : place / 2;
        panel[PANEL_CELL + node] = floor(even_times);
        panel[PANEL_FRACTION + node] = even_times - floor(even_times);
        int interval = waveforms_find(waveforms, time + (1 - node) * fmin(2 * NEGLIGIBLE_TIME, length / 2));
        for (int w = 0; w < problem->waveforms; w++)
            panel[node_values(problem, node) + w] = node == 0 && writing->continues
                                                        ? panel[node_values(problem, 2) + w]
                                                        : waveform_value(waveforms, interval, w, time);
    }
    for (int step = 0; step < 2; step++)
        write_step(writing, panel, step, from / writing->cells + step * length / 2, length / 2);
    add_numbers(writing->timetables, panel, (size_t)panel_numbers(problem));
    writing->stretch.panels++;
    writing->continues = true;
}

static void write_coarse_panel(Writing *writing, double from, double to) {
    if (writing->which == TRY_FINE) {
        write_panel(writing, from, (from + to) / 2);
        from = (from + to) / 2;
    }
    write_panel(writing, from, to);
}

// A coarse panel has four cells. What a corner leaves of one is cut at each cell, so that those stay nodes. A
// sharp part is cut more finely still.
static void write_smooth_part(Writing *writing, double from, double to, double sharpness) {
    writing->continues = false;
    while (from < to) {
        double end =
            fmod(from, 4) == 0 && from + 4 <= to && sharpness <= 1 ? from + 4 : fmin(floor(from) + 1, to);
        int parts = (int)ceil((end - from) * fmax(sharpness, 1) / 4);
        for (int part = 0; part < parts; part++)
            write_coarse_panel(writing, from + (end - from) * part / parts,
                               part + 1 == parts ? end : from + (end - from) * (part + 1) / parts);
        from = end;
    }
}

static double in_cells(const Writing *writing, double time) {
    double place = time * writing->cells;
    return fabs(place - rint(place)) <= NEGLIGIBLE_TIME * writing->cells ? rint(place) : place;
}

Stretch timetables_add_stretch(Timetables *timetables, Try which, double from, double to) {
    Writing writing = {
        timetables, which, exp2(stage_level(timetables->stage)), {number_count(timetables), 0}, false};
    const WaveShape shape = waveforms_shape(timetables->waveforms);
    double place = from * writing.cells, last = to * writing.cells;
    for (int i = waveforms_find(timetables->waveforms, from); place < last; i++) {
        double sharpness = shape.interval[i].sharpness;
        while (i + 1 < shape.intervals && !shape.interval[i + 1].is_cut && shape.interval[i + 1].start < to)
            i++;
        double end =
            i + 1 < shape.intervals ? fmin(in_cells(&writing, shape.interval[i + 1].start), last) : last;
        write_smooth_part(&writing, place, end, sharpness);
        place = fmax(place, end);
    }
    return writing.stretch;
}

Stretch timetables_add_instant(Timetables *timetables, double time) {
    const Problem *problem = &timetables->setup->problem;
    Stretch instant = {number_count(timetables), 1};
    double *panel = memset(timetables->values.data, 0, timetables->values.bytes);
    waveforms_at(timetables->waveforms, time, panel + node_values(problem, 0));
    add_numbers(timetables, panel, (size_t)panel_numbers(problem));
    return instant;
}

// `opens` and `ends` are times within their periods.
static void add_stretches(Timetables *timetables, Timetable *timetable, Try which, double opens,
                          double ends) {
    const PropagatorSetup *setup = timetables->setup;
    const Problem *problem = &setup->problem;
    Stretch *stretch = timetable->stretch[which];
    if (problem_has_modes(problem) || timetable->skipped + timetable->counted > 0) {
        stretch[STRETCH_HALF] = stretch[STRETCH_WHOLE] = timetables_add_stretch(timetables, which, 0, 0.5);
        stretch[STRETCH_WHOLE].panels += timetables_add_stretch(timetables, which, 0.5, 1).panels;
        stretch[STRETCH_HALF] = stretch[timetable->mirrored ? STRETCH_HALF : STRETCH_WHOLE];
    }
    if (problem->route != ROUTE_TRAJECTORIES)
        stretch[STRETCH_SKIPPED] = timetables_add_stretch(timetables, which, 0, opens);
    stretch[STRETCH_TAIL] = timetables_add_stretch(timetables, which, 0, ends);
    stretch[STRETCH_END] = timetables_add_instant(timetables, ends);
}

static void write_timetable(Timetables *timetables, const double *parameter) {
    const PropagatorSetup *setup = timetables->setup;
    const Plan *plan = setup->plan;
    const WaveShape shape = waveforms_shape(timetables->waveforms);
    Timetable timetable = {.frequency = shape.frequency,
                           .mirrored = setup->is_real && shape.is_even,
                           .has_corners = shape.has_corners};
    if (plan->mode == MODE_FINAL || plan->mode == MODE_MEAN)
        timetable.periods = setup->periodic ? duration_in_periods(plan, parameter) : 1;
    double opens = plan->mode == MODE_MEAN ? plan->skip * timetable.periods : 0;
    timetable.window = timetable.periods - opens;
    timetable.skipped = (uint64_t)opens;
    timetable.counted = setup->periodic ? (uint64_t)timetable.periods - timetable.skipped : 0;
    const int tries = timetables->stage == STAGE_FIRST_GUESS       ? 0
                      : setup->problem.route == ROUTE_TRAJECTORIES ? 1
                                                                   : TRIES;
    for (int which = 0; which < tries; which++)
        add_stretches(timetables, &timetable, (Try)which, opens - (double)timetable.skipped,
                      timetable.periods - (double)(timetable.skipped + timetable.counted));
    char *header = array_grow(&timetables->headers, timetable_bytes(&setup->problem));
    if (header) {
        memcpy(header, &timetable, sizeof timetable);
        memcpy(header + sizeof timetable, shape.peak, (size_t)setup->problem.waveforms * sizeof(double));
    }
}

// The same for points that differ only along other axes, and never 0.
static uint64_t key_of(const Problem *problem, PointIndex at, uint32_t axes) {
    uint64_t key = 0;
    for (int a = MAX_AXES - 1; a >= 0; a--)
        key = axes >> a & 1 ? key * problem->points[a] + at.along[a] : key;
    return key + 1;
}

bool timetables_add(Timetables *timetables, PointIndex at, uint32_t *number, Error *error) {
    const PropagatorSetup *setup = timetables->setup;
    uint64_t key = key_of(&setup->problem, at, setup->timetable_axes),
             fitted = key_of(&setup->problem, at, setup->waveform_axes);
    size_t slot = key % REMEMBERED_TIMETABLES;
    if (timetables->recent[slot].key != key) {
        double parameter[MAX_PARAMETERS];
        parameters_at_point(setup->plan, at, parameter);
        if (timetables->fitted != fitted) {
            timetables->fitted = 0;
            if (!waveforms_fit(timetables->waveforms, parameter, error))
                return false;
            timetables->fitted = fitted;
        }
        timetables->recent[slot].key = key;
        timetables->recent[slot].number =
            (uint32_t)(timetables->headers.bytes / timetable_bytes(&setup->problem));
        write_timetable(timetables, parameter);
    }
    *number = timetables->recent[slot].number;
    return memory_held(timetables, error);
}
