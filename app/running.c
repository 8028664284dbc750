#include "app/running.h"

#include <glib.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "app/messages.h"
#include "kernels/clock.h"
#include "kernels/traits.h"
#include "sim/cluster/cluster.h"
#include "sim/evaluator/devices.h"
#include "sim/job/fitting.h"
#include "sim/text/phrase.h"

// A terminal's bar is redrawn in place. A log gets a line now and then.
static const double FIRST_BAR_SECONDS = 0.3, BAR_SECONDS = 0.1, LOG_SECONDS = 10;
enum { BAR_WIDTH = 30 };

static Cancel interruption;
static atomic_bool save_wanted;

bool runner_options_read(const Arguments *arguments, RunnerOptions *options, Error *error) {
    int64_t threads = 0;
    if (!arguments_integer(arguments, &threads_option, 1, MAX_THREADS, &threads, error))
        return false;
    *options = (RunnerOptions){.devices = arguments_last(arguments, &device_option),
                               .threads = (int)threads,
                               .display_gpu = HOST_MEMORY,
                               .ranks = &cluster_ranks};
    return true;
}

Runner *runner_at_terminal(const RunnerOptions *options, Error *error) {
    Runner *runner = runner_create(options, error);
    if (runner && runner_warning(runner))
        print_warning(runner_warning(runner));
    return runner;
}

bool choose_at_terminal(const Arguments *arguments, const char *usual, DeviceChoice *choice, Error *error) {
    RunnerOptions options;
    if (!runner_options_read(arguments, &options, error) ||
        !devices_choose(options.devices ? options.devices : usual, options.threads, placement_alone(), choice,
                        error))
        return false;
    if (*devices_skipped())
        print_warning(devices_skipped());
    return true;
}

Runner *runner_from_arguments(const Arguments *arguments, Error *error) {
    RunnerOptions options;
    return runner_options_read(arguments, &options, error) ? runner_at_terminal(&options, error) : NULL;
}

Runner *runner_for_plan(const Arguments *arguments, const Plan *plan, Error *error) {
    RunnerOptions options;
    Fallback fallback = {0};
    if (!runner_options_read(arguments, &options, error))
        return NULL;
    if (falls_back(&fallback, plan, options.devices)) {
        print_warning(fallback.notice.message);
        options.devices = "cpu";
    }
    return runner_at_terminal(&options, error);
}

bool check_device_options(const Arguments *arguments, Error *error) {
    RunnerOptions options;
    DeviceChoice choice;
    return runner_options_read(arguments, &options, error) &&
           (!options.devices ||
            devices_choose(options.devices, options.threads, placement_alone(), &choice, error));
}

static void on_signal(int number) {
    if (number == SIGUSR1)
        save_wanted = true;
    else
        cancel_raise(&interruption);
}

const Cancel *catch_interrupts(void) {
    // With no SA_RESTART, an interrupt also ends a wait for a pipe that nobody reads.
    struct sigaction stop = {.sa_handler = on_signal},
                     save = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGUSR1, &save, NULL);
    return &interruption;
}

typedef struct {
    bool quiet, terminal, bar_shown;
    double next_at; // in the job's elapsed seconds
} Display;

static Display display_for(const Arguments *arguments) {
    bool terminal = isatty(STDERR_FILENO);
    return (Display){.quiet = arguments_last(arguments, &quiet_option) != NULL,
                     .terminal = terminal,
                     .next_at = terminal ? FIRST_BAR_SECONDS : LOG_SECONDS / 5};
}

static void clear_bar(Display *display) {
    if (display->bar_shown)
        fputs("\r\033[K", stderr);
    display->bar_shown = false;
}

static Phrase count_phrase(double count) {
    static const char *const words[] = {"", " thousand", " million", " billion", " trillion"};
    size_t word = 0;
    for (; count >= 999.5 && word + 1 < COUNT_OF(words); word++)
        count /= 1000;
    return phrase("%.3g%s", count, words[word]);
}

// Empty while it is unknown.
static Phrase time_left_phrase(double seconds) {
    if (!(seconds >= 0))
        return (Phrase){""};
    return seconds < 120 ? phrase(", %.0f s left", ceil(seconds))
                         : phrase(", %s left", duration_phrase(seconds).text);
}

static void draw_bar(Display *display, double seconds_elapsed, double done, const char *remark) {
    if (display->quiet || seconds_elapsed < display->next_at || !(done < 1))
        return;
    display->next_at = seconds_elapsed + (display->terminal ? BAR_SECONDS : LOG_SECONDS);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= done * BAR_WIDTH ? '#' : '-';
    fprintf(stderr, display->terminal ? "\r[%s] %.0f%%%s\033[K" : "[%s] %.0f%%%s\n", bar, floor(100 * done),
            remark);
    display->bar_shown = display->terminal;
}

static bool show_progress(void *display, JobProgress progress) {
    draw_bar(display, progress.seconds_elapsed, progress.done, time_left_phrase(progress.seconds_left).text);
    return atomic_exchange(&save_wanted, false);
}

static void show_notice(void *context, const char *text) {
    clear_bar(context);
    print_message(text);
}

static void print_workers(const Runner *runner, const WorkerShare *shares, const char *unit) {
    for (int i = 0; i < runner_worker_count(runner); i++) {
        const WorkerInfo *worker = runner_worker(runner, i);
        Phrase device = device_describe(&worker->device);
        fprintf(stderr, "  %5.1f%%  rank %d on %s, %s%s%s: %s %s/s\n", 100 * shares[i].share, worker->rank,
                worker->host, device.text, worker->route ? ", by " : "", worker->route ? worker->route : "",
                count_phrase(shares[i].rate).text, unit);
    }
    if (runner_notice(runner))
        fprintf(stderr, "  (%s)\n", runner_notice(runner));
}

