#include "app/window/state/reload.h"

#include "app/window/state/measurement.h"
#include "app/window/state/source.h"
#include "sim/result/scene_load.h"

struct Reload {
    Job *job; // which owns all this, or NULL where none was needed
    char *path;
    Edits preset;
    const Scene *scene;
    Error problem;
};

// A broken file is an outcome like any other, so the task never fails.
static bool load(void *context, const Cancel *cancel, Error *error) {
    (void)cancel, (void)error;
    Reload *reload = context;
    reload->scene = scene_load(reload->path, reload->preset, &reload->problem);
    return true;
}

static void dispose(void *context) {
    Reload *reload = context;
    scene_release(reload->scene);
    g_free(reload->path);
    g_free(reload);
}

Reload *reload_start(Runner *runner, const char *path, Edits preset) {
    Reload *reload = g_new(Reload, 1);
    *reload = (Reload){.path = g_strdup(path), .preset = preset};
    const DataSource later = measured_files_put_off();
    preset.data = &later;
    reload->scene = scene_load(path, preset, &reload->problem);
    if (!reload->scene && reload->problem.status == STATUS_INTERRUPTED)
        reload->job = runner_post_task(runner, load, reload, dispose, PRIORITY_LIVE);
    return reload;
}

bool reload_is_running(const Reload *reload) {
    return reload->job && job_progress(reload->job).state == JOB_RUNNING;
}

const Scene *reload_scene(const Reload *reload, Error *error) {
    *error = reload->problem;
    return scene_retain(reload->scene);
}

void reload_release(Reload *reload) {
    if (reload && reload->job)
        job_release(reload->job);
    else if (reload)
        dispose(reload);
}
