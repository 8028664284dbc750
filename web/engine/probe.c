// The motion at the probe, as charts: the energy levels, the history, and the states for the Bloch sphere.
#include <math.h>

#include "render/controls/motion.h"
#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"
#include "sim/text/phrase.h"
#include "web/engine/calls.h"
#include "web/engine/chart.h"

enum { MEAN_COLOUR = 0, SINGLE_COLOUR = 1 };

static ChartCurve against_time(const char *name, const Trace *trace, const char *column, int colour) {
    return (ChartCurve){name, trace->column[0], trace_column(trace, column), trace->samples, colour};
}

static ChartReply begin_against_time(cJSON *reply, const char *name, const char *title, const Motion *motion,
                                     double end) {
    g_autofree char *label = label_of_trace_column(motion->scene, "time");
    return chart_begin(reply, name, title, range_of_bounds((Bounds){.low = 0, .high = end}, false), label);
}

// A disc that moves over the levels with time. Its area may follow a population.
static void reply_disc(cJSON *discs, ChartCurve path, const double *areas) {
    ChartReply list = {.curves = discs};
    cJSON *disc = chart_add(&list, path);
    if (areas)
        reply_doubles(disc, "areas", areas, path.count);
}

static void reply_crossing(cJSON *reply, const Motion *motion, const char *y_label) {
    const size_t samples = motion->master.samples;
    const double *driven = trace_column(&motion->master, driven_column(motion)),
                 *upper = trace_column(&motion->master, "upper");
    Bounds swing = bounds_empty();
    bounds_include(&swing, driven, samples);
    Range range = crossing_range(motion, swing);
    g_autofree char *symbol = label_of_trace_column(motion->scene, driven_column(motion));
    g_autofree char *x_label = energy_label(motion, symbol);
    ChartReply chart = chart_begin(reply, "levels", "Energy levels", range, x_label);
    reply_add(chart.json, "shaded", cJSON_CreateDoubleArray((double[]){swing.low, swing.high}, 2));
    cJSON *discs = cJSON_AddArrayToObject(reply, "discs");
    g_autofree double *energies = g_new(double, samples);
    g_autofree double *populations = g_new(double, samples);
    for (int level = 0; level < 2; level++) {
        double sign = 2 * level - 1, x[LEVEL_SAMPLES], diabatic[LEVEL_SAMPLES], adiabatic[LEVEL_SAMPLES];
        for (int i = 0; i < LEVEL_SAMPLES; i++) {
            x[i] = range_value(range, (double)i / (LEVEL_SAMPLES - 1));
            diabatic[i] = sign * x[i] / 2;
            adiabatic[i] = sign * upper_level(motion, x[i]);
        }
        cJSON_AddTrueToObject(
            chart_add(&chart, (ChartCurve){NULL, x, diabatic, LEVEL_SAMPLES, SERIES_IN_GREY}), "dashed");
        chart_add(&chart, (ChartCurve){NULL, x, adiabatic, LEVEL_SAMPLES, SERIES_IN_INK});
        for (size_t i = 0; i < samples; i++) {
            energies[i] = sign * upper_level(motion, driven[i]);
            populations[i] = level ? upper[i] : 1 - upper[i];
        }
        reply_disc(discs, (ChartCurve){NULL, driven, energies, samples, SERIES_IN_INK}, populations);
    }
    chart_end(&chart, false, y_label);
    cJSON_AddNumberToObject(reply, "cycle", motion_duration(motion));
}

static void reply_spectrum(cJSON *reply, const Motion *motion, const char *y_label) {
    double cycle = motion->level_time[LEVEL_SAMPLES - 1];
    ChartReply chart = begin_against_time(reply, "levels", "Energy levels", motion, cycle);
    cJSON *discs = cJSON_AddArrayToObject(reply, "discs");
    for (int level = 0; level < motion->level_count; level++) {
        ChartCurve curve = {NULL, motion->level_time, motion->level[level], LEVEL_SAMPLES, SERIES_IN_INK};
        chart_add(&chart, curve);
        reply_disc(discs, curve, NULL);
    }
    chart_end(&chart, false, y_label);
    cJSON_AddNumberToObject(reply, "cycle", cycle);
}

