// The sidebar's tab for colours, guides and the `process` steps. None of them starts a solve.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/panels.h"

static void range_row(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    bool fixed = session_scene(session)->view.has_range;
    Range range = session_value_range(session);
    double step = fabs(range.logarithmic ? fmin(range.from, range.to) : range.to - range.from) / 100;
    if (!fixed)
        range =
            (Range){round_to_decade(range.from, step), round_to_decade(range.to, step), range.logarithmic};
    if (switch_row(ui, room, "Automatic range", !fixed, "Fit the colours to the values")) {
        if (fixed)
            session_set(session, "view.range=auto");
        else
            session_set(session, "view.range=[%.17g, %.17g]", range.from, range.to);
    }
    Rect ends = labelled_row(ui, room, "Low, high");
    double half = floor((ends.width - px(ui, 4)) / 2);
    for (int end = 0; end < 2; end++) {
        const char *typed =
            number_field(ui, end ? "view.range.1" : "view.range.0", (end ? cut_right : cut_left)(&ends, half),
                         end ? range.to : range.from, NULL);
        if (!typed)
            continue;
        g_autoptr(Changes) changes = changes_new();
        changes_add(changes, "view.range=[%.17g, %.17g]", range.from, range.to);
        changes_add(changes, "view.range.%d=%s", end, typed);
        session_change(session, changes, NULL);
    }
}

static void colours_section(Desk *desk, Rect *room) {
    static const char *const names[] = {"viridis", "magma", "inferno", "cividis", "grey", "diverging"};
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    const View *view = &scene->view;
    g_autoptr(Changes) changes = changes_new();
    heading(ui, room, "Colours");
    int picked = menu(ui, "view.colormap", labelled_row(ui, room, "Colour map"), names[view->colormap],
                      (Choices){names, COUNT_OF(names), (int)view->colormap, NULL}, "C goes to the next");
    if (picked >= 0)
        change_colormap(changes, scene, (Colormap)picked, view->reversed);
    if (switch_row(ui, room, "Reversed", view->reversed, NULL))
        change_colormap(changes, scene, view->colormap, !view->reversed);
    if (switch_row(ui, room, "Logarithmic", view->logarithmic, "L"))
        change_colour_scale(changes, view, !view->logarithmic);
    range_row(desk, room);
    heading(ui, room, "Guide lines");
    if (switch_row(ui, room, "Resonances ε = nω", view->guide_resonances, "The n-photon resonances, ε = nω"))
        change_guides(changes, !view->guide_resonances, view->guide_edge);
    if (switch_row(ui, room, "Edge A = |ε|", view->guide_edge, "Where the drive just reaches the crossing"))
        change_guides(changes, view->guide_resonances, !view->guide_edge);
    if (changes->len)
        session_change(desk->session, changes, NULL);
}

static void step_slider(Desk *desk, Rect *room, const char *path, const char *label, const GridAxis *axis,
                        Range range) {
    Knob knob = knob_of_setting(session_scene(desk->session), path, label, range, NULL);
    knob.value = isnan(knob.value) ? 0 : knob.value;
    knob.unit = axis->unit[0] ? g_intern_string(axis->unit) : "";
    slider(desk, room, &knob);
}

// `grid` is the one on which the step works.
static void step_sliders(Desk *desk, Rect *room, int index, const ProcessStep *step, const Grid *grid) {
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(grid, axis); axis++) {
        const GridAxis *along = &grid->axis[axis];
        Range span = {grid_ends(along).first, grid_ends(along).last, along->logarithmic};
        char path[64], label[96];
        snprintf(path, sizeof path, "process.%d.%s", index, axis_key(axis));
        snprintf(label, sizeof label, "%s %s", step->op == STEP_BLUR ? "σ along" : "At", along->name);
        if (step->op == STEP_BLUR && !along->logarithmic)
            step_slider(desk, room, path, label, along, (Range){0, fabs(span.to - span.from) / 20, false});
        if (step->op == STEP_CUT && step->given[axis])
            step_slider(desk, room, path, label, along, span);
        for (int end = 0; step->op == STEP_CROP && step->given[axis] && end < 2; end++) {
            snprintf(path, sizeof path, "process.%d.%s.%d", index, axis_key(axis), end);
            snprintf(label, sizeof label, "%s %s", along->name, end ? "to" : "from");
            step_slider(desk, room, path, label, along, span);
        }
    }
}

// A spectrum spans decades, and what a window or a derivative gives has both signs.
static void suit_colour_scale(Changes *changes, StepOp op, bool added) {
    if (op == STEP_FOURIER || (added && (op == STEP_WINDOW || op == STEP_DERIVATIVE)))
        changes_add(changes, "view.scale=%s", added && op == STEP_FOURIER ? "log" : "linear");
}

