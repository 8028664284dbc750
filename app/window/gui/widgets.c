#include "app/window/gui/widgets.h"

#include <math.h>
#include <string.h>

double button_width(Ui *ui, const char *label) {
    return ui_text_width(ui, FONT_BODY, label) + px(ui, 20);
}

bool button(Ui *ui, Rect place, const char *label, ButtonLook look, const char *hint) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, label, place, hint);
    const struct {
        Rgba resting, hovered, ink;
    } looks[] = {
        [BUTTON_QUIET] = {0, colour->control, colour->text},
        [BUTTON_PLAIN] = {colour->control, colour->control_hover, colour->text},
        [BUTTON_ON] = {colour->accent_wash, faded(colour->accent, 0.3), colour->accent},
        [BUTTON_PRIMARY] = {colour->accent, faded(colour->accent, 0.85), colour->on_accent},
        [BUTTON_DISABLED] = {0, 0, colour->faint},
    };
    gui_fill(place, touch.hovered ? looks[look].hovered : looks[look].resting, px(ui, ROUNDING));
    ui_text(ui, FONT_BODY, place, ALIGN_CENTRE, looks[look].ink, label);
    return touch.clicked && look != BUTTON_DISABLED;
}

static void draw_icon(Ui *ui, Rect place, Icon icon, Rgba colour) {
    ScreenPoint middle = middle_of(place);
    double x = middle.x, y = middle.y, r = 4.5 * ui->scale, thickness = 1.5 * ui->scale;
    double lean = icon == ICON_LEFT ? r / 2 : -r / 2;
    switch (icon) {
    case ICON_PLAY:
        gui_polygon((ScreenPoint[]){{x - 0.7 * r, y - r}, {x + r, y}, {x - 0.7 * r, y + r}}, 3, colour);
        break;
    case ICON_PAUSE:
        gui_fill((Rect){round(x - r * 0.85), round(y - r), px(ui, 3), round(2 * r)}, colour, 0);
        gui_fill((Rect){round(x + r * 0.25), round(y - r), px(ui, 3), round(2 * r)}, colour, 0);
        break;
    case ICON_CLOSE:
        ui_segment((ScreenPoint){x - r, y - r}, (ScreenPoint){x + r, y + r}, colour, thickness);
        ui_segment((ScreenPoint){x - r, y + r}, (ScreenPoint){x + r, y - r}, colour, thickness);
        break;
    case ICON_LEFT:
    case ICON_RIGHT:
        gui_line((ScreenPoint[]){{x + lean, y - r}, {x - lean, y}, {x + lean, y + r}}, 3, colour, thickness);
        break;
    case ICON_DOWN:
        gui_line((ScreenPoint[]){{x - 0.8 * r, y - 0.4 * r}, {x, y + 0.4 * r}, {x + 0.8 * r, y - 0.4 * r}}, 3,
                 colour, thickness);
        break;
    }
}

bool icon_button(Ui *ui, const char *name, Rect place, Icon icon, bool on, const char *hint) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, hint);
    gui_fill(place, on ? colour->accent_wash : touch.hovered ? colour->control : 0, px(ui, ROUNDING));
    Rgba resting = icon == ICON_PLAY ? colour->faint : colour->muted;
    draw_icon(ui, place, icon, on ? colour->accent : touch.hovered ? colour->text : resting);
    return touch.clicked;
}

double segments_width(Ui *ui, Choices choices) {
    double width = 2 * px(ui, 2);
    for (int i = 0; i < choices.count; i++)
        width += button_width(ui, choices.label[i]);
    return width;
}

int segments(Ui *ui, Rect place, Choices choices) {
    const Palette *colour = ui->colour;
    gui_fill(place, colour->control, px(ui, ROUNDING));
    double spare = (place.width - segments_width(ui, choices)) / choices.count;
    Rect room = inset(place, px(ui, 2), px(ui, 2));
    int picked = -1;
    for (int i = 0; i < choices.count; i++) {
        Rect part = cut_left(&room, i + 1 < choices.count ? round(button_width(ui, choices.label[i]) + spare)
                                                          : room.width);
        Touch touch = ui_target(ui, choices.label[i], part, choices.hint ? choices.hint[i] : NULL);
        bool chosen = i == choices.chosen;
        Rgba lifted = ui->theme == THEME_DARK ? faded(colour->faint, 0.6) : colour->raised;
        gui_fill(part, chosen ? lifted : touch.hovered ? colour->control_hover : 0, px(ui, ROUNDING - 1));
        ui_text(ui, FONT_BODY, part, ALIGN_CENTRE, chosen ? colour->text : colour->muted, choices.label[i]);
        if (touch.clicked && !chosen)
            picked = i;
    }
    return picked;
}

