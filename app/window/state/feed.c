#include "app/window/state/feed.h"

#include <math.h>

// While a slider moves, a job gets this long for its first picture before a newer one takes its place.
// Replacing every job at once would show nothing until the slider stops.
static const double FIRST_PICTURE_SECONDS = 0.1;

struct FeedReading {
    Source source;
    MapRequest request;
    const Snapshot *snapshot; // once the job has finished
};

static bool read_frame(void *context, const Cancel *cancel, Error *error) {
    FeedReading *reading = context;
    reading->snapshot = stored_snapshot(reading->source.stored, reading->source.home, reading->request.scene,
                                        reading->request.frame, cancel, error);
    return reading->snapshot != NULL;
}

static void free_reading(void *context) {
    FeedReading *reading = context;
    snapshot_release(reading->snapshot);
    scene_release(reading->request.scene);
    stored_release(reading->source.stored);
    g_free(reading);
}

static void post(Feed *feed, const Source *source, const MapRequest *wanted) {
    feed->job_has_published = false;
    feed->reading = NULL;
    if (!stored_shows(source->stored, wanted->scene)) {
        feed->job = runner_post_map(source->runner, wanted);
        return;
    }
    feed->reading = g_new(FeedReading, 1);
    *feed->reading = (FeedReading){*source, *wanted, NULL};
    stored_retain(source->stored);
    scene_retain(wanted->scene);
    feed->job = runner_post_task(source->runner, read_frame, feed->reading, free_reading, wanted->priority);
}

void feed_stop(Feed *feed) {
    job_release(feed->job);
    scene_release(feed->request.scene);
    snapshot_release(feed->snapshot);
    *feed = (Feed){0};
}

static void take_snapshot(Feed *feed) {
    bool is_read = feed->reading && job_progress(feed->job).state == JOB_FINISHED;
    const Snapshot *newest = is_read ? snapshot_retain(feed->reading->snapshot) : job_snapshot(feed->job);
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

static bool job_serves(const Feed *feed, const Stored *stored, const MapRequest *wanted) {
    const MapRequest *posted = &feed->request;
    if (!plan_equal(posted->scene->plan, wanted->scene->plan) || posted->frame != wanted->frame ||
        (wanted->track_workers && !posted->track_workers))
        return false;
    if (feed->reading || stored_shows(stored, wanted->scene))
        return feed->reading && feed->reading->source.stored == stored &&
               scene_same_steps(posted->scene, wanted->scene);
    return job_progress(feed->job).state != JOB_FAILED || scene_same_steps(posted->scene, wanted->scene);
}

double feed_follow(Feed *feed, const Source *source, const MapRequest *wanted) {
    if (feed->job) {
        take_snapshot(feed);
        if (job_serves(feed, source->stored, wanted)) {
            if (!scene_same_steps(feed->request.scene, wanted->scene)) {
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
    post(feed, source, wanted);
    return INFINITY;
}

bool feed_shows(const Feed *feed, const Scene *scene, uint32_t frame) {
    const Snapshot *snapshot = feed->snapshot;
    return snapshot && feed->job_has_published && snapshot->frame == frame &&
           plan_equal(snapshot->scene->plan, scene->plan) && scene_same_steps(snapshot->scene, scene);
}

bool feed_is_complete(const Feed *feed, const Scene *scene, uint32_t frame) {
    return feed_shows(feed, scene, frame) && feed->snapshot->complete;
}

const Error *feed_failure(const Feed *feed, const Scene *scene) {
    bool failed = feed->job && job_progress(feed->job).state == JOB_FAILED;
    return failed && plan_equal(feed->request.scene->plan, scene->plan) ? job_error(feed->job) : NULL;
}
