#include "app/window/state/exports.h"

#include <math.h>
#include <string.h>

#include "app/window/state/fits.h"
#include "render/figure/panel_list.h"

static const double EXPORT_PROGRESS_SECONDS = 0.25;

void session_add_export_panels(const Session *session, Changes *changes, unsigned panels) {
    if (session_shows_data(session)) { // a scene that lists no panels gets the figure of a fit
        if (!scene_has_panel(session_scene(session), PANEL_DATA))
            changes_add(changes, "view.panels=null");
        return;
    }
    bool errors = session->quantity == QUANTITY_ERROR && session_has_jumps(session);
    change_panels(changes, session_scene(session), errors ? PANEL_BIT(PANEL_MAP) : 0,
                  panels | (errors ? PANEL_BIT(PANEL_STDERR) : 0));
}

// The points of processed values and of data are part of their meaning.
static void thin_for_preview(const Session *session, const Scene *scene, Changes *changes) {
    const uint32_t most_points = 128;
    const bool at_hand = scene->plan->axis_count <= AXIS_Z && feed_is_complete(&session->maps.live, scene, 0);
    if (at_hand || scene->data || scene->step_count || scene->plan->axis_count < 2 ||
        stored_holds(session->document->stored, scene))
        return;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (scene->plan->axis[axis].points > most_points)
            change_axis_points(changes, scene, axis, most_points);
}

ExportTask *session_start_export(Session *session, ExportOrder order, Changes *changes, Error *error) {
    ViewSelection selection = session_selection(session);
    selection_change_solver(&selection, changes);
    if (!order.path)
        thin_for_preview(session, selection.scene, changes);
    selection.scene = changes_apply(changes, selection.scene, error);
    const Fit *fit = selection.trajectories ? NULL : document_present_fit(session->document);
    ExportTask *task =
        selection.scene ? export_task_start(&selection, &session->maps, fit, order, error) : NULL;
    scene_release(selection.scene);
    return task;
}

bool session_export(Session *session, ExportOrder order, Changes *changes) {
    Error error;
    ExportTask *task = session_start_export(session, order, changes, &error);
    if (task)
        g_ptr_array_add(session->exports, task);
    else
        session_complain(session, &error);
    return task != NULL;
}

bool session_will_find_file(const Session *session, const char *path) {
    for (guint i = 0; i < session->exports->len; i++)
        if (strcmp(export_task_path(session->exports->pdata[i]), path) == 0)
            return true;
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

void session_export_quickly(Session *session) {
    g_autofree char *stem = document_stem(session->document);
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%s-%03u.png", stem, number);
        g_autofree char *path = g_canonicalize_filename(name, NULL);
        if (!session_will_find_file(session, path)) {
            g_autoptr(Changes) changes = changes_new();
            session_add_export_panels(session, changes, 0);
            session_export(session, (ExportOrder){.path = path}, changes);
            return;
        }
    }
}

double session_collect_exports(Session *session) {
    for (guint i = session->exports->len; i-- > 0;) {
        const ExportTask *task = session->exports->pdata[i];
        Error error;
        JobState state = export_task_state(task, &error);
        if (state == JOB_RUNNING)
            continue;
        if (state == JOB_FINISHED)
            session_say(session, "Wrote %s", export_task_path(task));
        else
            session_complain(session, &error);
        g_ptr_array_remove_index(session->exports, i);
    }
    return session->exports->len ? EXPORT_PROGRESS_SECONDS : (double)INFINITY;
}
