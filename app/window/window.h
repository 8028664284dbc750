// The window: a loop from input to the session to the screen.
#pragma once

#include <stdio.h>

#include "app/window/panels/panels.h"
#include "render/gl/display.h"

typedef struct {
    DisplayOptions display;
    RunnerOptions runner; // only the devices and threads count
    bool presenting;
    bool has_theme;
    Theme theme;
    FILE *log; // gets a line of JSON for each frame; or NULL
} WindowOptions;

typedef struct {
    Display display;
    Triangles *triangles;
    Session session;
    Desk desk;
    FILE *log;

    uint32_t wake_event;
    atomic_bool wake_is_queued;
    bool interrupted; // by a signal
    bool full_screen;
    bool ignores_pointer;
    char *title;
    double wait;            // seconds until the next step is due
    double woke_at;         // when the last step stopped waiting for input
    double drawn_at;        // when the last frame went to the screen
    double changed_at;      // when the scene changed, if no frame has gone there since; or 0
    unsigned drawn_version; // of the main map in the last frame
} Window;

// Takes the documents over, even where it fails, and shows the one at `first`.
Window *window_open(const WindowOptions *options, GPtrArray *documents, unsigned first, Error *error);
void window_close(Window *window);

// Sleeps until there is something to do, for `longest` seconds at most, and does it. True if it drew a frame.
bool window_step(Window *window, double longest);
// Until the user closes it.
bool window_run(Window *window, Error *error);
// Waits for the finished result, and saves the whole window as a PNG.
bool window_screenshot(Window *window, const char *path, Error *error);
