// An SDL window with an OpenGL 3.3 core context. Everything in this folder runs on the thread that opened it.
#pragma once

#include "kernels/error.h"

BEGIN_C

typedef struct SDL_Window SDL_Window;

enum { SMALLEST_WIDTH = 800, SMALLEST_HEIGHT = 560 };

typedef struct {
    int width, height;    // 0 for most of the screen
    bool may_be_unseen;   // with no display, draw off screen instead of failing
    bool paced_by_screen; // a swap waits for the screen's refresh
} DisplayOptions;

typedef struct {
    SDL_Window *window;
    void *context;
} Display;

bool display_open(Display *display, const DisplayOptions *options, Error *error);
void display_close(Display *display);
// Also keeps the screen saver away.
void display_fill_screen(const Display *display, bool on);

typedef struct {
    int width, height; // of what is drawn, in pixels
    double density;    // pixels for each unit of the pointer's position
    double scale;      // by which the screen's pixels are finer than usual: 2 on most HiDPI screens
} DisplaySize;

DisplaySize display_size(const Display *display);
// What has been drawn since the last swap, top row first, as in Cairo's RGB24.
void display_read(unsigned char *pixels, int width, int height);

END_C
