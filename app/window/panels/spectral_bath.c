// The Setup tab's rows for a bath with a spectrum.
#include <string.h>

#include "app/window/panels/panels.h"
#include "render/controls/ohmic_bath.h"

static void coupling_menu(Desk *desk, Rect *room) {
    static const char *const labels[] = {"none", "along z", "along x", "the scene's own"};
    const Scene *scene = session_scene(desk->session);
    const OhmicCoupling present = find_ohmic_bath(scene).coupling;
    const Choices choices = {labels, OHMIC_OTHER_SPECTRA, present == OHMIC_OTHER_SPECTRA ? -1 : (int)present,
                             NULL};
    const int picked =
        menu(&desk->ui, "bath.spectra", labelled_row(&desk->ui, room, "Ohmic bath"), labels[present], choices,
             "A bath at the scene's temperature, which acts on the driven qubit's Floquet modes");
    if (picked < 0)
        return;
    g_autoptr(Changes) changes = changes_new();
    change_ohmic_bath(changes, scene, (OhmicCoupling)picked);
    session_change(desk->session, changes, NULL);
}

static void strength_slider(Desk *desk, Rect *room) {
    const Session *session = desk->session;
    const Scene *scene = session_scene(session);
    const int strength = find_ohmic_bath(scene).strength;
    if (strength < 0 || scene_formula(scene, strength))
        return;
    Knob knob = knob_of_parameter(scene, session->document->original, strength, session->frame);
    g_strlcpy(knob.label, "Bath strength α", sizeof knob.label);
    slider(desk, room, &knob);
}

void spectral_bath_rows(Desk *desk, Rect *room) {
    if (session_scene(desk->session)->plan->model == MODEL_QUBIT) {
        coupling_menu(desk, room);
        strength_slider(desk, room);
    } else {
        heading(&desk->ui, room, "Bath");
    }
    const bool secular = session_scene(desk->session)->plan->approximation == APPROXIMATION_SECULAR;
    if (switch_row(&desk->ui, room, "Secular rates", secular,
                   "The steady state from the rates between Floquet modes, which suits a weak bath")) {
        g_autoptr(Changes) changes = changes_new();
        change_secular(changes, !secular);
        session_change(desk->session, changes, NULL);
    }
}
