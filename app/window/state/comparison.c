#include "app/window/state/comparison.h"

#include <string.h>

#include "kernels/matrix/matrix.h"

static bool apply(Device *device, MatrixOp op, size_t count, double scalar, const double *a, const double *b,
                  double *out, Error *error) {
    return matrix_apply(device, &(MatrixWork){op, ELEMENT_DOUBLE, 1, count, scalar}, a, b, out, error);
}

bool compare_maps(Device *device, MapQuantity quantity, const double threshold[2], size_t count,
                  const double *live, const double *reference, double *out, double *spare, Error *error) {
    if (quantity != QUANTITY_MASKED) {
        MatrixOp op = quantity == QUANTITY_TIMES_HELD ? MATRIX_MULTIPLY : MATRIX_SUBTRACT;
        return apply(device, op, count, 0, live, reference, out, error);
    }
    return apply(device, MATRIX_MASK, count, threshold[0], live, NULL, out, error) &&
           apply(device, MATRIX_MASK, count, threshold[1], reference, NULL, spare, error) &&
           apply(device, MATRIX_OR, count, 0, out, spare, out, error) &&
           apply(device, MATRIX_MULTIPLY, count, 0, live, out, out, error);
}

static void append_held_parameters(GString *notes, const Scene *live, const Scene *held) {
    const char *joint = " The held map has";
    for (int p = 0; p < held->parameter_count; p++) {
        int same = scene_find_parameter(live, held->parameter[p].name);
        if (!scene_uses_parameter(held, p) || scene_axis_of(held, p) >= 0 || scene_formula(held, p) ||
            (same >= 0 && held->plan->parameter[p] == live->plan->parameter[same]))
            continue;
        g_string_append_printf(notes, "%s %s = %.6g", joint, held->parameter[p].name,
                               held->plan->parameter[p]);
        joint = ",";
    }
    g_string_append(notes, *joint == ',' ? "." : "");
}

void comparison_describe(const ViewSelection *selection, Changes *changes) {
    MapQuantity quantity = selection->quantity[SLOT_MAIN];
    View view = quantity_view(quantity, &selection->scene->view);
    change_colormap(changes, selection->scene, view.colormap, view.reversed);
    change_colour_scale(changes, &view, view.logarithmic);
    if (!view.has_range)
        changes_add(changes, "view.range=auto");

    g_autofree char *label = quantity_label(selection->scene, quantity);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_string_printf(notes, "This scene comes from a comparison that was exported from the window: %s.",
                    label);
    if (quantity == QUANTITY_MASKED)
        g_string_append_printf(notes, " The thresholds are %g (live) and %g (held).", selection->threshold[0],
                               selection->threshold[1]);
    if (quantity_needs_held(quantity))
        append_held_parameters(notes, selection->scene, selection->held);
    changes_add(changes, "view.value_label=%s", label);
    changes_add(changes, "notes=%s Computing this scene gives the live map alone.", notes->str);
}

static bool fill_field(const ViewSelection *selection, Device *device, const Field *live,
                       const Snapshot *reference, const double *reference_values, uint32_t frame,
                       const Field *compared, Error *error) {
    size_t count = grid_frame_points(&live->grid), first = frame * count;
    if (compared->errors)
        memcpy(compared->errors + first, live->errors + first, count * sizeof(double));
    double *other = device_allocate(device, count * sizeof *other, error);
    bool filled = other && snapshot_read(reference, reference_values, count, 1, other, error) &&
                  compare_maps(device, selection->quantity[SLOT_MAIN], selection->threshold, count,
                               live->values + first, other, compared->values + first, other, error);
    device_free(device, other);
    return filled;
}

// As in `qfringe matrix`, the raw values of a processed result are compared too.
bool comparison_fill(const ViewSelection *selection, const Result *live, const Snapshot *reference,
                     uint32_t frame, Result *compared, Error *error) {
    Device *device = device_open_processors(1, error);
    if (!device)
        return false;
    bool filled = fill_field(selection, device, &live->raw, reference, reference->raw.values, frame,
                             &compared->raw, error) &&
                  (!live->processed.values ||
                   fill_field(selection, device, &live->processed, reference, reference->processed.values,
                              frame, &compared->processed, error));
    device_close(device);
    result_rest_frames(live, frame, 1);
    result_rest_frames(compared, frame, 1);
    return filled;
}
