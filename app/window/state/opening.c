#include "app/window/state/opening.h"

#include "app/window/state/source.h"

// A file that cannot be read still has its choices, so the task never fails.
static bool read_file(void *measurement, const Cancel *cancel, Error *error) {
    (void)cancel, (void)error;
    measurement_read(measurement);
    return true;
}

static void dispose(void *measurement) {
    measurement_free(measurement);
}

void opening_read(Opening *opening, Runner *runner, Measurement *measurement) {
    job_release(opening->job);
    opening->coming = measurement;
    opening->job = runner_post_task(runner, read_file, measurement, dispose, PRIORITY_LIVE);
}

bool opening_follow(Opening *opening) {
    if (!opening->coming || job_progress(opening->job).state == JOB_RUNNING)
        return false;
    measurement_free(opening->waiting);
    opening->waiting = g_memdup2(opening->coming, sizeof(Measurement));
    *opening->coming = (Measurement){0};
    opening->coming = NULL;
    g_clear_pointer(&opening->job, job_release);
    return true;
}

struct SceneOpening {
    char *path;
    Document *document;
};

static bool open_scene(void *context, const Cancel *cancel, Error *error) {
    (void)cancel;
    SceneOpening *scene = context;
    return (scene->document = document_open(scene->path, (Edits){0}, error)) != NULL;
}

static void dispose_of_scene(void *context) {
    SceneOpening *scene = context;
    if (scene->document)
        document_close(scene->document);
    g_free(scene->path);
    g_free(scene);
}

Document *opening_start_scene(Opening *opening, Runner *runner, const char *path, Error *error) {
    DataSource later = measured_files_put_off();
    Document *document = document_open(path, (Edits){.data = &later}, error);
    if (document || error->status != STATUS_INTERRUPTED)
        return document;
    opening->scene = g_new0(SceneOpening, 1);
    opening->scene->path = g_strdup(path);
    opening->job = runner_post_task(runner, open_scene, opening->scene, dispose_of_scene, PRIORITY_LIVE);
    return NULL;
}

bool opening_follow_scene(Opening *opening, Document **document, Error *error) {
    if (!opening->scene || job_progress(opening->job).state == JOB_RUNNING)
        return false;
    if (!(*document = g_steal_pointer(&opening->scene->document)))
        *error = *job_error(opening->job);
    opening_stop(opening);
    return true;
}

void opening_stop(Opening *opening) {
    job_release(opening->job);
    measurement_free(opening->waiting);
    *opening = (Opening){0};
}
