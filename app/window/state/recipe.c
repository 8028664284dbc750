#include "app/window/state/recipe.h"

#include <glib.h>
#include <string.h>

#include "render/figure/labels.h"

View quantity_view(MapQuantity quantity, const View *view) {
    switch (quantity) {
    case QUANTITY_VALUE:
    case QUANTITY_HELD:
    case QUANTITY_MASKED: return *view;
    case QUANTITY_JUMPS_MINUS_MASTER:
    case QUANTITY_RESIDUAL:
    case QUANTITY_MINUS_HELD: return (View){.colormap = COLORMAP_DIVERGING};
    default:
        return (View){.colormap = view->colormap,
                      .reversed = view->reversed,
                      .logarithmic = quantity == QUANTITY_FOURIER};
    }
}

char *quantity_label(const Scene *scene, MapQuantity quantity) {
    switch (quantity) {
    case QUANTITY_RAW: return label_of_values(scene, false);
    case QUANTITY_ERROR: return label_of_errors(scene);
    case QUANTITY_FOURIER: return g_strdup("Fourier magnitude");
    case QUANTITY_DATA:
    case QUANTITY_MODEL:
        return scene->view.value_label ? g_strdup(scene->view.value_label)
                                       : label_of_measured(scene->data->name, scene->data->unit);
    case QUANTITY_RESIDUAL: return label_of_measured("Residual", scene->data->unit);
    case QUANTITY_JUMPS_MINUS_MASTER: return g_strdup("Jumps − master equation");
    case QUANTITY_HELD: return g_strdup("Held map");
    case QUANTITY_MINUS_HELD: return g_strdup("Live − held");
    case QUANTITY_TIMES_HELD: return g_strdup("Live × held");
    case QUANTITY_MASKED: return g_strdup("Live, where either map is above its threshold");
    default:
        return scene->view.value_label ? g_strdup(scene->view.value_label) : label_of_values(scene, true);
    }
}

void recipe_assign(Recipe *to, const Recipe *from) {
    Recipe old = *to;
    *to = from ? *from : (Recipe){0};
    if (to->live)
        snapshot_retain(to->live);
    if (to->reference)
        snapshot_retain(to->reference);
    scene_retain(to->measured);
    scene_release(old.measured);
    snapshot_release(old.live);
    snapshot_release(old.reference);
}

// On axes of the same names, since those are the picture's.
static bool same_data(const Scene *a, const Scene *b) {
    if (!a || !b)
        return a == b;
    bool same = a->data == b->data && a->fit.background == b->fit.background && a->fit.loss == b->fit.loss;
    for (int axis = AXIS_X; same && axis < a->plan->axis_count; axis++)
        same = strcmp(a->parameter[a->plan->axis[axis].parameter].name,
                      b->parameter[b->plan->axis[axis].parameter].name) == 0;
    return same;
}

bool recipe_equal(const Recipe *a, const Recipe *b) {
    return same_data(a->measured, b->measured) && a->quantity == b->quantity && a->live == b->live &&
           a->reference == b->reference && a->threshold[0] == b->threshold[0] &&
           a->threshold[1] == b->threshold[1] && a->tinted == b->tinted;
}

Picture picture_of_snapshot(const Snapshot *snapshot, MapQuantity quantity) {
    const Field *raw = &snapshot->raw, *processed = &snapshot->processed;
    if (quantity == QUANTITY_ERROR)
        return (Picture){&raw->grid, raw->errors, NULL, snapshot->gpu, snapshot->error_extent, 0};
    if (quantity != QUANTITY_RAW && processed->values)
        return (Picture){&processed->grid, processed->values,          NULL,
                         snapshot->gpu,    snapshot->processed_extent, 0};
    return (Picture){&raw->grid, raw->values, raw->errors, snapshot->gpu, snapshot->raw_extent, 0};
}

Steps fourier_steps(void) {
    static const ProcessStep steps[] = {{.op = STEP_WINDOW}, {.op = STEP_FOURIER}};
    return (Steps){steps, COUNT_OF(steps)};
}

bool quantity_grid(const Scene *scene, MapQuantity quantity, Grid *grid, Error *error) {
    bool processed = quantity != QUANTITY_RAW && quantity != QUANTITY_ERROR;
    Grid swept = grid_of_scene(scene);
    bool made = process_grid((Steps){scene->step, processed ? scene->step_count : 0}, &swept, grid, error);
    grid_free(&swept);
    if (made && quantity == QUANTITY_FOURIER) {
        Grid values = *grid;
        made = process_grid(fourier_steps(), &values, grid, error);
        grid_free(&values);
    }
    return made;
}

bool same_grid(const Grid *a, const Grid *b) {
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const GridAxis *first = &a->axis[axis], *second = &b->axis[axis];
        uint32_t last = first->points - 1;
        if (first->points != second->points || first->listed != second->listed)
            return false;
        if (first->at && second->at &&
            (first->listed ? memcmp(first->at, second->at, first->points * sizeof *first->at) != 0
                           : first->at[0] != second->at[0] || first->at[last] != second->at[last]))
            return false;
    }
    return same_axes(a, b);
}
