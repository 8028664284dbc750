// A session's dealings with files: opening, turning to another scene, reloading, saving and exporting.
#pragma once

#include "app/window/state/session.h"

// For a list of documents that owns them.
GPtrArray *documents_new(void);

void session_select(Session *session, Document *document);
// Both turn to it if it is open already.
bool session_open(Session *session, const char *path);
bool session_open_gallery(Session *session, size_t index);
// `step` is 1 or -1. Stops at either end.
void session_turn_page(Session *session, int step);
unsigned session_page(const Session *session);
// The first with unsaved changes, the present one before the others; or NULL.
Document *session_unsaved(const Session *session);

bool session_save(Session *session, const char *path);
// Settles what becomes of `newer_on_disk`.
void session_answer_reload(Session *session, bool reload);

// Whether there is such a file, or an export is about to make one.
bool session_will_find_file(const Session *session, const char *path);
// Gives a figure these panels (see change_panels), and the standard error in place of the map where that is
// shown.
void session_add_export_panels(const Session *session, Changes *changes, unsigned panels);
// The changes apply to the file alone.
bool session_export(Session *session, const char *path, const Changes *changes);
// A PNG in the working folder, under a name that no file has.
void session_export_quickly(Session *session);

// Reloads and collects exports. Returns the seconds after which it must be called again, or infinity.
double session_follow_files(Session *session);
