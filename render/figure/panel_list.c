#include "render/figure/panel_list.h"

#include <glib.h>

#include "sim/fit/agreement.h"

PanelList panels_of_scene(const Scene *scene) {
    const View *view = &scene->view;
    bool data_is_gone = !scene->data && scene_keyword(scene, "data.file");
    PanelList list = {0};
    for (int i = 0; i < view->panel_count; i++)
        if (!data_is_gone || (view->panel[i] != PANEL_DATA && view->panel[i] != PANEL_RESIDUAL))
            list.panel[list.count++] = view->panel[i];
    if (list.count)
        return list;
    if (!scene->data || !scene_meets_data(scene) || view->bare)
        return (PanelList){1, {PANEL_MAP}};
    const GridAxis *axis = scene->data->grid.axis;
    return axis[AXIS_X].points > 1 && axis[AXIS_Y].points > 1
               ? (PanelList){4, {PANEL_DATA, PANEL_MAP, PANEL_RESIDUAL, PANEL_CUT_X}}
               : (PanelList){2, {PANEL_MAP, PANEL_RESIDUAL}};
}

bool scene_has_panel(const Scene *scene, Panel panel) {
    PanelList list = panels_of_scene(scene);
    for (int i = 0; i < list.count; i++)
        if (list.panel[i] == panel)
            return true;
    return false;
}

// A range that holds none of the data was written for the theory.
static bool range_suits_data(const Scene *scene) {
    g_autofree double *shown = g_new(double, measured_points(scene->data));
    measured_project(scene->data, shown);
    size_t inside = 0;
    for (size_t i = 0; i < measured_points(scene->data); i++)
        inside += shown[i] >= scene->view.range[0] && shown[i] <= scene->view.range[1];
    return inside > 0;
}

View view_of_panel(const Scene *scene, Panel panel, bool with_data) {
    View view = scene->view;
    view.has_range &= panel == PANEL_MAP || panel == PANEL_DATA;
    if (view.has_range && with_data && scene->data)
        view.has_range = range_suits_data(scene);
    if (panel == PANEL_RESIDUAL) {
        view.colormap = COLORMAP_DIVERGING;
        view.reversed = false;
    }
    if (panel != PANEL_MAP && panel != PANEL_DATA && panel != PANEL_CUT_X && panel != PANEL_CUT_Y)
        view.logarithmic = panel == PANEL_FOURIER;
    return view;
}
