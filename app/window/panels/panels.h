// The desk: how a session is laid out and drawn. Each panel has a file, takes its place on the screen, acts
// on the input there and draws itself. Nothing here is needed to compute or to save.
#pragma once

#include "app/window/gui/widgets.h"
#include "app/window/state/session.h"
#include "render/figure/plot.h"
#include "render/gl/canvas.h"
#include "render/gl/display.h"

typedef enum {
    DIALOG_NONE,
    DIALOG_GALLERY,
    DIALOG_KEYS,
    DIALOG_OPEN,
    DIALOG_SAVE,
    DIALOG_EXPORT,
    DIALOG_REPLACE,
    DIALOG_RELOAD,
    DIALOG_QUIT,
    DIALOG_COLUMNS,
} Dialog;

enum { TAB_SLIDERS, TAB_SETUP, TAB_DISPLAY, TAB_FIT };
typedef enum { DATA_BESIDE, DATA_DIVIDED, DATA_HIDDEN } DataView;

// A plot drawn by Cairo. Only its area and ranges may be used after the drawing.
typedef struct {
    Canvas canvas;
    Plot plot;
} Chart;

typedef struct {
    bool pans, drags_probe;
    ScreenPoint start, last;
    Range start_range[2];
    // Where the axes are not the sweep's, a zoom only magnifies: these parts of each end are out of view.
    bool magnified[2];
    double hidden[2][2];
    // On such axes a click only places the two cuts.
    bool has_cuts;
    double cuts_at[2];
} Navigation;

// The values that an automatic colour range is made for. They hold still while a slider moves.
typedef struct {
    MapQuantity quantity;
    Bounds bounds;
    bool held;
} RangeHold;

typedef struct {
    RangeHold range;
    Chart chart;
    Canvas guides;
    Navigation navigation;
} MapView;

typedef struct {
    double turn, tilt; // radians
    bool turning;      // with the drive
    ScreenPoint last;
} Sphere;

// All zero is an idle one.
typedef struct {
    char *subject; // all that the picture depends on
    ExportTask *task;
    cairo_surface_t *image;
    unsigned version;
    bool failed;
    Error error;
    Canvas canvas;
} Preview;

typedef struct {
    char *folder;
    GPtrArray *entries; // names, with a slash after a folder's
    char name[1024];
    bool takes_keyboard;
    char problem[1024];
    Dialog purpose; // DIALOG_OPEN, DIALOG_SAVE or DIALOG_EXPORT
    int size;       // of an exported figure
    bool dark, with_probe;
    ExportSubject movie; // that is preferred
    Preview preview;
} Picker;

// The panels that can fill the screen. The first four are in the order of the slots.
typedef enum {
    PANE_NONE,
    PANE_MAP,
    PANE_SIDE,
    PANE_DATA,
    PANE_RESIDUAL,
    PANE_CUT_X,
    PANE_CUT_Y,
    PANE_LEVELS,
    PANE_HISTORY,
    PANE_SPHERE,
    PANE_POPULATIONS,
    PANE_SPECTRUM,
    PANE_EQUATIONS,
    PANE_COUNT,
} Pane;

typedef struct {
    Pane filling;
    Rect place[PANE_COUNT]; // when all were last on show; empty for one that was not
} Panes;

typedef struct {
    Session *session;
    Ui ui;
    bool presenting, shows_notes;
    Theme theme[2]; // when not presenting, and when presenting
    double text_size;
    int tab;
    bool divides;   // the data and the theory share one map
    double divider; // how far across that map they meet, from 0 to 1
    char last_knob[64];
    bool slider_moves;                    // in this frame
    bool knob_has_keyboard, reveals_knob; // that slider takes the arrows, and is to be scrolled into view
    bool blanked;
    bool shifted;      // at the last key
    int question_step; // 0 for none, then 1 for the first question, 2 for its answer, and so on
    Panes panes;
    Dialog dialog;
    bool quits_after_saving, quits;
    char readout[256], probe_readout[256];
    ScreenPoint left_pointer; // where it lay when the map changed under it; no read-out until it moves

    const Document *laid_out; // with `laid_out_on`, what the magnification and the plot's pixels belong to
    Rect laid_out_on;
    MapView map[SLOT_COUNT];
    Chart cut[2], levels, history, populations, quasienergies, close_up;
    Chart equations;
    char **equation_lines; // of the scene `equations_of`, which is retained
    const Scene *equations_of;
    Canvas question;
    Sphere sphere;
    Picker picker;
} Desk;

void desk_init(Desk *desk, Session *session);
void desk_destroy(Desk *desk);
void desk_lay_out(Desk *desk, DisplaySize size, Triangles *triangles);
// Whether the session is settled, and the last layout showed all of it.
bool desk_is_settled(const Desk *desk);