static void step_rows(Desk *desk, Rect *room, const Scene *scene, int index, const Grid *grid) {
    static const char *const names[] = {"Transpose", "Window", "Fourier transform", "Blur", "Derivative",
                                        "Crop",      "Cut"};
    Ui *ui = &desk->ui;
    const ProcessStep *step = &scene->step[index];
    const char *along = step->op != STEP_DERIVATIVE ? "" : step->given[AXIS_X] ? " along x" : " along y";
    g_autofree char *title = g_strdup_printf("%d. %s%s", index + 1, names[step->op], along);
    g_autofree char *name = g_strdup_printf("process.%d remove", index);
    Rect row = cut_top(room, px(ui, 26));
    bool removes = icon_button(ui, name, cut_right(&row, row.height), ICON_CLOSE, false, "Remove this step");
    ui_text(ui, FONT_BODY, row, ALIGN_LEFT, ui->colour->text, title);
    step_sliders(desk, room, index, step, grid);
    if (removes) {
        g_autoptr(Changes) changes = changes_new();
        changes_add(changes, "process.%d=null", index);
        suit_colour_scale(changes, step->op, false);
        session_change(desk->session, changes, NULL);
    }
}

// A new step starts mild: a slight blur, a crop that keeps everything, a cut through the middle. For g_free.
static char *new_step(StepOp op, int axis, const Grid *grid) {
    const GridAxis *x = &grid->axis[AXIS_X], *y = &grid->axis[AXIS_Y];
    double first = grid_ends(x).first, last = grid_ends(x).last;
    switch (op) {
    case STEP_BLUR:
        return g_strdup_printf("{\"op\": \"blur\", \"x\": %.2g}",
                               x->logarithmic ? 0 : fabs(last - first) / 200);
    case STEP_DERIVATIVE:
        return g_strdup_printf("{\"op\": \"derivative\", \"along\": \"%s\"}", axis_key(axis));
    case STEP_CUT: return g_strdup_printf("{\"op\": \"cut\", \"y\": %.17g}", y->at[y->points / 2]);
    case STEP_CROP:
        return g_strdup_printf("{\"op\": \"crop\", \"x\": [%.17g, %.17g], \"y\": [%.17g, %.17g]}", first,
                               last, grid_ends(y).first, grid_ends(y).last);
    case STEP_WINDOW: return g_strdup("{\"op\": \"window\"}");
    case STEP_FOURIER: return g_strdup("{\"op\": \"fourier\"}");
    default: return g_strdup("{\"op\": \"transpose\"}");
    }
}

static void add_step_menu(Desk *desk, Rect *room, const Scene *scene, const Grid *grid) {
    enum { FOR_CURVES = 2, ALONG_Y = 2 };
    static const char *const labels[] = {"Blur",   "Derivative along x", "Derivative along y",
                                         "Window", "Fourier transform",  "Transpose",
                                         "Crop",   "Cut along x"};
    static const StepOp ops[] = {STEP_BLUR,    STEP_DERIVATIVE, STEP_DERIVATIVE, STEP_WINDOW,
                                 STEP_FOURIER, STEP_TRANSPOSE,  STEP_CROP,       STEP_CUT};
    Ui *ui = &desk->ui;
    cut_top(room, px(ui, 4));
    int picked =
        menu(ui, "process", cut_top(room, px(ui, CONTROL_HEIGHT)), "Add a step",
             (Choices){labels, grid_has_axis(grid, AXIS_Y) ? COUNT_OF(labels) : FOR_CURVES, -1, NULL},
             "Steps run in order on the computed map, and follow the sliders");
    if (picked < 0)
        return;
    g_autofree char *step = new_step(ops[picked], picked == ALONG_Y ? AXIS_Y : AXIS_X, grid);
    g_autoptr(Changes) changes = changes_new();
    change_process(changes, scene, step);
    suit_colour_scale(changes, ops[picked], true);
    session_change(desk->session, changes, NULL);
}

static void process_section(Desk *desk, Rect *room) {
    const Scene *scene = desk->session->maps.selection.scene;
    if (scene->plan->axis_count == 0)
        return;
    heading(&desk->ui, room, "Processing");
    Grid swept = grid_of_scene(scene), grid;
    Error error;
    for (int i = 0; i <= scene->step_count && process_grid((Steps){scene->step, i}, &swept, &grid, &error);
         i++) {
        if (i < scene->step_count)
            step_rows(desk, room, scene, i, &grid);
        else if (grid_has_axis(&grid, AXIS_X))
            add_step_menu(desk, room, scene, &grid);
        grid_free(&grid);
    }
    grid_free(&swept);
}

void display_tab(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    colours_section(desk, room);
    process_section(desk, room);
    heading(ui, room, "Window");
    if (switch_row(ui, room, "Light theme", ui->theme == THEME_LIGHT, "T"))
        desk_toggle_theme(desk);
    desk->shows_notes ^= switch_row(ui, room, "Notes", desk->shows_notes, "N");
}