Touch list_item(Ui *ui, const char *name, Rect place, const char *label, bool chosen) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, NULL);
    gui_fill(place, chosen ? colour->accent_wash : touch.hovered ? colour->control : 0, px(ui, 4));
    ui_text(ui, FONT_BODY, inset(place, px(ui, GAP), 0), ALIGN_LEFT, chosen ? colour->accent : colour->text,
            label);
    return touch;
}

static int menu_list(Ui *ui, const char *name, Rect closed, Choices choices) {
    double pad = px(ui, 4), row = px(ui, 26), width = closed.width;
    for (int i = 0; i < choices.count; i++)
        width = fmax(width, button_width(ui, choices.label[i]) + 4 * pad);
    Rect place = {closed.x, closed.y + closed.height + pad / 2, width,
                  fmin(choices.count * row + 2 * pad, ui->screen.height - 4 * pad)};
    place.x = fmin(place.x, ui->screen.width - width - pad);
    place.y = fmin(place.y, ui->screen.height - place.height - pad);
    Rect room;
    if (!gui_begin_menu(name, place, &room))
        return -1;
    room = inset(room, pad, pad);
    int clicked = -1;
    for (int i = 0; i < choices.count; i++) {
        g_autofree char *item = g_strconcat(name, ":", choices.label[i], NULL);
        if (list_item(ui, item, cut_top(&room, row), choices.label[i], i == choices.chosen).clicked)
            clicked = i;
    }
    gui_end_menu(room.y, clicked >= 0);
    return clicked == choices.chosen ? -1 : clicked;
}

int menu(Ui *ui, const char *name, Rect place, const char *shown, Choices choices, const char *hint) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, hint);
    gui_fill(place, touch.hovered ? colour->control_hover : colour->control, px(ui, ROUNDING));
    Rect inside = place;
    draw_icon(ui, cut_right(&inside, px(ui, 24)), ICON_DOWN, colour->muted);
    cut_left(&inside, px(ui, GAP));
    ui_text(ui, FONT_BODY, inside, ALIGN_LEFT, colour->text, shown);
    if (touch.clicked)
        gui_open_menu(name);
    return menu_list(ui, name, place, choices);
}

static const char *type_value(Ui *ui, const char *name, Rect place) {
    ui->entry.seen = true;
    ui_mark(ui, name, place);
    Typing typing = gui_text_entry(name, place, ui->entry.text, sizeof ui->entry.text, ui->entry.starts);
    ui->entry.starts = false;
    gui_outline(place, ui->colour->accent, px(ui, ROUNDING), px(ui, 1));
    if (!typing.left)
        return NULL;
    ui->entry.owner[0] = '\0';
    g_strstrip(ui->entry.text);
    return ui->entry.text[0] && strcmp(ui->entry.text, ui->entry.before) != 0 ? ui->entry.text : NULL;
}

void ui_start_entry(Ui *ui, const char *name, const char *text) {
    g_strlcpy(ui->entry.owner, name, sizeof ui->entry.owner);
    g_strlcpy(ui->entry.text, text, sizeof ui->entry.text);
    g_strlcpy(ui->entry.before, text, sizeof ui->entry.before);
    ui->entry.starts = ui->entry.seen = true;
}

const char *value_field(Ui *ui, const char *name, Rect place, const char *shown, const char *to_edit,
                        bool boxed, const char *hint) {
    if (strcmp(ui->entry.owner, name) == 0)
        return type_value(ui, name, place);
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, hint);
    gui_fill(place, touch.hovered ? colour->control_hover : boxed ? colour->control : 0, px(ui, ROUNDING));
    ui_text(ui, FONT_BODY, inset(place, px(ui, boxed ? GAP : 4), 0), boxed ? ALIGN_LEFT : ALIGN_RIGHT,
            colour->text, shown);
    if (touch.clicked)
        ui_start_entry(ui, name, to_edit);
    return NULL;
}

