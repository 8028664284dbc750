// Dear ImGui, for C: the pointer's targets, scrolling, menus, text entry and drawing. Lengths are pixels.
#pragma once

#include "render/gl/triangles.h"

BEGIN_C

#include "render/figure/style.h"

typedef union SDL_Event SDL_Event;

typedef struct {
    double x, y;
} ScreenPoint;

typedef uint32_t Rgba; // red in the lowest byte

typedef enum { FONT_BODY, FONT_SMALL, FONT_STRONG, FONT_TITLE, FONT_COUNT } Font;

void gui_create(void);
void gui_destroy(void);

// Between frames only. Each Font is made of one file or more, in the order of Font; what the pointers lead to
// must last until the next call. A NULL file means ImGui's own small font.
typedef struct {
    Font font;
    double size;
    const char *file;
    int index;
    const uint16_t *ranges; // first and last characters, ending with 0
} FontPart;
void gui_set_fonts(const FontPart *parts, size_t count, Triangles *triangles);

typedef struct {
    double scale;
    Rgba text, field, selection, menu, border, scrollbar;
} GuiLook;
void gui_set_look(const GuiLook *look);

// `density` is DisplaySize's.
void gui_take_event(const SDL_Event *event, double density);
void gui_begin_frame(int width, int height);
void gui_end_frame(void);
void gui_render(Triangles *triangles);

// A later panel covers an earlier one. Returns where the contents start and how wide they may be; they scroll
// if `bottom`, where they end, lies outside.
Rect gui_begin_panel(const char *name, Rect place, Rgba background, double rounding);
void gui_end_panel(double bottom);
// Scrolls the present panel as far as is needed to show the place.
void gui_scroll_to(Rect place);

// A menu closes at a click elsewhere. End it only where begin returned true.
void gui_open_menu(const char *name);
bool gui_begin_menu(const char *name, Rect place, Rect *contents);
void gui_end_menu(double bottom, bool close);
bool gui_menu_is_open(void);

typedef struct {
    bool hovered, pressed, held, released;
    bool clicked, double_clicked; // a click is released on the target
} Touch;
Touch gui_target(const char *name, Rect place);
ScreenPoint gui_pointer(void);
double gui_wheel(void);

typedef struct {
    bool active, entered, left; // left: the keyboard has gone elsewhere
} Typing;
Typing gui_text_entry(const char *name, Rect place, char *text, size_t size, bool take_keyboard);

// Until it is turned off, drawing goes over all panels and menus.
void gui_draw_on_top(bool on);
void gui_push_clip(Rect place);
void gui_pop_clip(void);
void gui_fill(Rect place, Rgba colour, double rounding);
void gui_outline(Rect place, Rgba colour, double rounding, double thickness);
void gui_line(const ScreenPoint *points, size_t count, Rgba colour, double thickness);
void gui_polygon(const ScreenPoint *points, size_t count, Rgba colour); // convex, clockwise
void gui_disc(ScreenPoint centre, double radius, Rgba colour);
void gui_ring(ScreenPoint centre, double radius, Rgba colour, double thickness);
// `part` is in 0..1, and may run backwards.
void gui_image(unsigned texture, bool opaque, Rect place, Rect part);
void gui_text(Font font, ScreenPoint at, Rgba colour, const char *text);
// `size` is a share of the font's own.
void gui_small_text(Font font, double size, ScreenPoint at, Rgba colour, const char *text);
ScreenPoint gui_text_size(Font font, const char *text);
// The bytes of the text's first line when it is wrapped to this width.
size_t gui_line_length(Font font, const char *text, double width);

END_C
