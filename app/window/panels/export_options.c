// The export dialog's own choices: the format, and a figure's size, theme and panels.
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/exports.h"

static const char *const ENDINGS[] = {"png", "pdf", "svg", "html", "npz", "csv", "txt", "mp4", "gif"};
enum { MOVIE_ENDINGS = 2 };

static const char *const SIZES[] = {"As in the scene", "One column, 86 mm", "Two columns, 178 mm",
                                    "A slide, 1920 × 1080"};
static const char *const SIZE_EDITS[][2] = {
    {NULL, NULL},
    {"view.width=86 mm", "view.height=null"},
    {"view.width=178 mm", "view.height=null"},
    {"view.width=1920", "view.height=1080"},
};

// The figure of a fit has its cut already.
static bool offers_probe(const Session *session) {
    return session_scene(session)->view.probe_count && !session_shows_data(session);
}

double export_options_height(const Desk *desk) {
    return px(&desk->ui, offers_probe(desk->session) ? 126 : 96);
}

static void format_row(Desk *desk, Rect *room) {
    Picker *picker = &desk->picker;
    bool has_frames = session_scene(desk->session)->plan->axis_count > AXIS_Z;
    Choices choices = {ENDINGS, (int)COUNT_OF(ENDINGS) - (has_frames ? 0 : MOVIE_ENDINGS), -1, NULL};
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
    const Session *session = desk->session;
    format_row(desk, &room);
    int size = menu(ui, "figure size", labelled_row(ui, &room, "Figure size"), SIZES[picker->size],
                    (Choices){SIZES, COUNT_OF(SIZES), picker->size, NULL}, NULL);
    picker->size = size >= 0 ? size : picker->size;
    picker->dark ^= switch_row(ui, &room, "Dark background", picker->dark, NULL);
    if (offers_probe(session))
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