bool wait_at_terminal(const Arguments *arguments, Runner *runner, Job *job, const char *unit, Error *error) {
    Display display = display_for(arguments);
    const Cancel *cancel = catch_interrupts();
    while (job_wait(job, BAR_SECONDS) == JOB_RUNNING && !cancel_raised(cancel))
        show_progress(&display, job_progress(job));
    clear_bar(&display);
    if (!cancel_check(cancel, error))
        return false;
    JobProgress progress = job_progress(job);
    if (progress.state == JOB_FAILED) {
        *error = *job_error(job);
        return false;
    }
    if (display.quiet)
        return true;
    WorkerShare *shares = g_new(WorkerShare, runner_worker_count(runner));
    for (int i = 0; i < runner_worker_count(runner); i++)
        shares[i] = job_worker_share(job, i);
    fprintf(stderr, "Done in %s\n", duration_phrase(progress.seconds_elapsed).text);
    print_workers(runner, shares, unit);
    g_free(shares);
    return true;
}

static void print_headline(const Result *result, double seconds) {
    const Plan *plan = result->scene->plan;
    fprintf(stderr, "%u", plan->axis[AXIS_X].points);
    for (int a = AXIS_Y; a < plan->axis_count; a++)
        fprintf(stderr, " x %u", plan->axis[a].points);
    fputs(plan_points(plan) == 1 ? " point" : " points", stderr);
    if (plan_samples(plan))
        fprintf(stderr, " of %u %s", plan->trajectories,
                plan->trajectories == 1 ? "trajectory" : "trajectories");
    fprintf(stderr, " in %s, error estimate %.2g\n", duration_phrase(seconds).text, result->error_estimate);
}

Result *compute_at_terminal(const Arguments *arguments, Runner *runner, const Scene *scene,
                            const char *checkpoint, Error *error) {
    Display display = display_for(arguments);
    g_autofree WorkerShare *shares = g_new0(WorkerShare, runner_worker_count(runner));
    ComputeRequest request = {.scene = scene,
                              .cancel = catch_interrupts(),
                              .checkpoint = checkpoint,
                              .on_progress = show_progress,
                              .on_notice = show_notice,
                              .context = &display,
                              .shares = shares};
    double start = clock_seconds();
    Result *result = compute_result(runner, &request, error);
    clear_bar(&display);
    if (result && !display.quiet) {
        print_headline(result, clock_seconds() - start);
        print_workers(runner, shares, plan_samples(scene->plan) ? "trajectories" : "points");
    }
    return result;
}

typedef struct {
    Display display;
    double started_at;
} TimedDisplay;

// Each map has a clock of its own, so the bar goes by the movie's.
static bool show_movie_progress(void *context, JobProgress progress) {
    TimedDisplay *shown = context;
    draw_bar(&shown->display, clock_seconds() - shown->started_at, progress.done, "");
    return false;
}

bool slider_movie_at_terminal(const Arguments *arguments, SliderMovie movie, const char *path, Error *error) {
    TimedDisplay shown = {display_for(arguments), clock_seconds()};
    movie.request.on_progress = show_movie_progress;
    movie.request.context = &shown;
    bool written = slider_movie_write(&movie, path, error);
    clear_bar(&shown.display);
    return written;
}

static void show_fit_progress(void *context, const FitProgress *progress) {
    TimedDisplay *shown = context;
    Phrase remark = phrase(", %s, %d maps", progress->stage == FIT_SEARCHING ? "searching" : "refining",
                           progress->solves);
    if (progress->improvements > 0)
        phrase_add(&remark, ", rms %.5g", progress->rms);
    draw_bar(&shown->display, clock_seconds() - shown->started_at, progress->done, remark.text);
}

static void print_shares(const RunnerSolver *solver, double seconds) {
    int workers = runner_worker_count(solver->runner);
    WorkerShare *shares = g_new0(WorkerShare, workers);
    double total = 0;
    for (int i = 0; i < workers; i++)
        total += solver->points_of_worker[i];
    for (int i = 0; i < workers; i++) {
        double own = solver->points_of_worker[i];
        shares[i] = (WorkerShare){own / total, own / seconds, own};
    }
    print_workers(solver->runner, shares, "points");
    g_free(shares);
}

Fit *fit_at_terminal(const Arguments *arguments, Runner *runner, const Scene *scene, Error *error) {
    RunnerOptions options;
    if (!runner_options_read(arguments, &options, error))
        return NULL;
    TimedDisplay shown = {display_for(arguments), clock_seconds()};
    g_autofree double *points = g_new0(double, runner_worker_count(runner));
    RunnerSolver solver = {.runner = runner, .points_of_worker = points};
    FitRequest request = {.scene = scene,
                          .solve = solve_on_runner,
                          .solver = &solver,
                          .threads = options.threads,
                          .cancel = catch_interrupts(),
                          .on_progress = show_fit_progress,
                          .context = &shown};
    Fit *fit = fit_scene(&request, error);
    clear_bar(&shown.display);
    if (fit && !fit->interrupted && !shown.display.quiet) {
        double seconds = clock_seconds() - shown.started_at;
        fprintf(stderr, "Fitted with %d maps in %s\n", fit->solves, duration_phrase(seconds).text);
        print_shares(&solver, seconds);
    }
    return fit;
}
