// One open scene, with its history and its file.
#pragma once

#include <glib.h>

#include "app/window/state/feed.h"
#include "app/window/state/measurement.h"
#include "app/window/state/reload.h"
#include "app/window/state/stored.h"

typedef struct {
    char *name;   // to show: the file's, or the gallery's
    char *path;   // NULL unless it is a file
    Edits preset; // the command line's, applied at each reading
    const Scene *scene;
    const Scene *original; // as last read or saved
    Stored *stored;        // the values in the file that was last read, or NULL
    bool modified;         // `scene` differs from `original`, in more than its probe
    GQueue past, future;
    char *gesture;      // edits of the same gesture make one step to undo
    char *file_version; // when it was last looked at
    Reload *reload;     // of that version, until its outcome is taken
    char *file_problem; // why that version cannot be read, or NULL
    bool is_guess;      // its scene was made up for a measured file, and the user has not been told so yet
    GPtrArray *fits;    // each Fit that has finished, the newest last
    // While another document is shown:
    Feed finished; // its map, if that was complete
    uint32_t frame;
} Document;

// `source` is scene_load's. The preset's texts must outlast the document; any `data` in it serves this once.
Document *document_open(const char *source, Edits preset, Error *error);
Document *document_of_text(const char *name, const char *text, size_t size, Edits preset, Error *error);
Document *document_of_gallery(size_t index, Edits preset, Error *error);
// It has no path, so that nothing is ever saved over the data. `preset` is applied once.
Document *document_of_measurement(const Measurement *measurement, Edits preset, Error *error);
void document_close(Document *document);

// `gesture` may be NULL, for a step of its own.
bool document_edit(Document *document, const Changes *changes, const char *gesture, Error *error);
// Goes on to a scene that is already made, as one step from `since`: any steps after that are dropped.
void document_supersede(Document *document, const Scene *since, const Scene *scene);
void document_end_gesture(Document *document);
void document_undo(Document *document);
void document_redo(Document *document);
// Goes back to the original, as a step that can be undone.
void document_reset(Document *document);

bool document_save(Document *document, const char *path, Error *error);

// Starts a `reload` if the file has changed since the last look.
void document_look_at_file(Document *document, Runner *runner);
// Once that has ended: the file's scene, if it is sound and not the original. Sets `file_problem` if it is
// broken. Takes a sound result's values in at once.
const Scene *document_finish_reload(Document *document);
// Makes it the original and the present scene, as a step that can be undone.
void document_adopt(Document *document, const Scene *scene);

// The name without its ending, to build file names on. For g_free.
char *document_stem(const Document *document);
