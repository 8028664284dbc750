// The Setup tab's section for slow noise.
#include <stdio.h>

#include "app/window/panels/panels.h"

// The parameter of an item of `bath.slow`, or -1 past the last.
static int noisy_parameter(const Scene *scene, int index) {
    NoiseSource source;
    return scene_noise_source(scene, index, &source) ? source.parameter : -1;
}

// A new noise starts mild.
static void choose_parameter(Session *session, int index, int parameter) {
    const Scene *scene = session_scene(session);
    g_autoptr(Changes) changes = changes_new();
    if (parameter < 0) {
        changes_add(changes, "bath.slow.%d=null", index);
    } else {
        double sigma = noise_travel(scene, session->document->original, parameter).to / 5;
        change_noise(changes, scene, index, parameter, round_to_decade(sigma, sigma / 10));
    }
    session_change(session, changes, NULL);
}

static void parameter_menu(Desk *desk, Rect *room, int index) {
    const Scene *scene = session_scene(desk->session);
    char text[MAX_PARAMETERS][96], name[32];
    const char *label[MAX_PARAMETERS + 1] = {"None"};
    int parameter[MAX_PARAMETERS + 1] = {-1};
    Choices choices = {.label = label, .count = 1};
    for (int i = 0; i < scene->parameter_count; i++) {
        if (i == noisy_parameter(scene, index))
            choices.chosen = choices.count;
        else if (!scene_uses_parameter(scene, i))
            continue;
        parameter_label(scene, i, text[i], sizeof text[i]);
        label[choices.count] = text[i];
        parameter[choices.count++] = i;
    }
    snprintf(name, sizeof name, "bath.slow.%d", index);
    int picked = menu(&desk->ui, name, labelled_row(&desk->ui, room, index ? "And in" : "Noise in"),
                      label[choices.chosen], choices,
                      "Quasistatic noise: average over a parameter that varies from run to run");
    if (picked >= 0 && picked != choices.chosen)
        choose_parameter(desk->session, index, parameter[picked]);
}

// A slider would replace an expression, so that is only shown.
static void sigma_row(Desk *desk, Rect *room, int index) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    NoiseSource source;
    Knob knob;
    if (knob_of_noise(scene, desk->session->document->original, index, &knob)) {
        slider(desk, room, &knob);
    } else if (scene_noise_source(scene, index, &source)) {
        g_autofree char *text = g_strdup(scene_formula(scene, source.sigma));
        ui_text(ui, FONT_BODY, labelled_row(ui, room, "σ"), ALIGN_LEFT, ui->colour->text,
                g_strdelimit(text, "\r\n\t", ' '));
    }
}

void slow_noise_section(Desk *desk, Rect *room) {
    heading(&desk->ui, room, "Slow noise");
    for (int index = 0; index < MAX_NOISE_SOURCES; index++) {
        parameter_menu(desk, room, index);
        if (noisy_parameter(session_scene(desk->session), index) < 0)
            break;
        sigma_row(desk, room, index);
    }
}
