#include "app/window/gui/ui.h"

#include <math.h>
#include <string.h>

#include "kernels/clock.h"
#include "render/figure/tex.h"

#define RGBA(rgb, alpha) ((Rgba)(alpha) << 24 | ((rgb)&0xFF) << 16 | ((rgb)&0xFF00) | ((rgb) >> 16 & 0xFF))
#define RGB(rgb) RGBA(rgb, 255)

static const double HINT_DELAY_SECONDS = 0.55, HINT_WIDTH = 300, SCRIPT_SIZE = 0.75;
static const double DOCKED_HINT_SECONDS = 5; // a pointer that is left lying must not hide the title for good

static const Palette PALETTES[] = {
    [THEME_LIGHT] = {.stage = RGB(0xFFFFFF),
                     .panel = RGB(0xF3F4F7),
                     .raised = RGB(0xFFFFFF),
                     .control = RGB(0xE3E6EC),
                     .control_hover = RGB(0xD5D9E2),
                     .border = RGB(0xD5D9E0),
                     .text = RGB(0x15181E),
                     .muted = RGB(0x4D5563),
                     .faint = RGB(0x98A0AD),
                     .accent = RGB(0x0B6BCB),
                     .accent_wash = RGBA(0x0B6BCB, 38),
                     .on_accent = RGB(0xFFFFFF),
                     .problem = RGB(0xC0362C),
                     .shade = RGBA(0x20242C, 110)},
    [THEME_DARK] = {.stage = RGB(0x14161B),
                    .panel = RGB(0x1C1F26),
                    .raised = RGB(0x242832),
                    .control = RGB(0x2E333F),
                    .control_hover = RGB(0x3A404F),
                    .border = RGB(0x323744),
                    .text = RGB(0xE8EAED),
                    .muted = RGB(0xA4ACBA),
                    .faint = RGB(0x667082),
                    .accent = RGB(0x56B4E9),
                    .accent_wash = RGBA(0x56B4E9, 48),
                    .on_accent = RGB(0x0B1620),
                    .problem = RGB(0xFF8577),
                    .shade = RGBA(0x05060A, 170)},
};

void ui_init(Ui *ui) {
    gui_create();
    *ui = (Ui){.fonts = fonts_create(), .marks = g_array_new(FALSE, FALSE, sizeof(Mark))};
}

void ui_destroy(Ui *ui) {
    g_array_unref(ui->marks);
    fonts_destroy(ui->fonts);
    gui_destroy();
}

void ui_begin_frame(Ui *ui, Rect screen, Theme theme, double scale, Triangles *triangles) {
    const Palette *colour = ui->colour = &PALETTES[theme];
    ui->screen = screen;
    ui->dock = (Rect){0};
    ui->theme = theme;
    ui->scale = scale;
    ui->wait = INFINITY;
    ui->hint.asked = ui->entry.seen = false;
    g_array_set_size(ui->marks, 0);
    fonts_refresh(ui->fonts, scale, triangles);
    gui_set_look(&(GuiLook){scale, colour->text, colour->control, faded(colour->accent, 0.4), colour->raised,
                            colour->border, colour->control_hover});
    gui_begin_frame((int)screen.width, (int)screen.height);
}

void ui_end_frame(Ui *ui) {
    double left = ui->hint.since + HINT_DELAY_SECONDS - clock_seconds();
    if (!ui->hint.asked)
        ui->hint.owner[0] = '\0';
    else if (left > 0)
        ui->wait = fmin(ui->wait, left);
    else if (ui->dock.width == 0 || left > -DOCKED_HINT_SECONDS) {
        ui_bubble(ui, ui->hint.anchor, ui->hint.text);
        if (ui->dock.width > 0)
            ui->wait = fmin(ui->wait, left + DOCKED_HINT_SECONDS);
    }
    if (!ui->entry.seen)
        ui->entry.owner[0] = '\0';
    gui_end_frame();
    if (fonts_lack_characters(ui->fonts))
        ui->wait = 0;
}

double px(const Ui *ui, double length) {
    return round(length * ui->scale);
}