bool tick_box(Ui *ui, const char *name, Rect place, const char *label, bool ticked, const char *hint) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, hint);
    Rect box = centred(cut_left(&place, px(ui, 16)), px(ui, 16), px(ui, 16));
    ScreenPoint at = middle_of(box);
    double r = 4 * ui->scale;
    gui_fill(box, ticked ? colour->accent : colour->control_hover, px(ui, 4));
    if (ticked)
        gui_line(
            (ScreenPoint[]){{at.x - r, at.y}, {at.x - r / 3, at.y + 0.7 * r}, {at.x + r, at.y - 0.8 * r}}, 3,
            colour->on_accent, 2 * ui->scale);
    cut_left(&place, px(ui, 6));
    ui_text(ui, FONT_BODY, place, ALIGN_LEFT, ticked || touch.hovered ? colour->text : colour->muted, label);
    return touch.clicked;
}

bool toggle_chip(Ui *ui, const char *name, Rect place, const char *label, bool on, const char *hint) {
    const Palette *colour = ui->colour;
    Touch touch = ui_target(ui, name, place, hint);
    gui_fill(place,
             on              ? colour->accent_wash
             : touch.hovered ? colour->control_hover
                             : colour->control,
             px(ui, ROUNDING));
    ui_text(ui, FONT_SMALL, place, ALIGN_CENTRE, on ? colour->accent : colour->muted, label);
    return touch.clicked;
}

void heading(Ui *ui, Rect *room, const char *text) {
    cut_top(room, px(ui, 10));
    Rect row = cut_top(room, px(ui, 26));
    double width = fmin(ui_text_width(ui, FONT_STRONG, text) + px(ui, GAP), row.width);
    ui_text(ui, FONT_STRONG, cut_left(&row, width), ALIGN_LEFT, ui->colour->text, text);
    gui_fill(centred(row, row.width, px(ui, 1)), ui->colour->border, 0);
}

Rect labelled_row(Ui *ui, Rect *room, const char *label) {
    Rect row = inset(cut_top(room, px(ui, CONTROL_HEIGHT) + 2 * px(ui, 2)), 0, px(ui, 2));
    ui_text(ui, FONT_BODY, cut_left(&row, px(ui, 86)), ALIGN_LEFT, ui->colour->muted, label);
    return row;
}

bool switch_row(Ui *ui, Rect *room, const char *label, bool on, const char *hint) {
    const Palette *colour = ui->colour;
    Rect row = cut_top(room, px(ui, 30));
    Touch touch = ui_target(ui, label, row, hint);
    Rect pill = centred(cut_right(&row, px(ui, 32)), px(ui, 32), px(ui, 18));
    ui_text(ui, FONT_BODY, row, ALIGN_LEFT, touch.hovered ? colour->text : colour->muted, label);
    double radius = pill.height / 2;
    gui_fill(pill, on ? colour->accent : colour->control_hover, radius);
    gui_disc((ScreenPoint){pill.x + (on ? pill.width - radius : radius), pill.y + radius},
             radius - px(ui, 2.5), on ? colour->on_accent : colour->muted);
    return touch.clicked;
}

bool track(Ui *ui, const char *name, Rect place, double *fraction, Rgba colour, const char *hint) {
    Touch touch = ui_target(ui, name, place, hint);
    double radius = px(ui, 6);
    Rect rail = centred(place, place.width - 2 * radius, px(ui, 4));
    bool dragged = touch.held || touch.released;
    if (dragged)
        *fraction = CLAMP((gui_pointer().x - rail.x) / rail.width, 0, 1);
    Rect bed = inset(rail, -radius, 0);
    gui_fill(bed, ui->colour->control_hover, rail.height / 2);
    if (*fraction >= 0 && *fraction <= 1) {
        ScreenPoint handle = {rail.x + *fraction * rail.width, middle_of(rail).y};
        gui_fill(cut_left(&bed, handle.x - bed.x), colour, rail.height / 2);
        if (touch.hovered || touch.held)
            gui_disc(handle, radius + px(ui, 3), faded(colour, 0.25));
        gui_disc(handle, radius, colour);
    }
    return dragged;
}
