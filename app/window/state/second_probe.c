#include "app/window/state/second_probe.h"

#include <math.h>
#include <string.h>

#include "render/controls/changes.h"
#include "sim/scene/probe.h"

void second_probe_keep(SecondProbe *second, const Scene *scene) {
    second_probe_drop(second);
    second->is_kept = true;
    second->source = scene_retain(scene);
    second->scene = scene_retain(scene);
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        second->at[axis] = probe_coordinate(scene, axis);
    second->probe.chosen = PROBE_MOTION;
}

void second_probe_drop(SecondProbe *second) {
    probe_stop(&second->probe);
    scene_release(second->source);
    scene_release(second->scene);
    *second = (SecondProbe){.probe.version = second->probe.version + 1};
}

static bool probes_alike(const Scene *a, const Scene *b) {
    bool alike = a->view.probe_count == b->view.probe_count;
    for (int axis = AXIS_X; alike && axis < a->view.probe_count; axis++)
        alike = strcmp(a->parameter[a->plan->axis[axis].parameter].name,
                       b->parameter[b->plan->axis[axis].parameter].name) == 0;
    return alike;
}

double second_probe_follow(SecondProbe *second, Runner *runner, const Scene *scene, uint32_t frame) {
    if (second->is_kept && scene != second->source) {
        g_autoptr(Changes) changes = changes_new();
        Error ignored;
        change_probe(changes, scene, second->at);
        scene_release(second->scene);
        second->scene = probes_alike(scene, second->source) ? changes_apply(changes, scene, &ignored) : NULL;
        scene_release(second->source);
        second->source = scene_retain(scene);
        if (!second->scene)
            second_probe_drop(second);
    }
    return second->is_kept ? probe_follow(&second->probe, runner, second->scene, frame) : (double)INFINITY;
}
