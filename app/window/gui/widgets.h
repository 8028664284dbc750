// Buttons, switches, menus and value fields. `name` tells a widget from the others in its panel.
#pragma once

#include "app/window/gui/ui.h"

// At a scale of 1.
enum { CONTROL_HEIGHT = 28, GAP = 8, MARGIN = 14, ROUNDING = 6 };

typedef enum {
    BUTTON_QUIET, // only text, until the pointer is on it
    BUTTON_PLAIN,
    BUTTON_ON,
    BUTTON_PRIMARY,
    BUTTON_DISABLED,
} ButtonLook;

double button_width(Ui *ui, const char *label);
// The label is also its name.
bool button(Ui *ui, Rect place, const char *label, ButtonLook look, const char *hint);

typedef enum { ICON_PLAY, ICON_PAUSE, ICON_CLOSE, ICON_LEFT, ICON_RIGHT, ICON_DOWN } Icon;
bool icon_button(Ui *ui, const char *name, Rect place, Icon icon, bool on, const char *hint);

typedef struct {
    const char *const *label;
    int count;
    int chosen;              // or -1
    const char *const *hint; // for each, or NULL
} Choices;

// These return the index of a new choice, or -1.
double segments_width(Ui *ui, Choices choices);
int segments(Ui *ui, Rect place, Choices choices);
// `shown` stands on the closed menu.
int menu(Ui *ui, const char *name, Rect place, const char *shown, Choices choices, const char *hint);

// A line of a list.
Touch list_item(Ui *ui, const char *name, Rect place, const char *label, bool chosen);

// Shows a value, and turns into a text entry at a click. Returns the new text once it is entered, or NULL.
const char *value_field(Ui *ui, const char *name, Rect place, const char *shown, const char *to_edit,
                        bool boxed, const char *hint);

// Turns a value field into a text entry, as a click on it does.
void ui_start_entry(Ui *ui, const char *name, const char *text);

// These two are true where they have been clicked.
bool tick_box(Ui *ui, const char *name, Rect place, const char *label, bool ticked, const char *hint);
bool toggle_chip(Ui *ui, const char *name, Rect place, const char *label, bool on, const char *hint);

// Each of these takes a row off the top of the room.
void heading(Ui *ui, Rect *room, const char *text);
// Returns the place at the right of the label, for a control.
Rect labelled_row(Ui *ui, Rect *room, const char *label);
// True where it has been clicked.
bool switch_row(Ui *ui, Rect *room, const char *label, bool on, const char *hint);

// A track with a handle at `*fraction`, or with none where that is not from 0 to 1. True while it is dragged.
bool track(Ui *ui, const char *name, Rect place, double *fraction, Rgba colour, const char *hint);
