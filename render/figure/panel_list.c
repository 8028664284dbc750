#include "render/figure/panel_list.h"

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
