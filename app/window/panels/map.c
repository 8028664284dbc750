// A map: OpenGL's picture inside Cairo's frame, with the guides and the probe over it.
#include <math.h>

#include "app/window/panels/chart.h"
#include "app/window/panels/navigation.h"
#include "app/window/state/data_colours.h"
#include "render/figure/overlay.h"

static void draw_frame(Desk *desk, int slot, Rect place, const ColorScale *colours) {
    const Session *session = desk->session;
    Chart *chart = &desk->map[slot].chart;
    g_autofree char *x_label = slot_axis_label(session, slot, AXIS_X);
    g_autofree char *y_label = slot_axis_label(session, slot, AXIS_Y);
    MapQuantity quantity = session->maps.slot[slot].quantity; // beside data, the title names it
    // Labels of one length leave the two maps the same room.
    const bool stands_beside_held =
        quantity == QUANTITY_VALUE && session->maps.slot[SLOT_SIDE].quantity == QUANTITY_HELD;
    g_autofree char *label = quantity_needs_data(quantity) ? g_strdup("")
                             : stands_beside_held          ? g_strdup("Live map")
                                                  : quantity_label(session->maps.selection.scene, quantity);
    PlotSpec spec = {.x = visible_range(desk, slot, AXIS_X),
                     .y = visible_range(desk, slot, AXIS_Y),
                     .x_label = x_label,
                     .y_label = y_label,
                     .colors = colours,
                     .color_label = label};
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "%s\n%s\n%s\n%d %d %d %d", x_label, y_label, label, colours->colormap,
                    colours->reversed, color_scale_overflows(colours, 0), color_scale_overflows(colours, 1));
    describe_range(subject, spec.x);
    describe_range(subject, spec.y);
    describe_range(subject, colours->range);
    if (chart_is_stale(&desk->ui, chart, place, subject->str))
        canvas_end(&chart->canvas, chart_draw(&desk->ui, chart, &spec, true));
    canvas_show(&chart->canvas);
}

// The layer lies where its own ranges put it, which during a pan or a zoom is not the whole plot.
static void draw_layer(MapPainter *painter, Layer *layer, const Plot *plot, const ColorScale *colours) {
    Range x = range_of_cells(&layer->grid.axis[AXIS_X]), y = range_of_cells(&layer->grid.axis[AXIS_Y]);
    Rect area = plot->area;
    double left = area.x + area.width * range_fraction(plot->spec.x, x.from);
    double right = area.x + area.width * range_fraction(plot->spec.x, x.to);
    double bottom = area.y + area.height * (1 - range_fraction(plot->spec.y, y.from));
    double top = area.y + area.height * (1 - range_fraction(plot->spec.y, y.to));
    double x0 = fmax(fmin(left, right), area.x), x1 = fmin(fmax(left, right), area.x + area.width);
    double y0 = fmax(fmin(top, bottom), area.y), y1 = fmin(fmax(top, bottom), area.y + area.height);
    if (!(x1 > x0 && y1 > y0))
        return;
    unsigned picture =
        map_texture_picture(painter, &layer->texture, colours, fabs(right - left), fabs(top - bottom));
    gui_image(picture, true, (Rect){x0, y0, x1 - x0, y1 - y0},
              (Rect){(x0 - left) / (right - left), (y0 - bottom) / (top - bottom), (x1 - x0) / (right - left),
                     (y1 - y0) / (top - bottom)});
}

static void draw_guides(Desk *desk, int slot) {
    const Session *session = desk->session;
    const Scene *scene = session->maps.selection.scene;
    MapView *view = &desk->map[slot];
    if (!scene->view.guide_resonances && !scene->view.guide_edge)
        return;
    const Plot *plot = &view->chart.plot;
    const double *parameter = scene->plan->parameter;
    g_autoptr(GBytes) formulas =
        g_bytes_new_static(scene->plan, scene->plan->derived ? scene->plan->bytes : 0);
    if (canvas_is_stale(&view->guides, plot->area, "%s %d %d %u %u %a %a %a", view->chart.canvas.subject,
                        scene->view.guide_resonances, scene->view.guide_edge, session->frame,
                        g_bytes_hash(formulas), parameter[PARAMETER_FREQUENCY], parameter[PARAMETER_EPSILON],
                        parameter[PARAMETER_AMPLITUDE])) {
        cairo_t *cr = canvas_begin(&view->guides, (Rect){0});
        overlay_guides(cr, plot, scene, &session->maps.slot[slot].grid, session->maps.selection.frame);
        canvas_end(&view->guides, cr);
    }
    canvas_show(&view->guides);
}

