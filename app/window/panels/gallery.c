// The gallery: a card for each scene, and the notes of the one under the pointer.
#include <math.h>

#include "app/window/panels/panels.h"
#include "app/window/state/files.h"
#include "render/figure/tex.h"
#include "sim/scene/gallery.h"

static const double CARD_WIDTH = 176, PICTURE_SHAPE = 0.56; // the least width, and height over width

static void draw_picture(Desk *desk, Thumbnail *thumbnail, Rect place) {
    Layer *layer = &thumbnail->layer;
    if (layer_is_empty(layer)) {
        gui_fill(place, desk->ui.colour->control, 0);
        return;
    }
    ColorScale colours = layer_colours(layer, QUANTITY_VALUE, &thumbnail->scene->view);
    gui_image(
        map_texture_picture(desk->session->painter, &layer->texture, &colours, place.width, place.height),
        true, place, (Rect){0, 1, 1, -1});
}

static Touch card(Desk *desk, size_t index, Rect place) {
    Ui *ui = &desk->ui;
    Thumbnail *thumbnail = &desk->session->thumbnails.item[index];
    GalleryScene entry = gallery_scene(index);
    const Document *present = desk->session->document;
    bool is_open = !present->path && g_str_equal(present->name, entry.name);
    Touch touch = ui_target(ui, entry.name, place, NULL);
    gui_fill(place,
             is_open         ? ui->colour->accent_wash
             : touch.hovered ? ui->colour->control
                             : 0,
             px(ui, ROUNDING));
    Rect room = inset(place, px(ui, 6), px(ui, 6));
    draw_picture(desk, thumbnail, cut_top(&room, round(room.width * PICTURE_SHAPE)));
    cut_top(&room, px(ui, 5));
    g_autofree char *title = tex_to_plain(thumbnail->scene ? thumbnail->scene->title : entry.name);
    gui_push_clip(place);
    ui_paragraph(ui, FONT_SMALL, &room, ui->colour->text, title);
    gui_pop_clip();
    return touch;
}

// Returns the scene under the pointer, or NULL.
static const Scene *cards(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Thumbnails *thumbnails = &desk->session->thumbnails;
    Rect room = gui_begin_panel("cards", place, 0, 0);
    size_t columns = (size_t)CLAMP(room.width / px(ui, CARD_WIDTH), 1, 5);
    double width = floor(room.width / (double)columns), height = round(width * PICTURE_SHAPE) + px(ui, 46);
    const Scene *hovered = NULL;
    Rect row = {0};
    for (size_t i = 0; i < thumbnails->count; i++) {
        if (i % columns == 0)
            row = cut_top(&room, height);
        Touch touch = card(desk, i, cut_left(&row, width));
        hovered = touch.hovered ? thumbnails->item[i].scene : hovered;
        if (touch.clicked && session_open_gallery(desk->session, i))
            desk->dialog = DIALOG_NONE;
    }
    gui_end_panel(room.y);
    return hovered;
}

void gallery_dialog(Desk *desk) {
    Ui *ui = &desk->ui;
    Rect room = begin_dialog(desk, "Gallery", px(ui, 1120), px(ui, 690));
    Rect below = cut_bottom(&room, px(ui, 90));
    const Scene *hovered = cards(desk, inset(room, -px(ui, 6), 0));
    gui_fill(cut_top(&below, px(ui, 1)), ui->colour->border, 0);
    cut_top(&below, px(ui, 10));
    g_autofree char *notes =
        tex_to_scripts(hovered ? hovered->notes : "Point at a scene to read about it, and click to open it.");
    double top = below.y;
    ui_paragraph(ui, FONT_BODY, &below, ui->colour->muted, notes);
    gui_end_panel(top);
}
