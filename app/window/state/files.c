#include "app/window/state/files.h"

#include <string.h>

static const double NOTICE_READING_SECONDS = 7; // more, for what a reader has assumed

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

// The finished map waits with its document, unless it would hold on to much memory.
static void put_aside(Session *session) {
    const size_t most_points = 1 << 21;
    Maps *maps = &session->maps;
    session->document->frame = session->frame;
    if (maps->live_scene && feed_is_complete(&maps->live, maps->live_scene, session->frame) &&
        grid_frame_points(&maps->live.snapshot->raw.grid) <= most_points) {
        session->document->finished = maps->live;
        maps->live = (Feed){0};
    }
}

void session_select(Session *session, Document *document) {
    if (document == session->document)
        return;
    if (session->document)
        put_aside(session);
    session->document = document;
    session->quantity = document->scene->data ? QUANTITY_MODEL : QUANTITY_VALUE;
    session->frame = document->frame;
    session->playback = (Playback){.moment = 1};
    g_clear_pointer(&session->held, scene_release);
    g_clear_pointer(&session->newer_on_disk, scene_release);
    probe_stop(&session->probe);
    // Another scene's map must not stand under this one's title, however briefly.
    maps_forget(&session->maps);
    session->maps.live = document->finished;
    document->finished = (Feed){0};
    watch_document(session);
    const char *warning = document->scene->warnings[0];
    const char *guess = "What the axes mean is a guess. Check it under Fit, and then press Run fit";
    session_say(session, "%s", warning ? warning : document->is_guess ? guess : "");
    document->is_guess = false;
}

static void add_page(Session *session, Document *opened) {
    g_ptr_array_insert(session->documents, (int)session_page(session) + 1, opened);
    session_select(session, opened);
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
    add_page(session, opened);
    return true;
}

void session_choose_columns(Session *session, Measurement *choices) {
    opening_read(&session->opening, session->sources.runner, choices);
}

void session_reopen_data(Session *session) {
    opening_stop(&session->opening);
    session->opening = (Opening){.replaced = session->document, .asks = true};
    session_choose_columns(session, measurement_of_scene(session_scene(session)));
}

bool session_accept_opening(Session *session) {
    Opening *opening = &session->opening;
    Measurement *measurement = opening->waiting;
    Document *replaced = opening->replaced;
    const Scene *scene =
        replaced ? measurement_scene(measurement, replaced->scene, &measurement->problem) : NULL;
    Document *opened =
        replaced ? NULL : document_of_measurement(measurement, (Edits){0}, &measurement->problem);
    if (!(measurement->is_read = scene || opened))
        return false;
    if (opened) {
        add_page(session, opened);
    } else {
        session_select(session, replaced);
        session_take_scene(session, scene, NULL);
    }
    const Warnings *notices = &measurement->reading.notices;
    g_autofree char *told = g_strjoinv("; ", (char **)notices->text);
    g_autofree char *advice = g_strdup(session->message.text);
    if (notices->count && !opening->asks) {
        session_say(session, "%s: %s.\n%s", session->document->name, told, advice);
        session->message.until += NOTICE_READING_SECONDS;
    }
    opening_stop(opening);
    return true;
}

void session_follow_opening(Session *session) {
    Opening *opening = &session->opening;
    Document *opened;
    Error error;
    if (opening_follow_scene(opening, &opened, &error))
        take_in(session, opened, &error);
    if (!opening_follow(opening) || opening->asks ||
        (opening->waiting->is_read && session_accept_opening(session)))
        return;
    opening->asks = measurement_has_choices(opening->waiting);
    if (!opening->asks) {
        session_complain(session, &opening->waiting->problem);
        opening_stop(opening);
    }
}

bool session_open(Session *session, const char *path) {
    Error error;
    opening_stop(&session->opening);
    if (file_is_measurement(path))
        return session_choose_columns(session, measurement_create(path)), true;
    Document *opened = opening_start_scene(&session->opening, session->sources.runner, path, &error);
    return session->opening.scene || take_in(session, opened, &error);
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

void session_follow_file(Session *session) {
    if (atomic_exchange(&session->file_touched, false))
        document_look_at_file(session->document, session->sources.runner);
    if (!session->document->reload || reload_is_running(session->document->reload))
        return;
    const Scene *newer = document_finish_reload(session->document);
    if (session->document->file_problem)
        session->message.text[0] = '\0'; // or "Saved" or "Reloaded" would hide the error
    if (newer) {
        scene_release(session->newer_on_disk);
        session->newer_on_disk = newer;
        if (!session->document->modified)
            session_answer_reload(session, true);
    }
}
