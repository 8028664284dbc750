#include "render/figure/sheet_plan.h"

#include <math.h>
#include <string.h>

#include "render/figure/equations.h"
#include "render/figure/labels.h"

enum { MOST_FRAMES_ON_A_PAGE = 12, MOST_NAMED_DIFFERENCES = 3 };

static uint32_t frames_of(const Scene *scene) {
    return scene->plan->axis[AXIS_Z].points;
}

static bool add_slot(Sheet *sheet, const Scene *scene, size_t source, int panel, uint32_t frame,
                     Error *error) {
    if (sheet->count == MAX_PLOTS)
        return error_set(error, STATUS_BAD_INPUT,
                         "a figure holds at most %d panels; give fewer results or view.panels", MAX_PLOTS);
    SheetSlot *slot = &sheet->slot[sheet->count++];
    *slot = (SheetSlot){.source = source, .frame = frame};
    return subject_plan(&slot->subject, scene, panel, error);
}

// On a still page a stack that is alone shows evenly spaced frames, and among other panels its last.
static bool add_slots(Sheet *sheet, const Scene *scene, size_t source, bool alone, Error *error) {
    uint32_t last = frames_of(scene) - 1;
    bool spread = alone && !sheet->animated && subject_count(scene) == 1;
    int steps = spread ? (int)MIN(last, MOST_FRAMES_ON_A_PAGE - 1) : 0;
    for (int step = 0; step <= steps; step++) {
        uint32_t frame = steps ? (uint32_t)lround((double)last * step / steps) : last;
        for (int panel = 0; panel < subject_count(scene); panel++)
            if (!add_slot(sheet, scene, source, panel, frame, error))
                return false;
    }
    return true;
}

static bool differs_among(const Scene *const *scenes, size_t count, const Scene *scene, int parameter) {
    for (size_t i = 0; i < count; i++) {
        int same = scene_find_parameter(scenes[i], scene->parameter[parameter].name);
        if (same >= 0 && scenes[i]->plan->parameter[same] != scene->plan->parameter[parameter])
            return true;
    }
    return false;
}

// Such as "Δ = 0.3", for runs of one scene. NULL where there is no short answer.
static char *differences(const Scene *const *scenes, size_t count, const Scene *scene) {
    GString *text = g_string_new(NULL);
    int named = 0;
    for (int p = 0; p < scene->parameter_count; p++) {
        if (!scene_uses_parameter(scene, p) || scene_axis_of(scene, p) >= 0 || scene_formula(scene, p) ||
            !differs_among(scenes, count, scene, p))
            continue;
        g_autofree char *part = label_of_parameter_value(scene, p, scene->plan->parameter[p]);
        g_string_append_printf(text, "%s%s", named++ ? ", " : "", part);
    }
    return g_string_free(text, named == 0 || named > MOST_NAMED_DIFFERENCES);
}

static void name_results(Sheet *sheet, const Scene *const *scenes, size_t count) {
    bool same_title = true;
    for (size_t i = 1; i < count; i++)
        same_title &= strcmp(scenes[i]->title, scenes[0]->title) == 0;
    sheet->heading = same_title ? g_strdup(scenes[0]->title) : NULL;
    for (int i = 0; i < sheet->count; i++) {
        SheetSlot *slot = &sheet->slot[i];
        const Scene *scene = slot->subject.scene;
        if (i == 0 || slot->source != slot[-1].source)
            slot->name = same_title ? differences(scenes, count, scene) : g_strdup(scene->title);
    }
}

// Of the first scene. Each other result's title says how it differs.
static void add_parameter_values(Sheet *sheet, const Scene *scene) {
    g_autofree char *title = sheet->heading, *values = label_of_parameters(scene);
    sheet->heading = title && *title ? g_strconcat(title, "\n", values, NULL) : g_strdup(values);
}

// A result with no z stands still beside the others.
static bool count_frames(Sheet *sheet, const Scene *const *scenes, size_t count, Error *error) {
    sheet->frames = 0;
    for (size_t i = 0; i < count; i++) {
        if (scenes[i]->plan->axis_count < MAX_AXES)
            continue;
        if (sheet->frames && sheet->frames != frames_of(scenes[i]))
            return error_set(error, STATUS_BAD_INPUT,
                             "the results have %u and %u frames, but a movie needs the same number",
                             sheet->frames, frames_of(scenes[i]));
        sheet->frames = frames_of(scenes[i]);
    }
    return sheet->frames ||
           error_set(error, STATUS_BAD_INPUT,
                     "a movie shows the frames of sweep.z, and this scene has no z axis; add one, "
                     "or write a .png");
}

