// The figures and results that a session writes in the background.
#pragma once

#include "app/window/state/session.h"

// Whether there is such a file, or an export is about to make one.
bool session_will_find_file(const Session *session, const char *path);
// Gives a figure these panels (see change_panels), and the standard error in place of the map where that is
// shown.
void session_add_export_panels(const Session *session, Changes *changes, unsigned panels);
// Of what is shown. The changes, which it adds to, apply to the file alone.
bool session_export(Session *session, ExportOrder order, Changes *changes);
// The same, as a task for the caller to keep. A preview that must be solved gets fewer points.
ExportTask *session_start_export(Session *session, ExportOrder order, Changes *changes, Error *error);
// A PNG in the working folder, under a name that no file has.
void session_export_quickly(Session *session);

// Reports those that have ended. Returns the seconds after which it must be called again, or infinity.
double session_collect_exports(Session *session);