// A model's colours belong to its levels, so its trajectories do without.
static void add_trajectories(ChartReply *chart, const Motion *motion, const char *column) {
    const bool is_model = motion->level_count > 0;
    for (int i = SINGLE_TRAJECTORIES - 1; i >= 0; i--) { // the first is drawn last
        const char *name = is_model ? (i ? NULL : "single") : i ? "another" : "one";
        cJSON *curve = chart_add(chart, against_time(name, &motion->single[i], column,
                                                     is_model ? SERIES_IN_GREY : SINGLE_COLOUR + i));
        reply_doubles(curve, "jumps", (const double *)(const void *)motion->jump_times[i]->data,
                      motion->jump_times[i]->len);
    }
    cJSON *mean = chart_add(chart, against_time(phrase("mean of %d", MEAN_TRAJECTORIES).text, &motion->mean,
                                                column, is_model ? SERIES_IN_INK : MEAN_COLOUR));
    cJSON_AddBoolToObject(mean, "dashed", is_model);
}

static void reply_history(cJSON *reply, const Motion *motion) {
    const char *column = observable_trace_column(motion->scene);
    const char *title = motion_has_trajectories(motion) ? "Trajectories" : "Master equation";
    ChartReply chart = begin_against_time(reply, "history", title, motion, motion_duration(motion));
    if (motion_has_trajectories(motion))
        add_trajectories(&chart, motion, column);
    chart_add(&chart, against_time(motion_has_trajectories(motion) ? "master" : "", &motion->master, column,
                                   SERIES_IN_INK));
    bounds_include(&chart.bounds, (double[]){0, 1}, 2);
    g_autofree char *label = label_of_trace_column(motion->scene, column);
    chart_end(&chart, false, label);
}

static void reply_populations(cJSON *reply, const Motion *motion) {
    ChartReply chart =
        begin_against_time(reply, "populations", "Populations", motion, motion_duration(motion));
    const DrawnLevels drawn = fullest_levels(&motion->master);
    for (int level = motion->level_count - 1; level >= 0; level--) { // the legend starts with the last
        const char *column = motion->master.name[1 + level];
        g_autofree char *symbol = label_of_trace_column(motion->scene, column), *name = tex_to_plain(symbol);
        if (drawn.has_column[1 + level])
            chart_add(&chart, against_time(name, &motion->master, column, level));
    }
    bounds_include(&chart.bounds, (double[]){0, 1}, 2);
    chart_end(&chart, false, "Population");
}

static void reply_state(cJSON *states, const Trace *trace, int colour) {
    cJSON *state = reply_add(states, NULL, cJSON_CreateObject());
    reply_doubles(state, "x", trace_column(trace, "sx"), trace->samples);
    reply_doubles(state, "y", trace_column(trace, "sy"), trace->samples);
    reply_doubles(state, "z", trace_column(trace, "sz"), trace->samples);
    cJSON_AddNumberToObject(state, "colour", colour);
}

static void reply_motion(cJSON *reply, const Motion *motion) {
    g_autofree char *label = energy_label(motion, "Energy");
    reply_history(reply, motion);
    if (motion->level_count) {
        reply_spectrum(reply, motion, label);
        reply_populations(reply, motion);
    } else {
        reply_crossing(reply, motion, label);
        cJSON *states = cJSON_AddArrayToObject(reply, "states");
        if (motion_has_trajectories(motion))
            reply_state(states, &motion->single[0], SINGLE_COLOUR);
        reply_state(states, &motion->master, SERIES_IN_INK);
        reply_doubles(reply, "frameAngles", motion->frame_angle, motion->master.samples);
        cJSON_AddNumberToObject(reply, "trail", motion_trail_samples(motion));
    }
    cJSON_AddNumberToObject(reply, "duration", motion_duration(motion));
    cJSON_AddNumberToObject(reply, "period", motion_period(motion));
    reply_text(reply, "unit", unit_name(motion->scene->units, KIND_TIME));
}

bool call_motion(const Exchange *exchange, Error *error) {
    Motion *motion = &(Motion){0};
    motion->scene = scene_parse(exchange->bytes, exchange->size, "the probe", (Edits){0}, error);
    bool found = motion->scene && motion_find(motion, NULL, error);
    if (found)
        reply_motion(exchange->reply, motion);
    motion_clear(motion);
    return found;
}
