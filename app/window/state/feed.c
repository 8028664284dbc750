#include "app/window/state/feed.h"

#include <math.h>

// While a slider moves, a job gets this long for its first picture before a newer one takes its place.
// Replacing every job at once would show nothing until the slider stops.
static const double FIRST_PICTURE_SECONDS = 0.1;

static bool same_step(const ProcessStep *a, const ProcessStep *b) {
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (a->given[axis] != b->given[axis] || a->value[axis] != b->value[axis] ||
            a->span[axis][0] != b->span[axis][0] || a->span[axis][1] != b->span[axis][1])
            return false;
    return a->op == b->op;
}

static bool same_steps(const Scene *a, const Scene *b) {
    for (int i = 0; i < a->step_count && i < b->step_count; i++)
        if (!same_step(&a->step[i], &b->step[i]))
            return false;
    return a->step_count == b->step_count;
}

void feed_stop(Feed *feed) {
    job_release(feed->job);
    scene_release(feed->request.scene);
    snapshot_release(feed->snapshot);
    *feed = (Feed){0};
}

static void take_snapshot(Feed *feed) {
    const Snapshot *newest = job_snapshot(feed->job);
    if (!newest)
        return;
    if (newest != feed->snapshot)
        feed->done = newest->complete ? 1 : job_progress(feed->job).done;
    snapshot_release(feed->snapshot);
    feed->snapshot = newest;
    feed->job_has_published = true;
}

static void remember(Feed *feed, const MapRequest *request) {
    scene_retain(request->scene);
    scene_release(feed->request.scene);
    feed->request = *request;
}

static bool job_serves(const Feed *feed, const MapRequest *wanted) {
    const MapRequest *posted = &feed->request;
    if (!plan_equal(posted->scene->plan, wanted->scene->plan) || posted->frame != wanted->frame ||
        (wanted->track_workers && !posted->track_workers))
        return false;
    return job_progress(feed->job).state != JOB_FAILED || same_steps(posted->scene, wanted->scene);
}

double feed_follow(Feed *feed, Runner *runner, const MapRequest *wanted) {
    if (feed->job) {
        take_snapshot(feed);
        if (job_serves(feed, wanted)) {
            if (!same_steps(feed->request.scene, wanted->scene)) {
                job_reprocess(feed->job, wanted->scene);
                MapRequest reprocessed = feed->request;
                reprocessed.scene = wanted->scene;
                remember(feed, &reprocessed);
            }
            return INFINITY;
        }
        JobProgress progress = job_progress(feed->job);
        double patience = FIRST_PICTURE_SECONDS - progress.seconds_elapsed;
        if (progress.state == JOB_RUNNING && !feed->job_has_published && patience > 0)
            return patience;
        job_release(feed->job);
    }
    remember(feed, wanted);
    feed->job = runner_post_map(runner, wanted);
    feed->job_has_published = false;
    return INFINITY;
}

bool feed_shows(const Feed *feed, const Scene *scene, uint32_t frame) {
    const Snapshot *snapshot = feed->snapshot;
    return snapshot && feed->job_has_published && snapshot->frame == frame &&
           plan_equal(snapshot->scene->plan, scene->plan) && same_steps(snapshot->scene, scene);
}

bool feed_is_complete(const Feed *feed, const Scene *scene, uint32_t frame) {
    return feed_shows(feed, scene, frame) && feed->snapshot->complete;
}

const Error *feed_failure(const Feed *feed, const Scene *scene) {
    bool failed = feed->job && job_progress(feed->job).state == JOB_FAILED;
    return failed && plan_equal(feed->request.scene->plan, scene->plan) ? job_error(feed->job) : NULL;
}
