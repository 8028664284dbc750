#include "web/engine/layers.h"

#include <glib.h>
#include <string.h>

#include "render/figure/labels.h"
#include "render/figure/panel_list.h"
#include "sim/fit/agreement.h"
#include "web/engine/exchange.h"
#include "web/engine/work.h"

static Steps steps_of(const Scene *scene, Panel panel) {
    return (Steps){scene->step, panel == PANEL_MAP || panel == PANEL_RESIDUAL ? scene->step_count : 0};
}

bool layer_goes_with_data(const Scene *scene, Panel panel) {
    return panel == PANEL_DATA || panel == PANEL_RESIDUAL || (panel == PANEL_MAP && scene_meets_data(scene));
}

// The view's labels are for the axes after `process`.
static bool has_final_axes(const Scene *scene, Panel panel) {
    return steps_of(scene, panel).count == scene->step_count || scene_meets_data(scene);
}

const char *layer_name(const Scene *scene, Panel panel) {
    switch (panel) {
    case PANEL_MAP: return scene->data ? "Theory" : "Value";
    case PANEL_RAW: return scene->step_count ? "Unprocessed" : NULL;
    case PANEL_STDERR: return plan_samples(scene->plan) ? "Error" : NULL;
    case PANEL_DATA: return scene->data ? "Data" : NULL;
    case PANEL_RESIDUAL: return scene_meets_data(scene) ? "Residual" : NULL;
    default: return NULL;
    }
}

bool layer_grid(const Scene *scene, Panel panel, Grid *grid, Error *error) {
    Grid swept = grid_of_scene(scene);
    bool possible = process_grid(steps_of(scene, panel), &swept, grid, error);
    grid_free(&swept);
    return possible;
}

View layer_view(const Scene *scene, Panel panel) {
    View view = view_of_panel(scene, panel, layer_goes_with_data(scene, panel));
    if (panel != PANEL_MAP && !(panel == PANEL_DATA && scene_meets_data(scene)))
        view.value_label = NULL;
    if (!has_final_axes(scene, panel))
        view.x_label = view.y_label = NULL;
    return view;
}

char *layer_axis_label(const Scene *scene, Panel panel, const Grid *grid, int axis) {
    View view = layer_view(scene, panel);
    const char *own = axis == AXIS_X ? view.x_label : view.y_label;
    return own ? g_strdup(own) : label_of_axis(scene, &grid->axis[axis]);
}

char *layer_value_label(const Scene *scene, Panel panel) {
    const char *own = layer_view(scene, panel).value_label;
    const Measured *data = layer_goes_with_data(scene, panel) ? scene->data : NULL;
    return own    ? g_strdup(own)
           : data ? label_of_measured(panel == PANEL_RESIDUAL ? "Residual" : data->name, data->unit)
           : panel == PANEL_STDERR ? label_of_errors(scene)
                                   : label_of_values(scene, panel == PANEL_MAP);
}

void reply_layer_axes(cJSON *reply, const Scene *scene, Panel panel, const Grid *grid) {
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(grid, a); a++) {
        g_autofree char *label = layer_axis_label(scene, panel, grid, a);
        reply_axis(reply, axis_key(a), range_of_cells(&grid->axis[a]), label);
    }
}

static bool process(const Scene *scene, Field *field, const char **warning, Error *error) {
    static Processor *processor;
    if (!processor)
        processor = processor_create(work.device);
    g_autofree double *raw = field->values;
    field->values = g_new(double, grid_frame_points(&field->grid));
    g_clear_pointer(&field->errors, g_free);
    Grid swept = grid_of_scene(scene);
    bool done =
        processor_run(processor, steps_of(scene, PANEL_MAP), &swept, raw, field->values, warning, error);
    grid_free(&swept);
    return done;
}

bool layer_fetch_theory(const Scene *scene, Panel panel, Field *field, const char **warning, Error *error) {
    size_t points = cells_count(&work.cells);
    *field =
        (Field){.values = g_new(double, points), .errors = work.cells.tallies ? g_new(double, points) : NULL};
    *warning = NULL;
    CellSummary summary;
    if (!layer_grid(scene, panel, &field->grid, error) ||
        !cells_resolve(work.device, &work.cells, work.finest_step, field->values, field->errors, &summary,
                       error))
        return false;
    if (panel == PANEL_STDERR) {
        g_free(field->values);
        field->values = g_steal_pointer(&field->errors);
    }
    return steps_of(scene, panel).count == 0 || process(scene, field, warning, error);
}

// The theory is brought to the data's units, as in a figure.
bool layer_fetch(const Scene *scene, Panel panel, LayerValues *layer, const char **warning, Error *error) {
    Field *field = &layer->field;
    layer->data = NULL;
    if (!layer_fetch_theory(scene, panel, field, warning, error))
        return false;
    if (!layer_goes_with_data(scene, panel))
        return true;
    Agreement agreement;
    bool found = agreement_find(scene, field->values, &agreement, error);
    const size_t bytes = measured_points(scene->data) * sizeof(double);
    if (found)
        memcpy(field->values,
               panel == PANEL_MAP    ? agreement.model
               : panel == PANEL_DATA ? agreement.data
                                     : agreement.residual,
               bytes);
    if (found && panel == PANEL_MAP)
        layer->data = g_memdup2(agreement.data, bytes);
    g_clear_pointer(&field->errors, g_free);
    agreement_free(&agreement);
    return found;
}

void layer_free(LayerValues *layer) {
    Field *field = &layer->field;
    g_clear_pointer(&layer->data, g_free);
    grid_free(&field->grid);
    g_clear_pointer(&field->values, g_free);
    g_clear_pointer(&field->errors, g_free);
}
