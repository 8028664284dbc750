// Something that can be drawn on a page, frame by frame, and the files that it can become.
#pragma once

#include "render/figure/page.h"
#include "render/figure/style.h"
#include "sim/scene/scene.h"

typedef struct Figure Figure;

struct Figure {
    const Scene *scene; // that its files carry
    Page page;
    uint32_t frames;
    // Draws on paper that is already painted, in units of the page's dots.
    bool (*draw)(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error);
    void *content;
    const Cancel *cancel;
    uint32_t shown;  // the frame that a PNG, SVG or PDF gets
    bool style_only; // the scene is not what is drawn, so a PNG, SVG or PDF does not carry it
};

typedef bool (*FigureWriter)(const Figure *figure, const char *path, Error *error);

Style figure_style(const Figure *figure);
// The paper and the frame, on a surface with `scale` of its own units to a dot.
bool figure_paint(const Figure *figure, cairo_surface_t *surface, double scale, uint32_t frame, Error *error);
// An image of the page's size; figure_paint reports it if there was no memory.
cairo_surface_t *figure_create_image(const Figure *figure);
// One frame as such an image, or NULL on failure.
cairo_surface_t *figure_image(const Figure *figure, uint32_t frame, Error *error);

bool figure_write_png(const Figure *figure, const char *path, Error *error);
bool figure_write_svg(const Figure *figure, const char *path, Error *error);
bool figure_write_pdf(const Figure *figure, const char *path, Error *error);
bool figure_write_mp4(const Figure *figure, const char *path, Error *error);
bool figure_write_gif(const Figure *figure, const char *path, Error *error);
// Fails with the advice on how to get it.
bool movie_check_ffmpeg(Error *error);

// A file for each frame, where the name has %d or such as %03d for its number, from 0.
bool figure_write_frames(const Figure *figure, FigureWriter write, const char *pattern, Error *error);
// The path of one frame, for g_free, or NULL where the name has no place for a number.
char *frame_path(const char *pattern, uint32_t frame);