// White on black shows against any colour. Lines across the map would hide the stripe that is probed.
static void draw_probe(Ui *ui, const Plot *plot, const double probe[2], Rgba ink) {
    const Rgba black = 0xFF000000;
    Rect area = plot->area;
    ScreenPoint at = {floor(plot_x(plot, probe[AXIS_X])), floor(plot_y(plot, probe[AXIS_Y]))};
    double line = px(ui, 1), radius = px(ui, 6), tick = px(ui, 10);
    gui_push_clip(area);
    const Rect hairs[] = {{area.x, at.y, tick, line},
                          {area.x + area.width - tick, at.y, tick, line},
                          {at.x, area.y, line, tick},
                          {at.x, area.y + area.height - tick, line, tick}};
    for (size_t i = 0; i < COUNT_OF(hairs); i++) {
        gui_fill(inset(hairs[i], -line, -line), faded(black, 0.6), 0);
        gui_fill(hairs[i], ink, 0);
    }
    if (contains(area, at)) {
        at = (ScreenPoint){at.x + line / 2, at.y + line / 2};
        gui_ring(at, radius, faded(black, 0.7), 4 * ui->scale);
        gui_ring(at, radius, ink, 2 * ui->scale);
    }
    gui_pop_clip();
}

// Names what would otherwise look like a fault to a class: a noisy stage, or a map that is still coming.
static void draw_badge(Desk *desk, Rect area) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    const Snapshot *live = session->maps.slot[SLOT_MAIN].now.recipe.live;
    const Job *job = session->maps.live.job;
    g_autofree char *text = NULL;
    if (session->playback.slow_trajectories && live && plan_samples(live->scene->plan)) {
        uint32_t count = live->trajectories;
        text = count == 1000 ? g_strdup("1,000 trajectories")
                             : g_strdup_printf("%u %s", count, count == 1 ? "trajectory" : "trajectories");
    } else if (desk->presenting && job && job_progress(job).state == JOB_RUNNING &&
               job_progress(job).seconds_elapsed > 1) {
        text = g_strdup_printf("%.0f%%", floor(100 * job_progress(job).done));
    }
    if (!text)
        return;
    Rect badge = {area.x + px(ui, GAP), area.y + px(ui, GAP),
                  ui_text_width(ui, FONT_TITLE, text) + px(ui, 20), px(ui, 32)};
    gui_fill(badge, faded(ui->colour->raised, 0.92), px(ui, ROUNDING));
    ui_text(ui, FONT_TITLE, badge, ALIGN_CENTRE, ui->colour->text, text);
}

// The data covers the theory up to a line, which takes the pointer before the map does.
static void draw_divided_data(Desk *desk, const Plot *plot, const ColorScale *colours) {
    Ui *ui = &desk->ui;
    Slot *data = &desk->session->maps.slot[SLOT_DATA];
    Rect area = plot->area, left = area;
    double reach = px(ui, 9), arrow = px(ui, 3);
    left.width = round(desk->divider * area.width);
    Touch touch =
        ui_target(ui, "divider", (Rect){area.x + left.width - reach, area.y, 2 * reach, area.height}, NULL);
    if (touch.held || touch.released)
        desk->divider = CLAMP((gui_pointer().x - area.x) / area.width, 0, 1);
    gui_push_clip(left);
    gui_fill(left, ui->colour->stage, 0);
    if (slot_fitting(data, &data->now))
        draw_layer(desk->session->painter, &data->now, plot, colours);
    gui_pop_clip();
    ScreenPoint grip = {area.x + left.width, area.y + round(0.75 * area.height)};
    Rgba ink = touch.hovered || touch.held ? ui->colour->accent : ui->colour->text;
    gui_fill((Rect){grip.x - px(ui, 1), area.y, 2 * px(ui, 1), area.height}, ink, 0);
    gui_disc(grip, reach + px(ui, 2), ink);
    for (int side = -1; side <= 1; side += 2)
        gui_line((ScreenPoint[]){{grip.x + side * arrow, grip.y - arrow},
                                 {grip.x + side * 2 * arrow, grip.y},
                                 {grip.x + side * arrow, grip.y + arrow}},
                 3, ui->colour->stage, 1.5 * ui->scale);
}

