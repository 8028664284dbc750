// The scene's equations and its questions, typeset as a figure's labels are.
#include <math.h>

#include "app/window/panels/chart.h"
#include "render/figure/equations.h"
#include "render/figure/text.h"

// At a scale of 1.
static const double SIDEBAR_FONT = 13, LEAST_SIDEBAR_FONT = 10, QUESTION_FONT = 16, LARGEST_FONT = 44;
static const double LINE_GAP = 0.3; // in units of the font's size

static double lines_height(char **lines, double size, double width) {
    double height = 0;
    for (char **line = lines; *line; line++)
        height += text_measure((Label){.text = *line, .size = size, .room = width}).height + LINE_GAP * size;
    return ceil(height);
}

// Lines from `first_accented` on have the colour of the first curve.
static void show_lines(const Ui *ui, Canvas *canvas, Rect place, char **lines, double size,
                       int first_accented) {
    g_autofree char *text = g_strjoinv("\n", lines);
    if (canvas_is_stale(canvas, place, "%d %g %s", ui->theme, size, text)) {
        cairo_t *cr = canvas_begin(canvas, (Rect){0});
        Anchor anchor = {.x = middle_of(place).x, .y = place.y + LINE_GAP * size / 2, .along = 0.5};
        for (int i = 0; lines[i]; i++) {
            Label label = {.text = lines[i], .size = size, .room = place.width};
            set_color(cr, i < first_accented ? theme_ink(ui->theme) : theme_series(ui->theme, 0), 1);
            text_draw(cr, label, anchor);
            anchor.y += text_measure(label).height + LINE_GAP * size;
        }
        canvas_end(canvas, cr);
    }
    canvas_show(canvas);
}

// The largest font, down to `least`, at which the lines fit the room.
static double fitting_size(char **lines, Rect room, double least, double most) {
    double size = most;
    while (size > least && lines_height(lines, size, room.width) > room.height)
        size = fmax(floor(0.92 * size), least);
    return size;
}

static char **present_equations(Desk *desk) {
    const Scene *scene = session_scene(desk->session);
    if (scene != desk->equations_of) {
        g_autofree char *text = equations_of_scene(scene);
        g_strfreev(desk->equation_lines);
        desk->equation_lines = g_strsplit(text, "\n", -1);
        scene_release(desk->equations_of);
        desk->equations_of = scene_retain(scene);
    }
    return desk->equation_lines;
}

void equation_rows(Desk *desk, Rect *room, double bottom) {
    Ui *ui = &desk->ui;
    heading(ui, room, "Equations");
    if (room->y > bottom) { // nothing is typeset until it is scrolled into view
        cut_top(room, px(ui, CONTROL_HEIGHT));
        return;
    }
    char **lines = present_equations(desk);
    Rect spare = {.width = room->width, .height = bottom - room->y};
    double size = fitting_size(lines, spare, px(ui, desk->presenting ? LEAST_SIDEBAR_FONT : SIDEBAR_FONT),
                               px(ui, SIDEBAR_FONT));
    Rect place = cut_top(room, fmin(lines_height(lines, size, room->width), ui->screen.height));
    show_lines(ui, &desk->equations.canvas, place, lines, size, G_MAXINT);
    if (ui_target(ui, "equations", place, "Click to fill the screen (E)").clicked)
        desk->panes.filling = PANE_EQUATIONS;
}

void equations_panel(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    char **lines = present_equations(desk);
    place = inset(place, px(ui, 30), px(ui, 20));
    double size = fitting_size(lines, place, px(ui, LEAST_SIDEBAR_FONT),
                               fmin(px(ui, LARGEST_FONT), round(place.width / 26)));
    place = centred(place, place.width, fmin(lines_height(lines, size, place.width), place.height));
    ui_mark(ui, "equations", place);
    show_lines(ui, &desk->equations.canvas, place, lines, size, G_MAXINT);
}

void desk_step_question(Desk *desk) {
    const int steps = 2 * session_scene(desk->session)->question_count;
    if (steps == 0)
        session_say(desk->session, "This scene has no questions");
    desk->question_step = desk->question_step < steps ? desk->question_step + 1 : 0;
}

// The answer's room is kept from the start, so that nothing moves when it appears.
bool question_strip(Desk *desk, Rect *stage_room) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    const int index = (desk->question_step - 1) / 2;
    if (desk->question_step == 0 || index >= scene->question_count)
        return false;
    const bool answered = desk->question_step % 2 == 0;
    const Question *question = &scene->question[index];
    g_autofree char *asked =
        g_strdup_printf("Question %d of %d:  %s", index + 1, scene->question_count, question->question);
    g_autofree char *answer = g_strdup(question->answer);
    char *lines[] = {asked, answer, NULL};
    const double margin = px(ui, 16), pad = px(ui, 6);
    Rect most = {.width = stage_room->width - 2 * margin, .height = round(0.25 * stage_room->height)};
    double size = fitting_size(lines, most, px(ui, LEAST_SIDEBAR_FONT), px(ui, QUESTION_FONT));
    Rect place = cut_bottom(stage_room, fmin(lines_height(lines, size, most.width), most.height) + 2 * pad);
    gui_fill(place, faded(ui->colour->accent_wash, 0.5), 0);
    lines[1] = answered ? answer : NULL;
    show_lines(ui, &desk->question, inset(place, margin, pad), lines, size, 1);
    if (ui_target(ui, answered ? "answer" : "question", place, NULL).clicked)
        desk_step_question(desk);
    return true;
}

void question_button(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const int count = session_scene(desk->session)->question_count, step = desk->question_step;
    if (count == 0)
        return;
    const char *label = step == 0          ? "Ask a question (A)"
                        : step % 2         ? "Show the answer (A)"
                        : step < 2 * count ? "Next question (A)"
                                           : "Back to the notes (A)";
    cut_top(room, px(ui, 4));
    if (button(ui, cut_top(room, px(ui, CONTROL_HEIGHT)), label, BUTTON_PLAIN, NULL))
        desk_step_question(desk);
}
