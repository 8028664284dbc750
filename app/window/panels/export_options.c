// The export dialog's own choices: the format, and a figure's size, theme and panels.
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/exports.h"

static const char *const ENDINGS[] = {"png", "pdf", "svg", "html", "npz", "csv", "txt", "mp4", "gif"};

static const char *const SIZES[] = {"As in the scene", "One column, 86 mm", "Two columns, 178 mm",
                                    "A slide, 1920 × 1080"};
static const char *const SIZE_EDITS[][2] = {
    {NULL, NULL},
    {"view.width=86 mm", "view.height=null"},
    {"view.width=178 mm", "view.height=null"},
    {"view.width=1920", "view.height=1080"},
};

// The figure of a fit has its cut already.
static bool offers_probe(const Desk *desk) {
    const Session *session = desk->session;
    return export_order(desk).subject != EXPORT_MOTION && session_scene(session)->view.probe_count &&
           !session_shows_data(session);
}

static bool names_a_movie(const Picker *picker) {
    return g_regex_match_simple("\\.(mp4|gif)$", picker->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool offers_movie(const Desk *desk, ExportSubject subject) {
    const Scene *scene = session_scene(desk->session);
    Knob knob;
    return subject == EXPORT_VALUES   ? scene->plan->axis_count > AXIS_Z
           : subject == EXPORT_MOTION ? scene_has_probe(scene)
                                      : desk_present_knob(desk, &knob);
}

ExportOrder export_order(const Desk *desk) {
    ExportOrder order = {.subject = EXPORT_VALUES, .turning = desk->sphere.turning};
    if (!names_a_movie(&desk->picker))
        return order;
    if (offers_movie(desk, desk->picker.movie))
        order.subject = desk->picker.movie;
    while (order.subject < EXPORT_SLIDER && !offers_movie(desk, order.subject))
        order.subject++;
    return order.subject != EXPORT_SLIDER || desk_present_knob(desk, &order.knob) ? order : (ExportOrder){0};
}

static void movie_row(Desk *desk, Rect *room) {
    Knob knob = {0};
    desk_present_knob(desk, &knob);
    g_autofree char *slider = g_strconcat("The slider ", knob.label, NULL);
    const char *const all[] = {"The frames of z", "The motion at the probe", slider}, *labels[COUNT_OF(all)];
    ExportSubject subjects[COUNT_OF(all)], present = export_order(desk).subject;
    Choices choices = {.label = labels, .chosen = -1};
    for (ExportSubject subject = EXPORT_VALUES; subject <= EXPORT_SLIDER; subject++) {
        if (!offers_movie(desk, subject))
            continue;
        choices.chosen = subject == present ? choices.count : choices.chosen;
        subjects[choices.count] = subject;
        labels[choices.count++] = all[subject];
    }
    int picked = menu(&desk->ui, "movie", labelled_row(&desk->ui, room, "Movie of"), all[present], choices,
                      "The slider is the one that was moved last. The motion needs a pinned probe");
    if (picked < 0)
        return;
    desk->picker.movie = subjects[picked];
    desk->picker.takes_keyboard = true;
}

double export_options_height(const Desk *desk) {
    return px(&desk->ui, 96 + 30 * offers_probe(desk) + 32 * names_a_movie(&desk->picker));
}

static void format_row(Desk *desk, Rect *room) {
    Picker *picker = &desk->picker;
    Choices choices = {ENDINGS, COUNT_OF(ENDINGS), -1, NULL};
    const char *dot = strrchr(picker->name, '.');
    for (int i = 0; dot && i < choices.count; i++)
        choices.chosen = g_ascii_strcasecmp(dot + 1, ENDINGS[i]) == 0 ? i : choices.chosen;
    int picked = segments(&desk->ui, labelled_row(&desk->ui, room, "Format"), choices);
    if (picked < 0)
        return;
    size_t stem = choices.chosen >= 0 ? (size_t)(dot - picker->name) : strlen(picker->name);
    g_snprintf(picker->name + stem, sizeof picker->name - stem, ".%s", ENDINGS[picked]);
    picker->takes_keyboard = true;
}

void export_options(Desk *desk, Rect room) {
    Ui *ui = &desk->ui;
    Picker *picker = &desk->picker;
    const bool has_probe = offers_probe(desk), is_movie = names_a_movie(picker); // as the room was measured
    format_row(desk, &room);
    if (is_movie)
        movie_row(desk, &room);
    int size = menu(ui, "figure size", labelled_row(ui, &room, "Figure size"), SIZES[picker->size],
                    (Choices){SIZES, COUNT_OF(SIZES), picker->size, NULL}, NULL);
    picker->size = size >= 0 ? size : picker->size;
    picker->dark ^= switch_row(ui, &room, "Dark background", picker->dark, NULL);
    if (has_probe)
        picker->with_probe ^=
            switch_row(ui, &room, "With the probe's cuts and trace", picker->with_probe, NULL);
}

Changes *export_changes(const Desk *desk) {
    const Picker *picker = &desk->picker;
    const Scene *scene = session_scene(desk->session);
    Changes *changes = changes_new();
    for (int i = 0; i < 2 && SIZE_EDITS[picker->size][i]; i++)
        changes_add(changes, "%s", SIZE_EDITS[picker->size][i]);
    changes_add(changes, "view.theme=%s", picker->dark ? "dark" : "light");
    unsigned added = 0;
    if (picker->with_probe && scene->view.probe_count)
        added = PANEL_BIT(PANEL_TRACE) |
                (scene->view.probe_count > 1 ? PANEL_BIT(PANEL_CUT_X) | PANEL_BIT(PANEL_CUT_Y) : 0);
    session_add_export_panels(desk->session, changes, added);
    return changes;
}
