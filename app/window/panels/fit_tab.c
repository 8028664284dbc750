// The sidebar's tab for a fit: the data, what its axes are, the free parameters and the background.
#include <math.h>

#include "app/window/panels/panels.h"
#include "app/window/state/axis_meaning.h"
#include "app/window/state/files.h"
#include "app/window/state/fit_offers.h"

static void file_row(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const char *file = scene_keyword(session_scene(desk->session), "data.file");
    if (!file)
        return;
    cut_top(room, px(ui, GAP));
    Rect row = cut_top(room, px(ui, CONTROL_HEIGHT));
    g_autofree char *name = g_filename_display_basename(file);
    bool exists = g_path_is_absolute(file); // and is not the gallery's
    if (exists && button(ui, cut_right(&row, button_width(ui, "Columns…")), "Columns…", BUTTON_PLAIN,
                         "Choose what is taken from the file"))
        session_reopen_data(desk->session);
    ui_target(ui, "data file", row, file);
    ui_text(ui, FONT_BODY, row, ALIGN_LEFT, ui->colour->text, name);
}

static void set_free(Desk *desk, int parameter, const Range *range) {
    g_autoptr(Changes) changes = changes_new();
    change_free(changes, session_scene(desk->session), parameter, range);
    session_change(desk->session, changes, NULL);
}

// In the unit in which it reads best. Returns what was typed, for g_free, or NULL.
static char *end_field(Ui *ui, Rect place, Knob knob, bool is_greatest) {
    KnobText text = knob_text(&knob);
    const char *typed =
        value_field(ui, phrase("%s %s", knob.path, is_greatest ? "to" : "from").text, place,
                    *knob.unit ? text.shown : short_number(knob.value, 6).text, text.precise, true,
                    is_greatest ? "The upper end of the search range" : "The lower end of the search range");
    return typed ? knob_typed_value(&knob, typed) : NULL;
}

static void range_row(Desk *desk, Rect *room, Knob knob) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    const FreeParameter *freed = free_range(scene, scene_find_parameter(scene, knob.path));
    if (!freed)
        return;
    int index = (int)(freed - scene->fit.free);
    Range range = {freed->least, freed->greatest, freed->logarithmic};
    Rect row = cut_top(room, px(ui, 24));
    cut_top(room, px(ui, 4));
    cut_left(&row, px(ui, 22));
    g_autoptr(Changes) changes = changes_new();
    change_free(changes, scene, freed->parameter, &range); // which puts `from` below `to`
    if (toggle_chip(ui, phrase("%s log", knob.path).text, cut_right(&row, px(ui, 30)), "log",
                    range.logarithmic,
                    "Search on a logarithmic scale, where only the order of magnitude is known"))
        changes_add(changes, "fit.free.%d.scale=%s", index, range.logarithmic ? "linear" : "log");
    double width = floor(row.width / 2) - px(ui, 3);
    for (int end = 0; end < 2; end++) {
        knob.value = end ? range.to : range.from;
        g_autofree char *typed = end_field(ui, cut_left(&row, width), knob, end);
        cut_left(&row, px(ui, 3));
        if (typed)
            changes_add(changes, "fit.free.%d.%s=%s", index, end ? "to" : "from", typed);
    }
    if (changes->len > 1)
        session_change(desk->session, changes, NULL);
}

static void parameter_rows(Desk *desk, Rect *room, const Knob *knob) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    int parameter = scene_find_parameter(scene, knob->path);
    if (parameter < 0)
        return;
    Rect row = cut_top(room, px(ui, 26));
    Phrase name = phrase("%s value", knob->path);
    KnobText value = knob_text(knob);
    double width = g_str_equal(ui->entry.owner, name.text)
                       ? px(ui, 110)
                       : ui_text_width(ui, FONT_BODY, value.shown) + px(ui, 10);
    const char *typed = value_field(ui, name.text, cut_right(&row, fmax(width, px(ui, 34))), value.shown,
                                    value.precise, false, "Click to type a value");
    bool is_free = free_range(scene, parameter);
    if (tick_box(ui, phrase("%s free", knob->path).text, row, knob->label, is_free,
                 phrase("Tick to let the fit vary %s", knob->path).text)) {
        Range range = offered_range(scene, parameter);
        set_free(desk, parameter, is_free ? NULL : &range);
    } else if (typed) {
        g_autofree char *text = knob_typed_value(knob, typed);
        g_autoptr(Changes) changes = changes_new();
        changes_add(changes, "%s=%s", knob->path, text);
        desk_change_experiment(desk, changes);
    }
    range_row(desk, room, *knob);
}

static bool is_listed(const Scene *scene, int parameter) {
    if (scene->plan->mode == MODE_STEADY && (parameter == PARAMETER_PERIODS || parameter == PARAMETER_TIME))
        return free_range(scene, parameter);
    return parameter >= 0 && scene_axis_of(scene, parameter) < 0 && !scene_formula(scene, parameter) &&
           (scene_uses_parameter(scene, parameter) || free_range(scene, parameter));
}