void desk_open_dialog(Desk *desk, Dialog dialog);
void desk_cancel_dialog(Desk *desk);
void desk_ask_to_quit(Desk *desk);
void desk_toggle_theme(Desk *desk);
void desk_reset_axes(Desk *desk);
void desk_show_data(Desk *desk, DataView view);
void desk_show_data_otherwise(Desk *desk);
void desk_toggle_fit(Desk *desk);
// As session_change, for what the offered ranges of a fit depend on.
bool desk_change_experiment(Desk *desk, const Changes *changes);
// What the user should be told now, or "". `is_problem` may be NULL.
const char *desk_message(const Desk *desk, bool *is_problem);
// The slider that was last moved, or else the first.
bool desk_present_knob(const Desk *desk, Knob *knob);

// The sliders of the first tab, which for a presenter are the scene's own.
void list_shown_knobs(const Desk *desk, Knobs *knobs);
void desk_focus_next_knob(Desk *desk, int step);
// Moves the slider that has the keyboard, or else the probe along an axis.
void desk_steer(Desk *desk, int axis, int steps);
void desk_step_question(Desk *desk);
// The panel under the pointer, then each later one, and at last all of them again.
void desk_fill_next_pane(Desk *desk);

void toolbar(Desk *desk, Rect place);
void presenter_title(Desk *desk, Rect place);
void presenter_conditions(Desk *desk, Rect place);
void status_line(Desk *desk, Rect place);
void workers_menu(Desk *desk, Rect anchor);
void sidebar(Desk *desk, Rect place);
void stage(Desk *desk, Rect place);
void dialogs(Desk *desk);

// The sidebar's tabs and rows take what they need off the top of the room.
void setup_tab(Desk *desk, Rect *room);
void slow_noise_section(Desk *desk, Rect *room);
void display_tab(Desk *desk, Rect *room);
void fit_tab(Desk *desk, Rect *room);
void data_axis_rows(Desk *desk, Rect *room, int axis);
void slider(Desk *desk, Rect *room, const Knob *knob);
void question_button(Desk *desk, Rect *room);
// A presenter's get smaller type, rather than reach below `bottom`.
void equation_rows(Desk *desk, Rect *room, double bottom);
void spectral_bath_rows(Desk *desk, Rect *room);
// Returns the text once a new one is entered, or NULL.
const char *number_field(Ui *ui, const char *name, Rect place, double value, const char *hint);
// A menu of the keywords at a path of the scene.
void keyword_row(Desk *desk, Rect *room, const char *path, const char *label, const char *hint);

// The stage's parts.
void view_bar(Desk *desk, Rect place);
void map_panel(Desk *desk, int slot, Rect place);
void curve_panel(Desk *desk, int slot, Rect place);
void number_panel(Desk *desk, Rect place);
void cut_panel(Desk *desk, int slot, int axis, Rect place);
void data_bar(Desk *desk, Rect room);
void data_panels(Desk *desk, Rect room);
// 0 where there is nothing to report.
double fit_report_height(const Desk *desk);
void fit_report(Desk *desk, Rect place);
void probe_panels(Desk *desk, Rect place);
// These line up with the main map, which is already laid out.
void quasienergy_panels(Desk *desk, const Spectrum *spectrum, Rect place);
void levels_panel(Desk *desk, const Motion *motion, Rect place);
void history_panel(Desk *desk, const Motion *motion, Rect place);
void populations_panel(Desk *desk, const Motion *motion, Rect place);
void bloch_panel(Desk *desk, const Motion *motion, Rect place);

void frame_slider(Desk *desk, Rect *room);
// The slot whose picture is cut, or -1. Cuts on other axes than the sweep's were placed after the probe.
int probed_slot(const Desk *desk);
void equations_panel(Desk *desk, Rect place);
// Off the bottom of the room. False while no question is on show.
bool question_strip(Desk *desk, Rect *stage_room);

// Each panel calls this before it takes the pointer.
void offer_pane(Desk *desk, Pane pane, Rect place);
void filled_pane(Desk *desk, Rect place);
// False where no panel fills the screen.
bool filled_motion_pane(Desk *desk, const Motion *motion, Rect place);

// The dialogs.
// Starts a dialog's box, with its title, and returns the room inside. End it with gui_end_panel.
Rect begin_dialog(Desk *desk, const char *title, double width, double height);
void gallery_dialog(Desk *desk);
void keys_dialog(Desk *desk);
void columns_dialog(Desk *desk);
void picker_start(Desk *desk, Dialog purpose);
void picker_dialog(Desk *desk);
// Writes the chosen file, whether or not there is one already.
void picker_write(Desk *desk);
char *picker_path(const Picker *picker); // for g_free
void picker_destroy(Picker *picker);
// The export dialog's own choices.
double export_options_height(const Desk *desk);
void export_options(Desk *desk, Rect room);
Changes *export_changes(const Desk *desk);
// With no path yet.
ExportOrder export_order(const Desk *desk);
void export_preview(Desk *desk, Rect room);
void preview_stop(Preview *preview);
