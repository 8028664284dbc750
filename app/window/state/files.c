#include "app/window/state/files.h"

#include <math.h>
#include <string.h>

static const double EXPORT_PROGRESS_SECONDS = 0.25;

GPtrArray *documents_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)document_close);
}

static void note_file_touched(void *context) {
    Session *session = context;
    session->file_touched = true;
    session->wake(session->wake_context);
}

static void watch_document(Session *session) {
    const char *path = session->document->path;
    watch_stop(session->watch);
    session->watch = path ? watch_start(path, note_file_touched, session) : NULL;
    session->file_touched = true; // it may have changed while nobody watched
}

void session_select(Session *session, Document *document) {
    if (document == session->document)
        return;
    session->document = document;
    session->quantity = QUANTITY_VALUE;
    session->frame = 0;
    session->playback = (Playback){.moment = 1};
    g_clear_pointer(&session->held, scene_release);
    g_clear_pointer(&session->newer_on_disk, scene_release);
    probe_stop(&session->probe);
    // Another scene's map must not stand under this one's title, however briefly.
    maps_forget(&session->maps);
    watch_document(session);
    const char *warning = document->scene->warnings[0];
    session_say(session, "%s", warning ? warning : "");
}

static bool take_in(Session *session, Document *opened, const Error *why_not) {
    if (!opened)
        return session_complain(session, why_not), false;
    for (guint i = 0; i < session->documents->len; i++) {
        Document *known = session->documents->pdata[i];
        if (strcmp(known->name, opened->name) == 0 && g_strcmp0(known->path, opened->path) == 0) {
            document_close(opened);
            session_select(session, known);
            return true;
        }
    }
    g_ptr_array_insert(session->documents, (int)session_page(session) + 1, opened);
    session_select(session, opened);
    return true;
}

bool session_open(Session *session, const char *path) {
    Error error;
    return take_in(session, document_open(path, (Edits){0}, &error), &error);
}

bool session_open_gallery(Session *session, size_t index) {
    Error error;
    return take_in(session, document_of_gallery(index, (Edits){0}, &error), &error);
}

unsigned session_page(const Session *session) {
    guint page = 0;
    g_ptr_array_find(session->documents, session->document, &page);
    return page;
}

void session_turn_page(Session *session, int step) {
    int page = (int)session_page(session) + step;
    if (page >= 0 && page < (int)session->documents->len)
        session_select(session, session->documents->pdata[page]);
}

Document *session_unsaved(const Session *session) {
    if (session->document->modified)
        return session->document;
    for (guint i = 0; i < session->documents->len; i++) {
        Document *document = session->documents->pdata[i];
        if (document->modified)
            return document;
    }
    return NULL;
}

bool session_save(Session *session, const char *path) {
    Error error;
    if (!document_save(session->document, path, &error))
        return session_complain(session, &error), false;
    watch_document(session);
    session_say(session, "Saved %s", path);
    return true;
}

void session_answer_reload(Session *session, bool reload) {
    if (reload) {
        document_adopt(session->document, session->newer_on_disk);
        const char *warning = session_scene(session)->warnings[0];
        session_say(session, "Reloaded %s%s%s", session->document->name, warning ? ": " : "",
                    warning ? warning : "");
    }
    g_clear_pointer(&session->newer_on_disk, scene_release);
}

void session_add_export_panels(const Session *session, Changes *changes, unsigned panels) {
    bool errors = session->quantity == QUANTITY_ERROR && session_scene(session)->plan->method == METHOD_JUMPS;
    change_panels(changes, session_scene(session), errors ? PANEL_BIT(PANEL_MAP) : 0,
                  panels | (errors ? PANEL_BIT(PANEL_STDERR) : 0));
}

bool session_export(Session *session, const char *path, const Changes *changes) {
    Error error;
    const Scene *scene = scene_edit(session_scene(session), changes_edits(changes), &error);
    ExportTask *task = NULL;
    if (scene) {
        const Feed *live = &session->maps.live;
        bool at_hand = scene->plan->axis[AXIS_Z].points == 1 && feed_is_complete(live, scene, 0);
        task = export_task_start(session->runner, scene, at_hand ? live->snapshot : NULL, path, &error);
    }
    scene_release(scene);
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
            session_export(session, path, changes);
            return;
        }
    }
}

static void collect_exports(Session *session) {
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
}

double session_follow_files(Session *session) {
    const Scene *newer =
        atomic_exchange(&session->file_touched, false) ? document_look_at_file(session->document) : NULL;
    if (newer) {
        scene_release(session->newer_on_disk);
        session->newer_on_disk = newer;
        if (!session->document->modified)
            session_answer_reload(session, true);
    }
    collect_exports(session);
    return session->exports->len ? EXPORT_PROGRESS_SECONDS : (double)INFINITY;
}
