// A label or a range was written for certain axes and values, and would be untrue of others. Where edits
// change what a figure shows, a label follows its axis, and what no longer applies gives way to the default.
#include "sim/matrix/step_grid.h"
#include "sim/scene/draft.h"
#include "sim/scene/edit.h"

// Texts that are equal where two scenes show the same thing.
typedef struct {
    char *axis[2];  // NULL for an absent x; a curve's y is its values
    char *values;   // the observable, the mode and the transforms
    GString *steps; // those that change the values' size or unit
} Meaning;

static Meaning meaning_of(const Draft *draft) {
    Meaning meaning = {.steps = g_string_new(NULL)};
    Grid grid = grid_of_scene(&draft->scene);
    for (int i = 0; i < draft->scene.step_count; i++) {
        const ProcessStep *step = &draft->scene.step[i];
        if (step_changes_quantity(step->op))
            g_string_append_printf(meaning.steps, "%d %s;", (int)step->op,
                                   step->op == STEP_DERIVATIVE ? grid.axis[step->given[AXIS_Y]].name : "");
        size_t first[2];
        Error impossible; // read_steps has taken the same steps
        step_grid(step, &grid, first, &impossible);
    }
    g_autofree char *observable = json_print(json_find(draft->root.json, "measure.observable"));
    meaning.values = g_strdup_printf("%s %d %s", observable, (int)draft->plan->mode, meaning.steps->str);
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        meaning.axis[a] = grid_has_axis(&grid, a)
                              ? g_strconcat(grid.axis[a].name, " ", grid.axis[a].unit, NULL)
                              : g_strdup(a == AXIS_Y ? meaning.values : NULL);
    grid_free(&grid);
    return meaning;
}

static void meaning_free(Meaning *meaning) {
    g_free(meaning->axis[AXIS_X]);
    g_free(meaning->axis[AXIS_Y]);
    g_free(meaning->values);
    g_string_free(meaning->steps, true);
}

// With NULL for the text, the key goes. A key that an edit names stays as the edit left it.
static void replace_in_view(Draft *draft, Edits edits, const char *name, const char *text) {
    for (size_t i = 0; i < edits.count; i++)
        if (edit_touches(edits.text[i], phrase("view.%s", name).text))
            return;
    cJSON *view = json_find(draft->root.json, "view");
    if (text)
        json_set(view, name, cJSON_CreateString(text));
    else
        cJSON_DeleteItemFromObject(view, name);
}

void follow_edits(Draft *draft, const Draft *unedited, Edits edits) {
    const char *const keys[] = {"x_label", "y_label"};
    const char *const labels[] = {unedited->scene.view.x_label, unedited->scene.view.y_label};
    Meaning was = meaning_of(unedited), is = meaning_of(draft);
    for (int a = AXIS_X; was.axis[AXIS_X] && a <= AXIS_Y; a++)
        if (g_strcmp0(is.axis[a], was.axis[a]) != 0)
            replace_in_view(draft, edits, keys[a],
                            g_strcmp0(is.axis[a], was.axis[!a]) == 0 ? labels[!a] : NULL);
    if (!g_str_equal(is.values, was.values))
        replace_in_view(draft, edits, "value_label", NULL);
    if (!g_string_equal(is.steps, was.steps))
        replace_in_view(draft, edits, "range", "auto");
    meaning_free(&was);
    meaning_free(&is);
}
