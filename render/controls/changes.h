// What the gestures of the window and the page mean, as lists of edits to a scene.
#pragma once

#include <glib.h>

#include "render/figure/range.h"
#include "sim/scene/scene.h"

// "PATH=VALUE" texts.
typedef GPtrArray Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, g_ptr_array_unref)

Changes *changes_new(void);
void changes_add(Changes *changes, const char *format, ...) __attribute__((format(printf, 2, 3)));
Edits changes_edits(const Changes *changes);
// The changed scene, for scene_release.
const Scene *changes_apply(const Changes *changes, const Scene *scene, Error *error);

// Another observable also lets go of the colour range.
void change_keyword(Changes *changes, const Scene *scene, const char *path, const char *keyword);

// Makes an axis the same as one of `from`.
void change_axis_like(Changes *changes, int axis, const Scene *from, int from_axis);
// A listed axis keeps some of its values, and no more than `points`.
void change_axis_points(Changes *changes, const Scene *scene, int axis, uint32_t points);
// Keeps every step-th value.
void change_axis_stride(Changes *changes, const Scene *scene, int axis, uint32_t step);
// Puts a parameter on an axis. If another axis has it, the two change places.
void change_axis_parameter(Changes *changes, const Scene *scene, int axis, int parameter, Range range);
void change_remove_axis(Changes *changes, const Scene *scene, int axis);
// Makes `points` cells fill the range, moved as far as is needed to keep the parameter's values allowed.
void change_axis_cells(Changes *changes, const Scene *scene, int axis, Range cells, uint32_t points);

// Makes an item of `bath.slow`, or a new one after the last, the noise of this parameter.
void change_noise(Changes *changes, const Scene *scene, int index, int parameter, double sigma);

void change_probe(Changes *changes, const Scene *scene, const double at[2]);

#define PANEL_BIT(panel) (1u << (panel))
// `removed` and `added` are sums of PANEL_BIT.
void change_panels(Changes *changes, const Scene *scene, unsigned removed, unsigned added);
bool view_has_panel(const View *view, Panel panel);
void change_colour_scale(Changes *changes, const View *view, bool logarithmic);
void change_colormap(Changes *changes, const Scene *scene, Colormap colormap, bool reversed);
void change_guides(Changes *changes, bool resonances, bool edge);

// These make a top-level list, and `process`, that of `from`, followed by an item in JSON unless that is
// NULL.
void change_list(Changes *changes, const Scene *from, const char *key, const char *last_item);
void change_process(Changes *changes, const Scene *from, const char *last_step);

// Rounds to the power of ten at or below `step`.
double round_to_decade(double value, double step);