// Side by side, the live and the held map have the same colours.
static Bounds bounds_with_twin(const Desk *desk, int slot, Bounds bounds) {
    const Slot *slots = desk->session->maps.slot;
    if (slots[SLOT_SIDE].quantity == QUANTITY_HELD && slots[SLOT_MAIN].quantity == QUANTITY_VALUE) {
        const Bounds twin = desk->map[slot == SLOT_MAIN ? SLOT_SIDE : SLOT_MAIN].range.bounds;
        bounds_include(&bounds, (double[]){twin.low, twin.high, twin.lowest_positive}, 3);
    }
    return bounds;
}

// A range that followed a slider would hide what the slider does. For noise, whose size is the whole point,
// it stays held until another view is chosen.
static ColorScale steady_colours(Desk *desk, int slot, const Layer *layer) {
    const Session *session = desk->session;
    const Playback *playback = &session->playback;
    const MapQuantity quantity = session->maps.slot[slot].quantity;
    const Bounds now =
        layer_is_empty(layer) || layer->recipe.quantity != quantity ? bounds_empty() : layer->bounds;
    RangeHold *hold = &desk->map[slot].range;
    bool moves = desk->slider_moves || playback->slow_trajectories ||
                 (playback->knob_plays && playback->knob.axis < 0);
    bool is_noise = quantity == QUANTITY_ERROR || quantity == QUANTITY_JUMPS_MINUS_MASTER;
    hold->held = hold->quantity == quantity && hold->bounds.high > hold->bounds.low &&
                 (moves || (is_noise && (hold->held || desk->knob_has_keyboard)));
    if (!hold->held)
        *hold = (RangeHold){quantity, now, false};
    View view = quantity_view(quantity, &session->maps.selection.scene->view);
    ColorScale colours = color_scale_of_view(&view, bounds_with_twin(desk, slot, hold->bounds));
    colours.values = now;
    return colours;
}

void map_panel(Desk *desk, int slot, Rect place) {
    offer_pane(desk, (Pane)(PANE_MAP + slot), place);
    Session *session = desk->session;
    Slot *shown = &session->maps.slot[slot];
    const Plot *plot = &desk->map[slot].chart.plot;
    bool old_on_top = slot_prefers_before(shown);
    Layer *layers[] = {old_on_top ? &shown->now : &shown->before, old_on_top ? &shown->before : &shown->now};
    bool with_data = session_shows_data(session), divided = with_data && slot == SLOT_MAIN && desk->divides;
    ColorScale colours = with_data ? data_colours(session, slot) : steady_colours(desk, slot, layers[1]);
    ColorScale bar = divided ? data_colours(session, SLOT_DATA) : colours;
    probe_caption(desk, slot, &place);
    draw_frame(desk, slot, place, &bar);
    for (int i = 0; i < 2; i++)
        if (slot_fitting(shown, layers[i]))
            draw_layer(session->painter, layers[i], plot, &colours);
    if (divided)
        draw_divided_data(desk, plot, &bar);
    draw_guides(desk, slot);
    double probe[2];
    if (session->second_probe.is_kept && shown->on_swept_axes)
        draw_probe(&desk->ui, plot, session->second_probe.at, series_colour(&desk->ui, SECOND_PROBE_COLOUR));
    if (probe_on_slot(desk, slot, probe))
        draw_probe(&desk->ui, plot, probe, 0xFFFFFFFF);
    if (slot == SLOT_MAIN)
        draw_badge(desk, plot->area);
    navigate(desk, slot);
}
