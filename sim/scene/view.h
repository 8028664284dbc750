// A scene's `view`: how its values are drawn.
#pragma once

#include <stdbool.h>

enum { MAX_PANELS = 12 };

typedef enum {
    COLORMAP_VIRIDIS,
    COLORMAP_MAGMA,
    COLORMAP_INFERNO,
    COLORMAP_CIVIDIS,
    COLORMAP_GREY,
    COLORMAP_DIVERGING
} Colormap;
typedef enum { THEME_LIGHT, THEME_DARK } Theme;
typedef enum {
    PANEL_MAP,
    PANEL_RAW,
    PANEL_STDERR,
    PANEL_FOURIER,
    PANEL_CUT_X,
    PANEL_CUT_Y,
    PANEL_TRACE,
    PANEL_DATA,
    PANEL_RESIDUAL
} Panel;

typedef struct {
    double amount;  // 0 leaves the choice to the figure
    bool in_pixels; // otherwise in inches
} Length;

// A number that is 0, and a label that is NULL, leave the choice to the figure.
typedef struct {
    Colormap colormap;
    bool reversed;
    bool has_range;
    double range[2];
    bool logarithmic;
    const char *x_label, *y_label, *value_label;
    Length width, height;
    double dpi;
    double font_size; // points
    double fps;
    int columns;
    Theme theme;
    bool bare, show_parameters;
    bool guide_resonances, guide_edge;
    int probe_count; // 0, or the coordinates given
    double probe[2];
    int panel_count; // 0 leaves the choice to the figure
    Panel panel[MAX_PANELS];
} View;