Rect cut_top(Rect *room, double height) {
    Rect strip = {room->x, room->y, room->width, height};
    room->y += height;
    room->height -= height;
    return strip;
}

Rect cut_bottom(Rect *room, double height) {
    room->height -= height;
    return (Rect){room->x, room->y + room->height, room->width, height};
}

Rect cut_left(Rect *room, double width) {
    Rect strip = {room->x, room->y, width, room->height};
    room->x += width;
    room->width -= width;
    return strip;
}

Rect cut_right(Rect *room, double width) {
    room->width -= width;
    return (Rect){room->x + room->width, room->y, width, room->height};
}

Rect inset(Rect place, double x, double y) {
    return (Rect){place.x + x, place.y + y, place.width - 2 * x, place.height - 2 * y};
}

Rect centred(Rect room, double width, double height) {
    return (Rect){round(room.x + (room.width - width) / 2), round(room.y + (room.height - height) / 2), width,
                  height};
}

ScreenPoint middle_of(Rect place) {
    return (ScreenPoint){place.x + place.width / 2, place.y + place.height / 2};
}

bool contains(Rect place, ScreenPoint point) {
    return point.x >= place.x && point.x < place.x + place.width && point.y >= place.y &&
           point.y < place.y + place.height;
}

Rgba rgba_of_argb(uint32_t argb) {
    return RGB(argb);
}

Rgba rgba_of_color(Color color) {
    return 0xFF000000u | (Rgba)lround(255 * color.blue) << 16 | (Rgba)lround(255 * color.green) << 8 |
           (Rgba)lround(255 * color.red);
}

Rgba faded(Rgba colour, double opacity) {
    return (colour & 0xFFFFFF) | (Rgba)lround((colour >> 24) * opacity) << 24;
}

// Returns the width, and draws unless `colour` is NULL.
static double set_line(Font font, ScreenPoint at, const Rgba *colour, const char *text) {
    double width = 0, height = gui_text_size(font, "").y;
    for (char mark = 0;; mark = *text++) {
        g_autofree char *part = g_strndup(text, strcspn(text, TEX_SCRIPT_MARKS));
        bool lowered = mark == *TEX_SUBSCRIPT;
        double size = lowered || mark == *TEX_SUPERSCRIPT ? SCRIPT_SIZE : 1;
        if (colour)
            gui_small_text(font, size, (ScreenPoint){at.x + width, at.y + (lowered ? 0.38 * height : 0)},
                           *colour, part);
        width += size * gui_text_size(font, part).x;
        text += strlen(part);
        if (!*text)
            return width;
    }
}

double ui_text_width(Ui *ui, Font font, const char *text) {
    fonts_notice(ui->fonts, text);
    return ceil(set_line(font, (ScreenPoint){0}, NULL, text));
}

void ui_text(Ui *ui, Font font, Rect place, Align align, Rgba colour, const char *text) {
    enum { LONGEST = 600 };
    char line[LONGEST + sizeof "…"];
    g_strlcpy(line, text, LONGEST);
    g_strdelimit(line, "\n\r\t", ' ');
    double width = ui_text_width(ui, font, line);
    for (char *end = line + strlen(line); width > place.width && (end = g_utf8_find_prev_char(line, end));) {
        memcpy(end, "…", sizeof "…");
        width = set_line(font, (ScreenPoint){0}, NULL, line);
    }
    ScreenPoint at = {place.x + (place.width - width) * align / 2,
                      place.y + (place.height - gui_text_size(font, "").y) / 2};
    set_line(font, (ScreenPoint){round(at.x), floor(at.y)}, &colour, line);
}