bool sheet_plan(Sheet *sheet, const Scene *const *scenes, size_t count, FigureFormat format, Error *error) {
    *sheet = (Sheet){.animated = format.animated, .frames = 1};
    if (format.animated && !count_frames(sheet, scenes, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_slots(sheet, scenes[i], i, count == 1, error))
            return false;
    name_results(sheet, scenes, count);
    if (scenes[0]->view.show_parameters)
        add_parameter_values(sheet, scenes[0]);
    const Subject *first = &sheet->slot[0].subject;
    PageContent content = {.panels = sheet->count};
    for (int a = AXIS_X; a <= AXIS_Y && sheet->count == 1 && first->form == FORM_MAP; a++)
        content.cells[a] = first->grid.axis[a].points;
    return page_plan(&scenes[0]->view, content, format.medium, &sheet->page, error);
}

static bool shows_population(const Subject *subject) {
    if (subject->result->derived || subject->with_data || subject->panel == PANEL_STDERR ||
        subject->panel == PANEL_FOURIER)
        return false;
    for (int i = 0; subject->panel != PANEL_RAW && i < subject->scene->step_count; i++)
        if (step_changes_quantity(subject->scene->step[i].op))
            return false;
    return values_are_populations(subject->scene);
}

static bool can_share_colors(const Subject *a, const Subject *b) {
    return a->form == FORM_MAP && b->form == FORM_MAP &&
           a->scale.range.logarithmic == b->scale.range.logarithmic &&
           (strcmp(a->value_label, b->value_label) == 0 || (shows_population(a) && shows_population(b)));
}

static Range union_of(Range a, Range b) {
    Range both = {fmin(fmin(a.from, a.to), fmin(b.from, b.to)), fmax(fmax(a.from, a.to), fmax(b.from, b.to)),
                  a.logarithmic};
    return a.from < a.to ? both : (Range){both.to, both.from, both.logarithmic};
}

// Maps that can share take the colour map of the first of them, and a range that holds them all.
static void share_colors(Sheet *sheet) {
    Subject *first = &sheet->slot[0].subject;
    sheet->one_colorbar = sheet->count > 1;
    int leader[MAX_PLOTS];
    for (int i = 0; i < sheet->count; i++) {
        const Subject *subject = &sheet->slot[i].subject;
        for (leader[i] = 0; leader[i] < i && !can_share_colors(&sheet->slot[leader[i]].subject, subject);)
            leader[i]++;
        ColorScale *shared = &sheet->slot[leader[i]].subject.scale;
        shared->range = union_of(shared->range, subject->scale.range);
        bounds_include(&shared->values, (double[]){subject->scale.values.low, subject->scale.values.high}, 2);
        sheet->one_colorbar &= leader[i] == 0;
    }
    bool same_label = true;
    for (int i = 0; i < sheet->count; i++) {
        sheet->slot[i].subject.scale = sheet->slot[leader[i]].subject.scale;
        same_label &= strcmp(sheet->slot[i].subject.value_label, first->value_label) == 0;
    }
    if (sheet->one_colorbar && !same_label) {
        g_free(first->value_label);
        first->value_label = g_strdup("Population");
    }
}

// Below the title, where the figure holds one result against its data.
static void add_fitted_values(Sheet *sheet) {
    const Result *result = sheet->slot[0].subject.result;
    bool with_data = false;
    for (int i = 0; i < sheet->count; i++)
        with_data |= sheet->slot[i].subject.with_data;
    if (!with_data || sheet->slot[sheet->count - 1].source > 0 || result->scene->fit.free_count == 0)
        return;
    g_autofree char *title = sheet->heading, *values = label_of_fit(result->scene, result->covariance);
    sheet->heading = g_strconcat(title, *title ? "\n" : "", values, NULL);
}

bool sheet_attach(Sheet *sheet, const Result *const *results, const Cancel *cancel, Error *error) {
    for (int i = 0; i < sheet->count; i++) {
        SheetSlot *slot = &sheet->slot[i];
        bool another_frame = i > 0 && slot->source == slot[-1].source && slot->frame != slot[-1].frame;
        if (!subject_attach(&slot->subject, results[slot->source], error))
            return false;
        if (!(another_frame ? subject_copy_scale(&slot->subject, &slot[-1].subject, error)
                            : subject_find_scale(&slot->subject, cancel, error)))
            return false;
    }
    share_colors(sheet);
    add_fitted_values(sheet);
    return true;
}

void sheets_share_ranges(Sheet *sheets, uint32_t count) {
    for (int panel = 0; panel < sheets->count; panel++) {
        ColorScale all = sheets->slot[panel].subject.scale;
        for (uint32_t i = 1; i < count; i++) {
            const ColorScale *own = &sheets[i].slot[panel].subject.scale;
            all.range = union_of(all.range, own->range);
            bounds_include(&all.values, (double[]){own->values.low, own->values.high}, 2);
        }
        for (uint32_t i = 0; i < count; i++)
            sheets[i].slot[panel].subject.scale = all;
    }
}

void sheet_free(Sheet *sheet) {
    g_free(sheet->heading);
    for (int i = 0; i < sheet->count; i++) {
        subject_free(&sheet->slot[i].subject);
        g_free(sheet->slot[i].name);
    }
}
