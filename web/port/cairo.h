// The page draws on a canvas. It needs only the calls of Cairo that lay out guides, which engine/guides.c
// records.
#pragma once

typedef struct _cairo cairo_t;

void cairo_save(cairo_t *cr);
void cairo_restore(cairo_t *cr);
void cairo_new_path(cairo_t *cr);
void cairo_new_sub_path(cairo_t *cr);
void cairo_move_to(cairo_t *cr, double x, double y);
void cairo_line_to(cairo_t *cr, double x, double y);
void cairo_rel_line_to(cairo_t *cr, double dx, double dy);
void cairo_arc(cairo_t *cr, double x, double y, double radius, double from, double to);
void cairo_set_line_width(cairo_t *cr, double width);
void cairo_set_dash(cairo_t *cr, const double *dashes, int num_dashes, double offset);
void cairo_stroke(cairo_t *cr);
void cairo_stroke_preserve(cairo_t *cr);
