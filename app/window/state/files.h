// A session's dealings with files: opening, turning to another scene, reloading and saving.
#pragma once

#include "app/window/state/session.h"

// For a list of documents that owns them.
GPtrArray *documents_new(void);

void session_select(Session *session, Document *document);
// Both turn to a scene that is open already.
bool session_open(Session *session, const char *path);
bool session_open_gallery(Session *session, size_t index);
// A measured file is read in the background, and opens once that is done unless `session->opening` asks.
// These two read the file again with other choices, and the present scene's file.
void session_choose_columns(Session *session, Measurement *choices);
void session_reopen_data(Session *session);
// Opens what `session->opening` has waiting.
bool session_accept_opening(Session *session);
void session_follow_opening(Session *session);
// `step` is 1 or -1. Stops at either end.
void session_turn_page(Session *session, int step);
unsigned session_page(const Session *session);
// The first with unsaved changes, the present one before the others; or NULL.
Document *session_unsaved(const Session *session);

bool session_save(Session *session, const char *path);
// Settles what becomes of `newer_on_disk`.
void session_answer_reload(Session *session, bool reload);

// Reloads the present scene if its file has changed.
void session_follow_file(Session *session);
