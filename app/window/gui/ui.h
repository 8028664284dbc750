// The window's look, and what all widgets share: measures, text, hints and the places of targets.
#pragma once

#include <glib.h>

#include "app/window/gui/fonts.h"

typedef struct {
    Rgba stage, panel, raised; // behind the plots, the bars, and menus and dialogs
    Rgba control, control_hover, border;
    Rgba text, muted, faint;
    Rgba accent, accent_wash, on_accent, problem, shade;
} Palette;

typedef struct {
    char name[80];
    Rect place;
} Mark;

typedef struct {
    Theme theme;
    const Palette *colour;
    double scale;
    Rect screen;
    Rect dock; // where it has a width, bubbles go here and not beside the pointer
    Fonts *fonts;
    GArray *marks; // where this frame's targets are, for scripted input

    struct {
        char owner[80], text[512];
        Rect anchor;
        double since;
        bool asked;
    } hint;
    struct {
        char owner[80], text[1024], before[1024];
        bool starts, seen;
    } entry;     // the one value that is being typed
    double wait; // seconds until a frame is due though nothing has happened
} Ui;

void ui_init(Ui *ui);
void ui_destroy(Ui *ui);
void ui_begin_frame(Ui *ui, Rect screen, Theme theme, double scale, Triangles *triangles);
void ui_end_frame(Ui *ui);

// A length at the present scale, in whole pixels.
double px(const Ui *ui, double length);

// Each takes a strip off one side of the room, and returns it.
Rect cut_top(Rect *room, double height);
Rect cut_bottom(Rect *room, double height);
Rect cut_left(Rect *room, double width);
Rect cut_right(Rect *room, double width);
Rect inset(Rect place, double x, double y);
Rect centred(Rect room, double width, double height);
ScreenPoint middle_of(Rect place);
bool contains(Rect place, ScreenPoint point);

Rgba rgba_of_color(Color color);
Rgba rgba_of_argb(uint32_t argb);
Rgba faded(Rgba colour, double opacity);

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

// All text may have the marks of tex_to_scripts.
// One line, in the middle of the place's height, cut short with … where it is too long.
void ui_text(Ui *ui, Font font, Rect place, Align align, Rgba colour, const char *text);
double ui_text_width(Ui *ui, Font font, const char *text);
// Wraps the text, and takes its height off the top of the room.
void ui_paragraph(Ui *ui, Font font, Rect *room, Rgba colour, const char *text);
double ui_paragraph_height(Ui *ui, Font font, double width, const char *text);
void ui_segment(ScreenPoint from, ScreenPoint to, Rgba colour, double thickness);

// Text in a box over everything else, beside `anchor` and on the screen.
void ui_bubble(Ui *ui, Rect anchor, const char *text);

// In a box that is as high as the text needs.
void ui_docked_text(Ui *ui, const char *text, Rgba outline);

// `hint`, which may be NULL, shows when the pointer rests there.
Touch ui_target(Ui *ui, const char *name, Rect place, const char *hint);
void ui_mark(Ui *ui, const char *name, Rect place);
// NULL where the last frame had no such target.
const Rect *ui_find_mark(const Ui *ui, const char *name);