static void free_section(Desk *desk, Rect *room) {
    const Session *session = desk->session;
    const Scene *scene = session_scene(session);
    Knobs knobs;
    list_knobs(scene, session->document->original, 0, &knobs);
    int count = 0;
    for (int i = 0; i < knobs.count; i++)
        if (is_listed(scene, scene_find_parameter(scene, knobs.knob[i].path)))
            knobs.knob[count++] = knobs.knob[i];
    for (const FreeParameter *freed = scene->fit.free; freed < scene->fit.free + scene->fit.free_count;
         freed++)
        if (!scene_uses_parameter(scene, freed->parameter) && is_listed(scene, freed->parameter))
            knobs.knob[count++] = knob_of_parameter(scene, session->document->original, freed->parameter, 0);
    heading(&desk->ui, room, "Tick what is unknown");
    for (int i = 0; i < count; i++)
        parameter_rows(desk, room, &knobs.knob[i]);
}

// Every range that is offered for an endless drive follows from its frequency, which no file tells.
static void frequency_row(Desk *desk, Rect *room) {
    const Scene *scene = session_scene(desk->session);
    if (scene->plan->mode != MODE_STEADY || !is_listed(scene, PARAMETER_FREQUENCY))
        return;
    Knob knob = knob_of_parameter(scene, scene, PARAMETER_FREQUENCY, 0);
    KnobText value = knob_text(&knob);
    const char *typed =
        value_field(&desk->ui, "drive frequency", labelled_row(&desk->ui, room, "Frequency"), value.shown,
                    value.precise, true, "Type the experiment's value. The ranges below follow it");
    g_autofree char *text = typed ? knob_typed_value(&knob, typed) : NULL;
    g_autoptr(Changes) changes = changes_new();
    if (text) {
        changes_add(changes, "frequency=%s", text);
        desk_change_experiment(desk, changes);
    }
}

static void background_row(Desk *desk, Rect *room, const char *label, int first_bit) {
    static const char *const labels[] = {"by row", "by column", "along x", "along y"};
    static const char *const hints[] = {
        "Each row of the data has an offset of its own, as where a sensor drifts",
        "Each column has an offset of its own", "The data lies on a slope along x",
        "The data lies on a slope along y"};
    Rect row = labelled_row(&desk->ui, room, label);
    double half = floor((row.width - px(&desk->ui, 4)) / 2);
    for (int i = first_bit; i < first_bit + 2; i++) {
        const Scene *scene = session_scene(desk->session);
        unsigned bit = 1u << i, background = scene->fit.background;
        bool applies = scene->plan->axis_count > 1 || bit == BACKGROUND_SLOPE_X || background & bit;
        Rect place = (i == first_bit ? cut_left : cut_right)(&row, half);
        if (!applies || !toggle_chip(&desk->ui, labels[i], place, labels[i], background & bit, hints[i]))
            continue;
        g_autoptr(Changes) changes = changes_new();
        change_background(changes, scene, background ^ bit);
        session_change(desk->session, changes, NULL);
    }
}

static void noise_row(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Rect row = labelled_row(ui, room, "Noise");
    double half = floor((row.width - px(ui, 4)) / 2);
    bool robust = session_scene(session)->fit.loss == LOSS_ROBUST;
    if (toggle_chip(ui, "spikes", cut_left(&row, half), "spikes", robust,
                    "Give outliers less weight, by Huber's loss"))
        session_set(session, "fit.loss=%s", robust ? "squares" : "robust");
    const Scene *scene = session_scene(session);
    NoiseSource source;
    bool is_noisy = scene_noise_source(scene, 0, &source);
    Error error;
    if (scene->plan->model == MODEL_QUBIT &&
        toggle_chip(ui, "slow noise", cut_right(&row, half), "slow", is_noisy,
                    "Slow charge or flux noise in ε, which broadens all lines equally. Its σ is the "
                    "parameter spread"))
        session_take_scene(session, scene_with_free_noise(scene, !is_noisy, &error), &error);
}

void fit_tab(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    if (!session_scene(desk->session)->data) {
        cut_top(room, px(ui, MARGIN));
        ui_paragraph(
            ui, FONT_BODY, room, ui->colour->muted,
            "Drop a measured map or curve on the window, to lay it beside the theory and fit it. It may "
            "be text, NumPy, MATLAB, HDF5 or netCDF.");
        cut_top(room, px(ui, GAP));
        if (button(ui, cut_top(room, px(ui, CONTROL_HEIGHT)), "Open a measured file…", BUTTON_PLAIN, NULL))
            desk_open_dialog(desk, DIALOG_OPEN);
        return;
    }
    file_row(desk, room);
    for (int axis = AXIS_X; axis < session_scene(desk->session)->plan->axis_count; axis++)
        data_axis_rows(desk, room, axis);
    heading(ui, room, "The experiment");
    frequency_row(desk, room);
    if (session_scene(desk->session)->plan->axis_count > 1)
        background_row(desk, room, "Offsets", 0);
    background_row(desk, room, "Slope", 2);
    noise_row(desk, room);
    free_section(desk, room);
}
