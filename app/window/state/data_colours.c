#include "app/window/state/data_colours.h"

#include <math.h>

#include "app/window/state/fits.h"

static const double FLAT_SHARE = 0.3;   // of the data's span
static const double RESIDUAL_REACH = 4; // in units of its rms

static Bounds bounds_of_slot(const Session *session, int slot) {
    const Slot *shown = &session->maps.slot[slot];
    return slot_fitting(shown, &shown->now) ? shown->now.bounds : bounds_empty();
}

bool theory_is_stretched(const Session *session) {
    Bounds data = bounds_of_slot(session, SLOT_DATA), theory = bounds_of_slot(session, SLOT_MAIN);
    return theory.high > theory.low && theory.high - theory.low < FLAT_SHARE * (data.high - data.low);
}

// Fits of the same data share one range, so that they can be compared by eye.
static ColorScale residual_colours(const Session *session) {
    const Document *document = session->document;
    double rms = 0;
    int rivals = 0;
    for (guint i = 0; i < document->fits->len; i++) {
        const Fit *fit = document->fits->pdata[i];
        if (fit->scene->data == document->scene->data) {
            rms = fmax(rms, fit->terms.rms);
            rivals++;
        }
    }
    bool shares = rivals > 1 && document_present_fit(document);
    Bounds bounds = shares ? (Bounds){.low = -RESIDUAL_REACH * rms, .high = RESIDUAL_REACH * rms}
                           : bounds_of_slot(session, SLOT_RESIDUAL);
    return color_scale_of_view(&(View){.colormap = COLORMAP_DIVERGING}, bounds);
}

ColorScale data_colours(const Session *session, int slot) {
    if (slot == SLOT_RESIDUAL)
        return residual_colours(session);
    View view = session->maps.selection.scene->view;
    bool own = slot == SLOT_MAIN && theory_is_stretched(session);
    Bounds bounds = bounds_of_slot(session, own ? SLOT_MAIN : SLOT_DATA);
    // A range that holds none of the data was written for the theory alone.
    view.has_range &= !own && fmin(view.range[0], view.range[1]) <= bounds.high &&
                      fmax(view.range[0], view.range[1]) >= bounds.low;
    return color_scale_of_view(&view, bounds);
}