// ImGui sets wrapped lines solid, so they are broken here and given some air.
static double set_paragraph(Ui *ui, Font font, Rect room, const Rgba *colour, const char *text) {
    enum { MOST_LINES = 200, MOST_BYTES = 20000 };
    g_autoptr(GString) unbroken = g_string_new_len(text, (gssize)strnlen(text, MOST_BYTES));
    g_string_replace(unbroken, " = ", "\u00A0=\u00A0", 0);
    char *words = unbroken->str;
    fonts_notice(ui->fonts, words);
    double pitch = round(1.2 * gui_text_size(font, "").y);
    int lines = 0;
    for (char *line = words; *line && lines < MOST_LINES; lines++) {
        char *end = line + gui_line_length(font, line, room.width), following = *end;
        *end = '\0';
        if (colour)
            set_line(font, (ScreenPoint){room.x, room.y + lines * pitch}, colour, line);
        *end = following;
        line = end + strspn(end, " ");
        line += *line == '\n';
    }
    return lines * pitch;
}

double ui_paragraph_height(Ui *ui, Font font, double width, const char *text) {
    return set_paragraph(ui, font, (Rect){.width = width}, NULL, text);
}

void ui_paragraph(Ui *ui, Font font, Rect *room, Rgba colour, const char *text) {
    cut_top(room, set_paragraph(ui, font, *room, &colour, text));
}

void ui_segment(ScreenPoint from, ScreenPoint to, Rgba colour, double thickness) {
    gui_line((ScreenPoint[]){from, to}, 2, colour, thickness);
}

static void draw_box(Ui *ui, Rect box, Rect inside, Rgba outline, const char *text) {
    gui_draw_on_top(true);
    gui_fill(box, ui->colour->raised, px(ui, 6));
    gui_outline(box, outline, px(ui, 6), 1);
    ui_paragraph(ui, FONT_BODY, &inside, ui->colour->text, text);
    gui_draw_on_top(false);
}

void ui_docked_text(Ui *ui, const char *text, Rgba outline) {
    Rect box = ui->dock;
    double width = box.width - px(ui, 20), height = ui_paragraph_height(ui, FONT_BODY, width, text);
    double line = ui_text_width(ui, FONT_BODY, text) + 1;
    if (!strchr(text, '\n') && line < width / 2) { // which leaves the title in view
        box = cut_right(&box, line + px(ui, 20));
        width = line;
    }
    box.height = height + px(ui, 10);
    draw_box(ui, box, centred(box, width, height - px(ui, 3)), outline, text);
}

void ui_bubble(Ui *ui, Rect anchor, const char *text) {
    if (ui->dock.width > 0) {
        ui_docked_text(ui, text, ui->colour->faint);
        return;
    }
    double pad = px(ui, 8), width = fmin(ui_text_width(ui, FONT_BODY, text) + 1, px(ui, HINT_WIDTH));
    Rect box = {anchor.x, anchor.y + anchor.height + pad / 2, width + 2 * pad,
                ui_paragraph_height(ui, FONT_BODY, width, text) + px(ui, 11)};
    box.x = round(fmax(fmin(box.x, ui->screen.width - box.width - pad), 0));
    box.y = round(box.y + box.height > ui->screen.height ? anchor.y - box.height - pad / 2 : box.y);
    draw_box(ui, box, inset(box, pad, px(ui, 7)), ui->colour->faint, text);
}

void ui_mark(Ui *ui, const char *name, Rect place) {
    Mark mark = {.place = place};
    g_strlcpy(mark.name, name, sizeof mark.name);
    g_array_append_val(ui->marks, mark);
}

const Rect *ui_find_mark(const Ui *ui, const char *name) {
    for (guint i = 0; i < ui->marks->len; i++)
        if (strcmp(g_array_index(ui->marks, Mark, i).name, name) == 0)
            return &g_array_index(ui->marks, Mark, i).place;
    return NULL;
}

Touch ui_target(Ui *ui, const char *name, Rect place, const char *hint) {
    ui_mark(ui, name, place);
    Touch touch = gui_target(name, place);
    if (hint && touch.hovered && !touch.held) {
        if (strncmp(name, ui->hint.owner, sizeof ui->hint.owner - 1) != 0)
            ui->hint.since = clock_seconds();
        g_strlcpy(ui->hint.owner, name, sizeof ui->hint.owner);
        g_strlcpy(ui->hint.text, hint, sizeof ui->hint.text);
        ui->hint.anchor = place;
        ui->hint.asked = true;
    }
    return touch;
}
