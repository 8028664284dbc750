// A label or a range was written for certain axes and values, and would be untrue of others. Where edits
// change what a figure shows, a label follows its axis, and what no longer applies gives way to the default.
#include <string.h>

#include "sim/process/step_grid.h"
#include "sim/scene/document.h"
#include "sim/scene/edit.h"

// What is equal where two scenes show the same thing.
typedef struct {
    Phrase axis[2]; // a name and a unit; empty for an absent axis
    const cJSON *observable;
    Mode mode;
    FloquetQuantity quantity;
    struct {
        StepOp op;
        GridAxis along;        // of a derivative; only its name counts
    } step[MAX_PROCESS_STEPS]; // those that change the values' size or unit
    int step_count;
} Meaning;

static bool find_meaning(const SceneDocument *document, Meaning *meaning, Error *error) {
    *meaning = (Meaning){.observable = json_find(document->root.json, "measure.observable"),
                         .mode = document->plan->mode,
                         .quantity = document->plan->quantity};
    Grid grid = grid_of_scene(&document->scene);
    bool found = grid_is_whole(&grid, error);
    for (int i = 0; found && i < document->scene.step_count; i++) {
        const ProcessStep *step = &document->scene.step[i];
        if (step->op == STEP_DERIVATIVE)
            meaning->step[meaning->step_count].along = grid.axis[step->given[AXIS_Y]];
        if (step_changes_quantity(step->op))
            meaning->step[meaning->step_count++].op = step->op;
        size_t first[2];
        found = step_grid(step, &grid, first, error);
    }
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&grid, a); a++)
        meaning->axis[a] = phrase("%s %s", grid.axis[a].name, grid.axis[a].unit);
    grid_free(&grid);
    return found;
}

static bool same_steps(const Meaning *a, const Meaning *b) {
    bool same = a->step_count == b->step_count;
    for (int i = 0; same && i < a->step_count; i++)
        same = a->step[i].op == b->step[i].op && strcmp(a->step[i].along.name, b->step[i].along.name) == 0;
    return same;
}

static bool same_values(const Meaning *a, const Meaning *b) {
    return a->mode == b->mode && a->quantity == b->quantity &&
           cJSON_Compare(a->observable, b->observable, true) && same_steps(a, b);
}

// A curve's y is its values.
static bool same_axis(const Meaning *a, int axis_of_a, const Meaning *b, int axis_of_b) {
    const char *name = a->axis[axis_of_a].text;
    return strcmp(name, b->axis[axis_of_b].text) == 0 &&
           (*name || (axis_of_a == AXIS_Y && axis_of_b == AXIS_Y && same_values(a, b)));
}

// With NULL for the text, the key goes. A key that an edit names stays as the edit left it.
static void replace_in_view(SceneDocument *document, Edits edits, const char *name, const char *text) {
    for (size_t i = 0; i < edits.count; i++)
        if (edit_touches(edits.text[i], phrase("view.%s", name).text))
            return;
    cJSON *view = json_find(document->root.json, "view");
    if (text)
        json_set(view, name, cJSON_CreateString(text));
    else
        cJSON_DeleteItemFromObject(view, name);
}

bool follow_edits(SceneDocument *document, const SceneDocument *unedited, Edits edits, Error *error) {
    const char *const keys[] = {"x_label", "y_label"};
    const char *const labels[] = {unedited->scene.view.x_label, unedited->scene.view.y_label};
    Meaning was, is;
    if (!find_meaning(unedited, &was, error) || !find_meaning(document, &is, error))
        return false;
    for (int a = AXIS_X; *was.axis[AXIS_X].text && a <= AXIS_Y; a++)
        if (!same_axis(&is, a, &was, a))
            replace_in_view(document, edits, keys[a], same_axis(&is, a, &was, !a) ? labels[!a] : NULL);
    if (!same_values(&is, &was))
        replace_in_view(document, edits, "value_label", NULL);
    if (!same_steps(&is, &was) || is.quantity != was.quantity)
        replace_in_view(document, edits, "range", "auto");
    return true;
}
